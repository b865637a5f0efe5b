// SPDX-License-Identifier: GPL-2.0
#include "kernel-time.h"

#include "../../base/proc.h"
#include "rights.h"

int jit_kernel_meter__begin(struct jit_kernel_meter *meter, const struct jit_request *request)
{
	meter->is_on = !request->has_other_events && !request->has_threads &&
		       !request->beyond_command && !jit_rights__see_kernel();
	for (uint32_t i = 0; i < request->targets.count && meter->is_on; i++) {
		struct jit_metered target = { .pid = request->targets.at[i] };

		if (jit_array__push(&meter->targets, target))
			return -ENOMEM;
	}
	jit_kernel_meter__read(meter);
	jit_array__for_each(target, &meter->targets)
		target->first = target->last;
	return 0;
}

/* perf follows the children that a process starts, and those count once it has waited for them. */
void jit_kernel_meter__read(struct jit_kernel_meter *meter)
{
	struct jit_pid_stat stat;

	jit_array__for_each(target, &meter->targets) {
		if (jit_pid__stat(target->pid, &stat))
			target->last = (struct jit_cpu_time){
				stat.user + stat.children_user, stat.kernel + stat.children_kernel,
			};
	}
}

struct jit_cpu_time jit_kernel_meter__result(const struct jit_kernel_meter *meter, pid_t perf)
{
	struct jit_cpu_time time = { 0 };
	struct jit_pid_stat stat;

	/* The command is perf's only child. */
	if (meter->is_on && !meter->targets.count && jit_pid__stat(perf, &stat))
		time = (struct jit_cpu_time){ stat.children_user, stat.children_kernel };
	jit_array__for_each(target, &meter->targets) {
		time.user += jit_sub_capped(target->last.user, target->first.user);
		time.kernel += jit_sub_capped(target->last.kernel, target->first.kernel);
	}
	return time;
}

void jit_kernel_meter__free(struct jit_kernel_meter *meter)
{
	jit_array__free(&meter->targets);
}
