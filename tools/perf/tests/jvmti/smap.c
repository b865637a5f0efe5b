// SPDX-License-Identifier: GPL-2.0
#include "../../jvmti/smap.h"
#include "../../util/jit/base/buf.h"
#include "../../util/jit/base/diag.h"
#include "../jit/harness.h"

#define KOTLIN_LINES								\
	"SMAP\nA.kt\nKotlin\n*S Kotlin\n*F\n+ 1 A.kt\np/AKt\n+ 2 B.kt\nq/BKt\n"	\
	"*L\n1#1,20:1\n6#2,3:21\n18:24\n"
#define KOTLIN KOTLIN_LINES "*S KotlinDebug\n*F\n+ 1 A.kt\np/AKt\n*L\n8#1:21,3\n12#1:24\n*E\n"
#define HEAD "SMAP\nA.java\nX\n*S X\n*F\n0 a\n*L\n"

/* @wanted is "FILE:LINE<CALL", or "" for a line that is not mapped. */
static void expect_line(struct jit_str text, uint32_t line, const char *wanted)
{
	const struct jit_smap_line *found;
	struct jit_smap smap = { 0 };
	char shown[64] = "";

	EXPECT_EQ(jit_smap__parse(&smap, text), 0);
	found = jit_smap__find(&smap, line);
	if (found)
		snprintf(shown, sizeof(shown), "%.*s:%u<%u", (int)smap.files.at[found->file].name.size,
			 smap.files.at[found->file].name.data, found->line, found->call);
	EXPECT_STR(shown, wanted);
	jit_smap__free(&smap);
}

static void expect_refused(struct jit_str text)
{
	struct jit_smap smap = { 0 };

	EXPECT_EQ(jit_smap__parse(&smap, text), -EINVAL);
	jit_smap__free(&smap);
}

JIT_TEST(smap_kotlin, "a Kotlin source map gives inlined lines and their calls, with any line ends")
{
	static const char *const ends[] = { "\n", "\r\n", "\r", " \t\n" };

	for (size_t i = 0; i < JIT_COUNT(ends); i++) {
		struct jit_buf copy = { 0 };
		struct jit_str text;

		for (const char *at = KOTLIN; *at; at++)
			jit_buf__bytes(&copy, *at == '\n' ? ends[i] : at, *at == '\n' ? strlen(ends[i]) : 1);
		text = (struct jit_str){ (char *)copy.data, copy.size };
		expect_line(text, 20, "A.kt:20<0");
		expect_line(text, 23, "B.kt:8<8");
		expect_line(text, 24, "B.kt:18<12");
		expect_line(text, 25, "");
		jit_buf__free(&copy);
	}
	expect_line(jit_str(KOTLIN_LINES "*E\n*S KotlinDebug\n*F\n1 A.kt\n*L\n8#1,3:21\n*E"), 23,
		    "B.kt:8<8");
}

JIT_TEST(smap_ranges, "only the default stratum counts, and in it the first range for a line")
{
	struct jit_str text = jit_str("SMAP\na_jsp.java\nJSP\n*S Other\n*F\n0 no\n*L\n1,99:1\n"
				      "*S JSP\n*L\n1,2:70,3\n9#5:71,9\n4:90,0\n*V\nvendor\n"
				      "*F\n+ 5 b.jsp\n*/b.jsp\n0 a.jsp\n*E\n");

	expect_line(text, 1, "");
	expect_line(text, 72, "a.jsp:1<0");
	expect_line(text, 73, "a.jsp:2<0");
	expect_line(text, 76, "b.jsp:9<0");
	expect_line(text, 90, "");
	expect_line(jit_str(HEAD "2147483647,2147483647:1,2147483647\n*E"), 65535, "a:2147483647<0");
}

JIT_TEST(smap_refused, "a source map that is damaged, cut or too large is refused")
{
	static const char *const bad[] = {
		"", "SMAP", "PAMS\nA\nX\n*E", HEAD "1\n*E", HEAD "1:\n*E", HEAD "1:2x\n*E", HEAD "-1:2\n*E",
		HEAD "1#1:2\n*E", HEAD "1:99999999999999999999\n*E", HEAD "*O X\n*E", HEAD "*F\n+ 1\n*E",
	};
	struct jit_buf ranges = { 0 }, files = { 0 };

	for (size_t i = 0; i < JIT_COUNT(bad); i++)
		expect_refused(jit_str(bad[i]));
	for (size_t size = 0; size < strlen(KOTLIN) - 1; size++)
		expect_refused((struct jit_str){ KOTLIN, size });

	jit_buf__printf(&ranges, HEAD);
	jit_buf__printf(&files, HEAD "*F\n");
	for (int i = 1; i <= JIT_SMAP_MAX_FILES; i++) {
		jit_buf__printf(&ranges, "1,65535:1\n");
		jit_buf__printf(&files, "%d a\n", i);
	}
	jit_buf__printf(&ranges, "*E");
	jit_buf__printf(&files, "*E");
	expect_refused(jit_str((char *)ranges.data));
	expect_refused(jit_str((char *)files.data));
	jit_buf__free(&ranges);
	jit_buf__free(&files);
}

/* Each text is alone on the heap, so that a sanitizer sees a read past its end. */
JIT_TEST(smap_mutated, "a source map with any one byte changed has lines only in its own files")
{
	const size_t size = strlen(KOTLIN);
	unsigned int accepted = 0;

	for (size_t i = 0; i < size * 256; i++) {
		struct jit_smap smap = { 0 };
		char *text = malloc(size);

		for (size_t at = 0; at < size; at++)
			text[at] = (char)(at == i / 256 ? i : (size_t)KOTLIN[at]);
		if (!jit_smap__parse(&smap, (struct jit_str){ text, size })) {
			accepted++;
			jit_array__for_each(line, &smap.lines)
				EXPECT(!line->line || line->file < smap.files.count);
		}
		jit_smap__free(&smap);
		free(text);
	}
	EXPECT(accepted >= size && accepted < size * 256);
}
