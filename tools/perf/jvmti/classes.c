// SPDX-License-Identifier: GPL-2.0
/*
 * In HotSpot 8 to 25, a jmethodID points to a pointer to the Method. That points to a ConstMethod,
 * which the bytecodes follow. No table of the JVM says the first of these things. So the first
 * methods are read in a way that cannot fault, and checked against what JVMTI says of them.
 */
#include "classes.h"

#include <stdatomic.h>

#include "log.h"
#include "origins.h"
#include "vm.h"

#if defined(__x86_64__)
#include "../arch/x86/include/jit-hotspot-interpreter.h"
#elif defined(__aarch64__)
#include "../arch/arm64/include/jit-hotspot-interpreter.h"
#endif

#define METHODS_TO_CHECK 32

static struct {
	atomic_bool known;
	atomic_uint checked;
	uintptr_t const_method, code_size;
	size_t const_method_size;
	int32_t method_slot, bytecode_slot;
	uint32_t method_register, bytecode_register;
} layout;

/* Where the JVM keeps a method. */
struct place {
	uintptr_t method, bytecodes;
	uint16_t size;
};

/* Returns false on a processor whose frames are not known. */
static bool find_frame_layout(bool is_jdk_8 __attribute__((unused)))
{
#ifdef JIT_HOTSPOT_METHOD_SLOT
	layout.method_slot = JIT_HOTSPOT_METHOD_SLOT;
	layout.bytecode_slot = is_jdk_8 ? JIT_HOTSPOT_8_BYTECODE_SLOT : JIT_HOTSPOT_BYTECODE_SLOT;
	layout.method_register = JIT_HOTSPOT_METHOD_REGISTER;
	layout.bytecode_register = JIT_HOTSPOT_BYTECODE_REGISTER;
#endif
	return layout.method_slot != 0;
}

bool jit_classes__open(jvmtiEnv *jvmti)
{
	jint version = 0;
	size_t size;

	/* JVMTI's major version was 1 up to JDK 8, and has been the JDK's since. */
	(*jvmti)->GetVersionNumber(jvmti, &version);
	version = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
	layout.known = find_frame_layout(version == 1) &&
		       jit_vm__field("Method", "_constMethod", &layout.const_method) &&
		       jit_vm__size("ConstMethod", &layout.const_method_size) &&
		       jit_vm__integer("ConstMethod", "_code_size", &layout.code_size, &size) &&
		       size == sizeof(uint16_t);
	return layout.known;
}

void jit_classes__log_layout(void)
{
	struct jit_buf body = { 0 };

	if (!layout.known)
		return;
	jit_buf__u32(&body, layout.method_slot);
	jit_buf__u32(&body, layout.bytecode_slot);
	jit_buf__u32(&body, layout.method_register);
	jit_buf__u32(&body, layout.bytecode_register);
	jit_log__record(JIT_WIRE_INTERPRETER, jit_log__opened_at(), &body);
	jit_buf__free(&body);
}

static bool is_confirmed(void)
{
	return layout.known && layout.checked >= METHODS_TO_CHECK;
}

uintptr_t jit_classes__method_address(jmethodID id)
{
	return is_confirmed() ? jit_vm__pointer((uintptr_t)id) : 0;
}

/* Whether another thread has given @id a new Method since @place was read, by redefining it. */
static bool has_moved(jmethodID id, const struct place *place)
{
	return jit_vm__pointer((uintptr_t)id) != place->method;
}

/*
 * The JVM may free the Method after a redefinition. Its memory stays mapped while we hold its
 * class, but a pointer that was read from it is followed only if it was still in use afterwards.
 */
static int read_place(jmethodID id, struct place *place)
{
	uintptr_t const_method;

	place->method = jit_vm__pointer((uintptr_t)id);
	if (!place->method)
		return -ENOENT;
	const_method = jit_vm__pointer(place->method + layout.const_method);
	if (has_moved(id, place))
		return -ENOENT;
	place->bytecodes = const_method + layout.const_method_size;
	place->size = *(const uint16_t *)(const_method + layout.code_size);
	return 0;
}

/* The same without trust in the layout. Returns -EPROTO if JVMTI disagrees with it. */
static int check_place(jvmtiEnv *jvmti, jmethodID id, struct place *place)
{
	uintptr_t const_method;
	jlocation first, last;

	if (!jit_vm__peek((uintptr_t)id, &place->method, sizeof(place->method)) ||
	    !jit_vm__peek(place->method + layout.const_method, &const_method, sizeof(const_method)) ||
	    !jit_vm__peek(const_method + layout.code_size, &place->size, sizeof(place->size)))
		return -EPROTO;
	place->bytecodes = const_method + layout.const_method_size;
	/* Native and abstract methods have no bytecodes, and so show nothing. */
	if ((*jvmti)->GetMethodLocation(jvmti, id, &first, &last) || last < 0)
		return place->size ? -EPROTO : 0;
	if (place->size != last + 1)
		return has_moved(id, place) ? -ENOENT : -EPROTO;
	layout.checked++;
	return 0;
}

