// SPDX-License-Identifier: GPL-2.0
/* perf jit record: switch the logs on, record, inject, and clear the logs away. */
#include "record.h"

#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/heap.h"
#include "command.h"
#include "loop-logs.h"
#include "perf-line.h"
#include "recorder.h"
#include "remove-logs.h"
#include "rights.h"

/* How often the disk and the processes' clocks are looked at. */
#define SLOW_TICK_MS 50

static void clean_up(struct jit_recorder *recorder)
{
	jit_attached__free(&recorder->attached, recorder->keep_logs);
	jit_outside__free(&recorder->outside);
	jit_wall__free(&recorder->wall);
	jit_kernel_meter__free(&recorder->meter);
	jit_map_times__free(&recorder->map_times);
	jit_switchboard__free(&recorder->board);
	jit_logs__remove_made(&recorder->workspace, recorder->keep_logs);
	jit_workspace__free(&recorder->workspace, recorder->keep_logs, recorder->keep_copies);
	jit_raw__free(&recorder->raw);
}

/* The command runs on when we are killed, and a JVM that it starts must still find the agent. */
static void clean_up_after_kill(void *context)
{
	struct jit_recorder *recorder = context;

	recorder->keep_copies = true;
	clean_up(recorder);
}

/* Returns whether all is set for the command, or the targets. */
static bool start_readers(struct jit_recorder *recorder)
{
	const struct jit_readers_opts opts = {
		.perf = recorder->session.perf, .recording = recorder->raw.path,
		.reads_waits = recorder->request.wall,
		.log_span = recorder->request.loop.interval ? JIT_LOOP_SNAPSHOTS_SPAN : 0,
		.folder = recorder->workspace.logs, .is_ready = recorder->session.command,
	};
	/* Beside -p, the command only says how long to record. */
	pid_t command = recorder->request.targets.count ? 0 : recorder->session.command;
	bool is_set = jit_outside__start(&recorder->outside, opts, command);
	unsigned int read = 0;

	jit_array__for_each(switched, &recorder->board.on) {
		if (jit_outside__reads(&recorder->outside, switched->runtime))
			read |= jit_runtime__bit(switched->runtime);
	}
	jit_session__release(&recorder->session, read);
	return is_set;
}

/* An idle program leaves no record of when the recording ended, and so its last waits. */
static void follow_waits(struct jit_recorder *recorder)
{
	const struct jit_session *session = &recorder->session;
	uint64_t now = jit_now(CLOCK_MONOTONIC);

	/* The command has not been released yet, so it has started nothing. */
	if (session->command && !recorder->request.targets.count && !recorder->request.beyond_command &&
	    !session->is_released)
		jit_switch_meter__watch(&recorder->wall.switches, session->command);
	recorder->wall.perf = session->perf;
	jit_wall__guard(&recorder->wall, &recorder->raw, now, recorder->diag);
	if (!recorder->request.has_clock && !session->requests && !recorder->raw.is_cut &&
	    (!session->command || jit_pid__is_alive(session->command)))
		recorder->request.inject.ended = now;
}

/* Returns the most milliseconds until the next call. */
static int tend_brake(struct jit_recorder *recorder)
{
	const struct jit_stream *stream = &recorder->loop.stream;

	if (recorder->session.requests || stream->err) {
		jit_brake__release(&recorder->brake);
		return INT_MAX;
	}
	return jit_brake__tend(&recorder->brake, recorder->request.loop.interval ? stream->bytes :
			       jit_raw__size(&recorder->raw));
}

static int tick(void *context)
{
	struct jit_recorder *recorder = context;
	int wait = jit_map_times__look(&recorder->map_times), most;
	int64_t slow_tick = (int64_t)(recorder->map_times.listed / 1000000 / SLOW_TICK_MS);

	if (recorder->request.loop.interval) {
		jit_loop__tick(&recorder->loop, recorder->diag);
	} else if (slow_tick != recorder->slow_tick) {
		recorder->slow_tick = slow_tick;
		jit_kernel_meter__read(&recorder->meter);
		if (!recorder->request.has_control)
			jit_raw__guard_disk(&recorder->raw, recorder->diag);
	}
	if (recorder->request.wall) {
		follow_waits(recorder);
		wait = (int)jit_min(wait, JIT_WALL_TICK_MS);
	}
	most = tend_brake(recorder);
	return start_readers(recorder) ? (int)jit_min(wait, most) : 1;
}

