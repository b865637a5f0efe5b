// SPDX-License-Identifier: GPL-2.0
/* Scripts' texts, the names in them, source maps, and V8's log. */
#include <stdio.h>

#include "../../util/jit/javascript/files.h"
#include "../../util/jit/javascript/names.h"
#include "../../util/jit/javascript/source-map.h"
#include "../../util/jit/runtimes/v8-log.h"
#include "harness.h"

static const char *c_string(struct jit_str text)
{
	static char copy[PATH_MAX];

	snprintf(copy, sizeof(copy), "%.*s", (int)text.size, text.size ? text.data : "");
	return copy;
}

/* Takes the ^ out of @marked, and gives its place. */
static struct jit_str unmark(const char *marked, size_t *at)
{
	static char text[PATH_MAX];

	*at = strcspn(marked, "^");
	snprintf(text, sizeof(text), "%.*s%s", (int)*at, marked, marked + *at + 1);
	return jit_str(text);
}

JIT_TEST(js_names_before, "a function's name is read back from its parameters")
{
	static const char *const cases[][3] = {
		{ "x;export async function* load^(a){}", "load", "async function*" },
		{ "x;function^(){}", "", "function" },
		{ "var t=async function^(){}", "t", "async" },
		{ "a.b.c = ^(x) => x", "c", "(x)" },
		{ "{k:1,n:^e=>e}", "n", "e=>" },
		{ "t?n:^e=>e", "", "e=>" },
		{ "a==^()=>1", "", "()" },
		{ "return^(a)=>a", "", "(a)" },
		{ "map(^(a)=>a)", "", "(a)" },
		{ "class A{x(){}#größe^(){}}", "#größe", "#größe" },
		{ "var t=^class extends B{}", "t", "class" },
		{ "^", "", "" },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		size_t at;
		struct jit_str text = unmark(cases[i][0], &at);
		struct jit_js_head head = jit_js__head_before(text, at);

		EXPECT_STR(c_string(head.name), cases[i][1]);
		EXPECT(jit_str__starts(jit_str__after(text, head.start), cases[i][2]));
	}
}

JIT_TEST(js_names_after, "a function's name is read from its head, and a call is no head")
{
	static const char *const cases[][2] = {
		{ "^export default async function load<T>(a: T) {}", "load" },
		{ "  ^private static async *each<T extends () => U>(a = f(1)): T {", "each" },
		{ "  ^get size() {", "size" },
		{ "  ^get(key) {", "get" },
		{ "export const step: Step<A, B> = ^(x) => x", "step" },
		{ "const on: (e: E) => void = async (^e) => x", "on" },
		{ "  readonly handler = ^async (e) => x", "handler" },
		{ "const a: A = 1, b = ^function () {}", "b" },
		{ "{\r\n  // why\r\n  key: ^x => x", "key" },
		{ "ok ?\n  yes :\n  ^x => x", "" },
		{ "const all = ^list.map(x => x)", "" },
		{ "const all = ^make(a, b);", "" },
		{ "const all = each(^x => x)", "" },
		{ "function f(size: number, cb: (n: number) => Row = ^(n) => x) {}", "" },
		{ "function f(cb: ns.Handler = ^(n) => x) {}", "" },
		{ "function f(a, cb = ^(n) => x) {}", "cb" },
		{ "const on: (\n  e: E,\n) => Row = ^(e) => x", "" },
		{ "const on:\n  Handler = ^(e) => x", "" },
		{ "each(\n  // slow, see:\n  ^(n) => x)", "" },
		{ "// see a.b:\nthis.a.b = ^(n) => x", "b" },
		{ "^if (a) {", "" },
		{ "export default ^class extends Base {", "" },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		size_t at;
		struct jit_str text = unmark(cases[i][0], &at);

		if (!EXPECT_STR(c_string(jit_js__name_after(text, at)), cases[i][1]))
			jit_test__fail(__FILE__, __LINE__, cases[i][0]);
	}
}

