// SPDX-License-Identifier: GPL-2.0
#include "switches.h"

#include <fcntl.h>
#include <unistd.h>

#include "../../../../preload/options.h"
#include "command.h"

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* @log is NULL for the rule about the runtime's conflicts. */
static void fill_rule(const char *rule[JIT_RULE_FIELDS], const struct jit_switched *switched,
		      const struct jit_log_file *log)
{
	static const struct jit_inner_switch none;
	const struct jit_runtime *runtime = switched->runtime;
	const struct jit_inner_switch *inner = runtime->inner_switch ?: &none;

	rule[JIT_RULE_RUNTIME] = runtime->name;
	rule[JIT_RULE_VARIABLE] = runtime->variable;
	rule[JIT_RULE_OURS] = or_empty(switched->ours);
	rule[JIT_RULE_VARIABLES] = or_empty(runtime->other_variables);
	rule[JIT_RULE_OUR_ARGUMENT] = or_empty(runtime->our_argument);
	rule[JIT_RULE_SUBCOMMANDS] = runtime->has_subcommands ? "1" : "";
	rule[JIT_RULE_OPTION] = or_empty(inner->option);
	rule[JIT_RULE_PARSERS] = or_empty(inner->parsers);
	rule[JIT_RULE_BANNER] = or_empty(inner->banner);
	rule[JIT_RULE_SETTING] = or_empty(inner->setting);
	rule[JIT_RULE_VERSION] = or_empty(inner->version);
	rule[JIT_RULE_SYMBOL] = or_empty(runtime->symbol);
	rule[JIT_RULE_LOG] = log ? log->path : "";
	rule[JIT_RULE_UNSEEN] = log && runtime->creates_logs_unseen ? "1" : "";
	rule[JIT_RULE_OPTIONS] = or_empty(log ? log->asked_by : runtime->conflicts);
	rule[JIT_RULE_IS_READ] = runtime->frame_reader ? "1" : "";
	rule[JIT_RULE_V8_OPTIONS] = or_empty(log ? log->v8_options : NULL);
}

static void append_rule(struct jit_buf *out, const struct jit_switched *switched,
			const struct jit_log_file *log)
{
	const char *rule[JIT_RULE_FIELDS];

	fill_rule(rule, switched, log);
	for (size_t i = 0; i < JIT_RULE_FIELDS; i++)
		jit_buf__string(out, jit_str(rule[i]));
}

static int write_rules(const struct jit_switchboard *board, struct jit_diag *diag)
{
	struct jit_buf rules = { 0 };
	char path[PATH_MAX];
	int fd = -1, err = 0;

	jit_array__for_each(switched, &board->on) {
		for (const struct jit_log_file *log = switched->runtime->logs; log && log->path; log++)
			append_rule(&rules, switched, log);
		if (switched->runtime->conflicts)
			append_rule(&rules, switched, NULL);
	}
	if (jit_path(path, "%s/" JIT_RULES_FILE, board->workspace->logs))
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0 || fchmod(fd, 0644) || jit_write_all(fd, rules.data, rules.size))
		err = jit_diag__errno(diag, "cannot write to %s", board->workspace->logs);
	if (fd >= 0)
		close(fd);
	if (rules.failed)
		err = -ENOMEM;
	jit_buf__free(&rules);
	return err;
}

static int set_list(const char *name, const char *first, const char *second, struct jit_diag *diag)
{
	struct jit_buf value = { 0 };
	int err = -ENOMEM;

	first = or_empty(first);
	second = or_empty(second);
	jit_buf__printf(&value, "%s%s%s", first, *first && *second ? ":" : "", second);
	if (!value.failed && !setenv(name, (char *)value.data, true)) {
		jit_diag__note(diag, "%s=%s", name, (char *)value.data);
		err = 0;
	}
	jit_buf__free(&value);
	return err;
}

/* The user's own libraries stay in front, as a sanitizer's or an allocator's has to. */
static int preload(const struct jit_switchboard *board, const char *library, struct jit_diag *diag)
{
	int err = write_rules(board, diag);

	if (!err)
		err = set_list(JIT_PRELOAD_VARIABLE, board->workspace->logs, NULL, diag);
	if (!err)
		err = set_list("LD_PRELOAD", getenv("LD_PRELOAD"), library, diag);
	/* The library says the same, but a program may have default options of its own. */
	if (!err)
		err = set_list("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"), diag);
	return err;
}

static void warn_of_conflict(const struct jit_runtime *runtime, const char *option,
			     struct jit_diag *diag)
{
	jit_diag__warn(diag, "switch-left-out",
		       "%s does not run with both %s and its log on, so the log is left off there, and that code has no names",
		       runtime->title, option);
}

