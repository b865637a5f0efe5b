/* SPDX-License-Identifier: GPL-2.0 */
/* The output of perf jit dump: a line of named fields for each record, as text or as JSON. */
#ifndef JIT_COMMANDS_DUMP_LISTING_H
#define JIT_COMMANDS_DUMP_LISTING_H

#include "../../base/diag.h"
#include "../../base/json.h"

#define JIT_LISTING_MAX_TYPES 24

struct jit_listing {
	const char *path;
	bool json;
	bool details;		/* list the rows of tables */
	bool summary;		/* only count the records */
	struct jit_diag diag;
	int err;		/* the first failure to write; later output is dropped */

	struct jit_buf line;
	struct jit_json writer;
	struct {
		const char *type;
		uint64_t count;
	} counts[JIT_LISTING_MAX_TYPES];
};

/* A record: its fields go between these two. */
void jit_listing__begin(struct jit_listing *out, const char *type);
void jit_listing__end(struct jit_listing *out);

/* The fields of a record or of an item. */
void jit_listing__number(struct jit_listing *out, const char *key, uint64_t value);
void jit_listing__signed(struct jit_listing *out, const char *key, int64_t value);
/* A string in JSON, where numbers lose their low bits past 2^53. */
void jit_listing__hex(struct jit_listing *out, const char *key, uint64_t value);
void jit_listing__text(struct jit_listing *out, const char *key, struct jit_str text);

/* A list in a record, after its other fields. Each item has fields, and in text a line. */
void jit_listing__begin_list(struct jit_listing *out, const char *key);
void jit_listing__begin_item(struct jit_listing *out, const char *type);
void jit_listing__end_item(struct jit_listing *out);
void jit_listing__end_list(struct jit_listing *out);

/* How many records of @type there have been. */
uint64_t jit_listing__count(const struct jit_listing *out, const char *type);

/* Warns of a fault at byte or line (the @unit) number @place. */
void jit_listing__flag(struct jit_listing *out, const char *unit, uint64_t place,
		       const char *format, ...) JIT_PRINTF(4, 5);

/* Prints the summary if one is wanted, and frees the listing. Returns 0 or its first failure. */
int jit_listing__finish(struct jit_listing *out);

#endif /* JIT_COMMANDS_DUMP_LISTING_H */
