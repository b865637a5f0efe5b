// SPDX-License-Identifier: GPL-2.0
/*
 * JVMTI does not give a thread's id in the kernel. A java.lang.Thread has the address of the JVM's
 * own JavaThread in its field eetop, and from there the id and the stack can be found.
 */
#include "threads.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "classes.h"
#include "describe.h"
#include "log.h"
#include "names.h"
#include "vm.h"

/* The JNI references that asking about one thread makes: itself, its group and its loader. */
#define REFERENCES_PER_THREAD 3
#define SPARE_REFERENCES 16

static struct {
	bool known;
	uintptr_t os_thread, thread_id, stack_base, stack_size;
	size_t method_size;
} layout;

static _Atomic(jfieldID) eetop;
static void (*jvm_set_name)(JNIEnv *jni, jobject thread, jstring name);

struct native_thread {
	uintptr_t address;	/* of its JavaThread */
	uintptr_t stack_base, stack_size;
	pid_t tid;
};

/* A thread may be renamed for each job that it takes, so it reads about itself only once. */
static __thread struct native_thread self;

bool jit_threads__open(void)
{
	static const char thread[] = "JavaThread Thread";

	layout.known = jit_vm__field(thread, "_osthread", &layout.os_thread) &&
		       jit_vm__field(thread, "_stack_base", &layout.stack_base) &&
		       jit_vm__field(thread, "_stack_size", &layout.stack_size) &&
		       jit_vm__field("OSThread", "_thread_id", &layout.thread_id) &&
		       jit_vm__size("Method", &layout.method_size);
	return layout.known;
}

/* The thread may end meanwhile. The JVM then clears eetop before it frees the JavaThread. */
static bool read_thread(JNIEnv *jni, jthread thread, struct native_thread *found)
{
	uintptr_t address = (*jni)->GetLongField(jni, thread, eetop), os_thread;

	if (address && address == self.address) {
		*found = self;
		return true;
	}
	found->address = address;
	return address &&
	       jit_vm__peek(address + layout.os_thread, &os_thread, sizeof(os_thread)) &&
	       jit_vm__peek(os_thread + layout.thread_id, &found->tid, sizeof(found->tid)) &&
	       jit_vm__peek(address + layout.stack_base, &found->stack_base, sizeof(uintptr_t)) &&
	       jit_vm__peek(address + layout.stack_size, &found->stack_size, sizeof(uintptr_t)) &&
	       (uintptr_t)(*jni)->GetLongField(jni, thread, eetop) == address && found->tid > 0;
}

static void log_name(JNIEnv *jni, jthread thread, const char *name, uint64_t time)
{
	struct native_thread found;
	struct jit_buf body = { 0 };

	if (!read_thread(jni, thread, &found))
		return;
	if (found.address != self.address && found.tid == syscall(SYS_gettid))
		self = found;
	jit_buf__u32(&body, getpid());
	jit_buf__u32(&body, found.tid);
	jit_buf__u64(&body, found.stack_base - found.stack_size);
	jit_buf__u64(&body, found.stack_size);
	jit_java__text(&body, jit_str(name));
	jit_buf__u8(&body, '\0');
	jit_log__record(JIT_WIRE_THREAD, time, &body);
	jit_buf__free(&body);
}

/* The time is taken before the name is, so that a rename which comes between is the later one. */
static void log_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	uint64_t time = jit_log__now();
	jvmtiThreadInfo info;

	if ((*jvmti)->GetThreadInfo(jvmti, thread, &info))
		return;
	if (info.name)
		log_name(jni, thread, info.name, time);
	jit_jvmti__release(jvmti, info.name);
}

void jit_threads__log_new(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	/* A native thread may leave the JVM and come back, with another JavaThread. */
	self.address = 0;
	if (eetop)
		log_thread(jvmti, jni, thread);
}

/* Stands in for the native method that Thread.setName() calls. */
static void set_name(JNIEnv *jni, jobject thread, jstring name)
{
	const char *text = NULL;

	if (name && jit_log__is_open())
		text = (*jni)->GetStringUTFChars(jni, name, NULL);
	if (text) {
		log_name(jni, thread, text, jit_log__now());
		(*jni)->ReleaseStringUTFChars(jni, name, text);
	}
	jvm_set_name(jni, thread, name);
}

/*
 * JVMTI has no event for a rename, and RegisterNatives() would make the JVM print a warning on the
 * program's standard output. So the native method's function, which directly follows its Method,
 * is replaced in place, and only if it is found there.
 */
static void watch_renames(JNIEnv *jni, jclass threads)
{
	jmethodID id = (*jni)->GetMethodID(jni, threads, "setNativeName", "(Ljava/lang/String;)V");
	uintptr_t method = id ? jit_classes__method_address(id) : 0;

	jvm_set_name = jit_vm__symbol("JVM_SetNativeThreadName");
	if (method && jvm_set_name)
		jit_vm__replace(method + layout.method_size, jvm_set_name, set_name);
}

static bool connect_to_threads(JNIEnv *jni)
{
	jclass threads = (*jni)->FindClass(jni, "java/lang/Thread");

	if (threads)
		eetop = (*jni)->GetFieldID(jni, threads, "eetop", "J");
	if (eetop)
		watch_renames(jni, threads);
	(*jni)->ExceptionClear(jni);
	return eetop;
}

void jit_threads__log_all(jvmtiEnv *jvmti, JNIEnv *jni)
{
	jthread *threads;
	jint count;

	if (!layout.known || (*jni)->PushLocalFrame(jni, SPARE_REFERENCES))
		return;
	if ((eetop || connect_to_threads(jni)) && !(*jvmti)->GetAllThreads(jvmti, &count, &threads)) {
		/* References are made as needed. This only keeps -Xcheck:jni from warning of them. */
		if ((*jni)->EnsureLocalCapacity(jni, REFERENCES_PER_THREAD * count + SPARE_REFERENCES))
			(*jni)->ExceptionClear(jni);
		for (jint i = 0; i < count; i++)
			log_thread(jvmti, jni, threads[i]);
		jit_jvmti__release(jvmti, threads);
	}
	(*jni)->PopLocalFrame(jni, NULL);
}
