// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <pthread.h>
#include <stdatomic.h>

#include "classes.h"
#include "code.h"
#include "log.h"
#include "names.h"
#include "nmethod.h"
#include "positions.h"
#include "redefine.h"
#include "threads.h"
#include "vm.h"

static __thread bool replaying;
static jit_idle_fn *on_idle;
/* It is kept for good, since an event may still be on its way after a stop. */
static jvmtiEnv *environment;

/* What the agent can read of this JVM, beyond JVMTI. */
static struct {
	bool methods, tiers, threads;
} readable;

/*
 * The holders of these two locks call JVMTI, and so may wait for the JVM. Events for stubs are
 * posted from anywhere inside the JVM, and therefore take neither. The program's own threads only
 * ever share the first, so that they never wait for each other.
 */
static pthread_rwlock_t options_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct jit_agent_options options;

static pthread_mutex_t method_lock = PTHREAD_MUTEX_INITIALIZER;
static struct jit_methods methods = { .options = &options };
static struct jit_positions positions;

static bool is_logging(void)
{
	if (!jit_log__is_open())
		on_idle(true);
	return jit_log__is_open();
}

/* Gives one warning in the JVM's life, which names the greatest loss. */
static void warn_of_layout(const char *loss)
{
	static atomic_bool warned;

	if (!atomic_exchange(&warned, true))
		jit_log__warn("the layout of this JVM is not known, so %s", loss);
}

static void warn_of_methods(void)
{
	warn_of_layout("interpreted frames will be called Interpreter");
}

static struct jitdump_code code_at(const void *address, jint size)
{
	return (struct jitdump_code){
		.struct_size = sizeof(struct jitdump_code),
		.address = (uintptr_t)address, .size = size, .bytes = address,
	};
}

static int log_method(jmethodID id, struct jitdump_code *code, const void *compile_info)
{
	const struct jit_method *method;
	int err = jit_methods__get(&methods, id, &method);

	if (err)
		return err == -ENOENT ? 0 : err;
	code->name = method->name;
	err = jit_positions__build(&positions, &methods, compile_info, code);
	if (!err)
		jit_agent_code__method(code, id);
	return err;
}

static void on_method(jvmtiEnv *jvmti, jmethodID id, jint size, const void *address,
		      jint map_length, const jvmtiAddrLocationMap *map, const void *compile_info)
{
	struct jitdump_code code = code_at(address, size);
	int err;

	(void)jvmti, (void)map_length, (void)map;
	if (!is_logging() || size <= 0)
		return;
	pthread_mutex_lock(&method_lock);
	err = log_method(id, &code, compile_info);
	jit_methods__end_round(&methods);
	pthread_mutex_unlock(&method_lock);
	if (err)
		jit_log__fail(err);
}

static void on_unload(jvmtiEnv *jvmti, jmethodID id, const void *address)
{
	(void)jvmti, (void)id;
	jit_agent_code__unload((uintptr_t)address);
}

/* A replay also lists the compilers' scratch space, which never runs and is freed unannounced. */
static bool is_scratch(const char *name)
{
	return strstr(name, "temporary CodeBuffer") || strstr(name, "scratch_buffer");
}

/*
 * A virtual thread's oldest thawed frame returns to the first byte of the return barrier, and
 * unwinders look up the byte before a return address. That byte ends the thaw stub.
 */
static struct jitdump_code stub_at(const char *name, const char *address, jint size)
{
	if (!strcmp(name, "cont_thaw") || !strcmp(name, "Cont thaw"))
		return code_at(address, size - 1);
	if (!strcmp(name, "cont_returnBarrier") || !strcmp(name, "Cont thaw return barrier"))
		return code_at(address - 1, size + 1);
	return code_at(address, size);
}

static void on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size)
{
	struct jit_buf text = { 0 };
	struct jitdump_code code;

	(void)jvmti;
	if (!name)
		name = "stub";
	if (!jit_log__is_open())
		on_idle(false);
	if (!jit_log__is_open() || size <= 0 || is_scratch(name))
		return;
	/* JDK 8 appends an adapter's address. */
	jit_java__text(&text, (struct jit_str){ name, strcspn(name, "@") });
	jit_buf__u8(&text, '\0');
	code = stub_at(name, address, size);
	code.name = (const char *)text.data;
	if (text.failed)
		jit_log__fail(-ENOMEM);
	else
		jit_agent_code__stub(&code, replaying);
	jit_buf__free(&text);
}

/* Has the JVM post @event for all code that exists, on this thread. */
static jvmtiError replay(jvmtiEnv *jvmti, jvmtiEvent event)
{
	jvmtiError error;

	replaying = true;
	error = (*jvmti)->GenerateEvents(jvmti, event);
	replaying = false;
	return error;
}

static void log_class(jclass owner, uint64_t since, uint64_t time)
{
	if (!readable.methods || !jit_log__is_open())
		return;
	pthread_rwlock_rdlock(&options_lock);
	if (!jit_classes__log(environment, &options, owner, since, time))
		warn_of_methods();
	pthread_rwlock_unlock(&options_lock);
}

static void on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass owner)
{
	(void)jvmti, (void)jni, (void)thread;
	if (is_logging()) {
		uint64_t now = jit_log__now();

		log_class(owner, now, now);
	}
}

static void on_redefined(jclass owner, uint64_t since)
{
	uint64_t now = jit_log__now();

	log_class(owner, jit_min(since, now), now);
}

