// SPDX-License-Identifier: GPL-2.0
#include "attach.h"

static int add_jvm(struct jit_attached *all, const struct jit_running *target, const char *agent,
		   struct jit_diag *diag)
{
	struct jit_attachment attachment;
	int err;

	if (!agent[0])
		return jit_agent__report_missing(diag);
	if (!jit_array__reserve(&all->jvms, 1))
		return -ENOMEM;
	err = jit_attachment__start(&attachment, target, agent, diag);
	if (err)
		return err;
	return jit_array__push(&all->jvms, attachment);
}

static int add_dotnet(struct jit_attached *all, const struct jit_running *target,
		      struct jit_map_times *map_times, struct jit_diag *diag)
{
	const struct jit_runtime *runtime = target->runtime;
	struct jit_dotnet_logs logs;
	int err;

	if (!jit_array__reserve(&all->dotnets, 1))
		return -ENOMEM;
	err = jit_dotnet_logs__start(&logs, target);
	if (err == -EINTR || err == -ENOMEM)
		return err;
	if (err) {
		jit_diag__warn(diag, "no-log",
			       "%s (pid %d) cannot be told to log its JIT code, which will have no names: %s; restart it with %s, or under perf jit record",
			       runtime->title, target->pid, jit_dotnet_logs__why_not(err),
			       runtime->user_switch);
		return 0;
	}
	if (logs.place[0])
		jit_map_times__add(map_times, target, logs.place);
	if (logs.lease >= 0)
		jit_diag__say(diag, "%s (pid %d) logs its code until the recording ends; %s stay unnamed",
			      runtime->title, target->pid, runtime->unnamed_if_late);
	return jit_array__push(&all->dotnets, logs);
}

static void advise_restart(const struct jit_running *target, struct jit_diag *diag)
{
	const struct jit_runtime *runtime = target->runtime;
	const char *option = runtime->unbuffered_switch ?: runtime->user_switch;

	if (target->has_map || !option || (target->has_dump && !runtime->unbuffered_switch))
		return;
	jit_diag__warn(diag, "no-log", "%s (pid %d) %s; restart it with %s%s", runtime->title,
		       target->pid,
		       target->has_dump ? "buffers its dump, so its newest code will have no names" :
					  "does not log its JIT code, which will have no names",
		       option, runtime->switch_on ? ", or under perf jit record" : "");
}

int jit_attached__add(struct jit_attached *all, const struct jit_running *target, const char *agent,
		      struct jit_map_times *map_times, struct jit_diag *diag)
{
	if (target->runtime->agent_host)
		return target->has_dump ? 0 : add_jvm(all, target, agent, diag);
	if (target->runtime->has_diagnostics_port)
		return add_dotnet(all, target, map_times, diag);
	advise_restart(target, diag);
	return 0;
}

void jit_attached__stop(struct jit_attached *all)
{
	jit_array__for_each(attachment, &all->jvms)
		jit_attachment__stop(attachment);
	jit_array__for_each(logs, &all->dotnets)
		jit_dotnet_logs__stop(logs);
}

void jit_attached__list(const struct jit_attached *all, struct jit_words *places)
{
	jit_array__for_each(attachment, &all->jvms)
		jit_words__add(places, attachment->dumps);
	jit_array__for_each(logs, &all->dotnets) {
		if (logs->place[0])
			jit_words__add(places, logs->place);
	}
}

void jit_attached__write_options(const struct jit_attached *all, struct jit_buf *line)
{
	struct jit_buf room = { 0 };

	jit_array__for_each(attachment, &all->jvms)
		jit_buf__printf(line, " --jit-search /proc/%d/root/tmp/%s", attachment->jvm.target.pid,
				attachment->folder.name);
	jit_array__for_each(logs, &all->dotnets) {
		if (logs->path[0])
			jit_buf__printf(line, " --jit-search %s", jit_shell_word(&room, logs->path));
	}
	jit_buf__free(&room);
}

void jit_attached__free(struct jit_attached *all, bool keep_logs)
{
	jit_array__for_each(attachment, &all->jvms)
		jit_attachment__free(attachment, keep_logs);
	jit_array__for_each(logs, &all->dotnets)
		jit_dotnet_logs__free(logs, keep_logs);
	jit_array__free(&all->jvms);
	jit_array__free(&all->dotnets);
}
