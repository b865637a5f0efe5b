// SPDX-License-Identifier: GPL-2.0
/* perf jit record: switch the logs on, record, inject, and clear the logs away. */
#include "record.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"
#include "command.h"
#include "litter.h"
#include "options.h"
#include "rights.h"
#include "run.h"
#include "../spawn.h"

#define EXIT_USAGE 2

/* Each such sample copies 32 KB of stack, so there are fewer, and a larger buffer holds them. */
#define DWARF_STACKS "dwarf,32768"
#define DWARF_RATE "499"
#define DWARF_BUFFER "2M"
#define DWARF_BUFFER_BYTES (2 << 20)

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
	char v8_log_option[PATH_MAX + sizeof("--logfile=/v8.log")];
	JIT_ARRAY(struct jit_attachment) attachments;
};

static bool may_switch(const struct record *record, enum jit_runtime runtime)
{
	return record->options.runtimes & 1U << runtime;
}

static int report_no_agent(struct jit_diag *diag)
{
	return jit_diag__error(diag, -ENOENT, "the Java agent, %s, is not installed; %s",
			       JIT_AGENT_NAME, "build perf-jit with a JDK, or set PERF_JIT_AGENT");
}

static int attach(struct record *record, const struct jit_target *target)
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
	struct jit_target target;
	int err = jit_target__read(&target, id, record->diag);

	if (err || target.runtime == JIT_RUNTIME_UNKNOWN || !may_switch(record, target.runtime))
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

static int make_subfolder(const struct record *record, const char *tmp, const char *name,
			  mode_t mode, char path[PATH_MAX])
{
	if (snprintf(path, PATH_MAX, "%s/%s/%s", tmp, record->scratch.name, name) >= PATH_MAX)
		return -ENAMETOOLONG;
	return mkdir(path, mode) || chmod(path, mode) ? -errno : 0;
}

