// SPDX-License-Identifier: GPL-2.0
/* perf jit record: switch the logs on, record, inject, and clear the logs away. */
#include "record.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"
#include "command.h"
#include "litter.h"
#include "options.h"
#include "perf-line.h"
#include "rights.h"
#include "run.h"
#include "silence.h"

struct record {
	struct jit_record_options options;
	struct jit_session session;
	struct jit_diag *diag;
	char *agent;
	bool dwarf;
	bool keep_logs;
	struct timespec began;
	struct stat earlier_output;

	struct jit_folder scratch;
	char dumps[PATH_MAX];
	JIT_ARRAY(struct jit_attachment) attachments;
};

static int report_no_agent(struct jit_diag *diag)
{
	return jit_diag__error(diag, -ENOENT, "the Java agent, %s, is not installed; %s",
			       JIT_AGENT_NAME, "build perf-jit with a JDK, or set PERF_JIT_AGENT");
}

static int attach(struct record *record, const struct jit_record_target *target)
{
	struct jit_attachment attachment;
	int err;

	if (!record->agent)
		return report_no_agent(record->diag);
	if (!jit_array__reserve(&record->attachments, 1))
		return -ENOMEM;
	err = jit_attachment__start(&attachment, target, record->agent, record->diag);
	return err ?: jit_array__push(&record->attachments, attachment);
}

static int prepare_target(struct record *record, pid_t id)
{
	struct jit_record_target target;
	int err = jit_record_target__read(&target, id, record->diag);

	if (err || target.runtime == JIT_RUNTIME_UNKNOWN ||
	    !jit_record_options__may_switch(&record->options, target.runtime))
		return err;
	if (target.runtime != JIT_RUNTIME_JAVA) {
		record->dwarf |= jit_runtime__needs_dwarf(target.runtime);
		if (!target.has_dump && !target.has_map)
			jit_diag__warn(record->diag, "%s (pid %d) %s; restart it with %s, or %s",
				       jit_runtime__title(target.runtime), target.pid,
				       "does not log its JIT code, which will have no names",
				       jit_runtime__switch(target.runtime), "under perf jit record");
		return 0;
	}

	err = target.has_dump ? 0 : attach(record, &target);
	if (err || jit_jvm__keeps_frame_pointers(&target))
		return err;
	record->dwarf = true;
	if (record->options.has_frame_pointers)
		jit_diag__warn(record->diag, "the JVM (pid %d) %s; leave out -g for whole stacks",
			       target.pid, "keeps no frame pointers");
	return 0;
}

static int make_subfolder(char path[PATH_MAX], const char *parent, const char *name, mode_t mode,
			  struct jit_diag *diag)
{
	if (!jit_path(path, "%s/%s", parent, name) || mkdir(path, mode) || chmod(path, mode))
		return jit_diag__errno(diag, "cannot make a folder in %s", parent);
	return 0;
}

static int make_scratch(struct record *record, char settings[PATH_MAX])
{
	struct jit_diag *diag = record->diag;
	char path[PATH_MAX];

	/* What root starts may go on as another user, who must still be able to log. */
	return jit_folder__create_in(&record->scratch, jit_temp_folder(), 0711, path, diag) ?:
	       make_subfolder(record->dumps, path, "dumps", geteuid() ? 0700 : 01733, diag) ?:
	       make_subfolder(settings, path, "settings", 0755, diag);
}

static int prepare_command(struct record *record, const char *program)
{
	const struct jit_record_options *options = &record->options;
	char settings[PATH_MAX];
	struct jit_switches switches = {
		options->runtimes, record->agent, record->dumps, settings,
		options->has_frame_pointers,
	};

	if (!record->agent && jit_record_options__may_switch(options, JIT_RUNTIME_JAVA) &&
	    jit_runtime__by_file(jit_str(program)) == JIT_RUNTIME_JAVA)
		return report_no_agent(record->diag);
	if (!options->has_stacks) {
		record->dwarf |= jit_command__needs_dwarf(options->command, program);
		switches.frame_pointers = !record->dwarf;
	}
	return make_scratch(record, settings) ?: jit_switches__apply(&switches, record->diag);
}

static int run_perf(struct record *record)
{
	struct jit_perf_line line;
	int err = jit_perf_line__build(&line, &record->options, record->dwarf, record->dumps,
				       record->diag);

	if (!err)
		err = jit_session__run(&record->session, line.words.list.at,
				       record->options.command, record->diag);
	jit_perf_line__free(&line);
	return err;
}

