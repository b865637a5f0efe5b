// SPDX-License-Identifier: GPL-2.0
#include "methods.h"

#include "classes.h"

/* Nothing tells us when a class is unloaded, so past this size the cache starts again. */
#define MOST_BYTES (4 << 20)

static int describe(struct jit_methods *methods, jmethodID id, struct jit_method **method)
{
	const struct jit_buf *file = &methods->owner.file;
	struct jit_buf *name = &methods->name;
	jvmtiEnv *jvmti = methods->jvmti;
	jclass owner;
	size_t size;
	int err;

	if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner))
		return -ENOENT;
	name->size = 0;
	err = jit_class__describe(&methods->owner, jvmti, methods->options, owner);
	if (!err)
		err = jit_class__name_method(&methods->owner, jvmti, id, name);
	if (err)
		return err;
	size = sizeof(**method) + name->size + file->size;
	*method = name->failed ? NULL : calloc(1, size);
	if (!*method)
		return -ENOMEM;
	memcpy((*method)->name, name->data, name->size);
	if (file->size)
		(*method)->file = memcpy((*method)->name + name->size, file->data, file->size);
	methods->bytes += size;
	return 0;
}

static int find_origins(struct jit_methods *methods, struct jit_method *method)
{
	jvmtiEnv *jvmti = methods->jvmti;
	struct jit_class_map map;
	jclass owner;
	int err;

	if ((*jvmti)->GetMethodDeclaringClass(jvmti, method->id, &owner))
		return 0;
	err = jit_class_map__open(&map, jvmti, methods->options, owner, method->file);
	method->is_unmapped = !map.smap.lines.count;
	if (!err)
		err = jit_origins__find(&method->origins, &map, jit_classes__method_address(method->id),
					&method->lines);
	jit_class_map__free(&map);
	return err;
}

static int use(struct jit_methods *methods, struct jit_method *method)
{
	int err = 0;

	if (method->file)
		method->lines = jit_line_table__get(methods->jvmti, method->id);
	if (method->lines.count && !method->is_unmapped)
		err = find_origins(methods, method);
	method->first_line = jit_line_table__at(&method->lines, 0);
	method->used = true;
	method->next_used = methods->used;
	methods->used = method;
	return err;
}

int jit_methods__get(struct jit_methods *methods, jmethodID id, const struct jit_method **found)
{
	uint64_t hash = (uintptr_t)id * 0x9e3779b97f4a7c15ULL;
	struct jit_method **bucket = &methods->buckets[(hash >> 40) % JIT_METHOD_BUCKETS];
	struct jit_method *method = *bucket;

	while (method && method->id != id)
		method = method->next;
	if (!method) {
		int err = describe(methods, id, &method);

		if (err)
			return err;
		method->id = id;
		method->next = *bucket;
		*bucket = method;
	}
	*found = method;
	return method->used ? 0 : use(methods, method);
}

void jit_methods__end_round(struct jit_methods *methods)
{
	for (; methods->used; methods->used = methods->used->next_used) {
		jit_jvmti__release(methods->jvmti, methods->used->lines.entries);
		jit_origins__free(&methods->used->origins);
		methods->used->used = false;
	}
	if (methods->bytes > MOST_BYTES)
		jit_methods__clear(methods);
}

void jit_methods__clear(struct jit_methods *methods)
{
	for (size_t i = 0; i < JIT_METHOD_BUCKETS; i++) {
		while (methods->buckets[i]) {
			struct jit_method *method = methods->buckets[i];

			methods->buckets[i] = method->next;
			free(method);
		}
	}
	methods->bytes = 0;
	jit_class__free(&methods->owner);
	jit_buf__free(&methods->name);
}