static int run_perf(struct jit_recorder *recorder)
{
	struct jit_session *session = &recorder->session;
	bool loops = recorder->request.loop.interval;
	struct jit_perf_line line = {
		.board = &recorder->board, .session = session, .raw = &recorder->raw,
		.dwarf = recorder->dwarf, .waiting = recorder->wall.event,
		.needs_clock = recorder->needs_clock || recorder->request.wall || loops,
	};
	const struct jit_session_work work = {
		tick, recorder,
		{ recorder->map_times.inotify, loops ? recorder->loop.stream.ends[0] : -1 },
		recorder->raw.path, recorder->raw.output,
	};
	int err = jit_perf_line__build(&line, recorder->diag);

	if (!err && !recorder->request.command)
		jit_diag__say(recorder->diag, "recording; press Ctrl-C to stop");
	if (!err)
		err = jit_session__start(session, line.words.list.at, recorder->request.command,
					 recorder->diag);
	jit_perf_line__free(&line);
	if (err)
		return err;
	jit_janitor__hire(&recorder->janitor, session->perf, clean_up_after_kill, recorder);
	if (!line.compresses)
		jit_brake__fit(&recorder->brake, &recorder->request, session->perf, &recorder->raw);
	jit_session__supervise(session, &work, recorder->diag);
	jit_outside__stop(&recorder->outside, recorder->diag);
	recorder->request.inject.cpu_time = jit_kernel_meter__result(&recorder->meter, session->perf);
	jit_session__reap(session);
	return 0;
}

/* perf's status is the command's, so it doesn't tell whether perf itself failed. */
static int check_recorded(const struct jit_recorder *recorder)
{
	if ((!recorder->request.command || recorder->session.command) &&
	    jit_raw__size(&recorder->raw))
		return 0;
	if (recorder->session.requests)
		return -EINTR;
	jit_diag__error(recorder->diag, -ECHILD, "perf record made no recording%s",
			recorder->diag->verbosity < 0 ? "; without -q it says why" : "");
	jit_rights__explain(recorder->diag);
	return -ECHILD;
}

/* A profile may be hard to take again, so it is not thrown away for what may be a passing fault. */
static void keep_for_retry(struct jit_recorder *recorder)
{
	const struct jit_inject_opts *opts = &recorder->request.inject;
	bool has_copies = recorder->request.has_stacks ? recorder->request.has_copies : recorder->dwarf;
	struct jit_buf room = { 0 }, words = { 0 };

	if (jit_raw__keep(&recorder->raw)) {
		jit_diag__errno(recorder->diag, "cannot keep the recording as %s", opts->output);
		return;
	}
	recorder->keep_logs = true;
	jit_buf__printf(&words, "%s -i %s", opts->stacks ? " --jit-stacks" : "",
			jit_shell_word(&room, opts->output));
	jit_buf__printf(&words, " -o %s", jit_shell_word(&room, opts->output));
	jit_buf__printf(&words, " --jit-search %s", jit_shell_word(&room, recorder->workspace.logs));
	jit_attached__write_options(&recorder->attached, &words);
	jit_diag__warn(recorder->diag, "logs-kept",
		       "%s is kept as perf wrote it%s, and so are the logs; to try again, run: perf jit inject%s",
		       opts->output, has_copies ? ", with copies of the program's stacks" : "",
		       words.failed ? "" : (char *)words.data);
	jit_buf__free(&room);
	jit_buf__free(&words);
}

/* inject knows the recording by a path in /proc, and the user by the name of the output. */
static void pass_message_on(struct jit_diag *from, enum jit_level level, const char *id,
			    const char *text)
{
	struct jit_recorder *recorder = from->context;
	const char *raw = strstr(text, recorder->raw.path);
	struct jit_buf shown = { 0 };

	if (raw)
		jit_buf__printf(&shown, "%.*s%s%s", (int)(raw - text), text, recorder->raw.output,
				raw + strlen(recorder->raw.path));
	/* This erases the progress line. */
	jit_diag__conclude(from, 0);
	jit_diag__send(recorder->diag, level, id, raw && !shown.failed ? (char *)shown.data : text);
	jit_buf__free(&shown);
	recorder->is_empty |= id && !strcmp(id, "no-samples");
	if (id)
		jit_advice__after_warning(id, &recorder->request, recorder->diag);
}

