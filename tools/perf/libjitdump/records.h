/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Encodes a piece of code as its records: tier, inlined calls, lines, unwinding data, the load. */
#ifndef LIBJITDUMP_RECORDS_H
#define LIBJITDUMP_RECORDS_H

#include "jitdump.h"
#include "wire.h"

/* A record whose prefix is still to be filled in. @data is from malloc(). */
struct jitdump_blob {
	char *data;
	size_t size;
};

struct jitdump_records {
	const struct jitdump_code *code;
	struct jitdump_blob inlines, unwind;
	size_t tier_size, lines_size, name_size, load_size;
	size_t size;		/* of them all */
};

/* Checks @code and does all the work that needs no lock. Release @records even on failure. */
int jitdump_records__prepare(struct jitdump_records *records, const struct jitdump_code *code);

/* Writes them all but the first one's size, which is returned. @load has the ids and the time. */
uint32_t jitdump_records__write(const struct jitdump_records *records, struct wire_load *load,
				char *out);

void jitdump_records__release(struct jitdump_records *records);

/* Checks rows for code of @code_size bytes, and gives their @size. Returns 0, -EINVAL or -E2BIG. */
int jitdump_lines__measure(const struct jitdump_line *lines, size_t count, uint64_t code_size,
			   size_t *size);
/* Writes rows for the code at @address. Returns where they end. */
char *jitdump_lines__write(char *out, const struct jitdump_line *lines, size_t count,
			   uint64_t address);

/* Checks and encodes the code's inlined calls. Returns 0 or a negative errno. */
int jitdump_inlines__encode(struct jitdump_blob *record, const struct jitdump_code *code);

/* Leaves @record empty if no FDE describes the code. */
int jitdump_unwind__encode(struct jitdump_blob *record, const struct jitdump_code *code);

#endif /* LIBJITDUMP_RECORDS_H */
