// SPDX-License-Identifier: GPL-2.0
/* Fuzzes V8's log. Each compilation in it gets a code, whose tables must make a sound image. */
#include "../../util/jit/runtimes/v8-sources.h"
#include "target.h"

#define MOST_BYTES 4096

static void add_code(struct jit_dump *dump, const struct jit_v8_log *log,
		     const struct jit_v8_compilation *compilation)
{
	struct jit_str function = log->functions.at[compilation->function].name, name;
	const struct jit_described nothing = { 0 };
	struct jit_buf made = { 0 };
	struct jit_code code;

	jit_buf__printf(&made, "JS:*%.*s", (int)function.size, function.data);
	REQUIRE(!jit_texts__keep(&dump->source.texts, &made, &name));
	code = (struct jit_code){
		.source = &dump->source, .name = name.data, .name_size = name.size,
		.size = compilation->size, .addr = compilation->addr,
	};
	REQUIRE(!jit_array__push(&dump->codes, code) && !jit_array__push(&dump->described, nothing));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_dump *dump = calloc(1, sizeof(*dump));
	struct jit_diag diag = fuzz_diag();
	struct jit_source_maps maps = { 0 };
	/* With no roots, no script is looked for on the disk. */
	const struct jit_js_host host = { .maps = &maps, .diag = &diag };
	struct jit_v8_sources *sources;

	REQUIRE(dump);
	dump->source.decode = jit_dump__decode;
	dump->source.target = jit_target__by_name(jit_str(""), false);
	sources = jit_v8_sources__new(dump, &dump->source.texts);
	REQUIRE(sources);
	REQUIRE(!jit_v8_log__read(&sources->log, (struct jit_str){ (const char *)data, size }));
	jit_array__for_each(compilation, &sources->log.compilations) {
		if (compilation->size <= MOST_BYTES)
			add_code(dump, &sources->log, compilation);
	}
	REQUIRE(!jit_v8_sources__join(sources) && !jit_v8_sources__rename(sources, &host, NULL));
	jit_source_maps__finish(&maps, &diag);
	fuzz_image(dump->codes.at, dump->codes.count, &diag);

	jit_dump__delete(dump);
	jit_source_maps__free(&maps);
	return 0;
}
