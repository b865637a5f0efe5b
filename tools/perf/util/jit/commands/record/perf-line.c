// SPDX-License-Identifier: GPL-2.0
#include "perf-line.h"

#include <unistd.h>

#include "rights.h"
#include "run.h"
#include "../spawn.h"

/* Each such sample copies 32 KB of stack, so there are fewer, and a larger buffer holds them. */
#define DWARF_STACKS "dwarf,32768"
#define DWARF_RATE "499"
#define DWARF_BUFFER "2M"
#define DWARF_BUFFER_BYTES (2 << 20)

static void add_two(struct jit_words *words, const char *first, const char *second)
{
	jit_words__add(words, first);
	jit_words__add(words, second);
}

static void add_defaults(struct jit_words *words, const struct jit_record_options *options,
			 bool dwarf)
{
	if (!options->has_clock)
		add_two(words, "-k", "mono");
	if (!options->has_stacks)
		add_two(words, "--call-graph", dwarf ? DWARF_STACKS : "fp");
	if (!options->has_stacks && dwarf) {
		if (!options->has_rate)
			add_two(words, "-F", DWARF_RATE);
		if (!options->has_buffer_size && jit_rights__lock_buffers(DWARF_BUFFER_BYTES))
			add_two(words, "-m", DWARF_BUFFER);
	}
	/* Having fallen back to user space, perf still asks for kernel frames, and may fail. */
	if (!jit_rights__see_kernel())
		jit_words__add(words, "--user-callchains");
	if (options->beyond_command)
		return;
	/* Each spares perf a wait at the end; the second also covers files seen only as callers. */
	jit_words__add(words, "--no-bpf-event");
	if (!options->has_build_ids)
		jit_words__add(words, "--buildid-all");
}

/* `php -n` reads no settings file, ours included. */
static bool reads_no_settings(char *const *command)
{
	while (*++command) {
		if (!strcmp(*command, "-n") || !strcmp(*command, "--no-php-ini"))
			return true;
	}
	return false;
}

static void add_command(struct jit_perf_line *line, const struct jit_record_options *options,
			const char *dumps)
{
	char *const *command = options->command;
	enum jit_runtime runtime = jit_runtime__by_file(jit_str(command[0]));
	bool may_switch = jit_record_options__may_switch(options, runtime);

	jit_words__add(&line->words, command[0]);
	if (may_switch && runtime == JIT_RUNTIME_PHP && reads_no_settings(command))
		add_two(&line->words, "-d", JIT_PHP_SWITCH);
	/* V8 prints its side log on standard output if it can't create the file. */
	if (may_switch && runtime == JIT_RUNTIME_NODE && access(".", W_OK)) {
		snprintf(line->v8_log, sizeof(line->v8_log), "--logfile=%s/v8.log", dumps);
		add_two(&line->words, line->v8_log, "--no-logfile-per-isolate");
	}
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

int jit_perf_line__build(struct jit_perf_line *line, const struct jit_record_options *options,
			 bool dwarf, const char *dumps, struct jit_diag *diag)
{
	struct jit_words *words = &line->words;

	memset(line, 0, sizeof(*line));
	if (!realpath("/proc/self/exe", line->self))
		return jit_diag__errno(diag, "cannot resolve /proc/self/exe");
	snprintf(line->pid, sizeof(line->pid), "%d", getpid());

	add_two(words, jit_perf_program(), "record");
	add_defaults(words, options, dwarf);
	for (uint32_t i = 0; i < options->for_perf.list.count; i++)
		jit_words__add(words, options->for_perf.list.at[i]);
	add_two(words, "-o", options->inject.output);
	if (options->command) {
		jit_words__add(words, "--");
		add_two(words, line->self, "record");
		add_two(words, JIT_EXEC_OPTION, line->pid);
		add_command(line, options, dumps);
	}
	note_words(words, diag);
	jit_words__add(words, NULL);
	return words->failed ? -ENOMEM : 0;
}

void jit_perf_line__free(struct jit_perf_line *line)
{
	jit_array__free(&line->words.list);
}
