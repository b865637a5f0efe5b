// SPDX-License-Identifier: GPL-2.0
#include "survey.h"

#include "../../stacks/graft.h"

/* What the frames of a stack have among them. */
struct summary {
	uint32_t unnamed;	/* the stack that ends in its gravest unnamed frame, or JIT_NONE */
	uint32_t root;		/* the stack of only its outermost frame */
	enum jit_check_join join;
	bool has_jit_frame, has_moved_image, hides_function;
};

struct surveyor {
	struct jit_check_report *report;
	struct jit_profile *profile;
	const struct jit_frames *frames;
	struct summary *summaries;	/* for each stack */
	struct jit_table strangers;	/* the entries of pids that only samples mention */
};

/* A reason that the user can mend is graver than a library that was always stripped. */
static bool is_graver(const struct surveyor *surveyor, const struct jit_frame *frame, uint32_t than)
{
	return frame->naming != JIT_NAMED &&
	       (than == JIT_NONE ||
		frame->naming < jit_profile__top(surveyor->profile, than)->naming);
}

/* An interpreter's own code hides a function, unless its caller is the frame that names that. */
static bool hides_function(const struct surveyor *surveyor, const struct jit_frame *frame,
			   uint32_t callers)
{
	return frame->kind == JIT_FRAME_INTERPRETER && frame->tier != JIT_TIER_INTERPRETED &&
	       jit_frames__function(surveyor->frames, frame)->key.origin == JIT_ORIGIN_JIT &&
	       (callers == JIT_NONE ||
		jit_profile__top(surveyor->profile, callers)->tier != JIT_TIER_INTERPRETED);
}

/* Trampolines name interpreted functions too, but have no lines. */
static enum jit_check_join join_of(const struct surveyor *surveyor, const struct jit_frame *frame)
{
	static const char *const labels[JIT_CHECK_JOINS] = {
		[JIT_CHECK_NOT_JOINED] = JIT_NOT_JOINED_LABEL, [JIT_CHECK_TORN] = JIT_TORN_LABEL,
		[JIT_CHECK_NOT_READ] = JIT_NOT_READ_LABEL,
	};
	uint32_t name = jit_frames__function(surveyor->frames, frame)->key.name;

	for (int join = JIT_CHECK_NOT_JOINED; frame->kind == JIT_FRAME_OTHER && join < JIT_CHECK_JOINS;
	     join++) {
		if (!strcmp(jit_frames__text(surveyor->frames, name).data, labels[join]))
			return join;
	}
	return frame->tier == JIT_TIER_INTERPRETED && frame->line ? JIT_CHECK_JOINED : JIT_CHECK_NO_FRAMES;
}

static void summarise_stacks(struct surveyor *surveyor)
{
	const struct jit_profile *profile = surveyor->profile;

	for (uint32_t i = 0; i < profile->stacks.count; i++) {
		const struct jit_frame *frame = jit_profile__top(profile, i);
		uint32_t caller = profile->stacks.at[i].caller;
		struct summary summary = { .unnamed = JIT_NONE, .root = i };

		if (caller != JIT_NONE)
			summary = surveyor->summaries[caller];
		if (is_graver(surveyor, frame, summary.unnamed))
			summary.unnamed = i;
		summary.has_jit_frame |=
			jit_frames__function(surveyor->frames, frame)->key.origin == JIT_ORIGIN_JIT;
		summary.hides_function |= hides_function(surveyor, frame, caller);
		summary.join = jit_max(summary.join, join_of(surveyor, frame));
		summary.has_moved_image |= frame->in_moved_image;
		surveyor->summaries[i] = summary;
	}
}

/* The file that @frame is in. Images are many and all alike, so for those it is the folder. */
static uint32_t file_of(struct surveyor *surveyor, const struct jit_frame *frame)
{
	const struct jit_dso *dso;
	char folder[PATH_MAX];

	if (frame->dso == JIT_NONE)
		return JIT_NONE;
	dso = surveyor->profile->walker.locations.dsos.list.at[frame->dso];
	if (dso->is_image && jit_path__folder(folder, dso->path))
		return jit_check_report__text(surveyor->report, jit_str(folder));
	return jit_check_report__text(surveyor->report, jit_str(dso->path));
}

static void count_unnamed(struct surveyor *surveyor, struct jit_check_counts *counts,
			  const struct jit_frame *frame, uint64_t samples)
{
	jit_check_report__count(surveyor->report, counts, JIT_NONE, file_of(surveyor, frame),
				frame->naming, samples);
}

static void survey_leaf(struct surveyor *surveyor, struct jit_check_process *process,
			const struct jit_frame *leaf, uint64_t samples)
{
	const struct jit_function *function = jit_frames__function(surveyor->frames, leaf);
	bool is_jit = function->key.origin == JIT_ORIGIN_JIT;
	struct jit_check_tally *tally = is_jit ? &process->jit : &process->native;

	/* A remark stands for code that is not known to be of either sort. */
	if (leaf->kind == JIT_FRAME_OTHER && leaf->naming == JIT_NAMED)
		return;
	if (function->key.origin == JIT_ORIGIN_KERNEL) {
		process->kernel += samples;
		return;
	}
	tally->samples += samples;
	if (leaf->naming != JIT_NAMED) {
		count_unnamed(surveyor, &process->unnamed, leaf, samples);
		return;
	}
	if (is_jit && jit_name__is_in_doubt(jit_frames__text(surveyor->frames, function->key.name))) {
		process->in_doubt += samples;
		return;
	}
	tally->named += samples;
	if (leaf->line)
		tally->with_line += samples;
	else if (is_jit && leaf->kind == JIT_FRAME_INTERPRETER)
		process->interpreted += samples;
	else if (is_jit && function->is_stub)
		process->in_stubs += samples;
}

