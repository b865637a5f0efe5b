// SPDX-License-Identifier: GPL-2.0
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "workspace.h"

#define MAX_OPTIONS 128

int jit_agent__find(char path[PATH_MAX], struct jit_diag *diag)
{
	const char *chosen = getenv("PERF_JIT_AGENT");

	if (chosen && *chosen)
		return realpath(chosen, path) ? 0 :
		       jit_diag__errno(diag, "PERF_JIT_AGENT names %s", chosen);
	if (!jit_library__find(JIT_AGENT_NAME, path))
		path[0] = '\0';
	return 0;
}

int jit_agent__report_missing(struct jit_diag *diag)
{
	return jit_diag__error(diag, -ENOENT, "the Java agent, %s, is not installed; %s",
			       JIT_AGENT_NAME, "build perf-jit with a JDK, or set PERF_JIT_AGENT");
}

/* Whether @path leads the JVM to the file that @agent has open. */
static bool can_reach(const struct jit_peer *jvm, const char *path, int agent)
{
	struct stat ours, theirs;

	return !fstat(agent, &ours) && !fstatat(jvm->root, path + 1, &theirs, 0) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
	       !faccessat(jvm->root, path + 1, R_OK, AT_EACCESS);
}

static int make_lease(struct jit_attachment *attachment)
{
	if (mkfifoat(attachment->folder.fd, JIT_LEASE_NAME, 0600))
		return -errno;
	attachment->lease = openat(attachment->folder.fd, JIT_LEASE_NAME,
				   O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	return attachment->lease < 0 ? -errno : 0;
}

static int report_unwritable(const struct jit_peer *jvm, int err, struct jit_diag *diag)
{
	return jit_diag__error(diag, err, "cannot write to the /tmp of pid %d: %s", jvm->target.pid,
			       strerror(-err));
}

static int make_folder(struct jit_attachment *attachment, struct jit_diag *diag)
{
	const struct jit_peer *jvm = &attachment->jvm;
	int err = jit_peer__act_as_owner(jvm);

	if (!err)
		err = jit_folder__create(&attachment->folder, jvm->tmp, 0700);
	if (!err)
		err = make_lease(attachment);
	jit_peer__act_as_self(jvm);
	if (err)
		return report_unwritable(jvm, err, diag);
	snprintf(attachment->dumps, sizeof(attachment->dumps), "/proc/self/fd/%d",
		 attachment->folder.fd);
	return 0;
}

/* Chooses our own agent, at @path, or a copy of it in the folder if the JVM can't read that. */
static int offer_agent(struct jit_attachment *attachment, const char *path, struct jit_diag *diag)
{
	const struct jit_peer *jvm = &attachment->jvm;
	int agent = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (agent < 0)
		return jit_diag__errno(diag, "cannot read %s", path);
	jit_path(attachment->agent, "%s", path);
	err = jit_peer__act_as_owner(jvm);
	if (!err && !can_reach(jvm, path, agent)) {
		jit_path(attachment->agent, "/tmp/%s/" JIT_AGENT_NAME, attachment->folder.name);
		err = jit_library__copy(agent, attachment->folder.fd, JIT_AGENT_NAME, 0500);
	}
	jit_peer__act_as_self(jvm);
	close(agent);
	return err ? report_unwritable(jvm, err, diag) : 0;
}

/* @first is the option that precedes the lease. */
static int load(struct jit_attachment *attachment, const char *first, struct jit_diag *diag)
{
	char options[2 * MAX_OPTIONS];
	const char *const request[JIT_JVM_WORDS] = { "load", attachment->agent, "true", options };
	struct jit_buf reply = { 0 };
	const char *text;
	int err;

	snprintf(options, sizeof(options), "%s,lease=/tmp/%s/" JIT_LEASE_NAME, first,
		 attachment->folder.name);
	err = jit_jvm__ask(&attachment->jvm, request, &reply, diag);
	text = (char *)reply.data;
	/* What the agent returned; JDK 8 gives the bare number. */
	if (!err && strcmp(text, "return code: 0") && strcmp(text, "0"))
		err = jit_diag__error(diag, -EIO, "the JVM (pid %d) did not take the agent: %s",
				      attachment->jvm.target.pid, text);
	jit_buf__free(&reply);
	return err;
}

/*
 * A JVM never unloads an agent, but it finds one that it has by its path, even if the file has
 * gone. That one may be stock perf's, or too old to know leases, and then refuses.
 */
static int start_logging(struct jit_attachment *attachment, const char *agent, struct jit_diag *diag)
{
	const char *loaded = attachment->jvm.target.agent;
	struct jit_diag silent = { 0 };
	char dir[MAX_OPTIONS];
	int err;

	snprintf(dir, sizeof(dir), "dir=/tmp/%s", attachment->folder.name);
	if (loaded[0]) {
		jit_path(attachment->agent, "%s", loaded);
		err = load(attachment, dir, &silent);
		if (!err || err == -EINTR)
			return err;
	}
	err = offer_agent(attachment, agent, diag);
	if (err)
		return err;
	return load(attachment, dir, diag);
}

static void end_lease(struct jit_attachment *attachment)
{
	if (attachment->lease >= 0)
		close(attachment->lease);
	attachment->lease = -1;
}

int jit_attachment__start(struct jit_attachment *attachment, const struct jit_running *target,
			  const char *agent, struct jit_diag *diag)
{
	int err;

	*attachment = (struct jit_attachment){ .lease = -1 };
	err = jit_jvm__open(&attachment->jvm, target, diag);
	if (!err)
		err = make_folder(attachment, diag);
	if (!err)
		err = start_logging(attachment, agent, diag);
	if (err)
		jit_attachment__free(attachment, false);
	return err;
}

/* An agent that is not told to stop does so when it sees that its lease has ended. */
void jit_attachment__stop(struct jit_attachment *attachment)
{
	struct jit_diag silent = { 0 };

	if (attachment->lease >= 0 && !jit_pid__is_stopped(attachment->jvm.target.pid))
		load(attachment, "stop", &silent);
	end_lease(attachment);
}

void jit_attachment__free(struct jit_attachment *attachment, bool keep_dump)
{
	end_lease(attachment);
	if (keep_dump)
		jit_folder__keep(&attachment->folder);
	else
		jit_folder__remove(&attachment->folder);
	jit_peer__close(&attachment->jvm);
}
