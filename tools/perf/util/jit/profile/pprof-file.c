// SPDX-License-Identifier: GPL-2.0
#include "pprof-file.h"

#include "../base/gzip.h"

#define GZIP_MAGIC 0x8b1f
#define MOST_MEBIBYTES 256
/* Enough for a time and a duration. */
#define PEEK_SIZE 32
/* Protocol buffers have no magic number, so a plain file must start with this many likely fields. */
#define TELLING_FIELDS 3

bool jit_pprof__next_field(struct jit_cursor *message, struct jit_pprof_field *field)
{
	uint64_t tag;

	if (!jit_cursor__left(message))
		return false;
	tag = jit_cursor__uleb(message);
	*field = (struct jit_pprof_field){ .id = tag >> 3, .bytes = *message };
	switch (tag & 7) {
	case WIRE_NUMBER:
		field->number = jit_cursor__uleb(message);
		field->bytes.end = message->at;
		break;
	case WIRE_BYTES:
		field->bytes = jit_cursor__items(message, jit_cursor__uleb(message), 1);
		break;
	case WIRE_64_BITS:
		field->bytes = jit_cursor__items(message, 1, sizeof(uint64_t));
		break;
	case WIRE_32_BITS:
		field->bytes = jit_cursor__items(message, 1, sizeof(uint32_t));
		break;
	default:
		jit_cursor__fail(message);
	}
	if (!field->id)
		jit_cursor__fail(message);
	return jit_cursor__ok(message);
}

bool jit_pprof__read_numbers(struct jit_cursor message, struct jit_pprof_numbers *numbers)
{
	struct jit_pprof_field field;

	memset(numbers, 0, sizeof(*numbers));
	while (jit_pprof__next_field(&message, &field)) {
		if (field.id < JIT_COUNT(numbers->of))
			numbers->of[field.id] = field.number;
		else if (field.id >= PPROF_OURS && field.id < PPROF_OURS + JIT_COUNT(numbers->ours))
			numbers->ours[field.id - PPROF_OURS] = field.number;
	}
	return jit_cursor__ok(&message);
}

int jit_pprof_file__refuse(const struct jit_pprof_file *file, const char *cause,
			   struct jit_diag *diag)
{
	return jit_diag__error(diag, -EINVAL, "cannot read %s as a pprof file: %s", file->path, cause);
}

static bool is_gzipped(const struct jit_file *file)
{
	/* The magic number is little-endian. */
	struct jit_cursor in = jit_cursor(file->data, file->size, !JIT_HOST_IS_LITTLE);

	return jit_cursor__u16(&in) == GZIP_MAGIC;
}

static bool starts_like_profile(struct jit_cursor in)
{
	struct jit_pprof_field field;

	for (int i = 0; i < TELLING_FIELDS; i++) {
		bool has_bytes = jit_cursor__left(&in) && (*in.at & 7) == WIRE_BYTES;

		if (!jit_pprof__next_field(&in, &field) || field.id > PROFILE_DEFAULT_TYPE ||
		    has_bytes != (field.id <= PROFILE_STRING || field.id == PROFILE_PERIOD_TYPE))
			return false;
	}
	return true;
}

bool jit_pprof_file__is_one(const char *path)
{
	struct jit_file file = { 0 };
	struct stat st;
	/* Merely opening a FIFO would disturb its writer. */
	bool is_one = !stat(path, &st) && S_ISREG(st.st_mode) && !jit_file__open(&file, path) &&
		      (is_gzipped(&file) || starts_like_profile(jit_cursor(file.data, file.size, false)));

	jit_file__close(&file);
	return is_one;
}

/* Sets @whole to the plain bytes. Returns -EFBIG, unreported, if it stopped after @most of them. */
static int load(struct jit_pprof_file *file, const char *path, size_t most, struct jit_diag *diag)
{
	int err;

	*file = (struct jit_pprof_file){ .path = path };
	err = jit_file__open(&file->packed, path);
	if (err == -ENOENT || err == -ENOMEM)
		return err;
	if (err)
		return jit_diag__error(diag, err, "cannot read %s: %s", path, jit_file_error(err));
	file->whole = jit_cursor(file->packed.data, file->packed.size, false);
	if (!is_gzipped(&file->packed))
		return file->packed.size > most ? -EFBIG : 0;
	err = jit_gzip__read(&file->packed, most, &file->inflated, diag);
	file->whole = jit_cursor(file->inflated.data, file->inflated.size, false);
	return err;
}

