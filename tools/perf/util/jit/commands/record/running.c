// SPDX-License-Identifier: GPL-2.0
#include "running.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../base/file-names.h"
#include "agent.h"

#define MAX_READ (4 << 20)

static unsigned long effective_id(const char *line)
{
	const char *real = strchrnul(line, '\t');

	return strtoul(*real ? strchrnul(real + 1, '\t') : real, NULL, 10);
}

static void read_status_line(struct jit_running *running, char *line)
{
	const char *last_field = strchr(line, '\t') ? strrchr(line, '\t') : "";
	struct jit_str text = jit_str(line);

	if (jit_str__starts(text, "Tgid:"))
		running->pid = (pid_t)strtol(last_field, NULL, 10);
	if (jit_str__starts(text, "Tgid:") || jit_str__starts(text, "NStgid:"))
		running->own_pid = (pid_t)strtol(last_field, NULL, 10);
	if (jit_str__starts(text, "Uid:"))
		running->uid = effective_id(line);
	if (jit_str__starts(text, "Gid:"))
		running->gid = effective_id(line);
	if (jit_str__starts(text, "SigCgt:"))
		running->catches_quit = strtoull(last_field, NULL, 16) >> (SIGQUIT - 1) & 1;
}

static void read_maps_line(struct jit_running *running, char *line)
{
	char *path = strchr(line, '/');
	bool deleted = path && jit_str__ends(jit_str(path), JIT_DELETED);
	const struct jit_runtime *runtime;
	struct jit_str name;
	uint32_t pid;

	if (!path)
		return;
	if (deleted)
		path[strlen(path) - strlen(JIT_DELETED)] = '\0';
	name = jit_path__name(jit_str(path));
	/* A dump in a folder like ours ends with the recording that asked for it. */
	if (!deleted && jit_path__is_dump(path, &pid) && !strstr(path, "/" JIT_FOLDER_PREFIX))
		running->has_dump = true;
	if (jit_str__equal(name, jit_str(JIT_AGENT_NAME)))
		jit_path(running->agent, "%s", path);
	running->is_openj9 |= jit_str__starts(name, "libj9");

	/* Only its library shows a runtime that takes an agent, and that counts wherever it is. */
	runtime = jit_runtime__by_file(name);
	if (runtime && runtime->agent_host ? jit_str__equal(name, jit_str(runtime->agent_host)) :
					     !running->runtime)
		running->runtime = runtime;
}

static int read_lines(struct jit_running *running, pid_t id, const char *name,
		      void (*read_line)(struct jit_running *running, char *line))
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
		read_line(running, line);
	}
	free(line);
	fclose(file);
	return 0;
}

int jit_running__read(struct jit_running *running, pid_t id, struct jit_diag *diag)
{
	char map[PATH_MAX];
	int err;

	*running = (struct jit_running){ .runtime = NULL };
	err = read_lines(running, id, "status", read_status_line);
	if (!err)
		err = read_lines(running, id, "maps", read_maps_line);
	if (err == -ENOENT)
		return jit_diag__error(diag, err, "no process has the pid %d", id);
	if (err)
		return jit_diag__error(diag, err, "cannot look at pid %d: %s; %s", id,
				       strerror(-err), "record as its user, or as root");
	snprintf(map, sizeof(map), "/proc/%d/root/tmp/perf-%d.map", running->pid, running->own_pid);
	running->has_map = !access(map, F_OK);
	return 0;
}

bool jit_running__variable(const struct jit_running *running, const char *name, char value[PATH_MAX])
{
	struct jit_buf all = { 0 };
	bool found = false;

	if (jit_path(value, "/proc/%d/environ", running->pid) && !jit_proc__read(&all, value)) {
		for (size_t at = 0; at < all.size && !found; at += strlen((char *)all.data + at) + 1) {
			struct jit_str entry = jit_str((char *)all.data + at);

			found = jit_str__take(&entry, name) && jit_str__take(&entry, "=") &&
				jit_path(value, "%s", entry.data);
		}
	}
	jit_buf__free(&all);
	return found;
}

bool jit_running__open_map(const struct jit_running *running, char path[PATH_MAX])
{
	const struct dirent *entry;
	char name[PATH_MAX];
	bool found = false;
	DIR *folder;

	jit_path(name, "/proc/%d/fd", running->pid);
	folder = opendir(name);
	if (!folder)
		return false;
	jit_path(name, "/perf-%d.map", running->own_pid);
	while (!found && (entry = readdir(folder))) {
		ssize_t size = readlinkat(dirfd(folder), entry->d_name, path, PATH_MAX - 1);
		struct jit_str link = { path, size < 0 ? 0 : size };

		path[link.size] = '\0';
		if (jit_str__ends(link, JIT_DELETED))
			link.size -= strlen(JIT_DELETED);
		found = jit_str__ends(link, name);
	}
	closedir(folder);
	return found;
}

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

bool jit_pid__stat(pid_t pid, struct jit_pid_stat *stat)
{
	uint64_t *const times[] = {
		&stat->user, &stat->kernel, &stat->children_user, &stat->children_kernel,
	};
	uint64_t tick = 1000000000 / sysconf(_SC_CLK_TCK);
	struct jit_buf text = { 0 };
	char path[PATH_MAX], *at = NULL;
	bool found;

	/* The name may hold any character. The state follows it, and the times ten fields later. */
	if (jit_path(path, "/proc/%d/stat", pid) && !jit_proc__read(&text, path))
		at = strrchr((char *)text.data, ')');
	found = at && strlen(at) > strlen(") S");
	if (found) {
		stat->state = at[2];
		at += strlen(") S");
		for (int i = 0; i < 10; i++)
			(void)strtoll(at, &at, 10);
		for (size_t i = 0; i < JIT_COUNT(times); i++)
			*times[i] = strtoull(at, &at, 10) * tick;
	}
	jit_buf__free(&text);
	return found;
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
