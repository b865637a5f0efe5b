// SPDX-License-Identifier: GPL-2.0
/* Writes each target's first inputs into the folder of its name, in the current one. */
#include <fcntl.h>
#include <unistd.h>

#include "scene.h"
#include "target.h"

static void append(struct jit_buf *out, const char *path)
{
	struct jit_file file;

	EXPECT(!jit_file__open(&file, path));
	jit_buf__bytes(out, file.data, file.size);
	jit_file__close(&file);
}

static void save(const char *target, unsigned int traits, struct jit_buf *seed)
{
	char path[PATH_MAX];
	int fd;

	EXPECT(!jit_make_folders(target));
	jit_path(path, "%s/scene-%u", target, traits);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	EXPECT(fd >= 0 && !jit_write_all(fd, seed->data, seed->size) && !close(fd));
	jit_buf__free(seed);
}

static void write_seeds(unsigned int traits)
{
	struct jit_scene scene = jit_scene__write(traits);
	struct jit_buf seed = { 0 };

	append(&seed, scene.dump);
	save("dump", traits, &seed);
	append(&seed, scene.map);
	save("map", traits, &seed);

	jit_buf__u8(&seed, traits % 5 & (FUZZ_ALL | FUZZ_TO_PIPE));
	append(&seed, scene.recording);
	jit_buf__printf(&seed, FUZZ_SEPARATOR);
	append(&seed, scene.dump);
	jit_buf__printf(&seed, FUZZ_SEPARATOR);
	append(&seed, scene.map);
	save("recording", traits, &seed);
}

JIT_TEST(seeds_are_written, "the fuzzers have seeds")
{
	for (unsigned int traits = 0; traits < JIT_SCENE_TRAITS; traits++)
		write_seeds(traits);
}
