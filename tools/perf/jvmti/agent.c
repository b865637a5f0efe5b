// SPDX-License-Identifier: GPL-2.0
/* The agent's face to the JVM: its entry points and events. */
#include <pthread.h>

#include "log.h"
#include "names.h"
#include "positions.h"

/* Held while logging starts or stops. */
static pthread_mutex_t control_lock = PTHREAD_MUTEX_INITIALIZER;
static jvmtiEnv *environment;
static __thread bool replaying;

/*
 * Guards what follows. Its holder calls JVMTI and so may wait for the JVM, which is why events
 * for stubs, posted from anywhere inside the JVM, do without it.
 */
static pthread_mutex_t method_lock = PTHREAD_MUTEX_INITIALIZER;
static struct jit_agent_options options;
static struct jit_methods methods = { .options = &options };
static struct jit_positions positions;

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
		jit_log__method(code, id);
	return err;
}

static void on_method(jvmtiEnv *jvmti, jmethodID id, jint size, const void *address,
		      jint map_length, const jvmtiAddrLocationMap *map, const void *compile_info)
{
	struct jitdump_code code = code_at(address, size);
	int err = 0;

	(void)jvmti, (void)map_length, (void)map;
	pthread_mutex_lock(&method_lock);
	if (size > 0 && jit_log__takes_code())
		err = log_method(id, &code, compile_info);
	jit_methods__end_round(&methods);
	pthread_mutex_unlock(&method_lock);
	if (err)
		jit_log__fail(err);
}

static void on_unload(jvmtiEnv *jvmti, jmethodID id, const void *address)
{
	(void)jvmti, (void)id;
	jit_log__unload((uintptr_t)address);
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
	name = name ?: "stub";
	if (size <= 0 || !jit_log__takes_code() || is_scratch(name))
		return;
	/* JDK 8 appends an adapter's address. */
	jit_java__text(&text, (struct jit_str){ name, strcspn(name, "@") });
	jit_buf__u8(&text, '\0');
	code = stub_at(name, address, size);
	code.name = (const char *)text.data;
	if (text.failed)
		jit_log__fail(-ENOMEM);
	else
		jit_log__stub(&code, replaying);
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

/* What the JVM compiles early in its start-up has no event. */
static void on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	(void)jni, (void)thread;
	replay(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

/* Unloads come first, so that none is missed for code that is logged. */
static jvmtiError set_events(jvmtiEventMode mode)
{
	static const jvmtiEvent events[] = {
		JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_COMPILED_METHOD_LOAD,
		JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_VM_INIT,
	};
	jvmtiError error = JVMTI_ERROR_NONE;

	for (size_t i = 0; i < JIT_COUNT(events) && !error; i++)
		error = (*environment)->SetEventNotificationMode(environment, mode, events[i], NULL);
	return error;
}

static jvmtiError connect_to(JavaVM *vm)
{
	const jvmtiCapabilities needed = {
		.can_generate_compiled_method_load_events = 1,
		.can_get_source_file_name = 1, .can_get_line_numbers = 1,
	}, for_lambdas = { .can_get_constant_pool = 1 };
	const jvmtiEventCallbacks callbacks = {
		.CompiledMethodLoad = on_method, .CompiledMethodUnload = on_unload,
		.DynamicCodeGenerated = on_stub, .VMInit = on_init,
	};
	void *found;

	/* An environment is kept for good: an event may still be on its way after a stop. */
	if (!environment) {
		if ((*vm)->GetEnv(vm, &found, JVMTI_VERSION_1_2) != JNI_OK)
			return JVMTI_ERROR_NOT_AVAILABLE;
		environment = methods.jvmti = found;
	}
	(*environment)->AddCapabilities(environment, &for_lambdas);
	return (*environment)->AddCapabilities(environment, &needed) ?:
	       (*environment)->SetEventCallbacks(environment, &callbacks, sizeof(callbacks));
}

/* Takes over @wanted, and frees all that was built under the options before. */
static void set_options(struct jit_agent_options *wanted)
{
	pthread_mutex_lock(&method_lock);
	jit_methods__clear(&methods);
	jit_positions__free(&positions);
	jit_agent_options__free(&options);
	options = *wanted;
	memset(wanted, 0, sizeof(*wanted));
	pthread_mutex_unlock(&method_lock);
}

static void stop(void)
{
	struct jit_agent_options none = { 0 };

	if (environment)
		set_events(JVMTI_DISABLE);
	jit_log__close(true);
	set_options(&none);
}

static bool start(JavaVM *vm, struct jit_agent_options *wanted, bool running)
{
	jvmtiError error;

	if (jit_log__takes_code())
		return true;
	stop();
	set_options(wanted);
	error = connect_to(vm);
	if (!error && jit_log__open(&options))
		return false;
	error = error ?: set_events(JVMTI_ENABLE);
	if (!error && running)
		error = replay(environment, JVMTI_EVENT_DYNAMIC_CODE_GENERATED) ?:
			replay(environment, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	if (error) {
		jit_log__warn("this JVM will not report its code (JVMTI error %d); %s", (int)error,
			      "Java code will have no names");
		stop();
	}
	return !error;
}

static bool obey(JavaVM *vm, const char *text, bool running)
{
	struct jit_agent_options wanted;
	struct jit_buf error = { 0 };
	bool done = !jit_agent_options__parse(&wanted, text, &error);

	pthread_mutex_lock(&control_lock);
	if (!done)
		jit_log__warn("%s", error.size ? (char *)error.data : strerror(ENOMEM));
	else if (wanted.stop)
		stop();
	else
		done = start(vm, &wanted, running);
	pthread_mutex_unlock(&control_lock);
	jit_agent_options__free(&wanted);
	jit_buf__free(&error);
	return done;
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

/* Threads may run compiled code until the process ends, so the code is not forgotten. */
JNIEXPORT void Agent_OnUnload(JavaVM *vm)
{
	(void)vm;
	jit_log__close(false);
}
