// SPDX-License-Identifier: GPL-2.0
#include "target.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static unsigned long effective_id(const char *line)
{
	const char *real = strchrnul(line, '\t');

	return strtoul(*real ? strchrnul(real + 1, '\t') : real, NULL, 10);
}

static void read_status_line(struct jit_record_target *target, const char *line)
{
	const char *last_field = strrchr(line, '\t') ?: "";
	struct jit_str text = jit_str(line);

	if (jit_str__starts(text, "Tgid:"))
		target->pid = (pid_t)strtol(last_field, NULL, 10);
	if (jit_str__starts(text, "Tgid:") || jit_str__starts(text, "NStgid:"))
		target->own_pid = (pid_t)strtol(last_field, NULL, 10);
	if (jit_str__starts(text, "Uid:"))
		target->uid = effective_id(line);
	if (jit_str__starts(text, "Gid:"))
		target->gid = effective_id(line);
	if (jit_str__starts(text, "SigCgt:"))
		target->catches_quit = strtoull(last_field, NULL, 16) >> (SIGQUIT - 1) & 1;
}

static void read_maps_line(struct jit_record_target *target, const char *line)
{
	struct jit_str name = jit_str(strrchr(line, '/') ?: "");
	bool deleted = jit_str__ends(name, " (deleted)");
	enum jit_runtime runtime;

	if (deleted)
		name.size -= strlen(" (deleted)");
	if (jit_str__starts(name, "/jit-") && jit_str__ends(name, ".dump")) {
		target->has_dump |= !deleted;
		target->has_lost_dump |= deleted;
	}

	/* Only libjvm.so shows a JVM that can be attached to, and it counts wherever it is. */
	runtime = jit_runtime__by_file(name);
	if (runtime == JIT_RUNTIME_JAVA ? jit_str__starts(name, "/libjvm") :
					  target->runtime == JIT_RUNTIME_UNKNOWN)
		target->runtime = runtime;
}

static int read_lines(struct jit_record_target *target, pid_t id, const char *name,
		      void (*read_line)(struct jit_record_target *target, const char *line))
{
	char path[PATH_MAX], *line = NULL;
	size_t capacity = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/%s", id, name);
	file = fopen(path, "re");
	if (!file)
		return -errno;
	while (getline(&line, &capacity, file) > 0) {
		*strchrnul(line, '\n') = '\0';
		read_line(target, line);
	}
	free(line);
	fclose(file);
	return 0;
}

int jit_record_target__read(struct jit_record_target *target, pid_t id, struct jit_diag *diag)
{
	char map[PATH_MAX];
	int err;

	*target = (struct jit_record_target){ .runtime = JIT_RUNTIME_UNKNOWN };
	err = read_lines(target, id, "status", read_status_line) ?:
	      read_lines(target, id, "maps", read_maps_line);
	if (err == -ENOENT)
		return jit_diag__error(diag, err, "no process has the pid %d", id);
	if (err)
		return jit_diag__error(diag, err, "cannot look at pid %d: %s; %s", id,
				       strerror(-err), "record as its user, or as root");
	snprintf(map, sizeof(map), "/proc/%d/root/tmp/perf-%d.map", target->pid, target->own_pid);
	target->has_map = !access(map, F_OK);
	return 0;
}
