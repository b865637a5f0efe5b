// SPDX-License-Identifier: GPL-2.0
/*
 * The catalog of one of V8's logs. What a line means depends on the lines before it, so this keeps the
 * parsed log. A compilation is needed when its load in the dump is, and is dropped with that.
 */
#include "v8-sources.h"

/* Of the scripts that have no name and no code, so many of the first and of the last are kept. */
#define NAMELESS_SCRIPTS 1024
/* A script's closing comments are looked for in so many of its last bytes. */
#define SCRIPT_TAIL 1024

struct jit_v8_catalog {
	struct jit_catalog base;
	struct jit_v8_log log;
	struct jit_v8_log_reader reader;
	uintptr_t text;		/* where the file was mapped, which the log's texts go by */
	uint32_t joined;	/* later compilations may yet be matched with a load */
	uint32_t lent_at;	/* where those are in the log of this interval's sources */
};

/* For each function and script of a log: JIT_NONE, or once it is copied, its index in the copy. */
struct excerpt {
	const struct jit_v8_log *from;
	uint32_t *functions, *scripts;
	JIT_ARRAY(uint32_t) compilations;
};

static void clear(struct jit_catalog *base)
{
	struct jit_v8_catalog *catalog = (struct jit_v8_catalog *)base;

	jit_v8_log_reader__free(&catalog->reader);
	jit_v8_log__free(&catalog->log);
}

/* This log names no code by itself, and each gap costs other readers the functions before it. */
static void erase(const struct jit_file *file, int fd, struct jit_passage gap)
{
	if (gap.to - gap.from >= JIT_LEAST_HOLE)
		jit_catalog__erase_lines(file, fd, gap);
}

static const struct jit_catalog_kind v8_kind = {
	.size = sizeof(struct jit_v8_catalog), .clear = clear, .erase = erase,
};

static void follow(const struct jit_v8_catalog *catalog, const struct jit_file *file, struct jit_str *text)
{
	text->data = (const char *)file->data + ((uintptr_t)text->data - catalog->text);
}

static void follow_mapping(struct jit_v8_catalog *catalog, const struct jit_file *file)
{
	jit_array__for_each(script, &catalog->log.scripts) {
		follow(catalog, file, &script->name);
		follow(catalog, file, &script->text);
	}
	jit_array__for_each(function, &catalog->log.functions)
		follow(catalog, file, &function->name);
	jit_array__for_each(compilation, &catalog->log.compilations) {
		follow(catalog, file, &compilation->rows);
		follow(catalog, file, &compilation->calls);
	}
	catalog->text = (uintptr_t)file->data;
}

static void want_function(struct excerpt *excerpt, uint32_t index)
{
	if (index == JIT_NONE)
		return;
	excerpt->functions[index] = 0;
	if (excerpt->from->functions.at[index].script != JIT_NONE)
		excerpt->scripts[excerpt->from->functions.at[index].script] = 0;
}

/* Begins with the compilations whose loads are among @loads, and those that have none yet. */
static int begin_excerpt(struct excerpt *excerpt, const struct jit_v8_catalog *catalog,
			 const struct jit_passages *loads)
{
	const struct jit_v8_log *log = &catalog->log;
	size_t size = ((size_t)log->functions.count + log->scripts.count + 1) * sizeof(uint32_t);

	*excerpt = (struct excerpt){ .from = log, .functions = malloc(size) };
	if (!excerpt->functions)
		return -ENOMEM;
	memset(excerpt->functions, 0xff, size);
	excerpt->scripts = excerpt->functions + log->functions.count;
	for (uint32_t i = 0; i < log->compilations.count; i++) {
		const struct jit_v8_compilation *code = &log->compilations.at[i];

		if (i < catalog->joined &&
		    (!code->load || (loads->list.count && !jit_passages__hold(loads, code->load))))
			continue;
		if (jit_array__push(&excerpt->compilations, i))
			return -ENOMEM;
		want_function(excerpt, code->function);
		for (uint32_t j = 0; j < code->nr_inlined; j++)
			want_function(excerpt, log->inlined.at[code->first_inlined + j]);
	}
	return 0;
}

static uint32_t renumber(const uint32_t *indices, uint32_t index)
{
	return index == JIT_NONE ? index : indices[index];
}

static int copy_compilation(const struct excerpt *excerpt, struct jit_v8_compilation code,
			    struct jit_v8_log *to)
{
	for (uint32_t i = 0; i < code.nr_inlined; i++) {
		if (jit_array__push(&to->inlined, renumber(excerpt->functions,
							   excerpt->from->inlined.at[code.first_inlined + i])))
			return -ENOMEM;
	}
	code.first_inlined = to->inlined.count - code.nr_inlined;
	code.function = excerpt->functions[code.function];
	return jit_array__push(&to->compilations, code);
}

