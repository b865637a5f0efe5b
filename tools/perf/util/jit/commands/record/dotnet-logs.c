// SPDX-License-Identifier: GPL-2.0
#include "dotnet-logs.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define LEASE_NAME "recordings"

/* Takes our share of the folder, which has been opened, and of the log in it. */
static int take_shares(struct jit_dotnet_logs *logs, int flags)
{
	logs->lease = openat(logs->folder.fd, LEASE_NAME,
			     flags | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
	if (logs->lease < 0 || flock(logs->lease, LOCK_SH | LOCK_NB) ||
	    flock(logs->folder.fd, LOCK_SH | LOCK_NB))
		return -errno;
	jit_path(logs->place, "/proc/self/fd/%d", logs->folder.fd);
	return 0;
}

/* Gives up our share of the file @fd. Returns whether it was the last. */
static bool give_up_share(int fd)
{
	flock(fd, LOCK_UN);
	return !flock(fd, LOCK_EX | LOCK_NB);
}

/* Joins the recordings that share the folder @name, or returns false if it is not such a one. */
static bool join(struct jit_dotnet_logs *logs, const char *name)
{
	const struct jit_peer *peer = &logs->port.peer;
	int err = jit_peer__act_as_owner(peer);

	if (!err)
		err = jit_folder__open(&logs->folder, peer->tmp, name);
	if (!err)
		err = take_shares(logs, 0);
	jit_peer__act_as_self(peer);
	if (err && logs->lease >= 0) {
		close(logs->lease);
		logs->lease = -1;
	}
	if (err)
		jit_folder__keep(&logs->folder);
	return !err;
}

static int begin(struct jit_dotnet_logs *logs, char folder[PATH_MAX])
{
	const struct jit_peer *peer = &logs->port.peer;
	int err = jit_peer__act_as_owner(peer);

	if (!err)
		err = jit_folder__create(&logs->folder, peer->tmp, 0700);
	if (!err)
		err = take_shares(logs, O_CREAT);
	jit_peer__act_as_self(peer);
	if (err)
		return err;
	if (!jit_path(folder, "%s/%s", logs->port.tmp, logs->folder.name))
		return -ENAMETOOLONG;
	return jit_dotnet_port__start_logs(&logs->port, folder);
}

/* @port_err is why there is no socket, or 0. A log that is on already needs none. */
static int start_in_turn(struct jit_dotnet_logs *logs, int port_err)
{
	const struct jit_running *target = &logs->port.peer.target;
	char map[PATH_MAX], folder[PATH_MAX] = "";
	bool is_open = jit_running__open_map(target, map) && jit_path__folder(folder, map);
	int err = port_err;

	/* A process that has outlived `perf jit record` still writes to the logs that were removed. */
	if (is_open && jit_str__ends(jit_str(map), JIT_DELETED) && strstr(map, "/" JIT_FOLDER_PREFIX)) {
		is_open = false;
		if (!err)
			err = jit_dotnet_port__stop_logs(&logs->port);
	}
	if (!is_open && target->has_dump)
		return 0;
	if (!is_open && !err)
		err = begin(logs, folder);
	if (!is_open && err)
		return err;
	jit_path(logs->path, "/proc/%d/root%s", target->pid, folder);
	if (is_open && (port_err || !join(logs, jit_path__name(jit_str(folder)).data)))
		jit_path(logs->place, "%s", logs->path);
	return 0;
}

int jit_dotnet_logs__start(struct jit_dotnet_logs *logs, const struct jit_running *target)
{
	int port_err, turn, err;

	*logs = (struct jit_dotnet_logs){ .lease = -1 };
	port_err = jit_dotnet_port__open(&logs->port, target);
	/* Commands to a stopped process would only pile up. */
	if (jit_pid__is_stopped(target->pid))
		port_err = -ETIMEDOUT;
	turn = jit_peer__take_turn(&logs->port.peer);
	err = turn < 0 ? turn : start_in_turn(logs, port_err);
	if (turn >= 0)
		close(turn);
	if (err)
		jit_dotnet_logs__free(logs, false);
	return err;
}

const char *jit_dotnet_logs__why_not(int err)
{
	switch (err) {
	case -ENOENT:
		return "it has no diagnostics socket, as with DOTNET_EnableDiagnostics=0";
	case -ENOTSUP:
		return "that takes .NET 8 or later";
	case -ETIMEDOUT:
		return "it is stopped, or does not answer";
	default:
		return strerror(-err);
	}
}

void jit_dotnet_logs__stop(struct jit_dotnet_logs *logs)
{
	int turn;

	if (logs->lease < 0)
		return;
	/* Without our turn, cutting another recording's log short is better than never ending it. */
	turn = jit_peer__take_turn(&logs->port.peer);
	if (give_up_share(logs->lease))
		jit_dotnet_port__stop_logs(&logs->port);
	close(logs->lease);
	logs->lease = -1;
	if (turn >= 0)
		close(turn);
}

void jit_dotnet_logs__free(struct jit_dotnet_logs *logs, bool keep)
{
	jit_dotnet_logs__stop(logs);
	if (!keep && logs->folder.name[0] && give_up_share(logs->folder.fd))
		jit_folder__remove(&logs->folder);
	else
		jit_folder__keep(&logs->folder);
	jit_peer__close(&logs->port.peer);
}