/* perf's status is the command's, so it doesn't tell whether perf itself failed. */
static int check_recorded(const struct record *record)
{
	const struct jit_record_options *options = &record->options;
	const struct stat *earlier = &record->earlier_output;
	struct stat output;

	if ((!options->command || record->session.command) &&
	    !stat(options->inject.output, &output) && output.st_size &&
	    (output.st_ino != earlier->st_ino || output.st_mtim.tv_sec != earlier->st_mtim.tv_sec ||
	     output.st_mtim.tv_nsec != earlier->st_mtim.tv_nsec))
		return 0;
	jit_diag__error(record->diag, -ECHILD, "perf record made no recording%s",
			record->diag->verbosity < 0 ? "; without -q it says why" : "");
	jit_rights__explain(record->diag);
	return -ECHILD;
}

static void tell_how_to_retry(const struct record *record)
{
	struct jit_buf room = { 0 };
	const char *path = record->options.inject.output, *word = jit_shell_word(&room, path);

	jit_diag__warn(record->diag, "%s and the runtimes' logs are kept; %s -i %s -o %s", path,
		       "to try again, run: perf jit inject", word, word);
	jit_buf__free(&room);
}

static int name_code(struct record *record)
{
	struct jit_inject_opts opts = record->options.inject;
	struct jit_words *places = &record->options.search_dirs;
	int err;

	if (record->dumps[0])
		jit_words__add(places, record->dumps);
	jit_array__for_each(attachment, &record->attachments)
		jit_words__add(places, attachment->dumps);
	opts.search_dirs = places->list.at;
	opts.nr_search_dirs = places->list.count;
	err = places->failed ? -ENOMEM : jit_inject(&opts, record->diag);

	record->keep_logs = jit_diag__conclude(record->diag, err);
	if (err)
		tell_how_to_retry(record);
	return err;
}

/* The profile is safe by now, so a failure is only a warning. */
static void follow_up(const struct record *record)
{
	struct jit_family family;
	int err = jit_family__read(&family, record->options.inject.output, record->session.command);

	if (!err) {
		jit_silence__explain(&family, &record->options, record->began, record->diag);
		err = jit_litter__remove(&family, record->began, record->diag);
	}
	if (err)
		jit_diag__warn(record->diag, "cannot clear the runtimes' logs away: %s",
			       strerror(-err));
	jit_family__free(&family);
}

static int record_and_inject(struct record *record, const char *program)
{
	const struct jit_record_options *options = &record->options;
	int err = jit_agent__find(&record->agent, record->diag);

	record->began = jit_litter__now();
	if (stat(options->inject.output, &record->earlier_output))
		memset(&record->earlier_output, 0, sizeof(record->earlier_output));
	for (uint32_t i = 0; i < options->targets.count && !err; i++)
		err = prepare_target(record, options->targets.at[i]);
	if (!err && options->command)
		err = prepare_command(record, program);
	if (!err && !options->command)
		jit_diag__say(record->diag, "recording; press Ctrl-C to stop");
	err = err ?: run_perf(record);
	jit_array__for_each(attachment, &record->attachments)
		jit_attachment__stop(attachment, record->diag);
	err = err ?: check_recorded(record) ?: name_code(record);

	if (!err && record->session.command)
		follow_up(record);
	if (!err)
		jit_diag__say(record->diag, "%s is ready for perf report or perf jit flamegraph",
			      options->inject.output);
	return err;
}

static void clean_up(struct record *record)
{
	jit_array__for_each(attachment, &record->attachments)
		jit_attachment__free(attachment, record->keep_logs);
	jit_array__free(&record->attachments);
	if (record->keep_logs)
		jit_folder__keep(&record->scratch);
	else
		jit_folder__remove(&record->scratch);
	free(record->agent);
}

static int run(struct record *record)
{
	char *const *command = record->options.command;
	char program[PATH_MAX] = "";
	int err = command ? jit_command__find(command[0], program) : 0;

	if (err)
		return jit_session__cannot_run(command[0], err, record->diag);
	jit_session__begin(&record->session);
	err = jit_diag__conclude(record->diag, record_and_inject(record, program));
	clean_up(record);
	jit_session__end(&record->session);
	if (record->session.command && record->session.status)
		return record->session.status;
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

int jit_cmd__record(int argc, char **argv)
{
	struct jit_diag diag = { .out = stderr };
	struct record record = { .diag = &diag };
	int status;

	if (argc > 3 && !strcmp(argv[1], JIT_EXEC_OPTION))
		return jit_session__exec(argv[2], argv + 3, &diag);

	status = jit_record_options__parse(&record.options, argc, argv, &diag);
	if (status == JIT_GO_ON)
		status = run(&record);
	jit_record_options__free(&record.options);
	return status;
}
