// SPDX-License-Identifier: GPL-2.0
/*
 * The agent's entry points, which decide when it logs.
 *
 * A JVM has one dump, but may be asked for it several times: by the user, and by any number of
 * profilers, which each hold a lease. The agent logs for as long as one of them wants it to.
 */
#include <dlfcn.h>
#include <pthread.h>

#include "code.h"
#include "events.h"
#include "lease.h"
#include "log.h"

#define SONAME "libperf-jvmti.so"

enum state {
	STOPPED,
	/* The JVM is still loading its agents, so the options may change. The first event opens it. */
	PENDING,
	LOGGING,
	/* The dump is closed, but that happened on a thread which cannot switch the events off. */
	CLOSED,
};

/* Guards what follows. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum state state;
static struct jit_lease *leases;
static bool is_users;		/* it was asked for without a lease */

static void close_dump(void)
{
	struct jit_agent_options none = { 0 };

	jit_log__stop();
	jit_agent_code__forget();
	jit_log__close();
	jit_events__set_options(&none);
	is_users = false;
	state = CLOSED;
}

static void stop(void)
{
	jit_events__disable();
	close_dump();
	state = STOPPED;
}

/* Each holder of a lease removes its own folder when it ends, so each gets a link of its own. */
static void link_for_leases(void)
{
	for (const struct jit_lease *lease = leases; lease; lease = lease->next) {
		if (lease->directory)
			jit_log__link(lease->directory);
	}
}

static bool open_dump(void)
{
	bool opened = !jit_events__open_dump();

	state = opened ? LOGGING : CLOSED;
	if (opened)
		link_for_leases();
	return opened;
}

/* If the lock is taken, its holder is changing the state, and may be waiting for this thread. */
static void on_idle(bool may_call_jvm)
{
	if (pthread_mutex_trylock(&lock))
		return;
	if (state == PENDING)
		open_dump();
	if (state == CLOSED && may_call_jvm) {
		jit_events__disable();
		state = STOPPED;
	}
	pthread_mutex_unlock(&lock);
}

/* Takes the leases on @path, or else the lease @ended, off the list. Returns whether any was on it. */
static bool drop_leases(const char *path, const struct jit_lease *ended)
{
	bool found = false;

	for (struct jit_lease **link = &leases; *link;) {
		if (*link == ended || (path && !strcmp((*link)->path, path))) {
			*link = (*link)->next;
			found = true;
		} else {
			link = &(*link)->next;
		}
	}
	return found;
}

static void on_expired(struct jit_lease *lease)
{
	pthread_mutex_lock(&lock);
	if (drop_leases(NULL, lease) && !leases && !is_users)
		close_dump();
	pthread_mutex_unlock(&lock);
}

/* A program may inherit the options of a profiler that has ended, which deserves no warning. */
static bool take_lease(const struct jit_agent_options *wanted)
{
	struct jit_lease *lease;
	int err = jit_lease__watch(&lease, wanted, on_expired);

	if (err && err != -ENOENT)
		jit_log__warn("cannot use the lease %s: %s; Java code will have no names",
			      wanted->lease, err == -EINVAL ? "it is not a FIFO" : strerror(-err));
	if (err)
		return false;
	lease->next = leases;
	leases = lease;
	return true;
}

/* Lets @wanted share the dump that is open, or soon will be. The user's own options come first. */
static void join(struct jit_agent_options *wanted)
{
	bool takes_over = !wanted->lease && !is_users;

	if (state == PENDING && takes_over)
		jit_events__set_options(wanted);
	else if (state == LOGGING && wanted->directory && (wanted->lease || takes_over))
		jit_log__link(wanted->directory);
	if (takes_over)
		is_users = true;
}

static bool begin(JavaVM *vm, struct jit_agent_options *wanted, bool running)
{
	jvmtiError error;

	stop();
	is_users = !wanted->lease;
	jit_events__set_options(wanted);
	state = PENDING;
	error = jit_events__enable(vm, on_idle);
	if (!error && running && !open_dump()) {
		stop();
		return false;
	}
	if (!error && running)
		error = jit_events__replay(vm);
	if (error) {
		jit_log__warn("this JVM will not report its code (JVMTI error %d); %s", (int)error,
			      "Java code will have no names");
		stop();
	}
	return !error;
}

static bool start(JavaVM *vm, struct jit_agent_options *wanted, bool running)
{
	if (wanted->lease && !take_lease(wanted))
		return false;
	if (state == PENDING || (jit_log__is_open() && !jit_log__is_deleted())) {
		join(wanted);
		return true;
	}
	return begin(vm, wanted, running);
}

/* Ends the lease on @path, or with NULL everything. */
static void release(const char *path)
{
	if (path)
		drop_leases(path, NULL);
	else
		leases = NULL;
	if (!path || (!leases && !is_users))
		stop();
}

/* Exported for other copies of the agent. Its name changes if its options ever do incompatibly. */
JNIEXPORT bool perf_jvmti_obey_1(JavaVM *vm, const char *text, bool running);

JNIEXPORT bool perf_jvmti_obey_1(JavaVM *vm, const char *text, bool running)
{
	struct jit_agent_options wanted;
	struct jit_buf error = { 0 };
	bool done = !jit_agent_options__parse(&wanted, text, &error);

	pthread_mutex_lock(&lock);
	if (!done)
		jit_log__warn("%s", error.size ? (char *)error.data : strerror(ENOMEM));
	else if (wanted.stop)
		release(wanted.lease);
	else
		done = start(vm, &wanted, running);
	pthread_mutex_unlock(&lock);
	jit_agent_options__free(&wanted);
	jit_buf__free(&error);
	return done;
}

/* A JVM may load the agent from several paths. The first copy does the work, so it is done once. */
static bool obey(JavaVM *vm, const char *text, bool running)
{
	void *first = dlopen(SONAME, RTLD_LAZY | RTLD_NOLOAD);
	__typeof__(perf_jvmti_obey_1) *theirs = first ? dlsym(first, "perf_jvmti_obey_1") : NULL;

	if (first)
		dlclose(first);
	return theirs ? theirs(vm, text, running) : perf_jvmti_obey_1(vm, text, running);
}

/* Any other result would keep the JVM from starting. */
JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
	(void)reserved;
	obey(vm, text, false);
	return JNI_OK;
}

JNIEXPORT jint Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
	(void)reserved;
	return obey(vm, text, true) ? JNI_OK : JNI_ERR;
}

/* Threads may run Java code until the process ends, so nothing is forgotten. */
JNIEXPORT void Agent_OnUnload(JavaVM *vm)
{
	(void)vm;
	jit_log__close();
}
