// SPDX-License-Identifier: GPL-2.0
/* Fuzzes source maps, and the reading of names. An input is a map, and then its script. */
#include "../../util/jit/javascript/script.h"
#include "target.h"

#define MOST_FUNCTIONS 2048

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *mark = memmem(data, size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));
	struct jit_str json = { (const char *)data, mark ? (size_t)(mark - data) : size };
	struct jit_js_script script = { .name = jit_str("a"), .loader = jit_str(""), .is_logged = true };
	struct jit_diag diag = fuzz_diag();
	struct jit_source_maps maps = { 0 };
	const struct jit_js_host host = { .maps = &maps, .diag = &diag };
	struct jit_js_point point;

	jit_buf__bytes(&script.text.bytes, data + json.size, size - json.size);
	jit_buf__printf(&script.text.bytes, "\n//# sourceMappingURL=data:application/json,");
	for (size_t i = 0; i < json.size; i++)
		jit_buf__printf(&script.text.bytes, "%%%02x", data[i]);
	REQUIRE(!jit_js_script__load(&script, &host) && !jit_js_script__examine(&script, &host));
	REQUIRE(script.map || maps.first_trouble.size);

	for (size_t at = 0; at < jit_min(size - json.size, MOST_FUNCTIONS); at++) {
		struct jit_buf name = { 0 };

		REQUIRE(jit_js_text__point(&script.text, at, &point) || at);
		REQUIRE(jit_js_script__place(&script, point).line);
		REQUIRE(!jit_js_script__name_function(&script, &host, jit_str("f"), point, &name));
		jit_buf__free(&name);
	}
	jit_js__has_same_lines(json, jit_js_text__str(&script.text), &script.wrapper);
	jit_js__map_url(json, &script.wrapper);
	jit_source_maps__finish(&maps, &diag);
	jit_source_maps__free(&maps);
	jit_js_text__free(&script.text);
	return 0;
}