JIT_TEST(js_async_bodies, "a generator that holds an async function's body leads to that function")
{
	static const char *const cases[][2] = {
		{ "load(a = f()) {\n return __awaiter(this, void 0, void 0, ^function* () {", "(a = f())" },
		{ "var n=e=>o(null,null,^function*(){", "e=>" },
		{ "f(a) { g(); return run(this, ^function* () {", "function*" },
		{ "f(a) { return each(list, ^function* () {", "function*" },
		{ "f(a) { return run(this, ^function () {", "function ()" },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		size_t at;
		struct jit_str text = unmark(cases[i][0], &at);

		if (!jit_str__starts(jit_str__after(text, jit_js__async_owner(text, at)), cases[i][1]))
			jit_test__fail(__FILE__, __LINE__, cases[i][0]);
	}
}

JIT_TEST(js_constructors, "a constructor is named after its own class")
{
	size_t at;
	struct jit_str text = unmark("export class Outer<T> {\n  f() {\n    class Inner {}\n  }\n\n"
				     "  ^constructor() {}\n}", &at);

	EXPECT_STR(c_string(jit_js__class_around(text, at)), "Outer");
	text = unmark("var Box = class {\n  ^constructor() {}\n}", &at);
	EXPECT_STR(c_string(jit_js__class_around(text, at)), "Box");
	text = unmark("class A {}\nconst b = {\n  ^constructor() {}\n}", &at);
	EXPECT_STR(c_string(jit_js__class_around(text, at)), "");
}

JIT_TEST(js_positions, "lines and columns count as JavaScript's do, whatever ends the lines")
{
	static const struct { const char *bytes; uint32_t units; bool ends_line; } pieces[] = {
		{ "a", 1, false }, { "é", 1, false }, { "€", 1, false }, { "😀", 2, false },
		{ "\t", 1, false }, { "\r\n", 2, true }, { "a\n", 2, true }, { "\r", 1, true },
		{ "\xe2\x80\xa8", 1, true },
	};
	struct { size_t byte; uint64_t offset; struct jit_js_point point; } truth[2000] = { 0 };
	struct jit_js_text text = { 0 };
	uint64_t seed = 1;

	for (size_t i = 1; i < JIT_COUNT(truth); i++) {
		/* The first half is one long line. */
		size_t piece = jit_test__random(&seed) % (i < JIT_COUNT(truth) / 2 ? 5 : JIT_COUNT(pieces));

		jit_buf__bytes(&text.bytes, pieces[piece].bytes, strlen(pieces[piece].bytes));
		truth[i] = truth[i - 1];
		truth[i].byte = text.bytes.size;
		truth[i].offset += pieces[piece].units;
		truth[i].point.column += pieces[piece].units;
		if (pieces[piece].ends_line)
			truth[i].point = (struct jit_js_point){ truth[i].point.line + 1, 0 };
	}
	jit_buf__u8(&text.bytes, 'z');
	EXPECT(!jit_js_text__index(&text));
	for (size_t i = 0; i < JIT_COUNT(truth); i++) {
		struct jit_js_point point = { 0 };
		size_t byte = 0;

		if (!EXPECT(jit_js_text__point(&text, truth[i].offset, &point)) ||
		    !EXPECT_EQ(jit_js_point__key(point), jit_js_point__key(truth[i].point)) ||
		    !EXPECT(jit_js_text__byte(&text, point, &byte)) || !EXPECT_EQ(byte, truth[i].byte))
			break;
	}
	jit_js_text__free(&text);
}

