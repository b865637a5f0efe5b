// SPDX-License-Identifier: GPL-2.0
#include "redefine.h"

#include <pthread.h>
#include <time.h>

#include "log.h"
#include "vm.h"

#define LONGEST_WAIT_S 1

static jit_redefined_fn *redefined;
static jvmtiError (*jvm_redefine)(jvmtiEnv *, jint, const jvmtiClassDefinition *);
static jvmtiError (*jvm_retransform)(jvmtiEnv *, jint, const jclass *);

/*
 * A version of a class has to be logged before another thread replaces it, so redefinitions take
 * turns. They run the program's transformers, which may wait for anything, so the wait is bounded.
 */
static pthread_mutex_t turn_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

struct turn {
	bool locked;
	uint64_t since;
};

static struct turn begin_turn(void)
{
	struct turn turn = { 0 };
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += LONGEST_WAIT_S;
	turn.locked = jit_log__is_open() && !pthread_mutex_timedlock(&turn_lock, &deadline);
	turn.since = jit_log__now();
	return turn;
}

static void end_turn(struct turn turn)
{
	if (turn.locked)
		pthread_mutex_unlock(&turn_lock);
}

static jvmtiError redefine(jvmtiEnv *jvmti, jint count, const jvmtiClassDefinition *classes)
{
	struct turn turn = begin_turn();
	jvmtiError error = jvm_redefine(jvmti, count, classes);

	for (jint i = 0; !error && i < count; i++)
		redefined(classes[i].klass, turn.since);
	end_turn(turn);
	return error;
}

static jvmtiError retransform(jvmtiEnv *jvmti, jint count, const jclass *classes)
{
	struct turn turn = begin_turn();
	jvmtiError error = jvm_retransform(jvmti, count, classes);

	for (jint i = 0; !error && i < count; i++)
		redefined(classes[i], turn.since);
	end_turn(turn);
	return error;
}

bool jit_redefinitions__watch(jvmtiEnv *jvmti, jit_redefined_fn *callback)
{
	redefined = callback;
	jvm_redefine = (*jvmti)->RedefineClasses;
	jvm_retransform = (*jvmti)->RetransformClasses;
	return jit_vm__replace((uintptr_t)&(*jvmti)->RedefineClasses, jvm_redefine, redefine) &&
	       jit_vm__replace((uintptr_t)&(*jvmti)->RetransformClasses, jvm_retransform,
			       retransform);
}
