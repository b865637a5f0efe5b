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

/* How late an event is taken to be, at most, in ticks of the dump's clock: usually nanoseconds. */
#define LONGEST_DELAY 1000000000ULL

#define BUCKETS 16384

/* A compiled method that is logged and not unloaded. */
struct tenant {
	struct tenant *next;
	uint64_t address;
	const void *method_id;
};

struct span {
	uint64_t start, end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct jitdump *dump;
static int watch_fd = -1;		/* on the dump, for its size */
static int64_t known_size;
static struct tenant *tenants[BUCKETS];
static JIT_ARRAY(struct span) replayed_stubs;
static uint64_t last_vacated;		/* when an address last lost its code */
static atomic_bool takes_code;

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

	base = base && *base ? base : getenv("HOME");
	base = base && *base ? base : ".";
	for (size_t i = 0; i < JIT_COUNT(parents); i++) {
		snprintf(path, size, "%s%s", base, parents[i]);
		if (mkdir(path, 0755) && errno != EEXIST)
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
		.struct_size = sizeof(wanted), .directory = options->directory ?: path,
		.max_size = options->max_size,
	};
	struct jitdump *opened;
	int err = options->directory ? 0 : make_default_directory(path, sizeof(path));

	err = err ?: jitdump_open(&opened, &wanted);
	if (err) {
		jit_log__warn("cannot make a dump in %s: %s; Java code will have no names; %s",
			      wanted.directory, strerror(-err), "choose a folder with dir=PATH");
		return err;
	}
	pthread_mutex_lock(&lock);
	dump = opened;
	watch_fd = jitdump_path(dump, path, sizeof(path)) ? -1 : open(path, O_PATH | O_CLOEXEC);
	known_size = 0;
	last_vacated = jitdump_now(dump);
	takes_code = true;
	pthread_mutex_unlock(&lock);
	return 0;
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

static int load(const struct jitdump_code *code)
{
	return check_not_truncated() ?: jitdump_load(dump, code);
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

	if (!dump || !atomic_exchange(&takes_code, false))
		return;
	if (jitdump_path(dump, path, sizeof(path)))
		strcpy(path, "the dump");
	jit_log__warn("cannot add to %s: %s; code compiled from now on will have no names", path,
		      reason_for(err));
}

void jit_log__fail(int err)
{
	pthread_mutex_lock(&lock);
	fail_locked(err);
	pthread_mutex_unlock(&lock);
}

bool jit_log__takes_code(void)
{
	return takes_code;
}

/* The link that points to the tenant of @address, or else to nothing. */
static struct tenant **find(uint64_t address)
{
	struct tenant **link = &tenants[(address >> 7) % BUCKETS];

	while (*link && (*link)->address != address)
		link = &(*link)->next;
	return link;
}

static void evict(struct tenant **link, bool say_so)
{
	struct tenant *tenant = *link;
	int err = say_so ? check_not_truncated() ?: jitdump_unload(dump, tenant->address) : 0;

	if (err && err != -ENOENT)
		fail_locked(err);
	last_vacated = jitdump_now(dump);
	*link = tenant->next;
	free(tenant);
}

void jit_log__close(bool forget)
{
	pthread_mutex_lock(&lock);
	takes_code = false;
	for (size_t i = 0; dump && i < BUCKETS; i++)
		while (tenants[i])
			evict(&tenants[i], forget);
	jit_array__free(&replayed_stubs);
	jitdump_close(dump);
	dump = NULL;
	if (watch_fd >= 0)
		close(watch_fd);
	watch_fd = -1;
	pthread_mutex_unlock(&lock);
}

static int add_method(struct jitdump_code *code, const void *method_id)
{
	struct tenant **link = find(code->address), *tenant;

	if (*link && (*link)->method_id == method_id)
		return 0;
	if (*link)
		evict(link, true);
	tenant = malloc(sizeof(*tenant));
	if (!tenant)
		return -ENOMEM;
	*tenant = (struct tenant){ *link, code->address, method_id };
	*link = tenant;

	/*
	 * HotSpot queues a method's event and lets it run meanwhile. Unloads are in the same queue,
	 * so since the last of them no other logged method can have been at this address.
	 */
	code->timestamp = jit_max(last_vacated, jit_sub_capped(jitdump_now(dump), LONGEST_DELAY));
	return load(code);
}

void jit_log__method(struct jitdump_code *code, const void *method_id)
{
	int err;

	pthread_mutex_lock(&lock);
	err = takes_code ? add_method(code, method_id) : 0;
	if (err)
		fail_locked(err);
	pthread_mutex_unlock(&lock);
}

static int add_replayed_stub(const struct jitdump_code *code)
{
	struct span span = { code->address, code->address + code->size };

	jit_array__for_each(known, &replayed_stubs)
		if (known->start < span.end && span.start < known->end)
			return 0;
	return jit_array__push(&replayed_stubs, span) ?: load(code);
}

void jit_log__stub(const struct jitdump_code *code, bool replayed)
{
	int err = 0;

	pthread_mutex_lock(&lock);
	if (takes_code)
		err = replayed ? add_replayed_stub(code) : load(code);
	if (err)
		fail_locked(err);
	pthread_mutex_unlock(&lock);
}

void jit_log__unload(uint64_t address)
{
	struct tenant **link;

	pthread_mutex_lock(&lock);
	link = find(address);
	if (*link)
		evict(link, true);
	pthread_mutex_unlock(&lock);
}
