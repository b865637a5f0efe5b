/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of one or more runs, with all their names. The page, the report, folded stacks and
 * the exports are made from this alone, so they do not know where a run came from.
 *
 * A reader adds a run, its functions (see match.h), and then its frames, stacks and entries. After
 * the last run, jit_dataset__finish() works out what the views share. Runs of the base come last.
 * Texts are numbers in @texts.
 * All functions here return 0 or -ENOMEM.
 */
#ifndef JIT_PROFILE_DATASET_H
#define JIT_PROFILE_DATASET_H

#include "../base/roles.h"
#include "../stacks/frames.h"
#include "forest.h"

/* What a sample's time went on. The page is told their labels. */
enum jit_activity {
	JIT_ACTIVITY_OWN,
	JIT_ACTIVITY_LIBRARY,
	JIT_ACTIVITY_COLLECTING,
	JIT_ACTIVITY_COMPILING,
	JIT_ACTIVITY_RUNTIME,
	JIT_ACTIVITY_KERNEL,
	JIT_ACTIVITY_UNKNOWN,
	JIT_ACTIVITY_WAITING,
	JIT_ACTIVITIES,
};

struct jit_data_run {
	uint32_t name;		/* the path of its file */
	bool is_base;		/* it is what the others are compared with */
	uint64_t began;		/* its first sample, in nanoseconds since 1970; or 0 */
	uint64_t duration;	/* from its first sample to its last; 0 if it has no times */
	uint64_t slice;		/* its moments' times are multiples of this */
};

struct jit_data_event {
	uint32_t name;
	bool is_time;		/* its weights are nanoseconds */
	bool has_waits;		/* and some or all of them were spent off a processor */
	bool is_wall;		/* its entries are copies of others: see wall.h */
	/* By whether they are of the base. The kernel's time that was only measured is not here. */
	uint64_t sampled[2];
};

/* It has no padding, since it is its own key. */
struct jit_data_thread {
	uint32_t run, pid, tid;
	uint32_t name, process_name;
};

struct jit_data_function {
	uint32_t name;		/* as it is shown, unless it has a namesake */
	uint32_t long_name;	/* with what tells it from its namesakes, if there is any */
	uint32_t module;	/* for native code, the name of its file; else JIT_NONE */
	uint32_t ordinal;	/* from 1, among the functions that have its long name */
	uint32_t file;		/* once finished: one that its frames name, or JIT_NONE */
	uint32_t label;		/* once finished: printable, and no other function's */
	uint8_t origin;		/* enum jit_origin */
	bool is_named;		/* otherwise it stands for all code that looks alike */
	bool is_anonymous;
};

/* It has no padding, since it is its own key. */
struct jit_data_frame {
	uint32_t function;
	uint32_t file, line;	/* JIT_NONE and 0 if they are not known */
	uint8_t kind;		/* enum jit_frame_kind */
	uint8_t tier;		/* enum jit_tier */
	uint16_t role;		/* enum jit_role */
};

/* What a stack is doing. */
struct jit_data_state {
	uint8_t activity;	/* enum jit_activity */
	bool is_users;		/* its last frame is the program's or a library's */
	bool user_calls;	/* what it calls is called by such a frame, but for stubs */
};

/* Samples that are alike in all but their time. Two entries may be alike too. */
struct jit_data_entry {
	uint32_t run, event;
	uint32_t thread;	/* JIT_NONE for time that was measured, and not sampled */
	uint32_t stack;
	uint32_t cut;		/* a text that says why the stack lacks its root, or JIT_NONE */
	uint32_t activity;	/* once finished: enum jit_activity */
	bool has_activity;	/* it came with one, which its stack may no longer show */
	uint32_t tags;		/* from jit_dataset__add_tags(), or 0 */
	uint64_t samples, weight;
};

/* Some of an entry's samples, at one time from the start of their run. */
struct jit_data_moment {
	uint64_t time, weight;
	uint32_t entry, samples;
};

/* What is said of all the samples of a run, such as their host. */
struct jit_data_label {
	uint32_t run, key, value;
};