static void survey_callers(struct surveyor *surveyor, struct jit_check_process *process,
			   uint32_t callers, uint64_t samples)
{
	uint32_t unnamed = surveyor->summaries[callers].unnamed;

	process->with_callers += samples;
	if (unnamed == JIT_NONE)
		process->with_named_callers += samples;
	else
		count_unnamed(surveyor, &process->unnamed_callers,
			      jit_profile__top(surveyor->profile, unnamed), samples);
}

static void count_stop(struct surveyor *surveyor, struct jit_check_process *process,
		       const struct jit_entry *entry, enum jit_stack_end end)
{
	const struct jit_frame *root = jit_profile__top(surveyor->profile,
							surveyor->summaries[entry->key.stack].root);
	const struct jit_function_key *key = &jit_frames__function(surveyor->frames, root)->key;
	struct jit_check_report *report = surveyor->report;
	uint32_t function = JIT_NONE, file;

	if (root->naming == JIT_NAMED)
		function = jit_check_report__text(report,
						  jit_frames__text(surveyor->frames, key->name));
	if (key->origin == JIT_ORIGIN_NATIVE)
		file = file_of(surveyor, root);
	else
		file = jit_check_report__text(report, jit_str(key->origin == JIT_ORIGIN_JIT ?
							      "[JIT]" : "[unknown]"));
	jit_check_report__count(report, &process->stops, function, file, end, entry->samples);
}

static void survey_end(struct surveyor *surveyor, struct jit_check_process *process,
		       const struct jit_entry *entry)
{
	enum jit_stack_end end = entry->key.end;

	if (entry->key.is_unwound) {
		if (end == JIT_STACK_LIMIT)
			end = JIT_STACK_CUT;
		process->unwound += entry->samples;
		process->ends[end] += entry->samples;
		if (end != JIT_STACK_WHOLE)
			count_stop(surveyor, process, entry, end);
	} else if (end == JIT_STACK_LIMIT) {
		process->full_chains += entry->samples;
	} else if (end == JIT_STACK_NO_FRAME_POINTER) {
		process->broken_chains += entry->samples;
	} else if (end == JIT_STACK_CUT) {
		process->half_chains += entry->samples;
	}
}

static struct jit_check_process *find_process(struct surveyor *surveyor,
					      const struct jit_entry_key *key)
{
	struct jit_check_report *report = surveyor->report;
	uint32_t index;

	if (key->process != JIT_NONE) {
		index = report->processes.at[key->process].counted_in;
		return &report->processes.at[index == JIT_NONE ? key->process : index];
	}
	index = jit_table__get(&surveyor->strangers, key->pid);
	if (index == JIT_NONE) {
		struct jit_check_process added = jit_check_report__process(report, key->pid,
									   key->pid ? "[unknown]" :
										      "swapper");

		index = report->processes.count;
		if (jit_table__set(&surveyor->strangers, key->pid, index) ||
		    jit_array__push(&report->processes, added))
			return NULL;
	}
	return &report->processes.at[index];
}

static int survey_entry(struct surveyor *surveyor, const struct jit_entry *entry)
{
	struct jit_check_process *process = find_process(surveyor, &entry->key);
	const struct summary *summary = &surveyor->summaries[entry->key.stack];
	uint32_t callers = surveyor->profile->stacks.at[entry->key.stack].caller;

	if (!process)
		return -ENOMEM;
	process->samples += entry->samples;
	process->has_jit_frames |= summary->has_jit_frame;
	if (summary->join && process->runtime && process->runtime->frame_reader) {
		process->joins[summary->join] += entry->samples;
		process->to_join += entry->samples;
	}
	if (summary->hides_function)
		process->hidden += entry->samples;
	if (summary->has_moved_image)
		process->in_moved_images += entry->samples;
	survey_leaf(surveyor, process, jit_profile__top(surveyor->profile, entry->key.stack),
		    entry->samples);
	if (callers != JIT_NONE && surveyor->report->stacks != JIT_STACKS_NONE)
		survey_callers(surveyor, process, callers, entry->samples);
	survey_end(surveyor, process, entry);
	return surveyor->report->failed ? -ENOMEM : 0;
}

int jit_check_report__survey(struct jit_check_report *report, struct jit_profile *profile)
{
	struct surveyor surveyor = {
		.report = report,
		.profile = profile,
		.frames = jit_profile__frames(profile),
		.summaries = calloc(profile->stacks.count + 1, sizeof(*surveyor.summaries)),
	};
	int err = surveyor.summaries ? 0 : -ENOMEM;

	if (!err)
		summarise_stacks(&surveyor);
	for (uint32_t i = 0; i < profile->entries.count && !err; i++)
		err = survey_entry(&surveyor, &profile->entries.at[i]);
	free(surveyor.summaries);
	jit_table__free(&surveyor.strangers);
	return err;
}
