// SPDX-License-Identifier: GPL-2.0
#include "jvm.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define PROTOCOL_VERSION "1"
#define POLL_MS 20
#define WAKE_TIMEOUT_MS 10000
/* Loading the agent replays all compiled code. */
#define REPLY_TIMEOUT_S 120
#define MAX_REPLY (1 << 20)

int jit_jvm__act_as_owner(const struct jit_jvm *jvm)
{
	if (jvm->our_uid)
		return 0;
	return setegid(jvm->target.gid) || seteuid(jvm->target.uid) ? -errno : 0;
}

void jit_jvm__act_as_self(const struct jit_jvm *jvm)
{
	if (!jvm->our_uid && (seteuid(0) || setegid(jvm->our_gid)))
		abort();
}

static bool is_the_jvm(const struct jit_jvm *jvm, int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid == jvm->target.pid;
}

/* Returns a descriptor or a negative errno. */
static int dial(const struct jit_jvm *jvm)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct timeval timeout = { .tv_sec = REPLY_TIMEOUT_S };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int err;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/.java_pid%d",
		 jvm->tmp, jvm->target.own_pid);
	err = jit_jvm__act_as_owner(jvm);
	if (!err && connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err = -errno;
	jit_jvm__act_as_self(jvm);
	if (!err && !is_the_jvm(jvm, fd))
		err = -ECONNREFUSED;
	if (err)
		close(fd);
	return err ?: fd;
}

bool jit_jvm__is_listening(const struct jit_jvm *jvm)
{
	int fd = dial(jvm);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* On SIGQUIT a JVM that finds this file starts to listen; without it, it prints its threads. */
static int wake(const struct jit_jvm *jvm, struct jit_diag *diag)
{
	pid_t pid = jvm->target.pid;
	char trigger[NAME_MAX];
	int fd = -1, err;

	if (!jvm->target.catches_quit)
		return jit_diag__error(diag, -EPERM, "the JVM (pid %d) takes no agents: %s", pid,
				       "it is still starting, or attaching is disabled");
	snprintf(trigger, sizeof(trigger), ".attach_pid%d", jvm->target.own_pid);
	err = jit_jvm__act_as_owner(jvm);
	if (!err) {
		fd = openat(jvm->tmp, trigger, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		err = fd < 0 && errno != EEXIST ? -errno : 0;
	}
	jit_jvm__act_as_self(jvm);
	if (err)
		return jit_diag__error(diag, err, "cannot write to the /tmp of pid %d: %s", pid,
				       strerror(-err));

	err = kill(pid, SIGQUIT) ? jit_diag__errno(diag, "cannot signal pid %d", pid) : 0;
	for (int waited = 0; !err && !jit_jvm__is_listening(jvm); waited += POLL_MS) {
		if (waited >= WAKE_TIMEOUT_MS)
			err = jit_diag__error(diag, -ETIMEDOUT, "the JVM (pid %d) %s; %s", pid,
					      "does not answer (-XX:+DisableAttachMechanism?)",
					      "restart it under perf jit record");
		usleep(POLL_MS * 1000);
	}
	if (fd >= 0) {
		close(fd);
		unlinkat(jvm->tmp, trigger, 0);
	}
	return err;
}

int jit_jvm__open(struct jit_jvm *jvm, const struct jit_record_target *target,
		  struct jit_diag *diag)
{
	char root[PATH_MAX];

	*jvm = (struct jit_jvm){ *target, -1, -1, geteuid(), getegid() };
	snprintf(root, sizeof(root), "/proc/%d/root", target->pid);
	jvm->root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (jvm->root >= 0)
		jvm->tmp = openat(jvm->root, "tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (jvm->tmp < 0)
		return jit_diag__errno(diag, "cannot open %s/tmp", root);
	return jit_jvm__is_listening(jvm) ? 0 : wake(jvm, diag);
}

void jit_jvm__close(struct jit_jvm *jvm)
{
	if (jvm->root >= 0)
		close(jvm->root);
	if (jvm->tmp >= 0)
		close(jvm->tmp);
	jvm->root = -1;
	jvm->tmp = -1;
}

static int exchange(int fd, const char *const request[JIT_JVM_WORDS], struct jit_buf *reply)
{
	struct jit_buf message = { 0 };
	char block[BUFSIZ];
	ssize_t size = 0;
	int err = 0;

	jit_buf__string(&message, jit_str(PROTOCOL_VERSION));
	for (size_t i = 0; i < JIT_JVM_WORDS; i++)
		jit_buf__string(&message, jit_str(request[i]));
	if (message.failed)
		err = -ENOMEM;
	else if (send(fd, message.data, message.size, MSG_NOSIGNAL) < 0)
		err = -errno;
	jit_buf__free(&message);

	while (!err && reply->size < MAX_REPLY && (size = read(fd, block, sizeof(block))) > 0)
		jit_buf__bytes(reply, block, size);
	if (size < 0)
		err = errno == EAGAIN ? -ETIMEDOUT : -errno;
	if (reply->size && reply->data[reply->size - 1] == '\n')
		reply->size--;
	jit_buf__u8(reply, 0);
	return err ?: reply->failed ? -ENOMEM : 0;
}

int jit_jvm__ask(const struct jit_jvm *jvm, const char *const request[JIT_JVM_WORDS],
		 struct jit_buf *reply, struct jit_diag *diag)
{
	int fd = dial(jvm);
	int err = fd < 0 ? fd : exchange(fd, request, reply);
	const char *text;
	bool refused;

	if (fd >= 0)
		close(fd);
	if (err)
		return jit_diag__error(diag, err, "cannot talk to the JVM (pid %d): %s",
				       jvm->target.pid, strerror(-err));

	/* The first line is the status. */
	refused = reply->data[0] != '0';
	text = strchrnul((char *)reply->data, '\n');
	text += *text == '\n';
	reply->size = strlen(text);
	memmove(reply->data, text, reply->size + 1);
	if (refused)
		return jit_diag__error(diag, -EIO, "the JVM (pid %d) refused: %s", jvm->target.pid,
				       (char *)reply->data);
	return 0;
}

bool jit_jvm__keeps_frame_pointers(const struct jit_record_target *target)
{
	static const char *const request[] = { "printflag", "PreserveFramePointer", "", "" };
	struct jit_diag silent = { 0 };
	struct jit_buf reply = { 0 };
	struct jit_jvm jvm;
	bool keeps = !jit_jvm__open(&jvm, target, &silent) &&
		     !jit_jvm__ask(&jvm, request, &reply, &silent) && reply.data &&
		     strstr((char *)reply.data, ":+");

	jit_jvm__close(&jvm);
	jit_buf__free(&reply);
	return keeps;
}
