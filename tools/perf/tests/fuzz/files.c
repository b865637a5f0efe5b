// SPDX-License-Identifier: GPL-2.0
#include "files.h"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include "../../util/jit/analysis/live.h"
#include "../../util/jit/logs/wire.h"

static char dump_path[PATH_MAX], map_path[PATH_MAX];
static int free_fd;

/* The linker sends the engine's calls here; see fuzz.mk. */
__typeof__(jit_file__open) __wrap_jit_file__open, __real_jit_file__open;
__typeof__(jit_file__map) __wrap_jit_file__map, __real_jit_file__map;
__typeof__(jit_file__close) __wrap_jit_file__close, __real_jit_file__close;
__typeof__(jit_open_regular) __wrap_jit_open_regular, __real_jit_open_regular;
__typeof__(jit_live__probe) __wrap_jit_live__probe;

/* The rest of a mapping's last page, where ASan would not notice a read by itself. */
static size_t padding(const struct jit_file *file)
{
	return -file->size % getpagesize();
}

static int poison_padding(const struct jit_file *file, int err)
{
	if (file->data)
		ASAN_POISON_MEMORY_REGION(file->data + file->size, padding(file));
	return err;
}

int __wrap_jit_file__map(struct jit_file *file, int fd, const char *path)
{
	return poison_padding(file, __real_jit_file__map(file, fd, path));
}

/* A recording can name any file and any process. Only the current folder is ours to read. */
int __wrap_jit_file__open(struct jit_file *file, const char *path)
{
	memset(file, 0, sizeof(*file));
	if (!jit_str__starts(jit_str(path), "./") || strchr(path + strlen("./"), '/'))
		return -EACCES;
	return poison_padding(file, __real_jit_file__open(file, path));
}

int __wrap_jit_open_regular(const char *path)
{
	char here[PATH_MAX];

	REQUIRE(getcwd(here, sizeof(here)));
	if (strstr(path, "..") || (path[0] == '/' && !jit_str__starts(jit_str(path), here)))
		return -EACCES;
	return __real_jit_open_regular(path);
}

bool __wrap_jit_live__probe(struct jit_live *live, const struct jit_process *process,
			    uint64_t epoch)
{
	(void)live, (void)process, (void)epoch;
	return false;
}

void __wrap_jit_file__close(struct jit_file *file)
{
	if (file->data)
		ASAN_UNPOISON_MEMORY_REGION(file->data + file->size, padding(file));
	__real_jit_file__close(file);
}

static struct jit_cursor next_part(struct jit_cursor *in)
{
	const uint8_t *end = memmem(in->at, jit_cursor__left(in), FUZZ_SEPARATOR,
				    strlen(FUZZ_SEPARATOR));
	struct jit_cursor part = jit_cursor__items(in, (end ?: in->end) - in->at, 1);

	jit_cursor__take(in, end ? strlen(FUZZ_SEPARATOR) : 0);
	return part;
}

static void save(const char *path, struct jit_cursor bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	REQUIRE(fd >= 0 && !jit_write_all(fd, bytes.at, jit_cursor__left(&bytes)) && !close(fd));
}

static int lowest_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	close(fd);
	return fd;
}

uint8_t fuzz_files__write(const uint8_t *data, size_t size)
{
	struct jit_cursor in = jit_cursor(data, size, false), dump;
	uint8_t options = jit_cursor__u8(&in);
	struct jit_wire wire;

	free_fd = lowest_free_descriptor();
	save(FUZZ_INPUT, next_part(&in));
	dump = next_part(&in);
	jit_wire__open(&wire, dump.at, jit_cursor__left(&dump));
	jit_path(dump_path, "jit-%u.dump", wire.header.pid);
	jit_path(map_path, "perf-%u.map", wire.header.pid);
	save(dump_path, dump);
	save(map_path, in);
	return options;
}

void fuzz_files__remove(void)
{
	REQUIRE(lowest_free_descriptor() == free_fd);
	REQUIRE(!unlink(FUZZ_INPUT) && !unlink(dump_path) && !unlink(map_path));
}
