// SPDX-License-Identifier: GPL-2.0
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the folder of the installed command to that of the agent. */
#define AGENT_DIR "../lib/perf-jit"

int jit_agent__find(char **path, struct jit_diag *diag)
{
	static const char *const places[] = { ".", AGENT_DIR };
	const char *chosen = getenv("PERF_JIT_AGENT");
	char self[PATH_MAX], candidate[2 * PATH_MAX];

	*path = NULL;
	if (chosen && *chosen) {
		*path = realpath(chosen, NULL);
		return *path ? 0 : jit_diag__errno(diag, "PERF_JIT_AGENT names %s", chosen);
	}
	if (!realpath("/proc/self/exe", self))
		return 0;
	*strrchr(self, '/') = '\0';
	for (size_t i = 0; i < JIT_COUNT(places) && !*path; i++) {
		snprintf(candidate, sizeof(candidate), "%s/%s/" JIT_AGENT_NAME, self, places[i]);
		*path = realpath(candidate, NULL);
	}
	return 0;
}

void jit_agent__append_dir(struct jit_buf *out, const char *dir)
{
	jit_buf__printf(out, "dir=");
	for (; *dir; dir++)
		jit_buf__printf(out, "%s%c", *dir == ',' || *dir == '\\' ? "\\" : "", *dir);
}

/* Whether @path leads the JVM to the file that @agent has open. */
static bool can_reach(const struct jit_jvm *jvm, const char *path, int agent)
{
	struct stat ours, theirs;

	return !fstat(agent, &ours) && !fstatat(jvm->root, path + 1, &theirs, 0) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
	       !faccessat(jvm->root, path + 1, R_OK, AT_EACCESS);
}

static int copy_agent(int agent, int folder)
{
	int copy = openat(folder, JIT_AGENT_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
	ssize_t sent;
	int err;

	if (copy < 0)
		return -errno;
	do
		sent = sendfile(copy, agent, NULL, INT_MAX);
	while (sent > 0);
	err = sent < 0 ? -errno : 0;
	return close(copy) ? -errno : err;
}

/* Makes the dump's folder, and copies the agent there if the JVM can't read ours. */
static int furnish(struct jit_attachment *attachment, const char *path, struct jit_diag *diag)
{
	const struct jit_jvm *jvm = &attachment->jvm;
	int agent = open(path, O_RDONLY | O_CLOEXEC);
	int err;

	if (agent < 0)
		return jit_diag__errno(diag, "cannot read %s", path);
	snprintf(attachment->agent, sizeof(attachment->agent), "%s", path);
	err = jit_jvm__act_as_owner(jvm) ?: jit_folder__create(&attachment->folder, jvm->tmp, 0700);
	if (!err && !can_reach(jvm, path, agent)) {
		snprintf(attachment->agent, sizeof(attachment->agent), "/tmp/%s/" JIT_AGENT_NAME,
			 attachment->folder.name);
		err = copy_agent(agent, attachment->folder.fd);
	}
	jit_jvm__act_as_self(jvm);
	close(agent);
	if (err)
		return jit_diag__error(diag, err, "cannot write to the /tmp of pid %d: %s",
				       jvm->target.pid, strerror(-err));
	snprintf(attachment->dumps, sizeof(attachment->dumps), "/proc/%d/fd/%d", getpid(),
		 attachment->folder.fd);
	return 0;
}

static int load(struct jit_attachment *attachment, const char *options, struct jit_diag *diag)
{
	const char *const request[JIT_JVM_WORDS] = { "load", attachment->agent, "true", options };
	struct jit_buf reply = { 0 };
	int err = jit_jvm__ask(&attachment->jvm, request, &reply, diag);
	const char *text = (char *)reply.data;

	/* What the agent returned; JDK 8 gives the bare number. */
	if (!err && strcmp(text, "return code: 0") && strcmp(text, "0"))
		err = jit_diag__error(diag, -EIO, "the JVM (pid %d) did not take the agent: %s",
				      attachment->jvm.target.pid, text);
	jit_buf__free(&reply);
	return err;
}

int jit_attachment__start(struct jit_attachment *attachment, const struct jit_record_target *target,
			  const char *agent, struct jit_diag *diag)
{
	char options[sizeof("dir=/tmp/" JIT_FOLDER_TEMPLATE)];
	int err;

	memset(attachment, 0, sizeof(*attachment));
	err = jit_jvm__open(&attachment->jvm, target, diag) ?: furnish(attachment, agent, diag);
	/* A daemon that was started under perf jit record has outlived its dump. */
	if (!err && target->has_lost_dump)
		err = load(attachment, "stop", diag);
	if (!err) {
		snprintf(options, sizeof(options), "dir=/tmp/%s", attachment->folder.name);
		err = load(attachment, options, diag);
	}
	attachment->logging = !err;
	if (err)
		jit_attachment__free(attachment, false);
	return err;
}

void jit_attachment__stop(struct jit_attachment *attachment, struct jit_diag *diag)
{
	if (attachment->logging && jit_jvm__is_listening(&attachment->jvm))
		load(attachment, "stop", diag);
	attachment->logging = false;
}

void jit_attachment__free(struct jit_attachment *attachment, bool keep_dump)
{
	if (keep_dump)
		jit_folder__keep(&attachment->folder);
	else
		jit_folder__remove(&attachment->folder);
	jit_jvm__close(&attachment->jvm);
}
