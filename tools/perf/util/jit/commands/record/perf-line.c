// SPDX-License-Identifier: GPL-2.0
#include "perf-line.h"

#include <unistd.h>

#include "../../base/spawn.h"
#include "rights.h"
#include "sampling.h"

static void add_two(struct jit_words *words, const char *first, const char *second)
{
	jit_words__add(words, first);
	jit_words__add(words, second);
}

static void add_dwarf_defaults(struct jit_perf_line *line, const struct jit_request *request)
{
	struct jit_sampling sampling = jit_sampling__choose(jit_raw__free_bytes(line->raw),
							    request->inject.stacks, request->wall);

	snprintf(line->rate, sizeof(line->rate), "%u", sampling.rate);
	snprintf(line->buffer, sizeof(line->buffer), "%uK", sampling.buffer_kb);
	if (!request->has_rate && !request->loop.interval)
		add_two(&line->words, "-F", line->rate);
	if (!request->has_buffer_size && sampling.buffer_kb)
		add_two(&line->words, "-m", line->buffer);
	if (!request->has_compression && sampling.compress && !request->loop.interval) {
		jit_words__add(&line->words, "--compression-level=1");
		line->compresses = true;
	}
}

static void add_defaults(struct jit_perf_line *line, const struct jit_request *request)
{
	struct jit_words *words = &line->words;

	if (!request->has_clock)
		add_two(words, "-k", "mono");
	if (!request->has_event && line->needs_clock)
		add_two(words, "-e", "cpu-clock");
	if (!request->has_rate && request->loop.interval)
		add_two(words, "-F", JIT_LOOP_RATE);
	if (!request->has_stacks)
		add_two(words, "--call-graph", line->dwarf ? JIT_DWARF_STACKS : "fp");
	if (request->has_stacks ? request->has_copies && request->inject.stacks : line->dwarf)
		add_dwarf_defaults(line, request);
	if (!request->has_control)
		jit_words__add(words, line->raw->control_option);
	/* Having fallen back to user space, perf still asks for kernel frames, and may fail. */
	if (!jit_rights__see_kernel())
		jit_words__add(words, "--user-callchains");
	if (request->beyond_command)
		return;
	/* This spares perf a wait at the end. */
	jit_words__add(words, "--no-bpf-event");
	/* The first covers files that are seen only as callers, and report --time needs the second. */
	if (!request->has_build_ids && !request->loop.interval)
		add_two(words, "--buildid-all", "--timestamp-boundary");
}

static void add_command(struct jit_perf_line *line, char *const *command)
{
	const struct jit_runtime *runtime = jit_runtime__by_file(jit_str(command[0]));
	const char *const *more = NULL;

	jit_words__add(&line->words, "--");
	jit_words__add(&line->words, line->self);
	if (jit_inside_perf)
		jit_words__add(&line->words, "jit");
	jit_words__add(&line->words, "record");
	add_two(&line->words, JIT_EXEC_OPTION, line->session->owner);

	jit_words__add(&line->words, command[0]);
	if (jit_switchboard__find(line->board, runtime) && runtime->more_arguments)
		more = runtime->more_arguments(command);
	while (more && *more)
		jit_words__add(&line->words, *more++);
	while (*++command)
		jit_words__add(&line->words, *command);
}

static void note_words(struct jit_words *words, struct jit_diag *diag)
{
	struct jit_buf line = { 0 };

	jit_array__for_each(word, &words->list)
		jit_buf__printf(&line, " %s", *word);
	if (line.data && !line.failed)
		jit_diag__note(diag, "running%s", (char *)line.data);
	jit_buf__free(&line);
}

int jit_perf_line__build(struct jit_perf_line *line, struct jit_diag *diag)
{
	const struct jit_request *request = line->board->request;
	struct jit_words *words = &line->words;

	if (!realpath("/proc/self/exe", line->self))
		return jit_diag__errno(diag, "cannot resolve /proc/self/exe");

	line->compresses = request->has_compression;
	add_two(words, jit_perf_program(), "record");
	add_defaults(line, request);
	for (uint32_t i = 0; i < request->for_perf.list.count; i++)
		jit_words__add(words, request->for_perf.list.at[i]);
	/* Mappings come with the first event, which must stay on when this one is held back. */
	if (line->waiting[0]) {
		add_two(words, "-e", line->waiting);
		add_two(words, "--switch-events", "--period");
		jit_words__add(words, "--raw-samples");
	}
	add_two(words, "-o", request->loop.interval ? "-" : line->raw->path);
	if (request->command)
		add_command(line, request->command);
	note_words(words, diag);
	jit_words__add(words, NULL);
	return words->failed ? -ENOMEM : 0;
}

void jit_perf_line__free(struct jit_perf_line *line)
{
	jit_array__free(&line->words.list);
}