/* Returns 0, -EINVAL or -ENOMEM, as the next does. */
static int add_to_table(struct jit_pprof_table *table, struct jit_cursor message)
{
	struct jit_pprof_numbers numbers;

	if (!jit_pprof__read_numbers(message, &numbers))
		return -EINVAL;
	if (jit_table__set(&table->by_id, numbers.of[1], table->list.count))
		return -ENOMEM;
	return jit_array__push(&table->list, message);
}

static int take_field(struct jit_pprof_file *file, const struct jit_pprof_field *field)
{
	struct jit_str text = { (const char *)field->bytes.at, jit_cursor__left(&field->bytes) };
	/* These are signed, and no time is before 1970. */
	uint64_t number = field->number > INT64_MAX ? 0 : field->number;

	switch (field->id) {
	case PROFILE_SAMPLE_TYPE:
		return jit_array__push(&file->types, field->bytes);
	case PROFILE_MAPPING:
		return add_to_table(&file->mappings, field->bytes);
	case PROFILE_LOCATION:
		return add_to_table(&file->locations, field->bytes);
	case PROFILE_FUNCTION:
		return add_to_table(&file->functions, field->bytes);
	case PROFILE_STRING:
		return jit_array__push(&file->strings, text);
	case PROFILE_TIME:
		file->began = number;
		return 0;
	case PROFILE_DURATION:
		file->duration = number;
		return 0;
	case PROFILE_PERIOD:
		file->period = number;
		return 0;
	case PROFILE_DEFAULT_TYPE:
		file->default_type = number;
		return 0;
	case PROFILE_EVENT:
		file->event = number;
		return 0;
	default:
		return 0;
	}
}

int jit_pprof_file__open(struct jit_pprof_file *file, const char *path, struct jit_diag *diag)
{
	int err = load(file, path, (size_t)MOST_MEBIBYTES << 20, diag);
	struct jit_cursor in = file->whole;
	struct jit_pprof_field field;

	if (err == -EFBIG)
		return jit_diag__error(diag, err, "%s holds over %d MiB, too much for a pprof file",
				       path, MOST_MEBIBYTES);
	if (err)
		return err;
	if (jit_str__starts((struct jit_str){ (const char *)in.at, jit_cursor__left(&in) }, "PERFILE"))
		return jit_diag__error(diag, -EINVAL, "%s is a gzipped recording; unpack it first", path);
	while (!err && jit_pprof__next_field(&in, &field))
		err = take_field(file, &field);
	if (err == -EINVAL || !jit_cursor__ok(&in))
		return jit_pprof_file__refuse(file, "a message is damaged or cut short", diag);
	if (!err && (!file->types.count || !file->strings.count || file->strings.at->size))
		return jit_pprof_file__refuse(file, "it lacks its sample types or its strings", diag);
	return err;
}

int jit_pprof_file__peek(struct jit_pprof_file *file, const char *path, struct jit_diag *diag)
{
	struct jit_pprof_field time, duration;
	int err = load(file, path, PEEK_SIZE, diag);

	if (err && err != -EFBIG)
		return err;
	if (jit_pprof__next_field(&file->whole, &time) && time.id == PROFILE_TIME &&
	    jit_pprof__next_field(&file->whole, &duration) && duration.id == PROFILE_DURATION) {
		take_field(file, &time);
		return take_field(file, &duration);
	}
	jit_pprof_file__close(file);
	return jit_pprof_file__open(file, path, diag);
}

static void free_table(struct jit_pprof_table *table)
{
	jit_array__free(&table->list);
	jit_table__free(&table->by_id);
}

void jit_pprof_file__close(struct jit_pprof_file *file)
{
	jit_file__close(&file->packed);
	jit_buf__free(&file->inflated);
	jit_array__free(&file->strings);
	jit_array__free(&file->types);
	free_table(&file->mappings);
	free_table(&file->locations);
	free_table(&file->functions);
}