static int make_scratch(struct record *record, char settings[PATH_MAX])
{
	const char *chosen = getenv("TMPDIR");
	char tmp[PATH_MAX];
	int parent, err;

	if (!chosen || !*chosen)
		chosen = "/tmp";
	parent = realpath(chosen, tmp) ? open(tmp, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	if (parent < 0)
		return jit_diag__errno(record->diag, "cannot use the temporary folder %s", chosen);

	/* What root starts may go on as another user, who must still be able to log. */
	err = jit_folder__create(&record->scratch, parent, 0711) ?:
	      make_subfolder(record, tmp, "dumps", geteuid() ? 0700 : 01733, record->dumps) ?:
	      make_subfolder(record, tmp, "settings", 0755, settings);
	close(parent);
	snprintf(record->v8_log_option, sizeof(record->v8_log_option), "--logfile=%s/v8.log",
		 record->dumps);
	if (err)
		jit_diag__error(record->diag, err, "cannot make a folder in %s: %s", tmp,
				strerror(-err));
	return err;
}

static int prepare_command(struct record *record, const char *program)
{
	const struct jit_record_options *options = &record->options;
	char settings[PATH_MAX];
	struct jit_switches switches = {
		options->runtimes, record->agent, record->dumps, settings,
		options->has_frame_pointers,
	};

	if (!record->agent && may_switch(record, JIT_RUNTIME_JAVA) &&
	    jit_runtime__by_file(jit_str(program)) == JIT_RUNTIME_JAVA)
		return report_no_agent(record->diag);
	if (!options->has_stacks) {
		record->dwarf |= jit_command__needs_dwarf(options->command, program);
		switches.frame_pointers = !record->dwarf;
	}
	return make_scratch(record, settings) ?: jit_switches__apply(&switches, record->diag);
}

struct words {
	JIT_ARRAY(const char *) list;
	bool failed;
};

static void add(struct words *words, const char *word)
{
	words->failed |= jit_array__push(&words->list, word) != 0;
}

static void add_two(struct words *words, const char *first, const char *second)
{
	add(words, first);
	add(words, second);
}

static void add_defaults(struct words *words, const struct record *record)
{
	const struct jit_record_options *options = &record->options;

	if (!options->has_clock)
		add_two(words, "-k", "mono");
	if (!options->has_stacks)
		add_two(words, "--call-graph", record->dwarf ? DWARF_STACKS : "fp");
	if (!options->has_stacks && record->dwarf) {
		if (!options->has_rate)
			add_two(words, "-F", DWARF_RATE);
		if (!options->has_buffer_size && jit_rights__lock_buffers(DWARF_BUFFER_BYTES))
			add_two(words, "-m", DWARF_BUFFER);
	}
	/* When perf falls back to user space it still asks for kernel frames, which may be refused. */
	if (!jit_rights__see_kernel())
		add(words, "--user-callchains");
	if (options->beyond_command)
		return;
	/* Each spares perf a wait at the end; the second also covers files seen only as callers. */
	add(words, "--no-bpf-event");
	if (!options->has_build_ids)
		add(words, "--buildid-all");
}

/* `php -n` reads no settings file, ours included. */
static bool is_bare_php(char *const *command)
{
	if (jit_runtime__by_file(jit_str(command[0])) != JIT_RUNTIME_PHP)
		return false;
	while (*++command) {
		if (!strcmp(*command, "-n") || !strcmp(*command, "--no-php-ini"))
			return true;
	}
	return false;
}

static void add_command(struct words *words, const struct record *record)
{
	char *const *command = record->options.command;

	add(words, command[0]);
	if (may_switch(record, JIT_RUNTIME_PHP) && is_bare_php(command))
		add_two(words, "-d", JIT_PHP_SWITCH);
	/* V8 prints its side log on standard output if it can't create the file. */
	if (may_switch(record, JIT_RUNTIME_NODE) && access(".", W_OK) &&
	    jit_runtime__by_file(jit_str(command[0])) == JIT_RUNTIME_NODE)
		add_two(words, record->v8_log_option, "--no-logfile-per-isolate");
	while (*++command)
		add(words, *command);
}

static void note_words(struct words *words, struct jit_diag *diag)
{
	struct jit_buf line = { 0 };

	jit_array__for_each(word, &words->list)
		jit_buf__printf(&line, " %s", *word);
	if (line.data && !line.failed)
		jit_diag__note(diag, "running%s", (char *)line.data);
	jit_buf__free(&line);
}

static int run_perf(struct record *record)
{
	const struct jit_record_options *options = &record->options;
	char self[PATH_MAX], pid[sizeof("-2147483648")];
	struct words words = { 0 };
	int err = -ENOMEM;

	if (!realpath("/proc/self/exe", self))
		return jit_diag__errno(record->diag, "cannot resolve /proc/self/exe");
	snprintf(pid, sizeof(pid), "%d", getpid());

	add_two(&words, jit_perf_program(), "record");
	add_defaults(&words, record);
	for (uint32_t i = 0; i < options->for_perf.count; i++)
		add(&words, options->for_perf.at[i]);
	add_two(&words, "-o", options->inject.output);
	if (options->command) {
		add(&words, "--");
		add_two(&words, self, "record");
		add_two(&words, JIT_EXEC_OPTION, pid);
		add_command(&words, record);
	}
	note_words(&words, record->diag);
	add(&words, NULL);
	if (!words.failed)
		err = jit_session__run(&record->session, words.list.at, options->command,
				       record->diag);
	jit_array__free(&words.list);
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
	jit_diag__error(record->diag, -ECHILD, "perf record made no recording");
	jit_rights__explain(record->diag);
	return -ECHILD;
}

static int name_code(struct record *record)
{
	struct jit_inject_opts opts = record->options.inject;
	struct words places = { 0 };
	int err = -ENOMEM;

	if (record->dumps[0])
		add(&places, record->dumps);
	jit_array__for_each(attachment, &record->attachments)
		add(&places, attachment->dumps);
	opts.search_dirs = places.list.at;
	opts.nr_search_dirs = places.list.count;
	if (!places.failed)
		err = jit_inject(&opts, record->diag);
	jit_array__free(&places.list);

	record->keep_logs = jit_diag__conclude(record->diag, err);
	if (err)
		jit_diag__warn(record->diag, "%s and the runtimes' logs are kept; %s -i %s -o %s",
			       opts.input, "to try again, run: perf jit inject", opts.input,
			       opts.output);
	return err;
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
		jit_litter__remove(options->inject.output, record->session.command, record->began,
				   record->diag);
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
	int err, status = EXIT_SUCCESS;

	if (argc > 3 && !strcmp(argv[1], JIT_EXEC_OPTION))
		return jit_session__exec(argv[2], argv + 3, &diag);

	err = jit_diag__conclude(&diag, jit_record_options__parse(&record.options, argc, argv, &diag));
	diag.verbosity = record.options.verbosity;
	if (err == -EINVAL)
		jit_diag__say(&diag, "see perf jit record -h");
	if (err)
		status = err == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
	else if (record.options.help)
		fputs(jit_record_usage, stdout);
	else
		status = run(&record);
	jit_record_options__free(&record.options);
	return status;
}