static int name_code(struct jit_recorder *recorder)
{
	struct jit_inject_opts opts = recorder->request.inject;
	struct jit_words *places = &recorder->request.search_dirs;
	struct jit_diag diag = {
		.out = recorder->diag->out, .verbosity = recorder->diag->verbosity,
		.sink = pass_message_on, .context = recorder,
	};
	int err;

	jit_logs__remove_made(&recorder->workspace, true);
	jit_words__add(places, recorder->workspace.logs);
	jit_attached__list(&recorder->attached, places);
	opts.input = recorder->raw.path;
	opts.keep_files = true;
	opts.search_dirs = places->list.at;
	opts.nr_search_dirs = places->list.count;

	jit_heap__prepare();
	/* Past a limit on file sizes, fail with a message rather than die. */
	signal(SIGXFSZ, SIG_IGN);
	err = places->failed ? -ENOMEM : jit_inject(&opts, &diag);
	if (jit_diag__conclude(recorder->diag, err))
		keep_for_retry(recorder);
	return err;
}

/* The profile is safe by now, so a failure is only a warning. */
static void follow_up(struct jit_recorder *recorder)
{
	const struct jit_request *request = &recorder->request;
	struct jit_descendants descendants;
	struct jit_outcome outcome = jit_recorder__outcome(recorder);
	/* Another record may have replaced the output by now, but resolving makes it far smaller. */
	int err = jit_descendants__read(&descendants, request->inject.stacks ? request->inject.output :
					recorder->raw.path, recorder->session.command);

	outcome.descendants = &descendants;
	if (!err) {
		jit_outcome__explain(&outcome, recorder->diag);
		recorder->keep_copies = jit_outcome__tell_survivors(&outcome, recorder->diag);
		err = jit_logs__remove(&descendants, &recorder->board, recorder->began, recorder->diag);
	}
	if (err)
		jit_diag__warn(recorder->diag, "logs-left", "cannot look for logs to clear away: %s",
			       strerror(-err));
	jit_descendants__free(&descendants);
}

static int end_loop(struct jit_recorder *recorder)
{
	int err;

	recorder->loop.worker.order.outcome = jit_recorder__outcome(recorder);
	err = jit_loop__end(&recorder->loop, recorder->diag);
	recorder->keep_copies = recorder->loop.worker.desk.notes->has_survivors;
	return err;
}

static int record_and_inject(struct jit_recorder *recorder, const char *program)
{
	int err = jit_recorder__prepare(recorder, program);

	if (!err)
		err = run_perf(recorder);
	jit_attached__stop(&recorder->attached);
	if (!err)
		err = check_recorded(recorder);
	if (!err && recorder->request.loop.interval)
		return end_loop(recorder);
	if (!err)
		err = name_code(recorder);
	if (err)
		return err;
	if (recorder->board.on.count)
		follow_up(recorder);
	if (!recorder->is_empty)
		jit_diag__say(recorder->diag,
			      "%s is ready for perf jit report, perf jit flamegraph or perf report",
			      recorder->request.inject.output);
	return 0;
}

static int run(struct jit_recorder *recorder)
{
	char *const *command = recorder->request.command;
	char program[PATH_MAX] = "";
	int err = command ? jit_command__find(command[0], program) : 0;

	if (err)
		return jit_session__cannot_run(command[0], err, recorder->diag);
	jit_session__begin(&recorder->session);
	err = jit_diag__conclude(recorder->diag, record_and_inject(recorder, program));
	jit_loop__free(&recorder->loop, recorder->diag);
	jit_janitor__dismiss(&recorder->janitor);
	clean_up(recorder);
	jit_session__end(&recorder->session);
	if (recorder->session.command && recorder->session.status)
		return recorder->session.status;
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

int jit_cmd__record(int argc, char **argv)
{
	struct jit_diag diag = { .out = stderr };
	struct jit_recorder recorder = {
		.diag = &diag,
		.board = { .request = &recorder.request, .workspace = &recorder.workspace },
	};
	int status;

	if (argc > 3 && !strcmp(argv[1], JIT_EXEC_OPTION))
		return jit_session__exec(argv[2], argv + 3, &diag);

	status = jit_request__parse(&recorder.request, argc, argv, &diag);
	if (status == JIT_GO_ON)
		status = run(&recorder);
	jit_request__free(&recorder.request);
	return status;
}
