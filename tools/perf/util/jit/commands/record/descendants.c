// SPDX-License-Identifier: GPL-2.0
#include "descendants.h"

/*
 * The process that forked @process, or turned into it by exec. An exec gives a name; a nameless
 * process without a parent is a stranger that was given a used pid.
 */
static const struct jit_process *origin(const struct jit_process *process)
{
	if (process->parent)
		return process->parent;
	return process->comm[0] ? process->earlier : NULL;
}

static int find_members(struct jit_descendants *descendants, uint32_t command)
{
	const struct jit_processes *all = &descendants->sideband.processes;
	bool *is_member = calloc(all->list.count + 1, sizeof(*is_member));
	int err = is_member ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		const struct jit_process *process = all->list.at[i], *from = origin(process);

		is_member[i] = process->pid == command || (from && is_member[from->number]);
		if (is_member[i])
			err = jit_array__push(&descendants->members, process);
	}
	free(is_member);
	return err;
}

int jit_descendants__read(struct jit_descendants *descendants, const char *recording, pid_t command)
{
	struct jit_diag silent = { 0 };
	struct jit_recording file;
	int err;

	memset(descendants, 0, sizeof(*descendants));
	err = jit_recording__open(&file, recording, true, &silent);
	if (!err)
		err = jit_sideband__read(&descendants->sideband, &file, &silent);
	jit_recording__close(&file);
	if (err)
		return err;
	return find_members(descendants, command);
}

void jit_descendants__free(struct jit_descendants *descendants)
{
	jit_array__free(&descendants->members);
	jit_sideband__free(&descendants->sideband);
}

const char *jit_process__dump_path(const struct jit_process *process)
{
	uint32_t pid;

	for (uint32_t i = 0; i < process->mappings.count; i++) {
		if (jit_path__is_dump(process->mappings.at[i].name, &pid))
			return process->mappings.at[i].name;
	}
	return NULL;
}
