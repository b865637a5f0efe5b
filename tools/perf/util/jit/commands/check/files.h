/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a recording maps, each opened when it is first needed. */
#ifndef JIT_COMMANDS_CHECK_FILES_H
#define JIT_COMMANDS_CHECK_FILES_H

#include "../../model/process.h"
#include "../../recording/recording.h"
#include "file.h"
#include "../image-file.h"
#include "../intern.h"

struct jit_check_files {
	struct jit_intern listed;	/* the paths in the recording's list of build-ids */
	JIT_ARRAY(struct jit_build_id) build_ids;
	struct jit_intern identities;	/* a path and a build-id for each of @open */
	JIT_ARRAY(struct jit_check_file) open;
	struct jit_table by_mapping;
	struct jit_table rules_by_place;
	JIT_ARRAY(Dwarf_Frame *) rules;
	char *own_images;		/* the folder that goes with the recording's present name */
	bool failed;			/* memory ran out */
};

void jit_check_files__init(struct jit_check_files *files, const struct jit_recording *recording);
void jit_check_files__free(struct jit_check_files *files);

/* What the recording has for the file of @mapping; empty if nothing. */
struct jit_build_id jit_check_files__build_id(struct jit_check_files *files,
					      const struct jit_mapping *mapping);

/* The result is valid until the next call. It is an empty file after a failure. */
const struct jit_check_file *jit_check_files__get(struct jit_check_files *files,
						  const struct jit_mapping *mapping);

/* The unwinding rules at @offset in the file of @mapping, or NULL. They stay @files'. */
Dwarf_Frame *jit_check_files__rules(struct jit_check_files *files,
				    const struct jit_mapping *mapping, uint64_t offset);

#endif /* JIT_COMMANDS_CHECK_FILES_H */
