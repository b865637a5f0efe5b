// SPDX-License-Identifier: GPL-2.0
#include "peer.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../../base/file.h"
#include "run.h"

#define TURN_TIMEOUT_MS 10000
/* A runtime that is told to log replays all its compiled code before it answers. */
#define REPLY_TIMEOUT_MS 120000
#define MAX_REPLY (1 << 20)

int jit_peer__open(struct jit_peer *peer, const struct jit_running *target, const char *tmp)
{
	char path[PATH_MAX];

	*peer = (struct jit_peer){ *target, -1, -1, geteuid(), getegid() };
	jit_path(path, "/proc/%d/root", target->pid);
	peer->root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (peer->root >= 0 && jit_path(path, ".%s", tmp))
		peer->tmp = openat(peer->root, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return peer->tmp < 0 ? -errno : 0;
}

void jit_peer__close(struct jit_peer *peer)
{
	if (peer->root >= 0)
		close(peer->root);
	if (peer->tmp >= 0)
		close(peer->tmp);
	peer->root = -1;
	peer->tmp = -1;
}

int jit_peer__act_as_owner(const struct jit_peer *peer)
{
	if (peer->our_uid)
		return 0;
	return setegid(peer->target.gid) || seteuid(peer->target.uid) ? -errno : 0;
}

void jit_peer__act_as_self(const struct jit_peer *peer)
{
	if (!peer->our_uid && (seteuid(0) || setegid(peer->our_gid)))
		abort();
}

static bool is_the_peer(const struct jit_peer *peer, int fd)
{
	struct ucred other;
	socklen_t size = sizeof(other);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &other, &size) && other.pid == peer->target.pid;
}

int jit_peer__dial(const struct jit_peer *peer, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd, err;

	if ((size_t)snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s",
			     peer->tmp, name) >= sizeof(address.sun_path))
		return -ENAMETOOLONG;
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return -errno;
	err = jit_peer__act_as_owner(peer);
	if (!err && connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err = -errno;
	jit_peer__act_as_self(peer);
	if (!err && !is_the_peer(peer, fd))
		err = -ECONNREFUSED;
	if (!err)
		return fd;
	close(fd);
	return err;
}

int jit_peer__check_wait(const struct jit_peer *peer, int waited, int patience)
{
	if (jit_session__is_interrupted())
		return -EINTR;
	if (!jit_pid__is_alive(peer->target.pid))
		return -ESRCH;
	return waited >= patience || jit_pid__is_stopped(peer->target.pid) ? -ETIMEDOUT : 0;
}

int jit_peer__exchange(const struct jit_peer *peer, int fd, const struct jit_buf *request,
		       struct jit_buf *reply)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	char block[BUFSIZ];
	int waited = 0, err = 0;

	if (request->failed)
		return -ENOMEM;
	if (send(fd, request->data, request->size, MSG_NOSIGNAL) < 0)
		return -errno;
	while (!err && !reply->failed && reply->size < MAX_REPLY) {
		ssize_t size = read(fd, block, sizeof(block));

		if (size >= 0)
			jit_buf__bytes(reply, block, size);
		if (!size)
			break;
		if (size < 0 && errno != EAGAIN)
			return -errno;
		if (size < 0 && poll(&wanted, 1, JIT_PEER_POLL_MS) <= 0) {
			waited += JIT_PEER_POLL_MS;
			err = jit_peer__check_wait(peer, waited, REPLY_TIMEOUT_MS);
		}
	}
	return reply->failed ? -ENOMEM : err;
}

int jit_peer__take_turn(const struct jit_peer *peer)
{
	char path[PATH_MAX];
	int lock, err = 0;

	jit_path(path, "/proc/%d/fd", peer->target.pid);
	lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock < 0)
		return -errno;
	for (int waited = 0; !err && flock(lock, LOCK_EX | LOCK_NB); waited += JIT_PEER_POLL_MS) {
		usleep(JIT_PEER_POLL_MS * 1000);
		err = jit_peer__check_wait(peer, waited, TURN_TIMEOUT_MS);
	}
	if (!err)
		return lock;
	close(lock);
	return err;
}