JIT_TEST(js_same_lines, "a script has its file's lines only if none has moved or changed")
{
	static const struct { const char *ran, *file; int wrapper; } cases[] = {
		{ "a\nb\n", "a\r\nb\r\n", 0 },
		{ "(function(m){a\nb\n});", "a\nb", 13 },
		{ "(function(m){\nb\n});", "#!/usr/bin/env node\nb\n", 0 },
		{ "f(x   )\n\n//# sourceURL=a.ts", "f(x: T)\n", 0 },
		{ "// \xef\xbf\xbd\nb", "// \xe9\nb", 0 },
		{ "\na\nb\n", "a\nb\n", -1 },
		{ "a\nc\n", "a\nb\n", -1 },
		{ "a\n", "a\nb\n", -1 },
		{ "a\n", "", -1 },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		uint32_t wrapper;
		bool same = jit_js__has_same_lines(jit_str(cases[i].ran), jit_str(cases[i].file), &wrapper);

		EXPECT_EQ(same ? (int)wrapper : -1, cases[i].wrapper);
	}
}

JIT_TEST(js_map_urls, "only a comment at a script's end names its source map")
{
	static const char *const cases[][2] = {
		{ "a;//# sourceMappingURL=a.map", "a.map" },
		{ "a\r\n//# sourceMappingURL=a b.map \r\n\r\n//# debugId=1\r\n", "a b.map" },
		{ "a\n/*# sourceMappingURL=a.map */\n", "a.map" },
		{ "//# sourceMappingURL=old\n//# sourceMappingURL=new\n}});", "new" },
		{ "//# sourceMappingURL=a.map\nmore();", "" },
		{ "write(\"//# sourceMappingURL=\" + url)", "" },
		{ "", "" },
	};
	uint32_t wrapper;

	for (size_t i = 0; i < JIT_COUNT(cases); i++)
		EXPECT_STR(c_string(jit_js__map_url(jit_str(cases[i][0]), &wrapper)), cases[i][1]);
	jit_js__map_url(jit_str("({f:function(a){b\n//# sourceMappingURL=x\n}});"), &wrapper);
	EXPECT_EQ(wrapper, 16);
}

JIT_TEST(js_source_paths, "a map's sources are found from its folder")
{
	static const char *const cases[][2] = {
		{ "../src/./a.ts", "/no/src/a.ts" }, { "../../../a.ts", "/a.ts" },
		{ "/x//a.ts", "/x/a.ts" }, { "file:///x/a%20b.ts", "/x/a b.ts" },
		{ "a%20b.ts", "/no/dist/a b.ts" }, { "https://a.invalid/b.ts", "https://a.invalid/b.ts" },
		{ "webpack://app/./none.ts", "webpack://app/./none.ts" },
	};

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		char *path = jit_js__source_path("", "/no/dist/a.map", cases[i][0]);

		EXPECT_STR(path, cases[i][1]);
		free(path);
	}
}

static const char *origin_at(const struct jit_source_map *map, uint32_t line, uint32_t column)
{
	const struct jit_segment *at = jit_source_map__find(map, (struct jit_js_point){ line, column });
	static char text[PATH_MAX];

	if (!at)
		return "none";
	snprintf(text, sizeof(text), "%s:%u:%u %s", map->sources.at[at->source].url, at->from.line,
		 at->from.column,
		 at->name == JIT_NONE ? "-" : jit_intern__text(&map->words, map->names.at[at->name]).data);
	return text;
}

JIT_TEST(js_sections, "a map of sections keeps each one's sources, names and offset")
{
	static const char json[] = ")]}'\n{\"version\":3,\"sections\":["
		"{\"offset\":{\"line\":0,\"column\":0},\"map\":{\"sources\":[\"a\",null],\"names\":[\"f\"],"
		"\"sourceRoot\":\"src\",\"mappings\":\"EAgBCA,E,ECAA;ADDD\"}},"
		"{\"offset\":{\"line\":1,\"column\":10},\"map\":{\"sources\":[\"b\"],\"names\":[\"g\"],"
		"\"mappings\":\"CAAAA;CACA\"}}]}";
	struct jit_source_map map = { 0 };

	EXPECT(!jit_source_map__parse(&map, jit_str(json)) && !map.fault);
	EXPECT_STR(origin_at(&map, 0, 1), "none");
	EXPECT_STR(origin_at(&map, 0, 3), "src/a:16:1 f");
	EXPECT_STR(origin_at(&map, 0, 4), "none");
	EXPECT_STR(origin_at(&map, 0, 6), "none");
	EXPECT_STR(origin_at(&map, 1, 9), "src/a:15:0 -");
	EXPECT_STR(origin_at(&map, 1, 10), "none");
	EXPECT_STR(origin_at(&map, 1, 11), "b:0:0 g");
	EXPECT_STR(origin_at(&map, 2, 1), "b:1:0 -");
	EXPECT_STR(origin_at(&map, 3, 1), "none");
	jit_source_map__free(&map);
}

