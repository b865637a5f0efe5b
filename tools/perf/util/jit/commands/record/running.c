// SPDX-License-Identifier: GPL-2.0
#include "running.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../base/file-names.h"
#include "agent.h"

static bool take_mapping(void *context, const struct jit_pid_mapping *mapping)
{
	struct jit_running *running = context;
	const struct jit_runtime *runtime;
	const char *path = mapping->path;
	struct jit_str name = jit_path__name(jit_str(path));
	uint32_t pid;

	/* A dump in a folder like ours ends with the recording that asked for it. */
	if (!mapping->is_deleted && jit_path__is_dump(path, &pid) && !strstr(path, "/" JIT_FOLDER_PREFIX))
		running->has_dump = true;
	if (jit_str__equal(name, jit_str(JIT_AGENT_NAME)))
		jit_path(running->agent, "%s", path);
	running->is_openj9 |= jit_str__starts(name, "libj9");

	/* Only its library shows a runtime that takes an agent, and that counts wherever it is. */
	runtime = jit_runtime__by_file(name);
	if (runtime && runtime->agent_host ? jit_str__equal(name, jit_str(runtime->agent_host)) :
					     !running->runtime)
		running->runtime = runtime;
	return true;
}

int jit_running__read(struct jit_running *running, pid_t id, struct jit_diag *diag)
{
	struct jit_pid_status status;
	char map[PATH_MAX];
	int err = jit_pid__status(id, id, &status);

	*running = (struct jit_running){
		.pid = status.pid, .own_pid = status.own_pid, .uid = status.uid, .gid = status.gid,
		.catches_quit = status.caught >> (SIGQUIT - 1) & 1,
	};
	if (!err)
		err = jit_pid__each_mapping(id, take_mapping, running);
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
