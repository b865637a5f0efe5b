/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions and frames of a recording, each kept once and known by its number.
 *
 * A function is what the programmer wrote: all its tiers, compilations and inlined copies are one,
 * and two that merely share a name are not. A frame is a function at one line, run in one way.
 */
#ifndef JIT_STACKS_FRAMES_H
#define JIT_STACKS_FRAMES_H

#include "../base/intern.h"
#include "../base/runtime.h"

/* The values of these enums are stored in images: see resolved.h. Add to them only at the end. */

/* How a frame's code runs. page.js has these in the same order. */
enum jit_frame_kind {
	JIT_FRAME_JIT,
	JIT_FRAME_INLINED,
	JIT_FRAME_INTERPRETER,
	JIT_FRAME_NATIVE,
	JIT_FRAME_KERNEL,
	JIT_FRAME_OTHER,	/* of unknown origin; in the views also a thread or an event */
	JIT_FRAME_KINDS,
};

/* Who made a function's code. */
enum jit_origin { JIT_ORIGIN_NONE, JIT_ORIGIN_JIT, JIT_ORIGIN_NATIVE, JIT_ORIGIN_KERNEL };

/* Whether a frame has its function's name, and if not, why. */
enum jit_naming {
	JIT_NAMED,
	JIT_UNNAMED_UNDESCRIBED,	/* JIT code that no log describes */
	JIT_UNNAMED_IMAGE_GONE,
	JIT_UNNAMED_FILE_GONE,
	JIT_UNNAMED_STRIPPED,
	JIT_UNNAMED_UNMAPPED,
	JIT_UNNAMED_KERNEL,
	JIT_NAMINGS,
};

/* What tells a function from all others. Texts are numbers in the frames' @texts. */
struct jit_function_key {
	uint32_t name;		/* as it is shown */
	/* With what tells it from its namesakes, if there is any; or @name. */
	uint32_t long_name;
	uint32_t dso;		/* for native code, the number of its file; else JIT_NONE */
	uint32_t origin;	/* enum jit_origin */
	uint64_t variant;	/* whatever else tells namesakes apart, such as an address; or 0 */
};

struct jit_function {
	struct jit_function_key key;
	uint32_t ordinal;	/* from 1, among the functions that have its long name */
	/* For JIT code: its name in the log, at the first tier that was seen. */
	uint32_t spelling;
	uint64_t address;	/* for native code: its symbol's, once that is seen; else 0 */
	bool is_stub;		/* glue that a runtime made, and no compiled function */
};

/* It has no padding, since it is its own key. */
struct jit_frame {
	uint32_t function;
	uint32_t file, line;	/* JIT_NONE and 0 if they are not known, or not wanted */
	uint32_t dso;		/* the file that it would take to name it; JIT_NONE for JIT code */
	uint8_t kind;		/* enum jit_frame_kind */
	uint8_t tier;		/* enum jit_tier */
	uint8_t naming;		/* enum jit_naming */
	uint8_t in_moved_image;	/* perf will not find its name: see struct jit_dso */
};

/* All zeros is an empty set. */
struct jit_frames {
	struct jit_intern texts;
	JIT_ARRAY(struct jit_function) functions;
	JIT_ARRAY(struct jit_frame) list;
	struct jit_intern function_keys, frame_keys;
	struct jit_table last_ordinal;	/* by long name */
};

/* These give the @id of what they are given, adding it if it is new. They return 0 or -ENOMEM. */
int jit_frames__add_text(struct jit_frames *frames, struct jit_str text, uint32_t *id);
int jit_frames__add_function(struct jit_frames *frames, const struct jit_function_key *key,
			     uint32_t *id);
int jit_frames__add(struct jit_frames *frames, const struct jit_frame *frame, uint32_t *id);
void jit_frames__free(struct jit_frames *frames);

/* A NUL follows the text. It goes stale at the next addition. */
static inline struct jit_str jit_frames__text(const struct jit_frames *frames, uint32_t id)
{
	return jit_intern__text(&frames->texts, id);
}

static inline const struct jit_function *jit_frames__function(const struct jit_frames *frames,
							      const struct jit_frame *frame)
{
	return &frames->functions.at[frame->function];
}

/* Appends a name for @function that no other function has. */
void jit_frames__unique_name(const struct jit_frames *frames, const struct jit_function *function,
			     struct jit_buf *out);

#endif /* JIT_STACKS_FRAMES_H */