static bool is_native(jvmtiEnv *jvmti, jmethodID id)
{
	jboolean native;

	return !(*jvmti)->IsMethodNative(jvmti, id, &native) && native;
}

/* A record of methods, while it is being made. */
struct batch {
	const struct jit_class *owner;
	struct jit_class_map *map;
	uint64_t since, time;
	struct jit_buf body;
	uint32_t count;
};

/* Returns 0, or -ENOENT if the method is left out. */
static int append_method(struct batch *batch, jmethodID id, const struct place *place,
			 const struct jit_line_table *lines)
{
	const struct jit_buf *file = &batch->owner->file;
	struct jit_buf *body = &batch->body;
	size_t start = body->size;

	if (!batch->count) {
		jit_buf__u64(body, batch->since);
		jit_buf__u32(body, 0);
		jit_buf__string(body, jit_str(file->size ? (const char *)file->data : ""));
	}
	jit_buf__u64(body, place->method);
	jit_buf__u64(body, place->bytecodes);
	jit_buf__u32(body, place->size);
	jit_buf__u32(body, lines->count);
	for (jint i = 0; i < lines->count; i++) {
		jit_buf__u16(body, lines->entries[i].start_location);
		jit_buf__u16(body, lines->entries[i].line_number);
	}
	if (jit_class__name_method(batch->owner, batch->map->jvmti, id, body) || has_moved(id, place)) {
		body->size = start;
		return -ENOENT;
	}
	jit_buf__set_u32(body, sizeof(batch->since), ++batch->count);
	return 0;
}

static void flush(struct batch *batch)
{
	if (batch->count)
		jit_log__record(JIT_WIRE_METHODS, batch->time, &batch->body);
	batch->body.size = batch->count = 0;
}

/* Returns 0, -EPROTO, -ENOMEM, or -ENOENT if the method is left out. */
static int add_method(struct batch *batch, jmethodID id)
{
	jvmtiEnv *jvmti = batch->map->jvmti;
	struct jit_line_table lines = { 0 };
	struct jit_origins origins = { 0 };
	struct place place;
	int err = is_confirmed() ? read_place(id, &place) : check_place(jvmti, id, &place);

	if (err)
		return err;
	if (!place.size && !is_native(jvmti, id))
		return -ENOENT;
	if (place.size && batch->owner->file.size)
		lines = jit_line_table__get(jvmti, id);
	err = jit_origins__find(&origins, batch->map, place.method, &lines);
	/* Origins go at the end of a record, where older readers skip them. So it has one method. */
	if (origins.at)
		flush(batch);
	if (!err)
		err = append_method(batch, id, &place, &lines);
	if (!err && origins.at) {
		jit_origins__write(&origins, &lines, &batch->body);
		flush(batch);
	}
	jit_origins__free(&origins);
	jit_jvmti__release(jvmti, lines.entries);
	return err;
}

/* Returns 0, -EPROTO or -ENOMEM. */
static int log_methods(struct batch *batch, const jmethodID *ids, jint count)
{
	int err = 0;

	for (jint i = 0; i < count && !err; i++) {
		err = add_method(batch, ids[i]);
		if (err == -ENOENT)
			err = 0;
	}
	if (!err)
		flush(batch);
	jit_buf__free(&batch->body);
	return err;
}

bool jit_classes__log(jvmtiEnv *jvmti, const struct jit_agent_options *options, jclass owner,
		      uint64_t since, uint64_t time)
{
	struct jit_class described = { 0 };
	struct jit_class_map map = { 0 };
	struct batch batch = { .owner = &described, .map = &map, .since = since, .time = time };
	jmethodID *ids;
	jint count;
	int err;

	if (!layout.known || (*jvmti)->GetClassMethods(jvmti, owner, &count, &ids))
		return true;
	err = count ? jit_class__describe(&described, jvmti, options, owner) : -ENOENT;
	if (!err)
		err = jit_class_map__open(&map, jvmti, options, owner,
					  described.file.size ? (const char *)described.file.data : NULL);
	if (!err)
		err = log_methods(&batch, ids, count);
	jit_class_map__free(&map);
	jit_class__free(&described);
	jit_jvmti__release(jvmti, ids);
	if (err == -ENOMEM)
		jit_log__fail(err);
	if (err != -EPROTO || !atomic_exchange(&layout.known, false))
		return true;
	jit_log__end_methods();
	return false;
}
