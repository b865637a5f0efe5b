// SPDX-License-Identifier: GPL-2.0
#include "methods.h"

#include <unistd.h>

#include "names.h"

/* Nothing tells us when a class is unloaded, so past this size the cache starts again. */
#define MOST_BYTES (4 << 20)

/* What JVMTI says of a method. The file may be NULL. */
struct facts {
	jclass owner;
	char *signature, *name, *descriptor, *file;
};

static void release(jvmtiEnv *jvmti, void *memory)
{
	if (memory)
		(*jvmti)->Deallocate(jvmti, memory);
}

static void append_lambda_target(struct jit_methods *methods, jclass owner)
{
	jvmtiEnv *jvmti = methods->jvmti;
	unsigned char *pool = NULL;
	jint count, size;

	if ((*jvmti)->GetConstantPool(jvmti, owner, &count, &size, &pool) == JVMTI_ERROR_NONE)
		jit_java__lambda_target(&methods->text, (struct jit_str){ (char *)pool, size }, count);
	release(jvmti, pool);
}

static void append_name(struct jit_methods *methods, const struct facts *facts)
{
	struct jit_str signature = jit_str(facts->signature);
	struct jit_buf *out = &methods->text;

	if (methods->options->raw_names) {
		jit_java__text(out, signature);
		jit_java__text(out, jit_str(facts->name));
		jit_java__text(out, jit_str(facts->descriptor));
	} else {
		jit_java__class(out, signature);
		if (jit_java__is_lambda(signature))
			append_lambda_target(methods, facts->owner);
		jit_buf__u8(out, '.');
		jit_java__text(out, jit_str(facts->name));
		jit_java__parameters(out, jit_str(facts->descriptor));
	}
	jit_buf__u8(out, '\0');
}

/* Under the first root that has the file; relative to the package tree if none does. */
static void append_file(struct jit_methods *methods, const struct facts *facts)
{
	struct jit_buf *out = &methods->text, *path = &methods->path;
	size_t start = out->size;

	jit_java__source(out, jit_str(facts->signature), jit_str(facts->file));
	jit_buf__u8(out, '\0');
	jit_array__for_each(root, &methods->options->roots) {
		if (out->failed)
			return;
		path->size = 0;
		jit_buf__printf(path, "%s/%s", *root, (char *)out->data + start);
		if (!path->failed && !access((char *)path->data, F_OK)) {
			out->size = start;
			jit_buf__bytes(out, path->data, path->size + 1);
			return;
		}
	}
}

static struct jit_method *create(struct jit_methods *methods, const struct facts *facts)
{
	struct jit_buf *text = &methods->text;
	struct jit_method *method;
	size_t name_size;

	text->size = 0;
	append_name(methods, facts);
	name_size = text->size;
	if (facts->file)
		append_file(methods, facts);
	method = text->failed ? NULL : calloc(1, sizeof(*method) + text->size);
	if (!method)
		return NULL;
	memcpy(method->name, text->data, text->size);
	method->file = facts->file ? method->name + name_size : NULL;
	methods->bytes += sizeof(*method) + text->size;
	return method;
}

static int describe(struct jit_methods *methods, jmethodID id, struct jit_method **method)
{
	jvmtiEnv *jvmti = methods->jvmti;
	struct facts facts = { 0 };
	int err = -ENOENT;

	if (!(*jvmti)->GetMethodDeclaringClass(jvmti, id, &facts.owner) &&
	    !(*jvmti)->GetClassSignature(jvmti, facts.owner, &facts.signature, NULL) &&
	    !(*jvmti)->GetMethodName(jvmti, id, &facts.name, &facts.descriptor, NULL)) {
		if ((*jvmti)->GetSourceFileName(jvmti, facts.owner, &facts.file))
			facts.file = NULL;
		*method = create(methods, &facts);
		err = *method ? 0 : -ENOMEM;
	}
	release(jvmti, facts.signature);
	release(jvmti, facts.name);
	release(jvmti, facts.descriptor);
	release(jvmti, facts.file);
	return err;
}

static void use(struct jit_methods *methods, struct jit_method *method)
{
	jvmtiEnv *jvmti = methods->jvmti;

	if (!method->file ||
	    (*jvmti)->GetLineNumberTable(jvmti, method->id, &method->nr_lines, &method->lines)) {
		method->nr_lines = 0;
		method->lines = NULL;
	}
	method->sorted = true;
	for (jint i = 1; i < method->nr_lines; i++)
		method->sorted &= method->lines[i - 1].start_location < method->lines[i].start_location;
	method->first_line = jit_method__line(method, 0);
	method->used = true;
	method->next_used = methods->used;
	methods->used = method;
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
	if (!method->used)
		use(methods, method);
	*found = method;
	return 0;
}

void jit_methods__end_round(struct jit_methods *methods)
{
	for (; methods->used; methods->used = methods->used->next_used) {
		release(methods->jvmti, methods->used->lines);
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
	jit_buf__free(&methods->text);
	jit_buf__free(&methods->path);
}

/* The table need not be sorted. Ties go as in the JVM's own stack traces. */
uint32_t jit_method__line(const struct jit_method *method, jint bci)
{
	jlocation wanted = bci < 0 ? 0 : bci, best = 0;
	uint32_t line = 0;

	if (!method->lines)
		return 0;
	if (method->sorted) {
		size_t count = jit_count_up_to(method->lines, method->nr_lines, sizeof(*method->lines),
					       offsetof(jvmtiLineNumberEntry, start_location), wanted);

		return count ? method->lines[count - 1].line_number : 0;
	}
	for (jint i = 0; i < method->nr_lines; i++) {
		const jvmtiLineNumberEntry *entry = &method->lines[i];

		if (entry->start_location == wanted)
			return entry->line_number;
		if (entry->start_location < wanted && entry->start_location >= best) {
			best = entry->start_location;
			line = entry->line_number;
		}
	}
	return line;
}
