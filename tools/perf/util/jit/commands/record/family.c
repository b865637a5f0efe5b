// SPDX-License-Identifier: GPL-2.0
#include "family.h"

/*
 * The process that forked @process, or turned into it by exec. An exec gives a name; a nameless
 * process without a parent is a stranger that was given a used pid.
 */
static const struct jit_process *origin(const struct jit_process *process)
{
	return process->parent ?: process->comm[0] ? process->earlier : NULL;
}

static int find_members(struct jit_family *family, uint32_t command)
{
	const struct jit_processes *all = &family->sideband.processes;
	bool *is_member = calloc(all->list.count + 1, sizeof(*is_member));
	int err = is_member ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < all->list.count && !err; i++) {
		const struct jit_process *process = all->list.at[i], *from = origin(process);

		is_member[i] = process->pid == command || (from && is_member[from->number]);
		if (is_member[i])
			err = jit_array__push(&family->members, process);
	}
	free(is_member);
	return err;
}

int jit_family__read(struct jit_family *family, const char *recording, pid_t command)
{
	struct jit_diag silent = { 0 };
	struct jit_recording file;
	int err;

	memset(family, 0, sizeof(*family));
	err = jit_recording__open(&file, recording, true, &silent) ?:
	      jit_sideband__read(&family->sideband, &file, &silent);
	jit_recording__close(&file);
	return err ?: find_members(family, command);
}

void jit_family__free(struct jit_family *family)
{
	jit_array__free(&family->members);
	jit_processes__free(&family->sideband.processes);
}

bool jit_mapping__is_dump(const struct jit_mapping *mapping)
{
	return mapping->name[0] == '/' && jit_str__ends(jit_str(mapping->name), ".dump");
}
