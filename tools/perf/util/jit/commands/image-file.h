/* SPDX-License-Identifier: GPL-2.0 */
/* Reads back the files that a recording names. */
#ifndef JIT_COMMANDS_IMAGE_FILE_H
#define JIT_COMMANDS_IMAGE_FILE_H

#include <elfutils/libdw.h>

#include "../base/array.h"
#include "../base/hash.h"

struct jit_image_function {
	uint64_t start;
	Dwarf_Die die;
};

/* The debug information of one image; all zeros is an image that has none. */
struct jit_image_file {
	Elf *elf;
	Dwarf *dwarf;
	JIT_ARRAY(struct jit_image_function) functions;
};

struct jit_build_id jit_elf__build_id(Elf *elf);

/* Opens the ELF file at @path if it has @build_id, as below. Returns NULL otherwise. */
Elf *jit_elf__open(const char *path, const char *build_id);

/*
 * Opens the ELF file at @path or, if that is gone or was replaced, its copy in the build-id cache.
 * @build_id is in hex, and empty if it is not known. No descriptor stays open. Returns NULL if
 * there is no such file.
 */
Elf *jit_elf__find(const char *path, const char *build_id);

/* Finds the file as above. Returns 0, -ENOENT or -ENOMEM; close @image in each case. */
int jit_image_file__open(struct jit_image_file *image, const char *path, const char *build_id);
void jit_image_file__close(struct jit_image_file *image);

/* Stores the names of the calls inlined at @address, outermost first. Returns their count. */
size_t jit_image_file__inlines(const struct jit_image_file *image, uint64_t address,
			       const char **names, size_t room);

#endif /* JIT_COMMANDS_IMAGE_FILE_H */
