// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../../util/jit/base/buf.h"
#include "../../util/jit/base/cursor.h"
#include "../../util/jit/base/text.h"
#include "harness.h"

JIT_TEST(cursor_error_is_sticky, "a cursor that ran out stays out")
{
	static const uint8_t bytes[] = { 1, 2, 3, 4, 5, 6 };
	struct jit_cursor in = jit_cursor(bytes, sizeof(bytes), JIT_HOST_IS_LITTLE);

	EXPECT_EQ(jit_cursor__u32(&in), 0x01020304);
	EXPECT_EQ(jit_cursor__u32(&in), 0);
	EXPECT_EQ(jit_cursor__u8(&in), 0);
	EXPECT(!jit_cursor__ok(&in));

	in = jit_cursor(bytes, sizeof(bytes), false);
	jit_cursor__string(&in);
	EXPECT(!jit_cursor__ok(&in));
}

JIT_TEST(buf_round_trip, "a cursor reads what a buffer wrote, in both byte orders")
{
	for (int swap = 0; swap < 2; swap++) {
		struct jit_buf out = { .swap = swap };
		struct jit_cursor in;

		jit_buf__u16(&out, 0x1234);
		jit_buf__uleb(&out, 624485);
		jit_buf__sleb(&out, -123456);
		jit_buf__sleb(&out, INT64_MIN);
		jit_buf__string(&out, jit_str("name"));
		jit_buf__u64(&out, 0x0102030405060708);
		if (EXPECT(!out.failed))
			EXPECT(!memcmp(out.data + 2, "\xe5\x8e\x26\xc0\xbb\x78", 6));

		in = jit_cursor(out.data, out.size, swap);
		EXPECT_EQ(jit_cursor__u16(&in), 0x1234);
		EXPECT_EQ(jit_cursor__uleb(&in), 624485);
		EXPECT_EQ(jit_cursor__sleb(&in), -123456);
		EXPECT_EQ(jit_cursor__sleb(&in), INT64_MIN);
		EXPECT(jit_str__equal(jit_cursor__string(&in), jit_str("name")));
		EXPECT_EQ(jit_cursor__u64(&in), 0x0102030405060708);
		EXPECT(jit_cursor__ok(&in) && !jit_cursor__left(&in));
		jit_buf__free(&out);
	}
}

JIT_TEST(utf8_sizes, "only whole, shortest and assignable UTF-8 counts as a character")
{
	static const char *const bad[] = {
		"\x80", "\xc3", "\xc3(", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf0\x9f\x98",
		"\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xff", "",
	};

	for (size_t i = 0; i < JIT_COUNT(bad); i++) {
		EXPECT_EQ(jit_utf8_size(jit_str(bad[i])), 0);
		EXPECT_EQ(jit_utf8_size(jit_str("\xc3\xa9\xc3\xa9")), 2);
	}
	EXPECT_EQ(jit_utf8_size(jit_str("\xe2\x82\xac\xff")), 3);
	EXPECT_EQ(jit_utf8_size(jit_str("\xf4\x8f\xbf\xbfx")), 4);
}
