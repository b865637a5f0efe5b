// SPDX-License-Identifier: GPL-2.0
/*
 * An agent that shares no code with ours and writes down what the JVM says, uninterpreted, to the
 * file that its option names. With no option it only takes the events, to show what they cost.
 * With the option "stall" it holds up the first unload, and so all events that are queued after it.
 *
 *   M id class name start:line...      a method, before its first use
 *   L time address size pc=id:bci,...  compiled code; each pc's stack is innermost first
 *   U time address                     an unload
 */
#include <jvmti.h>
#include <jvmticmlr.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STALL_US 500000

static FILE *out;
static void *known;
static int stalls;

static unsigned long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void introduce(jvmtiEnv *jvmti, jmethodID id)
{
	jvmtiLineNumberEntry *lines = NULL;
	char *signature = NULL, *name = NULL;
	jint count = 0;
	jclass owner;

	if (tfind(id, &known, compare) || !tsearch(id, &known, compare) ||
	    (*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner))
		return;
	(*jvmti)->GetClassSignature(jvmti, owner, &signature, NULL);
	(*jvmti)->GetMethodName(jvmti, id, &name, NULL, NULL);
	fprintf(out, "M %p %s %s", (void *)id, signature, name);
	if ((*jvmti)->GetLineNumberTable(jvmti, id, &count, &lines))
		count = 0;
	for (jint i = 0; i < count; i++)
		fprintf(out, " %d:%d", (int)lines[i].start_location, lines[i].line_number);
	fputc('\n', out);
	(*jvmti)->Deallocate(jvmti, (void *)signature);
	(*jvmti)->Deallocate(jvmti, (void *)name);
	(*jvmti)->Deallocate(jvmti, (void *)lines);
}

static void JNICALL on_load(jvmtiEnv *jvmti, jmethodID id, jint size, const void *address,
			    jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
	const jvmtiCompiledMethodLoadInlineRecord *record = info;

	(void)id, (void)map_length, (void)map;
	if (!out || !record)
		return;
	flockfile(out);
	for (jint i = 0; i < record->numpcs; i++)
		for (jint j = 0; j < record->pcinfo[i].numstackframes; j++)
			introduce(jvmti, record->pcinfo[i].methods[j]);
	fprintf(out, "L %llu %p %d", now(), address, size);
	for (jint i = 0; i < record->numpcs; i++) {
		const PCStackInfo *pc = &record->pcinfo[i];

		fprintf(out, " %p", pc->pc);
		for (jint j = 0; j < pc->numstackframes; j++)
			fprintf(out, "%c%p:%d", j ? ',' : '=', (void *)pc->methods[j], pc->bcis[j]);
	}
	fputc('\n', out);
	funlockfile(out);
}

static void JNICALL on_unload(jvmtiEnv *jvmti, jmethodID id, const void *address)
{
	(void)jvmti, (void)id;
	if (stalls)
		usleep(STALL_US);
	stalls = 0;
	if (out)
		fprintf(out, "U %llu %p\n", now(), address);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *path, void *reserved)
{
	const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1, .can_get_line_numbers = 1,
	};
	const jvmtiEventCallbacks callbacks = {
		.CompiledMethodLoad = on_load, .CompiledMethodUnload = on_unload,
	};
	jvmtiEnv *jvmti;

	(void)reserved;
	stalls = path && !strcmp(path, "stall");
	out = path && *path && !stalls ? fopen(path, "we") : NULL;
	return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
	       (*jvmti)->AddCapabilities(jvmti, &needed) ||
	       (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks)) ||
	       (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
						  JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL) ||
	       (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
						  JVMTI_EVENT_COMPILED_METHOD_UNLOAD, NULL);
}
