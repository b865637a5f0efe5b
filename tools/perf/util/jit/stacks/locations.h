/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A location is one instruction of some code, with the frames that it stands for and its unwinding
 * rules. Each is worked out once, whatever addresses and processes its code is found at.
 */
#ifndef JIT_STACKS_LOCATIONS_H
#define JIT_STACKS_LOCATIONS_H

#include "../symbols/kernel.h"
#include "annexes.h"
#include "frames.h"
#include "logged.h"
#include "resolved.h"
#include "unwind.h"

struct jit_location {
	/*
	 * What holds the code. Both are NULL for the kernel, and for code that nothing describes.
	 */
	struct jit_dso *dso;
	struct jit_logged *logged;
	uint64_t offset;		/* in that file or code */
	enum jit_origin origin;
	uint32_t first_frame, nr_frames;	/* in the set's @frame_ids; innermost first */
	enum jit_stack_end end;		/* unless whole, it is no frame but marks a stack as cut */
	bool has_read_rules;
	struct jit_rules *rules;	/* or NULL */
};

/* What to look up. Whatever is left out costs nothing. */
struct jit_stacks_opts {
	unsigned int of_jit, of_native;		/* sets of JIT_WANT_* */
	bool no_kernel_names;
};

struct jit_locations {
	struct jit_frames frames;
	struct jit_dsos dsos;
	struct jit_kernel kernel;
	struct jit_resolved resolved;
	struct jit_diag *diag;
	struct jit_stacks_opts wanted;
	JIT_ARRAY(struct jit_location) list;
	JIT_ARRAY(uint32_t) frame_ids;
	struct jit_intern keys;			/* for each of @list */
	struct jit_recent_location *recent;	/* by process and address */
	struct jit_logged_set logged;
	struct jit_annex_set annexes;
	struct jit_calls calls;
};

/*
 * @analysis, @input and @diag must outlive @set, which must be freed even if this fails.
 * All functions here return 0 or -ENOMEM.
 */
int jit_locations__init(struct jit_locations *set, const struct jit_analysis *analysis,
			const struct jit_input_opts *input, struct jit_stacks_opts wanted,
			struct jit_diag *diag);
void jit_locations__free(struct jit_locations *set);

/* These give the @index of the location at @address at @time. @process may be NULL. */
int jit_locations__in_process(struct jit_locations *set, const struct jit_process *process,
			      uint64_t address, uint64_t time, uint32_t *index);
int jit_locations__in_kernel(struct jit_locations *set, uint64_t address, uint64_t time,
			     uint32_t *index);
/* The same for a @frame that no instruction stands for, such as one that was read from outside. */
int jit_locations__of_frame(struct jit_locations *set, const struct jit_frame *frame, uint32_t *index);
/* And for a frame that only says something of its stack. */
int jit_locations__of_remark(struct jit_locations *set, const char *label, uint32_t *index);
/* Sets the @rules of @location, if it has any, for a sample of @arch. */
int jit_locations__read_rules(struct jit_location *location, const struct jit_arch *arch);

/* The frame of the function that holds the code of @location. */
static inline const struct jit_frame *jit_locations__holder(const struct jit_locations *set,
							    const struct jit_location *location)
{
	uint32_t last = location->first_frame + location->nr_frames - 1;

	return &set->frames.list.at[set->frame_ids.at[last]];
}

#endif /* JIT_STACKS_LOCATIONS_H */