JIT_TEST(js_bad_mappings, "mappings that point outside their map are refused")
{
	static const char *const bad[] = { "AA", "AAA", "ACAA", "AADA", "D", "AAAAAA", "g", "////////A" };

	for (size_t i = 0; i < JIT_COUNT(bad); i++) {
		struct jit_source_map map = { 0 };
		char json[PATH_MAX];

		jit_path(json, "{\"version\":3,\"sources\":[\"a\"],\"mappings\":\"%s\"}", bad[i]);
		EXPECT(!jit_source_map__parse(&map, jit_str(json)));
		EXPECT_STR(map.fault ?: bad[i], "has damaged mappings");
		jit_source_map__free(&map);
	}
}

static const char *inlined_in(const struct jit_v8_log *log, uint32_t compilation, uint32_t index)
{
	uint32_t function = log->inlined.at[log->compilations.at[compilation].first_inlined + index];

	return function == JIT_NONE ? "unknown" : c_string(log->functions.at[function].name);
}

JIT_TEST(v8_log_moves, "V8's log follows functions that move, and forgets those of an earlier worker")
{
	static const char text[] =
		"code-creation,JS,10,1,0x10,8,f /a.js:1:2,0xa0,~\n"
		"code-creation,JS,10,2,0x20,8,g /a.js:2:2,0xb0,~\n"
		"sfi-move,0xa0,0xc0\nsfi-move,0xb0,0xa0\r\n\n"
		"code-creation,JS,13,3,0x30,8,h /a.js:3:2,0xd0,*\n"
		"script-source,7,/a.js,text\n"
		"code-source-info,0x30,7,0,4,C0O1I0,F0O2,S0xa0S0xb0S0xc0\n"
		"v8-version,11\n"
		"code-creation,JS,13,3,0x30,8,h /a.js:3:2,0xd0,*\n"
		"code-source-info,0x30,7,0,4,C0O1I0,F0O2,S0xa0\n"
		"code-creation,JS,13,3,0x40,8,i /a.js:4:2,0xe0,*\n"
		"code-source-info,0x40,7,0,4,C0O1";
	struct jit_v8_log log = { 0 };

	EXPECT(!jit_v8_log__read(&log, jit_str(text)));
	if (EXPECT_EQ(log.compilations.count, 2) && EXPECT_EQ(log.inlined.count, 4)) {
		EXPECT_STR(inlined_in(&log, 0, 0), "g /a.js:2:2");
		EXPECT_STR(inlined_in(&log, 0, 1), "unknown");
		EXPECT_STR(inlined_in(&log, 0, 2), "f /a.js:1:2");
		EXPECT_STR(inlined_in(&log, 1, 0), "unknown");
		EXPECT_EQ(log.functions.at[log.compilations.at[0].function].script, 0);
		EXPECT_EQ(log.functions.at[log.compilations.at[1].function].script, JIT_NONE);
	}
	jit_v8_log__free(&log);
}

JIT_TEST(v8_log_escapes, "the escapes in V8's log give UTF-8")
{
	struct jit_buf out = { 0 };

	jit_v8_log__unescape(jit_str("a\\x2Cb\\\\n\\n\\xe9\\u20ac\\ud83d\\ude00|"), false, &out);
	jit_v8_log__unescape(jit_str("\\xc3\\xa9\\"), true, &out);
	EXPECT_STR(c_string((struct jit_str){ (char *)out.data, out.size }), "a,b\\n\né€😀|é\\");
	jit_buf__free(&out);
}