/* All zeros is an empty one. */
struct jit_dataset {
	struct jit_intern texts;
	JIT_ARRAY(struct jit_data_run) runs;
	JIT_ARRAY(struct jit_data_label) labels;
	JIT_ARRAY(struct jit_data_event) events;
	JIT_ARRAY(struct jit_data_thread) threads;
	JIT_ARRAY(struct jit_data_function) functions;
	JIT_ARRAY(struct jit_data_frame) frames;
	struct jit_forest stacks;			/* labelled with frames */
	JIT_ARRAY(struct jit_data_entry) entries;
	JIT_ARRAY(struct jit_data_moment) moments;	/* empty unless they were asked for */
	struct jit_data_state *states;	/* once finished: by stack */
	uint32_t notes[JIT_ACTIVITIES];	/* once finished: the frames of the activities' notes */
	bool has_only_users;		/* all other frames have been left out */

	struct jit_intern thread_keys, frame_keys, tags;
	struct jit_table last_ordinal, unnamed;		/* by long name, and by name */
};

/* These give the @id of what they are given, adding it if it is new. */
int jit_dataset__add_text(struct jit_dataset *data, struct jit_str text, uint32_t *id);
int jit_dataset__add_thread(struct jit_dataset *data, const struct jit_data_thread *thread,
			    uint32_t *id);
int jit_dataset__add_frame(struct jit_dataset *data, const struct jit_data_frame *frame,
			   uint32_t *id);
/* The same for the event @name, which is none of the @taken that its run has added before. */
int jit_dataset__add_event(struct jit_dataset *data, struct jit_str name, const uint32_t *taken,
			   uint32_t nr_taken, uint32_t *id);
/* The same for a frame that only says what its time went on. */
int jit_dataset__add_note(struct jit_dataset *data, const char *note, enum jit_role role,
			  uint32_t *id);
/* A function that is named is always new. This sets its ordinal. */
int jit_dataset__add_function(struct jit_dataset *data, struct jit_data_function function,
			      uint32_t *id);
int jit_dataset__add_entry(struct jit_dataset *data, const struct jit_data_entry *entry);
/* A later value for a key takes the place of an earlier one. */
int jit_dataset__add_label(struct jit_dataset *data, uint32_t run, struct jit_str key,
			   struct jit_str value);
/* Returns NULL if a user may give this label, or else why not. */
const char *jit_label__check(const char *key_equals_value);
const char *jit_label__check_key(struct jit_str key);
/* Gives the @id of what only some entries of a run have: a @date, unless that is 0, and labels. */
int jit_dataset__add_tags(struct jit_dataset *data, uint64_t date,
			  const struct jit_data_label *labels, uint32_t count, uint32_t *id);

struct jit_labels {
	JIT_ARRAY(struct jit_data_label) list;
};

/* Sets @labels to those of @entry. Where its tags and its run have one key, the run's value counts. */
int jit_dataset__labels_of(const struct jit_dataset *data, const struct jit_data_entry *entry,
			   struct jit_labels *labels);
/* The date of its tags, or else the start of its run. */
uint64_t jit_dataset__date_of(const struct jit_dataset *data, const struct jit_data_entry *entry);

struct jit_finish_opts {
	bool only_users;	/* give the time of the runtime's frames to those that they served */
	bool plain_names;	/* spell names as a programmer would, where a runtime does not */
};

int jit_dataset__finish(struct jit_dataset *data, struct jit_finish_opts opts);
void jit_dataset__free(struct jit_dataset *data);

/* Gives the printable text of a function's short name, or of its long one with its ordinal. */
int jit_dataset__spell(struct jit_dataset *data, uint32_t function, bool is_long, uint32_t *id);
/* Gives the printable text for the text @raw. */
int jit_dataset__printable(struct jit_dataset *data, uint32_t raw, uint32_t *id);

/* A NUL follows the text. It goes stale at the next addition. */
static inline struct jit_str jit_dataset__text(const struct jit_dataset *data, uint32_t id)
{
	return jit_intern__text(&data->texts, id);
}

static inline struct jit_str jit_dataset__label(const struct jit_dataset *data, uint32_t function)
{
	return jit_dataset__text(data, data->functions.at[function].label);
}

/* The innermost frame of @stack. */
static inline const struct jit_data_frame *jit_dataset__top(const struct jit_dataset *data,
							    uint32_t stack)
{
	return &data->frames.at[data->stacks.nodes.at[stack].label];
}

static inline uint32_t jit_dataset__caller(const struct jit_dataset *data, uint32_t stack)
{
	return data->stacks.nodes.at[stack].caller;
}

#endif /* JIT_PROFILE_DATASET_H */
