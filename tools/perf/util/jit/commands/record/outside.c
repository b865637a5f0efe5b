// SPDX-License-Identifier: GPL-2.0
#include "outside.h"

#include "../../base/frame-reader.h"

void jit_outside__plan(struct jit_outside *outside, const struct jit_request *request)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if ((*row)->frame_reader && jit_request__may_switch(request, *row))
			outside->wanted |= jit_runtime__bit(*row);
	}
	outside->is_users_choice = !request->inject.stacks || request->beyond_command;
	if (!request->inject.stacks)
		outside->objection = "that takes --jit-stacks";
	else if (request->beyond_command)
		outside->objection = "that takes a command or -p alone";
}

bool jit_outside__reads(const struct jit_outside *outside, const struct jit_runtime *runtime)
{
	return !outside->objection && (outside->wanted & jit_runtime__bit(runtime));
}

static void warn_of_target(const struct jit_runtime *runtime, pid_t pid, const char *why,
			   struct jit_diag *diag)
{
	jit_diag__warn(diag, "not-read", "the frames of %s (pid %d) cannot be read from outside: %s",
		       runtime->title, pid, why);
}

int jit_outside__add(struct jit_outside *outside, pid_t pid, const struct jit_runtime *runtime,
		     struct jit_diag *diag)
{
	const char *why;

	if (!(outside->wanted & jit_runtime__bit(runtime)))
		return 0;
	why = outside->objection ?: jit_readers__try(pid);
	if (why) {
		warn_of_target(runtime, pid, why, diag);
		return 0;
	}
	outside->attached = runtime;
	/* Several of its threads may have been named. */
	jit_array__for_each(target, &outside->targets) {
		if (*target == pid)
			return 1;
	}
	return jit_array__push(&outside->targets, pid) ? -ENOMEM : 1;
}

bool jit_outside__start(struct jit_outside *outside, struct jit_readers_opts opts, pid_t command)
{
	const char *why;
	int err;

	opts.targets = outside->targets.count ? outside->targets.at : &command;
	opts.nr_targets = outside->targets.count ?: command != 0;
	if (outside->is_settled || outside->objection || !outside->wanted || !opts.nr_targets)
		return true;
	err = jit_readers__start(&outside->readers, &opts, &why);
	if (err == -EAGAIN && !opts.is_ready)
		return false;
	if (err)
		outside->objection = why;
	outside->is_settled = true;
	return true;
}

void jit_outside__stop(struct jit_outside *outside, struct jit_diag *diag)
{
	outside->reading = jit_readers__stop(outside->readers);
	outside->readers = NULL;
	if (outside->attached && outside->objection)
		warn_of_target(outside->attached, *outside->targets.at, outside->objection, diag);
	if (outside->reading.err)
		jit_diag__warn(diag, "frames-lost", "some samples lack their interpreted frames: %s",
			       strerror(-outside->reading.err));
}

void jit_outside__explain(const struct jit_outside *outside, unsigned int ran, struct jit_diag *diag)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		const char *why = *row == outside->reading.unread ? outside->reading.objection :
								    outside->objection;
		struct jit_buf text = { 0 };

		if (!why || !(outside->wanted & ran & jit_runtime__bit(*row)))
			continue;
		jit_buf__printf(&text, "the frames of %s were not read from outside: %s. %s",
				(*row)->title, why, (*row)->frame_reader->switch_costs);
		if (!text.failed && outside->is_users_choice)
			jit_diag__say(diag, "%s", (char *)text.data);
		else if (!text.failed)
			jit_diag__warn(diag, "not-read", "%s", (char *)text.data);
		jit_buf__free(&text);
	}
}

void jit_outside__free(struct jit_outside *outside)
{
	jit_array__free(&outside->targets);
}

void jit_outside__take_switches_back(unsigned int runtimes)
{
	for (const struct jit_runtime *const *row = jit_runtimes; *row; row++) {
		if (!(runtimes & jit_runtime__bit(*row)) || !(*row)->frame_reader)
			continue;
		for (const char *const *name = (*row)->frame_reader->switch_variables; *name; name++)
			unsetenv(*name);
	}
}
