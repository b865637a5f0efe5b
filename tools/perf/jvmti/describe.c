// SPDX-License-Identifier: GPL-2.0
#include "describe.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "names.h"

void jit_jvmti__release(jvmtiEnv *jvmti, void *memory)
{
	if (memory)
		(*jvmti)->Deallocate(jvmti, memory);
}

static void append_lambda_target(struct jit_buf *out, jvmtiEnv *jvmti, jclass owner)
{
	unsigned char *pool = NULL;
	jint count, size;

	if ((*jvmti)->GetConstantPool(jvmti, owner, &count, &size, &pool) == JVMTI_ERROR_NONE)
		jit_java__lambda_target(out, (struct jit_str){ (char *)pool, size }, count);
	jit_jvmti__release(jvmti, pool);
}

void jit_source__find(struct jit_buf *file, const struct jit_agent_options *options)
{
	jit_array__for_each(root, &options->roots) {
		char path[PATH_MAX];
		size_t size = snprintf(path, sizeof(path), "%s/%s", *root, (char *)file->data);

		if (size < sizeof(path) && !access(path, F_OK)) {
			file->size = 0;
			jit_buf__string(file, jit_str(path));
			return;
		}
	}
}

int jit_class__describe(struct jit_class *described, jvmtiEnv *jvmti,
			const struct jit_agent_options *options, jclass owner)
{
	char *signature, *file;

	described->prefix.size = described->file.size = 0;
	described->raw_names = options->raw_names;
	if ((*jvmti)->GetClassSignature(jvmti, owner, &signature, NULL))
		return -ENOENT;
	if (options->raw_names) {
		jit_java__text(&described->prefix, jit_str(signature));
	} else {
		jit_java__class(&described->prefix, jit_str(signature));
		if (jit_java__is_lambda(jit_str(signature)))
			append_lambda_target(&described->prefix, jvmti, owner);
		jit_buf__u8(&described->prefix, '.');
	}
	if ((*jvmti)->GetSourceFileName(jvmti, owner, &file) == JVMTI_ERROR_NONE) {
		jit_java__source(&described->file, jit_str(signature), jit_str(file));
		jit_buf__u8(&described->file, '\0');
		if (!described->file.failed)
			jit_source__find(&described->file, options);
		jit_jvmti__release(jvmti, file);
	}
	jit_jvmti__release(jvmti, signature);
	return described->prefix.failed || described->file.failed ? -ENOMEM : 0;
}

void jit_class__free(struct jit_class *described)
{
	jit_buf__free(&described->prefix);
	jit_buf__free(&described->file);
}

int jit_class__name_method(const struct jit_class *owner, jvmtiEnv *jvmti, jmethodID id,
			   struct jit_buf *out)
{
	char *name, *descriptor;

	if ((*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL))
		return -ENOENT;
	jit_buf__bytes(out, owner->prefix.data, owner->prefix.size);
	jit_java__text(out, jit_str(name));
	if (owner->raw_names)
		jit_java__text(out, jit_str(descriptor));
	else
		jit_java__parameters(out, jit_str(descriptor));
	jit_buf__u8(out, '\0');
	jit_jvmti__release(jvmti, name);
	jit_jvmti__release(jvmti, descriptor);
	return 0;
}

static bool is_tidy(const struct jit_line_table *table)
{
	for (jint i = 1; i < table->count; i++) {
		if (table->entries[i - 1].start_location >= table->entries[i].start_location)
			return false;
	}
	return true;
}

/*
 * A class file may list lines in any order, and several for one bytecode. In the JVM's own stack
 * traces, the first of those counts for that bytecode and the last for the ones after it.
 */
static void tidy(struct jit_line_table *table)
{
	jvmtiLineNumberEntry *entries = table->entries;
	jint kept = 0, last;

	if (jit_sort(entries, table->count, sizeof(*entries),
		     offsetof(jvmtiLineNumberEntry, start_location)))
		table->count = 0;
	for (jint first = 0; first < table->count; first = last + 1) {
		jlocation start = entries[first].start_location;
		bool is_followed;

		last = first;
		while (last + 1 < table->count && entries[last + 1].start_location == start)
			last++;
		is_followed = last + 1 < table->count && entries[last + 1].start_location == start + 1;
		entries[kept++] = entries[first];
		if (last > first && !is_followed)
			entries[kept++] = (jvmtiLineNumberEntry){ start + 1, entries[last].line_number };
	}
	table->count = kept;
}

struct jit_line_table jit_line_table__get(jvmtiEnv *jvmti, jmethodID id)
{
	struct jit_line_table table;

	if ((*jvmti)->GetLineNumberTable(jvmti, id, &table.count, &table.entries))
		return (struct jit_line_table){ 0 };
	if (!is_tidy(&table))
		tidy(&table);
	return table;
}

size_t jit_line_table__count_up_to(const struct jit_line_table *table, jint bci)
{
	return jit_count_up_to(table->entries, table->count, sizeof(*table->entries),
			       offsetof(jvmtiLineNumberEntry, start_location), bci < 0 ? 0 : bci);
}

uint32_t jit_line_table__at(const struct jit_line_table *table, jint bci)
{
	size_t count = jit_line_table__count_up_to(table, bci);

	return count ? table->entries[count - 1].line_number : 0;
}