static int append_excerpt(struct excerpt *excerpt, struct jit_v8_log *to)
{
	const struct jit_v8_log *from = excerpt->from;
	int err = 0;

	for (uint32_t i = 0; i < from->scripts.count && !err; i++) {
		if (excerpt->scripts[i] == JIT_NONE)
			continue;
		excerpt->scripts[i] = to->scripts.count;
		err = jit_array__push(&to->scripts, from->scripts.at[i]);
	}
	for (uint32_t i = 0; i < from->functions.count && !err; i++) {
		struct jit_v8_function function = from->functions.at[i];

		if (excerpt->functions[i] == JIT_NONE)
			continue;
		excerpt->functions[i] = to->functions.count;
		function.script = renumber(excerpt->scripts, function.script);
		err = jit_array__push(&to->functions, function);
	}
	for (uint32_t i = 0; i < excerpt->compilations.count && !err; i++)
		err = copy_compilation(excerpt, from->compilations.at[excerpt->compilations.at[i]], to);
	return err;
}

static void free_excerpt(struct excerpt *excerpt)
{
	free(excerpt->functions);
	jit_array__free(&excerpt->compilations);
}

/* The source map in a script without a file has paths that go by the last script with one. */
static void want_loaders(struct excerpt *excerpt)
{
	static const char mention[] = "sourceMappingURL=";
	const struct jit_v8_script *scripts = excerpt->from->scripts.at;
	bool needs_loader = false;

	for (uint32_t i = excerpt->from->scripts.count; i--;) {
		if (!needs_loader && excerpt->scripts[i] == JIT_NONE)
			continue;
		if (jit_v8_script__is_file(scripts[i].name)) {
			excerpt->scripts[i] = 0;
			needs_loader = false;
		} else if (!needs_loader) {
			needs_loader = memmem(scripts[i].text.data, scripts[i].text.size, mention,
					      strlen(mention));
		}
	}
}

static bool has_name(const struct jit_v8_script *script)
{
	static const char mention[] = "sourceURL=";
	struct jit_str tail = jit_str__after(script->text, jit_sub_capped(script->text.size, SCRIPT_TAIL));

	return script->name.size || memmem(tail.data, tail.size, mention, strlen(mention));
}

/* A program evaluates its lasting code as it starts, as a rule. The rest may come without end. */
static void want_idle_scripts(struct excerpt *excerpt)
{
	const struct jit_v8_log *log = excerpt->from;
	uint32_t first = 0, last = 0;

	for (uint32_t i = 0; i < log->scripts.count; i++) {
		if (has_name(&log->scripts.at[i]) || first++ < NAMELESS_SCRIPTS)
			excerpt->scripts[i] = 0;
	}
	for (uint32_t i = log->scripts.count; i-- && last < NAMELESS_SCRIPTS;) {
		last += excerpt->scripts[i] == JIT_NONE;
		excerpt->scripts[i] = 0;
	}
}

/* V8 tells of a script or a function once, and never that it is gone. Later code may need these. */
static void want_the_living(struct excerpt *excerpt, const struct jit_v8_log_reader *reader)
{
	const struct jit_v8_log *log = excerpt->from;

	for (uint32_t i = 0; i < log->functions.count; i++) {
		if (!log->functions.at[i].has_code &&
		    jit_table__get(&reader->functions, log->functions.at[i].address) == i)
			want_function(excerpt, i);
	}
	want_idle_scripts(excerpt);
	if (reader->latest.size)
		want_function(excerpt, reader->latest.function);
}

/* Has the reader go on with the copy that was made of @excerpt. */
static int renumber_reader(struct jit_v8_log_reader *reader, const struct excerpt *excerpt)
{
	struct jit_v8_log_reader old = *reader;
	const struct jit_v8_log *log = excerpt->from;
	int err = 0;

	reader->functions = reader->scripts = (struct jit_table){ 0 };
	if (reader->latest.size)
		reader->latest.function = excerpt->functions[reader->latest.function];
	for (uint32_t i = 0; i < log->functions.count && !err; i++) {
		uint64_t address = log->functions.at[i].address;

		if (excerpt->functions[i] != JIT_NONE && jit_table__get(&old.functions, address) == i)
			err = jit_table__set(&reader->functions, address, excerpt->functions[i]);
	}
	for (uint32_t i = 0; i < log->scripts.count && !err; i++) {
		uint32_t number = log->scripts.at[i].number;

		if (excerpt->scripts[i] != JIT_NONE && jit_table__get(&old.scripts, number) == i)
			err = jit_table__set(&reader->scripts, number, excerpt->scripts[i]);
	}
	jit_v8_log_reader__free(&old);
	return err;
}

