// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct jitdump *dump;
static int watch_fd = -1;		/* on the dump, for its size */
static int64_t known_size;
static uint64_t opened_at;
static bool has_methods;		/* some were logged, and have not been ended */
static atomic_bool is_open;

void jit_log__warn(const char *format, ...)
{
	char text[PATH_MAX + 256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "perf-jvmti: warning: %s\n", text);
}

/* Makes $JITDUMPDIR/.debug/jit/java-jit-DATE.XXXXXXXX, as stock perf's agent does. */
static int make_default_directory(char *path, size_t size)
{
	static const char *const parents[] = { "", "/.debug", "/.debug/jit" };
	const char *base = getenv("JITDUMPDIR");
	time_t now = time(NULL);
	char date[16] = "";
	struct tm today;

	if (!base || !*base)
		base = getenv("HOME");
	if (!base || !*base)
		base = ".";
	for (size_t i = 0; i < JIT_COUNT(parents); i++) {
		snprintf(path, size, "%s%s", base, parents[i]);
		if (mkdir(path, 0700) && errno != EEXIST)
			return -errno;
	}
	if (localtime_r(&now, &today))
		strftime(date, sizeof(date), "%Y%m%d", &today);
	if ((size_t)snprintf(path, size, "%s/.debug/jit/java-jit-%s.XXXXXXXX", base, date) >= size)
		return -ENAMETOOLONG;
	return mkdtemp(path) ? 0 : -errno;
}

int jit_log__open(const struct jit_agent_options *options)
{
	char path[PATH_MAX];
	struct jitdump_options wanted = {
		.struct_size = sizeof(wanted), .max_size = options->max_size,
		.directory = options->directory ? options->directory : path,
	};
	struct jitdump *opened;
	int err = options->directory ? 0 : make_default_directory(path, sizeof(path));

	if (!err)
		err = jitdump_open(&opened, &wanted);
	if (err) {
		jit_log__warn("cannot make a dump in %s: %s; Java code will have no names; %s",
			      wanted.directory, strerror(-err), "choose a folder with dir=PATH");
		return err;
	}
	pthread_mutex_lock(&lock);
	dump = opened;
	watch_fd = jitdump_path(dump, path, sizeof(path)) ? -1 : open(path, O_PATH | O_CLOEXEC);
	known_size = 0;
	opened_at = jitdump_now(dump);
	has_methods = false;
	is_open = true;
	pthread_mutex_unlock(&lock);
	return 0;
}

void jit_log__close(void)
{
	pthread_mutex_lock(&lock);
	is_open = false;
	jitdump_close(dump);
	dump = NULL;
	if (watch_fd >= 0)
		close(watch_fd);
	watch_fd = -1;
	pthread_mutex_unlock(&lock);
}

bool jit_log__is_open(void)
{
	return is_open;
}

bool jit_log__is_deleted(void)
{
	struct stat st;
	bool deleted;

	pthread_mutex_lock(&lock);
	deleted = !fstat(watch_fd, &st) && !st.st_nlink;
	pthread_mutex_unlock(&lock);
	return deleted;
}

void jit_log__link(const char *directory)
{
	char from[32], to[PATH_MAX];

	if ((size_t)snprintf(to, sizeof(to), "%s/jit-%d.dump", directory, getpid()) >= sizeof(to))
		return;
	mkdir(directory, 0700);
	pthread_mutex_lock(&lock);
	/* The dump is linked by its descriptor, since its first name may have been removed. */
	snprintf(from, sizeof(from), "/proc/self/fd/%d", watch_fd);
	(void)!linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
	pthread_mutex_unlock(&lock);
}

uint64_t jit_log__now(void)
{
	uint64_t now;

	pthread_mutex_lock(&lock);
	now = jitdump_now(dump);
	pthread_mutex_unlock(&lock);
	return now;
}

uint64_t jit_log__opened_at(void)
{
	uint64_t time;

	pthread_mutex_lock(&lock);
	time = opened_at;
	pthread_mutex_unlock(&lock);
	return time;
}

/*
 * The dump is written through a mapping, at a quarter of the cost of write(). A store past its
 * end would crash the JVM, so this comes before each record.
 */
static int check_not_truncated(void)
{
	struct stat st;

	if (fstat(watch_fd, &st))
		return -errno;
	if (!st.st_size || st.st_size < known_size) {
		known_size = INT64_MAX;
		return -ESTALE;
	}
	known_size = st.st_size;
	return 0;
}

static void end_methods_locked(void)
{
	if (dump && has_methods && !check_not_truncated())
		jitdump_append(dump, JIT_WIRE_METHODS_END, jitdump_now(dump), NULL, 0);
	has_methods = false;
}

void jit_log__end_methods(void)
{
	pthread_mutex_lock(&lock);
	end_methods_locked();
	pthread_mutex_unlock(&lock);
}

void jit_log__stop(void)
{
	pthread_mutex_lock(&lock);
	is_open = false;
	end_methods_locked();
	pthread_mutex_unlock(&lock);
}

static const char *reason_for(int err)
{
	if (err == -EFBIG)
		return "it has reached its size limit";
	return err == -ESTALE ? "something else has changed it" : strerror(-err);
}

static void fail_locked(int err)
{
	char path[PATH_MAX];

	if (!dump || !atomic_exchange(&is_open, false))
		return;
	end_methods_locked();
	if (jitdump_path(dump, path, sizeof(path)))
		strcpy(path, "the dump");
	jit_log__warn("cannot add to %s: %s; from now on, %s will have no names", path,
		      reason_for(err), "interpreted methods and newly compiled code");
}

void jit_log__fail(int err)
{
	pthread_mutex_lock(&lock);
	fail_locked(err);
	pthread_mutex_unlock(&lock);
}

void jit_log__load(const struct jitdump_code *code)
{
	pthread_mutex_lock(&lock);
	if (is_open) {
		int err = check_not_truncated();

		if (!err)
			err = jitdump_load(dump, code);
		if (err)
			fail_locked(err);
	}
	pthread_mutex_unlock(&lock);
}

void jit_log__unload(uint64_t address, uint64_t time)
{
	pthread_mutex_lock(&lock);
	if (dump) {
		int err = check_not_truncated();

		if (!err)
			err = jitdump_unload_at(dump, address, time);
		if (err && err != -ENOENT)
			fail_locked(err);
	}
	pthread_mutex_unlock(&lock);
}

void jit_log__record(uint32_t id, uint64_t time, const struct jit_buf *body)
{
	pthread_mutex_lock(&lock);
	if (is_open) {
		int err = body->failed ? -ENOMEM : check_not_truncated();

		if (!err)
			err = jitdump_append(dump, id, time, body->data, body->size);
		if (err)
			fail_locked(err);
		else if (id == JIT_WIRE_METHODS)
			has_methods = true;
	}
	pthread_mutex_unlock(&lock);
}
