// SPDX-License-Identifier: GPL-2.0
#include "code.h"

#include <pthread.h>

#include "log.h"
#include "nmethod.h"

/* These spans are in ticks of the dump's clock, which are usually nanoseconds. */
#define SECOND 1000000000ULL
/* How far a load may be dated back, and an unload whose memory has been reused. */
#define LONGEST_LOAD_DELAY SECOND
#define LONGEST_UNLOAD_DELAY (60 * SECOND)
/* A roll call takes some 40 ns for each method. This pause keeps it to 0.2% of the time. */
#define PAUSE_PER_METHOD 20000

#define BUCKETS 16384

/* A compiled method that is logged and not unloaded. */
struct live_method {
	struct live_method *next;
	uint64_t address;
	const void *method_id;
	struct jit_nmethod nmethod;
	uint64_t seen_at;	/* when it was last known to be in place */
};

struct span {
	uint64_t start, end;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct live_method *buckets[BUCKETS];
static JIT_ARRAY(struct span) replayed_stubs;
static uint64_t last_vacated;		/* when an address was last found to have lost its code */
static uint64_t next_roll_call;

/* The link that points to the method at @address, or else to nothing. */
static struct live_method **find(uint64_t address)
{
	struct live_method **link = &buckets[(address >> 7) % BUCKETS];

	while (*link && (*link)->address != address)
		link = &(*link)->next;
	return link;
}

/*
 * Other code may have been running in the method's memory since some unknown time. The method is
 * then ended when it was last seen, so that the other code's samples cannot get its name.
 */
static void end_method(struct live_method **link)
{
	struct live_method *method = *link;
	uint64_t now = jit_log__now(), end = now;

	if (jit_nmethod__is_replaced(&method->nmethod))
		end = jit_max(method->seen_at, jit_sub_capped(now, LONGEST_UNLOAD_DELAY));
	jit_log__unload(method->address, end);
	last_vacated = now;
	*link = method->next;
	free(method);
}

static void add_method(struct jitdump_code *code, const void *method_id)
{
	struct jit_nmethod nmethod = jit_nmethod__find(code->address);
	struct live_method **link = find(code->address), *method = *link;
	uint64_t now;

	if (method && method->method_id == method_id &&
	    method->nmethod.compile_id == nmethod.compile_id)
		return;
	if (method)
		end_method(link);
	method = malloc(sizeof(*method));
	if (!method) {
		jit_log__fail(-ENOMEM);
		return;
	}
	now = jit_log__now();
	*method = (struct live_method){ *link, code->address, method_id, nmethod, now };
	*link = method;

	/*
	 * HotSpot queues a method's event and lets it run meanwhile. Unloads are in the same queue,
	 * so since the last of them no other logged method can have been at this address.
	 */
	code->timestamp = jit_max(jit_max(last_vacated, jit_log__opened_at()),
				  jit_sub_capped(now, LONGEST_LOAD_DELAY));
	code->tier = jit_nmethod__tier(&nmethod);
	jit_log__load(code);
}

void jit_agent_code__method(struct jitdump_code *code, const void *method_id)
{
	pthread_mutex_lock(&lock);
	if (jit_log__is_open())
		add_method(code, method_id);
	pthread_mutex_unlock(&lock);
}

static void add_replayed_stub(const struct jitdump_code *code)
{
	struct span span = { code->address, code->address + code->size };

	jit_array__for_each(known, &replayed_stubs)
		if (known->start < span.end && span.start < known->end)
			return;
	if (jit_array__push(&replayed_stubs, span))
		jit_log__fail(-ENOMEM);
	else
		jit_log__load(code);
}

void jit_agent_code__stub(const struct jitdump_code *code, bool replayed)
{
	pthread_mutex_lock(&lock);
	if (replayed)
		add_replayed_stub(code);
	else
		jit_log__load(code);
	pthread_mutex_unlock(&lock);
}

void jit_agent_code__unload(uint64_t address)
{
	struct live_method **link;

	pthread_mutex_lock(&lock);
	link = find(address);
	if (*link)
		end_method(link);
	pthread_mutex_unlock(&lock);
}

static void call_roll(uint64_t now)
{
	next_roll_call = now;
	for (size_t i = 0; i < BUCKETS; i++) {
		for (struct live_method *method = buckets[i]; method; method = method->next) {
			if (jit_nmethod__is_there(&method->nmethod))
				method->seen_at = now;
			next_roll_call += PAUSE_PER_METHOD;
		}
	}
}

void jit_agent_code__roll_call(void)
{
	uint64_t now;

	/* All Java threads stand still during the call, so it must not wait for another thread. */
	if (pthread_mutex_trylock(&lock))
		return;
	now = jit_log__now();
	if (now >= next_roll_call)
		call_roll(now);
	pthread_mutex_unlock(&lock);
}

void jit_agent_code__forget(void)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < BUCKETS; i++)
		while (buckets[i])
			end_method(&buckets[i]);
	jit_array__free(&replayed_stubs);
	last_vacated = next_roll_call = 0;
	pthread_mutex_unlock(&lock);
}
