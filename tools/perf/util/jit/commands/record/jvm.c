// SPDX-License-Identifier: GPL-2.0
#include "jvm.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "../../base/file.h"
#include "jvm-flags.h"

#define PROTOCOL_VERSION "1"
#define WAKE_TIMEOUT_MS 10000

/* Returns a descriptor or a negative errno. */
static int dial(const struct jit_peer *jvm)
{
	char name[NAME_MAX];

	snprintf(name, sizeof(name), ".java_pid%d", jvm->target.own_pid);
	return jit_peer__dial(jvm, name);
}

bool jit_jvm__is_listening(const struct jit_peer *jvm)
{
	int fd = dial(jvm);

	if (fd >= 0)
		close(fd);
	/* The second means that its queue of callers is full. */
	return fd >= 0 || fd == -EAGAIN;
}

static int report(const struct jit_peer *jvm, int err, struct jit_diag *diag)
{
	pid_t pid = jvm->target.pid;

	if (err == -EINTR || err == -ENOMEM)
		return err;
	if (jit_pid__is_stopped(pid))
		return jit_diag__error(diag, err, "the JVM (pid %d) is stopped; let it go on first: kill -CONT %d",
				       pid, pid);
	return jit_diag__error(diag, err, "cannot talk to the JVM (pid %d): %s", pid, strerror(-err));
}

/* The JVM heeds only a file that its own user, or root, has made. */
static int make_trigger(const struct jit_peer *jvm, const char *name)
{
	int err = jit_peer__act_as_owner(jvm), fd = -1;
	struct stat st;

	if (!err)
		fd = openat(jvm->tmp, name, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			    0600);
	if (!err && (fd < 0 || fstat(fd, &st)))
		err = -errno;
	else if (!err && st.st_uid != jvm->target.uid)
		err = -EEXIST;
	jit_peer__act_as_self(jvm);
	if (fd >= 0)
		close(fd);
	return err;
}

/*
 * On SIGQUIT a JVM that finds the trigger file starts to listen. Any other prints its threads on
 * standard output, or ends; so the signal goes only to one that is known to answer.
 */
static int wake(const struct jit_peer *jvm, struct jit_diag *diag)
{
	const char *objection = jit_jvm__objection(&jvm->target);
	pid_t pid = jvm->target.pid;
	char trigger[NAME_MAX];
	int err;

	if (objection)
		return jit_diag__error(diag, -EPERM, "the JVM (pid %d) takes no agent: %s", pid,
				       objection);
	snprintf(trigger, sizeof(trigger), ".attach_pid%d", jvm->target.own_pid);
	err = make_trigger(jvm, trigger);
	if (err)
		return jit_diag__error(diag, err, "cannot create /tmp/%s for the JVM (pid %d): %s",
				       trigger, pid, strerror(-err));

	err = kill(pid, SIGQUIT) ? -errno : 0;
	for (int waited = 0; !err && !jit_jvm__is_listening(jvm); waited += JIT_PEER_POLL_MS) {
		usleep(JIT_PEER_POLL_MS * 1000);
		err = jit_peer__check_wait(jvm, waited, WAKE_TIMEOUT_MS);
	}
	unlinkat(jvm->tmp, trigger, 0);
	return err ? report(jvm, err, diag) : 0;
}

/* Of two recordings that begin together, the second must not signal a JVM that is just waking. */
static int wake_in_turn(const struct jit_peer *jvm, struct jit_diag *diag)
{
	int turn = jit_peer__take_turn(jvm), err = 0;

	if (turn < 0)
		return report(jvm, turn, diag);
	if (!jit_jvm__is_listening(jvm))
		err = wake(jvm, diag);
	close(turn);
	return err;
}

int jit_jvm__open(struct jit_peer *jvm, const struct jit_running *target,
		  struct jit_diag *diag)
{
	if (jit_peer__open(jvm, target, "/tmp"))
		return jit_diag__errno(diag, "cannot open /proc/%d/root/tmp", target->pid);
	if (jit_pid__is_stopped(target->pid))
		return report(jvm, -EAGAIN, diag);
	return jit_jvm__is_listening(jvm) ? 0 : wake_in_turn(jvm, diag);
}

static int exchange(const struct jit_peer *jvm, int fd, const char *const request[JIT_JVM_WORDS],
		    struct jit_buf *reply)
{
	struct jit_buf message = { 0 };
	int err;

	jit_buf__string(&message, jit_str(PROTOCOL_VERSION));
	for (size_t i = 0; i < JIT_JVM_WORDS; i++)
		jit_buf__string(&message, jit_str(request[i]));
	err = jit_peer__exchange(jvm, fd, &message, reply);
	jit_buf__free(&message);

	if (reply->size && reply->data[reply->size - 1] == '\n')
		reply->size--;
	jit_buf__u8(reply, 0);
	return reply->failed ? -ENOMEM : err;
}

int jit_jvm__ask(const struct jit_peer *jvm, const char *const request[JIT_JVM_WORDS],
		 struct jit_buf *reply, struct jit_diag *diag)
{
	int fd = dial(jvm);
	int err = fd < 0 ? fd : exchange(jvm, fd, request, reply);
	const char *text;
	bool refused;

	if (fd >= 0)
		close(fd);
	if (err)
		return report(jvm, err, diag);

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
