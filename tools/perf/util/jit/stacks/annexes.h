/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a walk learns from the annexes of processes (see logs/annex.h): which method a frame of an
 * interpreter is running, a thread's full name, and the tier of code in an image. An annex is read
 * from the process's images if the recording was injected, and otherwise from its dumps.
 */
#ifndef JIT_STACKS_ANNEXES_H
#define JIT_STACKS_ANNEXES_H

#include "../logs/annex.h"
#include "frames.h"
#include "unwind.h"

struct jit_dso;
struct jit_locations;

/* A frame of a sample that is in an interpreter's code. */
struct jit_interpreter_frame {
	const struct jit_unwind *unwind;
	const struct jit_rules *rules;	/* that lead to its caller, or NULL */
	uint64_t time;
	/* Only native code lies above it. The rules of generated code restore too few registers. */
	bool has_true_registers;
};

/* What such a frame is running. */
struct jit_running_method {
	struct jit_str name, file;	/* they point into the annex */
	uint32_t line;			/* or 0 */
	struct jit_annex_origin origin;	/* has no line if the two above hold */
};

/* All zeros is an empty set. */
struct jit_annex_set {
	JIT_ARRAY(struct jit_process_annex *) of_processes;
	JIT_ARRAY(struct jit_image_tiers) of_images;
	JIT_ARRAY(struct jit_frame) methods;	/* a frame of each, without its line */
	struct jit_table by_process, by_image;
	struct jit_table methods_by_name, texts_by_name;	/* by the name's address */
};

/* All of these return 0 or -ENOMEM. The first two leave their result alone if they have none. */

/*
 * Gives the @id of the frame of the method that the interpreter is running, and that of a function
 * that the method's compiler has @inlined there.
 */
int jit_annex_set__frame(struct jit_locations *set, const struct jit_process *process,
			 const struct jit_interpreter_frame *frame, uint32_t *id, uint32_t *inlined);
/* Gives the number of the @text that a thread of @process is called. */
int jit_annex_set__thread_name(struct jit_locations *set, const struct jit_process *process,
			       const struct jit_thread_moment *moment, uint32_t *text);
/* Gives the name of the @tier of the code that starts at @address in an @image; it may be empty. */
int jit_annex_set__tier(struct jit_annex_set *all, const struct jit_dso *image, uint64_t address,
			struct jit_str *tier);

void jit_annex_set__free(struct jit_annex_set *all);

#endif /* JIT_STACKS_ANNEXES_H */
