/* SPDX-License-Identifier: GPL-2.0 */
/* A small recording that takes the engine down most of its paths, in each of its forms. */
#ifndef JIT_FUZZ_SCENE_H
#define JIT_FUZZ_SCENE_H

#include "../jit/harness.h"
#include "../jit/synth.h"

enum jit_scene_trait {
	JIT_SCENE_STACKS = 1 << 0,
	JIT_SCENE_COMPRESSED = 1 << 1,
	JIT_SCENE_PIPE = 1 << 2,
	JIT_SCENE_SWAPPED = 1 << 3,
	JIT_SCENE_OTHER_CLOCK = 1 << 4,
	JIT_SCENE_V8 = 1 << 5,
	JIT_SCENE_ARM64 = 1 << 6,
	JIT_SCENE_TRAITS = 1 << 7,
};

/* Paths in the running test's folder. */
struct jit_scene {
	const char *recording, *dump, *map;
};

struct jit_scene jit_scene__write(unsigned int traits);

#endif /* JIT_FUZZ_SCENE_H */
