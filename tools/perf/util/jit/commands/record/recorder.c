// SPDX-License-Identifier: GPL-2.0
#include "recorder.h"

#include "command.h"
#include "jvm-flags.h"
#include "remove-logs.h"

static bool needs_copies(const struct jit_recorder *recorder, const struct jit_runtime *runtime)
{
	return runtime->needs_dwarf ||
	       (runtime->resolves_from_copies && recorder->request.inject.stacks);
}

static int prepare_target(struct jit_recorder *recorder, pid_t id)
{
	struct jit_running target;
	int err = jit_running__read(&target, id, recorder->diag);

	if (err)
		return err;
	jit_map_times__add(&recorder->map_times, &target, NULL);
	if (!target.runtime)
		return 0;
	recorder->dwarf |= needs_copies(recorder, target.runtime);
	if (target.runtime->agent_host && !jit_jvm__keeps_frame_pointers(&target)) {
		recorder->dwarf = true;
		if (recorder->request.has_frame_pointers)
			jit_diag__warn(recorder->diag, "no-frame-pointers",
				       "the JVM (pid %d) %s; leave out -g or --call-graph for whole stacks",
				       target.pid, "keeps no frame pointers");
	}

	/* A runtime that we never switch on can't be chosen or left out, and only gets advice. */
	if (target.runtime->switch_on && !jit_request__may_switch(&recorder->request, target.runtime))
		return 0;
	err = jit_outside__add(&recorder->outside, target.pid, target.runtime, recorder->diag);
	recorder->needs_clock |= err > 0;
	if (err)
		return err < 0 ? err : 0;
	return jit_attached__add(&recorder->attached, &target, recorder->agent, &recorder->map_times,
				 recorder->diag);
}

static bool command_needs_copies(const struct jit_recorder *recorder, const struct jit_runtime *runtime,
				 const char *program)
{
	if (!runtime || !needs_copies(recorder, runtime))
		return false;
	/* Frames that are read find their place by the addresses in a copy. */
	if (jit_outside__reads(&recorder->outside, runtime))
		return true;
	/* Only the runtime's own program can be asked how it was built. */
	return !runtime->has_frame_pointers || jit_runtime__by_file(jit_str(program)) != runtime ||
	       !runtime->has_frame_pointers(program);
}

static int prepare_command(struct jit_recorder *recorder, const char *program)
{
	const struct jit_request *request = &recorder->request;
	const struct jit_runtime *runtime = jit_runtime__by_file(jit_str(program));
	const struct jit_runtime *in_sight = jit_command__runtime(request->command, program);
	bool frame_pointers = request->has_frame_pointers, wants_agent = false;
	char *agent = recorder->agent;

	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++)
		wants_agent |= (*row)->agent_host && jit_request__may_switch(request, *row);
	if (wants_agent && !agent[0] && runtime && runtime->agent_host)
		return jit_agent__report_missing(recorder->diag);
	/* An agent that only some users can read serves those, which is better than none. */
	if (wants_agent && agent[0] && !jit_workspace__offer(&recorder->workspace, agent) &&
	    strchr(agent, '=')) {
		jit_diag__warn(recorder->diag, "switch-left-out",
			       "Java's log is left off: no JVM loads %s, for the = in that path", agent);
		agent[0] = '\0';
	}
	recorder->needs_clock = jit_outside__reads(&recorder->outside, in_sight);
	if (!request->has_stacks) {
		recorder->dwarf |= command_needs_copies(recorder, in_sight, program);
		frame_pointers = !recorder->dwarf;
	}
	return jit_switchboard__set(&recorder->board, program, agent[0] ? agent : NULL,
				    frame_pointers, recorder->diag);
}

struct jit_outcome jit_recorder__outcome(const struct jit_recorder *recorder)
{
	const struct jit_request *request = &recorder->request;

	return (struct jit_outcome){
		.board = &recorder->board,
		.outside = &recorder->outside,
		.began = recorder->began,
		.failed = recorder->session.status && !recorder->session.requests,
		.lacks_copies = request->inject.stacks && !request->has_stacks && !recorder->dwarf,
	};
}

static int begin_loop(struct jit_recorder *recorder)
{
	struct jit_loop *loop = &recorder->loop;
	int err = jit_loop__begin(loop, &recorder->raw, recorder->request.loop.interval, recorder->diag);

	loop->worker.desk.attached = &recorder->attached;
	loop->worker.order.outcome = jit_recorder__outcome(recorder);
	if (!err)
		jit_session__use_pipe(&recorder->session, loop->stream.ends[1]);
	return err;
}

int jit_recorder__prepare(struct jit_recorder *recorder, const char *program)
{
	const struct jit_request *request = &recorder->request;
	struct jit_diag *diag = recorder->diag;
	int err = jit_agent__find(recorder->agent, diag);

	recorder->began = jit_logs__now();
	if (!err && request->wall)
		err = jit_wall__begin(&recorder->wall, diag);
	if (!err && request->loop.interval)
		err = jit_loop__prepare(&recorder->loop, request, diag);
	if (!err)
		err = jit_raw__create(&recorder->raw, request->loop.interval ? recorder->loop.beside :
				      request->inject.output, request->writes_folder, diag);
	if (!err)
		err = jit_workspace__create(&recorder->workspace, recorder->raw.beside, diag);
	if (err)
		return err;
	/* A thread waits in the C library, which keeps no frame pointers as a rule. */
	recorder->dwarf = request->wall;
	for (uint32_t i = 0; request->wall && !request->has_threads && i < request->targets.count; i++)
		jit_switch_meter__watch(&recorder->wall.switches, request->targets.at[i]);
	jit_outside__plan(&recorder->outside, request);
	jit_map_times__begin(&recorder->map_times, recorder->workspace.logs, request->loop.interval);
	for (uint32_t i = 0; i < request->targets.count && !err; i++)
		err = prepare_target(recorder, request->targets.at[i]);
	/* Beside -p, the command only says how long to record. */
	if (!err && !request->targets.count && request->command)
		err = prepare_command(recorder, program);
	if (!err && request->loop.interval)
		err = begin_loop(recorder);
	else if (!err)
		err = jit_kernel_meter__begin(&recorder->meter, request);
	if (!err && jit_session__is_interrupted())
		err = -EINTR;
	return err;
}
