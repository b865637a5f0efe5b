// SPDX-License-Identifier: GPL-2.0
#include "proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"
#include "file.h"

#define MAX_READ (4 << 20)
/* In /proc/PID/stat, how many fields lie between the state and the times, and the start. */
#define FIELDS_BEFORE_TIMES 10
#define FIELDS_BEFORE_START 4

int jit_proc__read(struct jit_buf *out, const char *path)
{
	int fd = jit_open_regular(path);
	char block[BUFSIZ];
	ssize_t size;

	if (fd < 0)
		return fd;
	while (out->size < MAX_READ && !out->failed && (size = read(fd, block, sizeof(block))) > 0)
		jit_buf__bytes(out, block, size);
	close(fd);
	jit_buf__printf(out, "%s", "");
	return out->failed ? -ENOMEM : 0;
}

/* Gives the start of the file as a string. Returns whether there was any. */
static bool read_start(const char *path, char *text, size_t room)
{
	int fd = jit_open_regular(path);
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, text, room - 1);
	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	return size > 0;
}

long jit_proc__number(const char *path, long otherwise)
{
	char text[32];

	return read_start(path, text, sizeof(text)) ? strtol(text, NULL, 10) : otherwise;
}

static void skip_numbers(char **at, int count)
{
	while (count--)
		(void)strtoll(*at, at, 10);
}

bool jit_pid__stat(pid_t pid, struct jit_pid_stat *stat)
{
	uint64_t *const times[] = {
		&stat->user, &stat->kernel, &stat->children_user, &stat->children_kernel,
	};
	uint64_t tick = JIT_SECOND / sysconf(_SC_CLK_TCK);
	char path[PATH_MAX], text[1024], *at;

	jit_path(path, "/proc/%d/stat", pid);
	/* The name may hold any character. The state follows it. */
	at = read_start(path, text, sizeof(text)) ? strrchr(text, ')') : NULL;
	if (!at || strlen(at) <= strlen(") S"))
		return false;
	stat->state = at[2];
	at += strlen(") S");
	skip_numbers(&at, FIELDS_BEFORE_TIMES);
	for (size_t i = 0; i < JIT_COUNT(times); i++)
		*times[i] = strtoull(at, &at, 10) * tick;
	skip_numbers(&at, FIELDS_BEFORE_START);
	stat->started = strtoull(at, NULL, 10) * tick;
	return true;
}

bool jit_pid__is_alive(pid_t pid)
{
	struct jit_pid_stat stat;

	return jit_pid__stat(pid, &stat) && stat.state != 'Z' && stat.state != 'X';
}

bool jit_pid__is_stopped(pid_t pid)
{
	struct jit_pid_stat stat;

	return jit_pid__stat(pid, &stat) && (stat.state == 'T' || stat.state == 't');
}

/* Calls @visit for each line, without its end, until that returns false. */
static int each_line(const char *path, bool (*visit)(void *context, char *line), void *context)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return -errno;
	while (getline(&line, &room, file) > 0) {
		*strchrnul(line, '\n') = '\0';
		if (!visit(context, line))
			break;
	}
	free(line);
	fclose(file);
	return 0;
}

/* A line has a number for each namespace, with the innermost last, or four user or group ids. */
static bool take_status(void *context, char *line)
{
	struct jit_pid_status *status = context;
	char *first = strchr(line, '\t');
	const char *second, *last;

	if (!first)
		return true;
	second = strchrnul(first + 1, '\t');
	last = strrchr(first, '\t');
	*first = '\0';
	if (!strcmp(line, "Tgid:"))
		status->pid = (pid_t)strtol(first + 1, NULL, 10);
	if (!strcmp(line, "Tgid:") || !strcmp(line, "NStgid:"))
		status->own_pid = (pid_t)strtol(last + 1, NULL, 10);
	if (!strcmp(line, "NSpid:"))
		status->own_tid = (pid_t)strtol(last + 1, NULL, 10);
	if (!strcmp(line, "Uid:")) {
		status->uid = strtoul(second, NULL, 10);
		status->file_uid = strtoul(last + 1, NULL, 10);
	}
	if (!strcmp(line, "Gid:"))
		status->gid = strtoul(second, NULL, 10);
	if (!strcmp(line, "SigCgt:"))
		status->caught = strtoull(last + 1, NULL, 16);
	return true;
}

int jit_pid__status(pid_t id, pid_t tid, struct jit_pid_status *status)
{
	char path[PATH_MAX];
	int err;

	*status = (struct jit_pid_status){ .own_tid = tid };
	jit_path(path, "/proc/%d/task/%d/status", id, tid);
	err = each_line(path, take_status, status);
	/* The file is empty if the thread ended after it was opened. */
	return err || status->pid ? err : -ENOENT;
}

struct mapping_visitor {
	bool (*visit)(void *context, const struct jit_pid_mapping *mapping);
	void *context;
};

static bool take_mapping(void *context, char *line)
{
	const struct mapping_visitor *visitor = context;
	struct jit_pid_mapping mapping;
	char *at;

	mapping.start = strtoull(line, &at, 16);
	mapping.end = strtoull(at + (*at == '-'), &at, 16);
	mapping.is_text = jit_str__starts(jit_str(at), " r-xp ");
	at = strchrnul(at + (*at == ' '), ' ');
	mapping.offset = strtoull(at, &at, 16);
	mapping.device = strtoull(at, &at, 16) << 32;
	mapping.device |= strtoull(at + (*at == ':'), &at, 16);
	mapping.inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	mapping.path = at;
	mapping.is_deleted = jit_str__ends(jit_str(at), JIT_DELETED);
	if (mapping.is_deleted)
		at[strlen(at) - strlen(JIT_DELETED)] = '\0';
	return *at != '/' || visitor->visit(visitor->context, &mapping);
}

int jit_pid__each_mapping(pid_t pid, bool (*visit)(void *context, const struct jit_pid_mapping *mapping),
			  void *context)
{
	struct mapping_visitor visitor = { visit, context };
	char path[PATH_MAX];

	jit_path(path, "/proc/%d/maps", pid);
	return each_line(path, take_mapping, &visitor);
}

int jit_pid__each_thread(pid_t pid, int (*visit)(void *context, pid_t tid), void *context)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *threads;
	int err = 0;

	jit_path(path, "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return 0;
	while (!err && (entry = readdir(threads))) {
		if (entry->d_name[0] != '.')
			err = visit(context, (pid_t)strtol(entry->d_name, NULL, 10));
	}
	closedir(threads);
	return err;
}
