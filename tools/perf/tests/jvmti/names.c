// SPDX-License-Identifier: GPL-2.0
#include "../../jvmti/names.h"
#include "../../jvmti/options.h"
#include "../../util/jit/base/diag.h"
#include "../jit/harness.h"

static void expect_text(void (*convert)(struct jit_buf *, struct jit_str), const char *from,
			const char *wanted)
{
	struct jit_buf out = { 0 };

	convert(&out, jit_str(from));
	jit_buf__u8(&out, '\0');
	EXPECT_STR((char *)out.data, wanted);
	jit_buf__free(&out);
}

JIT_TEST(java_text, "modified UTF-8 becomes UTF-8")
{
	expect_text(jit_java__text, "gr\xc3\xb6\xe8\xa8\x88", "gr\xc3\xb6\xe8\xa8\x88");
	expect_text(jit_java__text, "\xed\xa0\xb5\xed\xb2\xb3x", "\xf0\x9d\x92\xb3x");
	expect_text(jit_java__text, "\xed\xa0\xb5x", "\xef\xbf\xbdx");
	expect_text(jit_java__text, "x\xc0\x80y\nz", "x\xef\xbf\xbdy\xef\xbf\xbdz");
}

JIT_TEST(java_classes, "a class's name is the same in every run")
{
	expect_text(jit_java__class, "Ljava/util/Map$Entry;", "java.util.Map$Entry");
	expect_text(jit_java__class, "Lp/A$$Lambda$3/1418481495;", "p.A$$Lambda");
	expect_text(jit_java__class, "Lp/A$$Lambda$14.0x0000000800c01234;", "p.A$$Lambda");
	expect_text(jit_java__class, "LA$$Lambda.0x000000007f040210;", "A$$Lambda");
	expect_text(jit_java__class, "Lp/LambdaForm$MH.0x00007f0c2400c400;", "p.LambdaForm$MH");
	expect_text(jit_java__class, "Lp/A$1;", "p.A$1");
}

JIT_TEST(java_parameters, "parameters tell overloads apart")
{
	expect_text(jit_java__parameters, "()V", "()");
	expect_text(jit_java__parameters, "(BCDFIJSZ)I",
		    "(byte, char, double, float, int, long, short, boolean)");
	expect_text(jit_java__parameters, "([[I[Ljava/lang/String;Ljava/lang/ref/Reference;)LA;",
		    "(int[][], String[], java.lang.ref.Reference)");
}

JIT_TEST(java_junk, "any bytes give valid UTF-8")
{
	static const char alphabet[] = "L;/.([)I0$\x01\x80\xa0\xb5\xc0\xc3\xed\xed\xf0\xff";
	struct jit_buf out = { 0 };
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		size_t size = 1 + jit_test__random(&seed) % 16, step = 1;
		char *junk = malloc(size);
		struct jit_str text = { junk, size };

		for (size_t i = 0; i < size; i++)
			junk[i] = alphabet[jit_test__random(&seed) % (sizeof(alphabet) - 1)];
		out.size = 0;
		jit_java__class(&out, text);
		jit_java__parameters(&out, text);
		jit_java__source(&out, text, text);
		jit_java__lambda_target(&out, text, 3);
		for (size_t at = 0; at < out.size && step; at += step)
			step = jit_utf8_size((struct jit_str){ (char *)out.data + at, out.size - at });
		free(junk);
		if (!EXPECT(step))
			break;
	}
	jit_buf__free(&out);
}

JIT_TEST(agent_options, "the agent's options are parsed, and bad ones named")
{
	static const char *const bad[] = {
		"dir", "dir=", "max-size=-1", "max-size=1T", "max-size=1KB", "names=short",
		"max-size=17179869184G", "stop=1", "colour=red",
	};
	struct jit_agent_options options;
	struct jit_buf error = { 0 };

	EXPECT_EQ(jit_agent_options__parse(&options, "dir=a\\,b=c,,max-size=3m,names=raw,sources=/.",
					   &error), 0);
	EXPECT_STR(options.directory, "a,b=c");
	EXPECT_EQ(options.max_size, 3 << 20);
	EXPECT(options.raw_names && !options.stop);
	EXPECT(options.roots.count && !strcmp(options.roots.at[0], "/"));
	jit_agent_options__free(&options);
	for (size_t i = 0; i < JIT_COUNT(bad); i++) {
		error.size = 0;
		EXPECT_EQ(jit_agent_options__parse(&options, bad[i], &error), -EINVAL);
		EXPECT(error.size && strstr((char *)error.data, bad[i]));
	}
	jit_buf__free(&error);
}