static int keep_text(struct jit_passages *kept, const struct jit_file *file, struct jit_str first,
		     struct jit_str last)
{
	const char *text = (const char *)file->data;

	return jit_array__push(&kept->list,
			       ((struct jit_passage){ first.data - text, last.data + last.size - text }));
}

static int reclaim(struct jit_v8_catalog *catalog, const struct jit_file *file)
{
	const struct jit_v8_log *log = &catalog->log;
	struct jit_passages kept = { 0 };
	int err = 0;

	for (uint32_t i = 0; i < log->scripts.count && !err; i++)
		err = keep_text(&kept, file, log->scripts.at[i].name, log->scripts.at[i].text);
	for (uint32_t i = 0; i < log->functions.count && !err; i++)
		err = keep_text(&kept, file, log->functions.at[i].name, log->functions.at[i].name);
	for (uint32_t i = 0; i < log->compilations.count && !err; i++)
		err = keep_text(&kept, file, log->compilations.at[i].rows, log->compilations.at[i].calls);
	if (!err)
		err = jit_passages__tidy(&kept);
	if (!err)
		jit_catalog__reclaim(&catalog->base, file, &kept);
	jit_array__free(&kept.list);
	return err;
}

static int prune(struct jit_v8_catalog *catalog, const struct jit_file *file,
		 const struct jit_dump_catalog *dump)
{
	uint32_t unjoined = catalog->log.compilations.count - catalog->joined;
	struct jit_passages loads = { 0 };
	struct excerpt excerpt = { 0 };
	struct jit_v8_log kept = { .has_gaps = catalog->log.has_gaps };
	int err = jit_catalog__list(&dump->base, &loads) ?: begin_excerpt(&excerpt, catalog, &loads);

	if (!err) {
		want_the_living(&excerpt, &catalog->reader);
		err = append_excerpt(&excerpt, &kept) ?: renumber_reader(&catalog->reader, &excerpt);
	}
	jit_v8_log__free(&catalog->log);
	catalog->log = kept;
	catalog->joined = kept.compilations.count - unjoined;
	free_excerpt(&excerpt);
	jit_array__free(&loads.list);
	return err ?: reclaim(catalog, file);
}

static int lend(struct jit_v8_catalog *catalog, struct jit_v8_sources *sources)
{
	struct excerpt excerpt;
	int err = begin_excerpt(&excerpt, catalog, &sources->dump->passages);

	if (!err) {
		want_loaders(&excerpt);
		err = append_excerpt(&excerpt, &sources->log) ?: jit_array__push(&sources->catalogs, catalog);
	}
	catalog->lent_at = sources->log.compilations.count - (catalog->log.compilations.count - catalog->joined);
	sources->log.has_gaps |= catalog->log.has_gaps;
	free_excerpt(&excerpt);
	return err;
}

int jit_v8_sources__consult(struct jit_v8_sources *sources, const struct jit_file *file,
			    const struct jit_process *process)
{
	const struct jit_dump_catalog *dump = sources->dump->catalog;
	struct jit_v8_catalog *catalog =
		(struct jit_v8_catalog *)jit_catalogs__get(dump->base.all, &v8_kind, file, process);
	struct jit_str fresh = { (const char *)file->data, file->size };
	int err = 0, ending;

	if (!catalog)
		return -ENOMEM;
	follow_mapping(catalog, file);
	if (catalog->joined && jit_catalog__is_due(&catalog->base))
		err = prune(catalog, file, dump);
	if (err)
		return err;
	catalog->reader.log = &catalog->log;
	fresh = jit_str__after(fresh, catalog->base.size);
	ending = jit_v8_log_reader__read(&catalog->reader, &fresh);
	jit_catalog__advance(&catalog->base, file, file->size - fresh.size);
	return ending == -ENOMEM ? ending : lend(catalog, sources) ?: ending;
}

/* Both logs are in the order of events, so a compilation before one that has matched never will. */
void jit_v8_sources__remember(const struct jit_v8_sources *sources)
{
	jit_array__for_each(entry, &sources->catalogs) {
		struct jit_v8_catalog *catalog = *entry;
		struct jit_v8_log *log = &catalog->log;

		for (uint32_t i = catalog->joined, lent = catalog->lent_at; i < log->compilations.count; i++) {
			struct jit_v8_compilation *code = &log->compilations.at[i];

			code->load = sources->log.compilations.at[lent++].load;
			if (!code->load)
				continue;
			log->functions.at[code->function].has_code = true;
			catalog->joined = i + 1;
		}
	}
}