/* Without the library, only the command's own words are known, and any may be the runtime's. */
static bool find_in_command(const struct jit_switchboard *board, const struct jit_switched *switched,
			    const struct jit_log_file *log, char option[JIT_MAX_OPTION])
{
	const char *rule[JIT_RULE_FIELDS];

	fill_rule(rule, switched, log);
	for (char *const *words = board->request->command; *words; words++) {
		if (jit_rule__find_option(rule, words, option))
			return true;
	}
	return false;
}

static int switch_on(struct jit_switchboard *board, const struct jit_runtime *runtime,
		     const struct jit_switches *switches, struct jit_diag *diag)
{
	size_t theirs = strlen(or_empty(getenv(runtime->variable)));
	struct jit_switched switched = { runtime, NULL };
	char option[JIT_MAX_OPTION];
	const char *value;
	int err;

	if (!switches->moves_logs && find_in_command(board, &switched, NULL, option)) {
		warn_of_conflict(runtime, option, diag);
		return 0;
	}
	err = runtime->switch_on(switches, diag);
	value = or_empty(getenv(runtime->variable));
	if (err || strlen(value) <= theirs)
		return err;
	/* The separator between ours and theirs belongs to neither. */
	switched.ours = strndup(value, strlen(value) - (theirs ? theirs + 1 : 0));
	if (switched.ours && !jit_array__push(&board->on, switched))
		return 0;
	free(switched.ours);
	return -ENOMEM;
}

static bool needs_library(const struct jit_request *request)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if (((*row)->logs || (*row)->conflicts) && jit_request__may_switch(request, *row))
			return true;
	}
	return false;
}

static bool find_library(struct jit_switchboard *board, const char *program, char path[PATH_MAX],
			 struct jit_diag *diag)
{
	const struct jit_runtime *runtime;

	if (!needs_library(board->request) || jit_command__has_other_class(program))
		return false;
	if (jit_library__find(JIT_PRELOAD_NAME, path) && jit_workspace__offer(board->workspace, path))
		return true;
	runtime = jit_command__runtime(board->request->command, program);
	if (!runtime || !jit_request__may_switch(board->request, runtime))
		return false;
	if (runtime->inner_switch)
		jit_diag__warn(diag, "switch-left-out",
			       "%s is not installed where the command can load it, so %s logs only if you start it with %s",
			       JIT_PRELOAD_NAME, runtime->title, runtime->user_switch);
	else if (runtime->logs)
		jit_diag__warn(diag, "logs-public",
			       "%s is not installed where the command can load it, so other users may be able to read %s's logs until the recording ends",
			       JIT_PRELOAD_NAME, runtime->title);
	return false;
}

int jit_switchboard__set(struct jit_switchboard *board, const char *program, const char *agent,
			 bool frame_pointers, struct jit_diag *diag)
{
	char library[PATH_MAX];
	const struct jit_switches switches = {
		.agent = agent,
		.dumps = board->workspace->logs,
		.lease = board->workspace->lease,
		.settings = board->workspace->settings,
		.frame_pointers = frame_pointers,
		.moves_logs = find_library(board, program, library, diag),
	};
	int err = 0;

	for (const struct jit_runtime *const *row = jit_runtimes; *row && !err; row++) {
		if ((*row)->switch_on && jit_request__may_switch(board->request, *row))
			err = switch_on(board, *row, &switches, diag);
	}
	if (!err && switches.moves_logs)
		err = preload(board, library, diag);
	return err;
}

void jit_switchboard__free(struct jit_switchboard *board)
{
	jit_array__for_each(switched, &board->on)
		free(switched->ours);
	jit_array__free(&board->on);
}

const struct jit_switched *jit_switchboard__find(const struct jit_switchboard *board,
						 const struct jit_runtime *runtime)
{
	jit_array__for_each(switched, &board->on) {
		if (switched->runtime == runtime)
			return switched;
	}
	return NULL;
}

bool jit_switchboard__is_asked_for(const struct jit_switchboard *board,
				   const struct jit_switched *switched,
				   const struct jit_log_file *log)
{
	char option[JIT_MAX_OPTION];

	return find_in_command(board, switched, log, option);
}

unsigned int jit_switchboard__tell_conflicts(const struct jit_switchboard *board, unsigned int ran,
					     struct jit_diag *diag)
{
	char path[PATH_MAX], option[JIT_MAX_OPTION];
	unsigned int runtimes = 0;

	jit_array__for_each(switched, &board->on) {
		struct jit_file answer = { 0 };

		if (!(ran & jit_runtime__bit(switched->runtime)) ||
		    !jit_path(path, "%s/%s" JIT_CONFLICT_SUFFIX, board->workspace->logs,
			      switched->runtime->name) || jit_file__open(&answer, path))
			continue;
		snprintf(option, sizeof(option), "%.*s", (int)jit_min(answer.size, sizeof(option)),
			 answer.size ? (const char *)answer.data : "");
		warn_of_conflict(switched->runtime, option, diag);
		runtimes |= jit_runtime__bit(switched->runtime);
		jit_file__close(&answer);
	}
	return runtimes;
}