/*
 * The classes of a JVM that is @starting are dated from the dump's start. Any of them that has the
 * addresses of an unloaded one had an event as well, whose later time sets that right.
 */
static void log_loaded_classes(JNIEnv *jni, bool starting)
{
	jclass *classes;
	uint64_t time;
	jint count;

	if ((*jni)->PushLocalFrame(jni, 1))
		return;
	if (!(*environment)->GetLoadedClasses(environment, &count, &classes)) {
		time = starting ? jit_log__opened_at() : jit_log__now();
		for (jint i = 0; i < count; i++)
			log_class(classes[i], time, time);
		jit_jvmti__release(environment, classes);
	}
	(*jni)->PopLocalFrame(jni, NULL);
}

static void on_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	if (is_logging())
		jit_threads__log_new(jvmti, jni, thread);
}

static void on_collection(jvmtiEnv *jvmti)
{
	(void)jvmti;
	jit_agent_code__roll_call();
}

/* The classes come first, since they may show a greater loss than those warned of here. */
static void log_classes_and_threads(JNIEnv *jni, bool starting)
{
	log_loaded_classes(jni, starting);
	jit_threads__log_all(environment, jni);
	if (!readable.threads)
		warn_of_layout("threads will have the kernel's short names");
	if (!readable.tiers)
		warn_of_layout("compiled code will not show its compiler");
}

/* The classes, threads and code of the JVM's early start-up have no events. */
static void on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	(void)thread;
	if (!is_logging())
		return;
	log_classes_and_threads(jni, true);
	replay(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

/* Threads go on loading and unloading classes, but no event tells of that from here on. */
static void on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
	(void)jvmti, (void)jni;
	jit_log__end_methods();
}

jvmtiError jit_events__replay(JavaVM *vm)
{
	jvmtiError error = replay(environment, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	void *jni;

	if (!error)
		error = replay(environment, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	if (!error && (*vm)->GetEnv(vm, &jni, JNI_VERSION_1_6) == JNI_OK)
		log_classes_and_threads(jni, false);
	return error;
}

/* Unloads come first, so that none is missed for code that is logged. */
static jvmtiError set_events(jvmtiEventMode mode)
{
	static const jvmtiEvent needed[] = {
		JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_COMPILED_METHOD_LOAD,
		JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
		JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_THREAD_START,
	};
	jvmtiError error = JVMTI_ERROR_NONE;

	for (size_t i = 0; i < JIT_COUNT(needed) && !error; i++)
		error = (*environment)->SetEventNotificationMode(environment, mode, needed[i], NULL);
	(*environment)->SetEventNotificationMode(environment, mode,
						 JVMTI_EVENT_GARBAGE_COLLECTION_START, NULL);
	return error;
}

static jvmtiError connect_to(JavaVM *vm)
{
	const jvmtiCapabilities for_lambdas = { .can_get_constant_pool = 1 };
	const jvmtiCapabilities for_unloads = { .can_generate_garbage_collection_events = 1 };
	const jvmtiCapabilities for_source_maps = { .can_get_source_debug_extension = 1 };
	void *found;

	if ((*vm)->GetEnv(vm, &found, JVMTI_VERSION_1_2) != JNI_OK)
		return JVMTI_ERROR_NOT_AVAILABLE;
	environment = methods.jvmti = found;
	(*environment)->AddCapabilities(environment, &for_lambdas);
	(*environment)->AddCapabilities(environment, &for_unloads);
	(*environment)->AddCapabilities(environment, &for_source_maps);

	jit_vm__open(environment);
	readable.methods = jit_classes__open(environment) &&
			   jit_redefinitions__watch(environment, on_redefined);
	readable.tiers = jit_nmethods__open();
	readable.threads = jit_threads__open();
	return JVMTI_ERROR_NONE;
}

jvmtiError jit_events__enable(JavaVM *vm, jit_idle_fn *idle)
{
	const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1,
		.can_get_source_file_name = 1, .can_get_line_numbers = 1,
	};
	const jvmtiEventCallbacks callbacks = {
		.CompiledMethodLoad = on_method, .CompiledMethodUnload = on_unload,
		.DynamicCodeGenerated = on_stub, .VMInit = on_init, .ClassPrepare = on_class,
		.ThreadStart = on_thread, .GarbageCollectionStart = on_collection, .VMDeath = on_death,
	};
	jvmtiError error = environment ? JVMTI_ERROR_NONE : connect_to(vm);

	on_idle = idle;
	if (!error)
		error = (*environment)->AddCapabilities(environment, &needed);
	if (!error)
		error = (*environment)->SetEventCallbacks(environment, &callbacks, sizeof(callbacks));
	if (!error)
		error = set_events(JVMTI_ENABLE);
	return error;
}

void jit_events__disable(void)
{
	if (environment)
		set_events(JVMTI_DISABLE);
}

void jit_events__set_options(struct jit_agent_options *wanted)
{
	pthread_rwlock_wrlock(&options_lock);
	pthread_mutex_lock(&method_lock);
	jit_methods__clear(&methods);
	jit_positions__free(&positions);
	jit_agent_options__free(&options);
	options = *wanted;
	memset(wanted, 0, sizeof(*wanted));
	pthread_mutex_unlock(&method_lock);
	pthread_rwlock_unlock(&options_lock);
}

int jit_events__open_dump(void)
{
	int err = jit_log__open(&options);

	if (err)
		return err;
	if (readable.methods)
		jit_classes__log_layout();
	else
		warn_of_methods();
	return 0;
}
