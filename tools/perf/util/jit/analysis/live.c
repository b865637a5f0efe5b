// SPDX-License-Identifier: GPL-2.0
#include "live.h"

#include <time.h>
#include <unistd.h>

#include "../base/clock.h"

/* In /proc/PID/stat, the start time is this many fields after the name. */
#define START_TIME_FIELD 20
#define INODE_FIELD 4

static FILE *open_proc(uint32_t pid, const char *name)
{
	char path[PATH_MAX];

	jit_path(path, "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

static uint64_t field(const char *text, int index)
{
	while (text && index--)
		text = strchr(text + 1, ' ');
	return text ? strtoull(text, NULL, 10) : 0;
}

static uint64_t start_time(uint32_t pid)
{
	FILE *file = open_proc(pid, "stat");
	struct timespec now, uptime;
	char text[1024] = "";
	uint64_t ticks;

	if (!file)
		return 0;
	text[fread(text, 1, sizeof(text) - 1, file)] = 0;
	fclose(file);
	ticks = field(strrchr(text, ')'), START_TIME_FIELD);
	if (!ticks || clock_gettime(CLOCK_REALTIME, &now) || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return 0;
	return (now.tv_sec - uptime.tv_sec) * JIT_SECOND + now.tv_nsec - uptime.tv_nsec +
	       ticks * (JIT_SECOND / sysconf(_SC_CLK_TCK));
}

/* Addresses are random for each exec, so files that are where they were recorded identify it. */
static bool has_same_files(const struct jit_process *process)
{
	FILE *file = open_proc(process->pid, "maps");
	unsigned int same = 0, other = 0;
	char line[PATH_MAX + 128];

	while (file && fgets(line, sizeof(line), file)) {
		struct jit_cell cell = JIT_EVERYWHERE;
		const struct jit_mapping *mapping;
		uint64_t inode = field(line, INODE_FIELD);

		if (!inode || !strstr(line, " r-xp "))
			continue;
		mapping = jit_process__mapping(process, strtoull(line, NULL, 16), JIT_NEVER - 1, &cell);
		if (mapping && (mapping->inode == inode || strstr(line, mapping->name)))
			same++;
		else
			other++;
	}
	if (file)
		fclose(file);
	/* It may have loaded libraries since, but a fixed executable alone proves nothing. */
	return same > 1 || (same && !other);
}

static bool read_status(struct jit_live *live, uint32_t pid)
{
	FILE *file = open_proc(pid, "status");
	bool found = false;
	char line[512];

	live->own_pid = pid;
	while (file && fgets(line, sizeof(line), file)) {
		const char *last = strrchr(line, '\t');

		/* The last user id is the one that its files get. */
		if (last && jit_str__starts(jit_str(line), "Uid:")) {
			live->owner = strtoul(last, NULL, 10);
			found = true;
		} else if (last && jit_str__starts(jit_str(line), "NStgid:")) {
			live->own_pid = strtoul(last, NULL, 10);
		}
	}
	if (file)
		fclose(file);
	return found;
}

bool jit_live__probe(struct jit_live *live, const struct jit_process *process, uint64_t epoch)
{
	if (process->ended != JIT_NEVER)
		return false;
	live->started = start_time(process->pid);
	if (!live->started ||
	    (epoch && process->started && live->started > epoch + process->started + 2 * JIT_SECOND))
		return false;
	return has_same_files(process) && read_status(live, process->pid);
}
