// SPDX-License-Identifier: MIT OR GPL-2.0
/* Opening and closing. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"
#include "handle.h"
#include "perf-map.h"

#define KNOWN_FLAGS (JITDUMP_PERF_MAP | JITDUMP_NO_MMAP)

/* The lowest cap of the handles that this copy has opened on the dump. The lock guards it. */
static uint64_t exit_max_size = UINT64_MAX;

int jitdump_copy_sized(void *ours, size_t our_size, const void *theirs, size_t least)
{
	size_t size = *(const size_t *)theirs;

	if (size < least)
		return -EINVAL;
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return -ENOTSUP;
	memcpy(ours, theirs, size < our_size ? size : our_size);
	return 0;
}

/* The folder is made absolute now, for children that are forked after a chdir(). */
static int choose_folder(char folder[PATH_MAX], const char *wanted)
{
	size_t length = 0;

	if (!wanted || !wanted[0])
		wanted = secure_getenv("JITDUMPDIR");
	if (!wanted)
		wanted = "";
	if (wanted[0] && wanted[0] != '/') {
		if (!getcwd(folder, PATH_MAX - 1))
			return -errno;
		length = strlen(folder);
		folder[length++] = '/';
	}
	if (length + strlen(wanted) >= PATH_MAX)
		return -ENAMETOOLONG;
	memcpy(folder + length, wanted, strlen(wanted) + 1);
	return 0;
}

static bool wants_counter(void)
{
	const char *value = secure_getenv("JITDUMP_USE_ARCH_TIMESTAMP");

	return JITDUMP_HAS_COUNTER && value && value[0] && strcmp(value, "0") != 0;
}

/* For the first user: goes on with the dump that earlier users finished, if it is the right one. */
static int start(struct jitdump_process *process, const char *directory)
{
	bool counter = wants_counter();
	char folder[PATH_MAX];
	int err = choose_folder(folder, directory);

	if (err)
		return err;
	if (!process->file.used || counter != process->counter ||
	    strcmp(folder, process->folder) != 0 || jitdump_file__resume(&process->file))
		process->file.used = 0;
	process->counter = counter;
	memcpy(process->folder, folder, strlen(folder) + 1);
	return 0;
}

/* A forked child makes its dump when it first needs one. */
int jitdump_need_file(struct jitdump_process *process)
{
	if (process->file.used)
		return 0;
	return jitdump_file__create(&process->file, process->folder[0] ? process->folder : NULL,
				    process->counter);
}

/* A child's map starts with the code that it inherited, for perf looks in no other. */
int jitdump_need_map(struct jitdump_process *process)
{
	const struct jitdump_table *code = process->code;
	int err;

	if (process->map.fd >= 0)
		return 0;
	err = jitdump_map__open(&process->map);
	if (err || process->map_started)
		return err;
	process->map_started = true;
	for (size_t i = 0; !err && code && i < code->count; i++)
		if (code->entries[i].size && code->entries[i].name)
			err = jitdump_map__add(&process->map, &code->entries[i]);
	return err;
}

static int join(struct jitdump *dump, const struct jitdump_options *options)
{
	struct jitdump_process *process = dump->process;
	int err = options->flags & JITDUMP_PERF_MAP ? jitdump_need_map(process) : 0;

	if (!err && !process->users) {
		exit_max_size = UINT64_MAX;
		err = start(process, options->directory);
	}
	if (!err)
		err = jitdump_need_file(process);
	if (!err)
		process->users++;
	if (!process->users)
		jitdump_fd__close(&process->map);
	dump->max_size = options->max_size ? options->max_size : UINT64_MAX;
	if (!err && dump->max_size < exit_max_size)
		exit_max_size = dump->max_size;
	dump->flags = options->flags;
	dump->counter = process->counter;
	return err;
}

int jitdump_open(struct jitdump **dump, const struct jitdump_options *given)
{
	struct jitdump_options options = { 0 };
	struct jitdump_process *process;
	struct jitdump *handle;
	int err = 0;

	if (!dump)
		return -EINVAL;
	*dump = NULL;
	if (given)
		err = jitdump_copy_sized(&options, sizeof(options), given,
					 END_OF(struct jitdump_options, flags));
	if (err)
		return err;
	if (options.flags & ~(uint64_t)KNOWN_FLAGS)
		return -ENOTSUP;
	if (options.max_size &&
	    options.max_size < sizeof(struct wire_header) + sizeof(struct wire_prefix))
		return -EFBIG;
	process = jitdump_process__get();
	handle = process ? malloc(sizeof(*handle)) : NULL;
	if (!handle)
		return -ENOMEM;
	handle->process = process;
	jitdump_process__lock(process);
	err = join(handle, &options);
	jitdump_process__unlock(process);
	if (err)
		free(handle);
	else
		*dump = handle;
	return err;
}

int jitdump_close(struct jitdump *dump)
{
	struct jitdump_process *process;
	int err = 0;

	if (!dump)
		return 0;
	process = dump->process;
	jitdump_process__lock(process);
	jitdump_settle_all(dump);
	if (!--process->users) {
		struct jitdump_table *code = process->code;

		if (process->file.used)
			err = jitdump_file__finish(&process->file, jitdump_now(dump));
		jitdump_fd__close(&process->map);
		jitdump_ancestors__close(&process->ancestors);
		process->code = NULL;
		jitdump_table__free(code);
	}
	jitdump_process__unlock(process);
	free(dump);
	return err;
}

/* Few programs close their handle, and not every reader accepts zeros after the last record. */
static __attribute__((destructor)) void trim_at_exit(void)
{
	struct jitdump_process *process = jitdump_process__current();

	if (!process || pthread_mutex_trylock(&process->guard->lock))
		return;
	if (process->guard->pid == (uint32_t)getpid() && process->file.fd.fd >= 0) {
		struct jitdump dump = { process, exit_max_size, JITDUMP_NO_MMAP, process->counter };

		jitdump_settle_all(&dump);
		jitdump_file__trim(&process->file);
	}
	pthread_mutex_unlock(&process->guard->lock);
}

uint64_t jitdump_now(const struct jitdump *dump)
{
	return jitdump_clock__read(dump && dump->counter);
}

int jitdump_path(struct jitdump *dump, char *path, size_t size)
{
	int err;

	if (!dump || !path)
		return -EINVAL;
	jitdump_process__lock(dump->process);
	err = jitdump_need_file(dump->process);
	if (!err && (size_t)snprintf(path, size, "%s", dump->process->file.path) >= size)
		err = -ERANGE;
	jitdump_process__unlock(dump->process);
	return err;
}
