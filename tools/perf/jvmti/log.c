// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How late an event is taken to be, at most, in ticks of the dump's clock: usually nanoseconds. */
#define LONGEST_DELAY 1000000000ULL

struct tenant {
	uint64_t start, end;
	const void *method_id;		/* NULL for a stub */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct jitdump *dump;
static void *tenants;			/* a tsearch() tree; none overlap */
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
	/* With a shared mapping, whoever emptied the dump or filled the disk would crash the JVM. */
	struct jitdump_options wanted = {
		.struct_size = sizeof(wanted), .directory = options->directory ?: path,
		.max_size = options->max_size, .flags = JITDUMP_NO_MMAP,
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
	last_vacated = jitdump_now(dump);
	takes_code = true;
	pthread_mutex_unlock(&lock);
	return 0;
}

static void fail_locked(int err)
{
	char path[PATH_MAX];

	if (!dump || !atomic_exchange(&takes_code, false))
		return;
	if (jitdump_path(dump, path, sizeof(path)))
		strcpy(path, "the dump");
	jit_log__warn("cannot add to %s: %s; code compiled from now on will have no names", path,
		      err == -EFBIG ? "it has reached its size limit (max-size)" : strerror(-err));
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

/* Tenants that overlap compare as equal. */
static int compare(const void *first, const void *second)
{
	const struct tenant *a = first, *b = second;

	return (a->start >= b->end) - (a->end <= b->start);
}

static struct tenant *find_overlap(const struct tenant *range)
{
	struct tenant **node = tfind(range, &tenants, compare);

	return node ? *node : NULL;
}

static void evict(struct tenant *tenant, bool say_so)
{
	int err = say_so ? jitdump_unload(dump, tenant->start) : 0;

	if (err && err != -ENOENT)
		fail_locked(err);
	last_vacated = jitdump_now(dump);
	tdelete(tenant, &tenants, compare);
	free(tenant);
}

void jit_log__close(bool forget)
{
	const struct tenant everything = { .end = UINT64_MAX };

	pthread_mutex_lock(&lock);
	takes_code = false;
	while (tenants) {
		struct tenant *tenant = find_overlap(&everything);

		evict(tenant, forget && tenant->method_id);
	}
	jitdump_close(dump);
	dump = NULL;
	pthread_mutex_unlock(&lock);
}

static int add(struct jitdump_code *code, const void *method_id, bool gives_way)
{
	struct tenant range = { code->address, code->address + code->size, method_id };
	struct tenant *tenant = find_overlap(&range);

	if (tenant && (gives_way || (method_id && tenant->method_id == method_id &&
				     tenant->start == range.start && tenant->end == range.end)))
		return 0;
	for (; tenant; tenant = find_overlap(&range))
		evict(tenant, true);

	/*
	 * HotSpot queues a method's event and lets it run meanwhile. Unloads are in the same queue,
	 * so since the last of them no other logged code can have been at this address.
	 */
	if (method_id)
		code->timestamp = jit_max(last_vacated,
					  jit_sub_capped(jitdump_now(dump), LONGEST_DELAY));
	tenant = malloc(sizeof(*tenant));
	if (!tenant)
		return -ENOMEM;
	*tenant = range;
	if (!tsearch(tenant, &tenants, compare)) {
		free(tenant);
		return -ENOMEM;
	}
	return jitdump_load(dump, code);
}

static void add_or_fail(struct jitdump_code *code, const void *method_id, bool gives_way)
{
	int err;

	pthread_mutex_lock(&lock);
	err = takes_code ? add(code, method_id, gives_way) : 0;
	if (err)
		fail_locked(err);
	pthread_mutex_unlock(&lock);
}

void jit_log__method(struct jitdump_code *code, const void *method_id)
{
	add_or_fail(code, method_id, false);
}

void jit_log__stub(struct jitdump_code *code, bool replayed)
{
	add_or_fail(code, NULL, replayed);
}

void jit_log__unload(uint64_t address)
{
	struct tenant range = { .start = address, .end = address + 1 }, *tenant;

	pthread_mutex_lock(&lock);
	tenant = find_overlap(&range);
	if (tenant && tenant->method_id && tenant->start == address)
		evict(tenant, true);
	pthread_mutex_unlock(&lock);
}
