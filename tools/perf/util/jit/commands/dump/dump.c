// SPDX-License-Identifier: GPL-2.0
/* perf jit dump: list a jitdump file or a perf map, and flag what is wrong with it. */
#include "dump.h"

#include <inttypes.h>

#include "../../base/file.h"
#include "../../logs/perf_map.h"
#include "../args.h"
#include "checks.h"
#include "records.h"

#define EXIT_FLAGGED 3

static const char usage[] =
	"usage: perf jit dump [OPTIONS] FILE\n"
	"\n"
	"Lists a jit-PID.dump or a perf-PID.map, a record a line, and warns of each fault in it.\n"
	"\n"
	"      --json      print each record as a JSON object, with the rows of its tables\n"
	"  -v, --verbose   list the rows of tables too\n"
	"  -s, --summary   print only how many records of each type there are\n"
	"      --strict    exit with 3 if there is a warning\n"
	"  -h, --help      show this text\n";

/* Returns whether there are more records. */
static bool skip_damage(struct jit_listing *out, struct jit_wire *wire)
{
	const char *fault = wire->fault;
	uint64_t start = wire->offset;

	if (!jit_wire__resync(wire)) {
		jit_listing__flag(out, "byte", start, "the dump %s; its last %" PRIu64
				  " bytes cannot be read", fault,
				  jit_cursor__left(&wire->file) - start);
		return false;
	}
	jit_listing__flag(out, "byte", start, "the dump %s; whole records begin again at byte %"
			  PRIu64, fault, wire->offset);
	return true;
}

/* The parser takes zeros for the end, but only an extended dump may end so. */
static void check_tail(struct jit_listing *out, const struct jit_wire *wire)
{
	uint64_t rest = jit_sub_capped(jit_cursor__left(&wire->file), wire->offset);

	if (rest && wire->header.signature != JIT_WIRE_SIGNED_LIBJITDUMP)
		jit_listing__flag(out, "byte", wire->offset, "the dump ends with %" PRIu64
				  " zero byte%s", rest, jit_plural(rest));
}

static int list_dump(struct jit_listing *out, struct jit_dump *dump)
{
	const struct jit_file *file = &dump->source.file;
	struct jit_checker checker = { .out = out, .dump = dump };
	struct jit_diag silent = { 0 };
	struct jit_wire wire;
	struct jit_wire_record record;
	bool more = true;
	int err;

	if (!jit_wire__open(&wire, file->data, file->size))
		return jit_diag__error(&out->diag, -EINVAL, "%s %s", out->path, wire.fault);
	err = jit_dump__read(dump, &silent);
	if (err)
		return err;
	jit_listing__header(out, &wire);
	err = jit_checker__begin(&checker);
	while (more && !err && !out->err) {
		if (jit_wire__next(&wire, &record)) {
			jit_listing__record(out, &record);
			err = jit_checker__record(&checker, &record);
		} else if (wire.fault) {
			more = skip_damage(out, &wire);
		} else {
			check_tail(out, &wire);
			more = false;
		}
	}
	if (!more)
		jit_checker__end(&checker);
	jit_checker__free(&checker);
	return err;
}

static void list_map(struct jit_listing *out, const struct jit_file *file)
{
	struct jit_cursor text = jit_map__text(file->data, file->size);
	struct jit_map_line line = { 0 };

	while (!out->err && jit_map__next_line(&text, &line)) {
		jit_listing__begin(out, line.fault ? "invalid" : "load");
		jit_listing__number(out, "line", line.number);
		if (line.fault) {
			jit_listing__text(out, "text", line.text);
			jit_listing__end(out);
			jit_listing__flag(out, "line", line.number, "the line %s", line.fault);
			continue;
		}
		jit_listing__hex(out, "address", line.start);
		jit_listing__number(out, "size", line.size);
		jit_listing__text(out, "name", line.name);
		jit_listing__end(out);
		if (!jit_is_clean_text(line.name))
			jit_listing__flag(out, "line", line.number,
					  "the name has control characters, or is not UTF-8");
	}
}

/* What a file holds counts for more than its name. */
static bool is_map(const struct jit_file *file)
{
	struct jit_cursor text = jit_map__text(file->data, file->size);
	struct jit_cursor start = jit_cursor(file->data, file->size, false);
	uint32_t magic = jit_cursor__u32(&start);
	struct jit_map_line line = { 0 };

	if (magic == JIT_WIRE_MAGIC || __builtin_bswap32(magic) == JIT_WIRE_MAGIC)
		return false;
	return jit_str__ends(jit_str(file->path), ".map") ||
	       (jit_map__next_line(&text, &line) && !line.fault);
}

static int list_file(struct jit_listing *out, struct jit_dump *dump)
{
	struct jit_file *file = &dump->source.file;
	int err = jit_file__open(file, out->path);

	if (err)
		return jit_diag__error(&out->diag, err, "cannot read %s: %s", out->path,
				       jit_file_error(err));
	if (is_map(file))
		list_map(out, file);
	else
		err = list_dump(out, dump);
	if (file->shrank)
		jit_diag__warn(&out->diag, "log-shrank", "%s was truncated while it was read",
			       out->path);
	/* A fault may be why there is no code, and is then the thing to mend first. */
	if (!err && !out->diag.warnings && !jit_listing__count(out, "load"))
		jit_diag__warn(&out->diag, "log-empty", "%s describes no code", out->path);
	return err;
}

static int list(struct jit_listing *out)
{
	struct jit_dump *dump = calloc(1, sizeof(*dump));
	int err = dump ? list_file(out, dump) : -ENOMEM, write_err;

	jit_dump__delete(dump);
	if (err)
		out->summary = false;
	write_err = jit_listing__finish(out);
	return err ? err : write_err;
}

int jit_cmd__dump(int argc, char **argv)
{
	struct jit_listing out = { .diag.out = stderr };
	bool strict = false, verbose = false;
	const struct jit_option options[] = {
		{ "json", .flag = &out.json },
		{ "verbose", 'v', .flag = &verbose },
		{ "summary", 's', .flag = &out.summary },
		{ "strict", .flag = &strict },
		{ 0 },
	};
	const struct jit_syntax syntax = { usage, options, &out.path };
	int status = jit_args__parse(&syntax, argc, argv, &out.diag);

	if (status != JIT_GO_ON)
		return status;
	if (!out.path)
		return jit_args__refuse(&out.diag, argv[0], "name a dump or a map");
	out.details = (verbose || out.json) && !out.summary;
	/* Only a summary leaves out warnings when there are many. */
	out.diag.verbosity = verbose || !out.summary;
	if (jit_diag__conclude(&out.diag, list(&out)))
		return EXIT_FAILURE;
	return strict && out.diag.warnings ? EXIT_FLAGGED : EXIT_SUCCESS;
}
