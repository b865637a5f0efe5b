// SPDX-License-Identifier: GPL-2.0
/* Line tables: which code they belong to, and what each runtime's mean. */
#include "../../util/jit/logs/urls.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define AT(slot) (JIT_SYNTH_CODE + 0x1000ULL * (slot))
#define SIZE 0x100
#define BIAS 0x40

static void expect_line(struct jit_trial *trial, uint64_t addr, const char *name, const char *file,
			uint32_t line)
{
	struct jit_truth *truth = jit_synth__sample(&trial->synth, PID, addr, name);

	truth->file = file;
	truth->line = line;
}

static void two_rows(struct jit_synth_dump *dump, uint64_t addr, uint64_t first, uint32_t line)
{
	const struct jit_wire_row rows[] = {
		{ first, line, 0, jit_str("/src/a.c") }, { first + 0x20, line + 1, 0, jit_str("\xff") },
	};

	jit_synth_dump__lines(dump, addr, rows, JIT_COUNT(rows));
}

/* In @script, "A" loads a function at address A, and "a" is a table for the next one without. */
static void try_order(const char *script)
{
	uint32_t loads[26] = { 0 }, tables[26] = { 0 };
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	for (; *script; script++) {
		int slot = (*script | ' ') - 'a';

		if (*script >= 'a') {
			two_rows(dump, AT(slot), 0, 100 * ++tables[slot] + 10 * slot);
		} else {
			jit_synth_dump__load(dump, AT(slot), SIZE, "f");
			expect_line(&trial, AT(slot) + 0x21, "f", "/src/a.c",
				    100 * ++loads[slot] + 10 * slot + 1);
		}
	}
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(tables_pair_by_address, "line tables find their code in any order, at reused addresses too")
{
	static const char *const scripts[] = {
		"aAaAaA", "AaAaAa", "abAB", "abBAbaAB", "ABab", "ABabABba", "aABbcCDdaA",
	};

	for (size_t i = 0; i < JIT_COUNT(scripts); i++)
		try_order(scripts[i]);
}

JIT_TEST(bias_is_per_file, "the bias of line tables is removed only if all of them show it")
{
	for (uint64_t other = BIAS; other <= BIAS + 8; other += 8) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;

		jit_trial__init(&trial);
		dump = jit_synth__spawn(&trial.synth, PID);
		two_rows(dump, AT(0), BIAS, 10);
		jit_synth_dump__load(dump, AT(0), SIZE, "f");
		two_rows(dump, AT(1), other, 20);
		jit_synth_dump__load(dump, AT(1), SIZE, "g");
		expect_line(&trial, AT(0) + BIAS, "f", "/src/a.c", other == BIAS ? 11 : 10);
		jit_trial__run(&trial);
		jit_trial__free(&trial);
	}
}

JIT_TEST(rows_outside_the_code, "a row before its function holds from the start, one after it nowhere")
{
	const struct jit_wire_row rows[] = {
		{ -48, 3, 0, jit_str("hot.erl") }, { 8, 4, 0, jit_str("hot.erl") },
		{ SIZE, 0, 0, jit_str("") },
	};
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	jit_synth_dump__lines(dump, AT(1), rows, JIT_COUNT(rows));
	jit_synth_dump__load(dump, AT(1), SIZE, "f");
	jit_synth_dump__load(dump, AT(1) + SIZE, SIZE, "g");
	expect_line(&trial, AT(1), "f", "hot.erl", 3);
	expect_line(&trial, AT(1) + SIZE - 1, "f", "hot.erl", 4);
	expect_line(&trial, AT(1) + SIZE, "g", "", 0);
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

static struct jit_synth_dump *spawn_v8(struct jit_trial *trial)
{
	struct jit_synth_dump *dump;

	jit_trial__init(trial);
	dump = jit_synth__spawn(&trial->synth, PID);
	jit_buf__set_u32(&dump->bytes, JIT_SYNTH_SIGNATURE_AT, JIT_WIRE_SIGNED_V8);
	return dump;
}

JIT_TEST(v8_tiers, "V8's prologues get the function's first line, and its baseline code none")
{
	struct jit_trial trial;
	struct jit_synth_dump *dump = spawn_v8(&trial);

	two_rows(dump, AT(0), BIAS + 0x10, 10);
	jit_synth_dump__load(dump, AT(0), SIZE, "JS:*fast file:///src/a.c:7:3");
	two_rows(dump, AT(1), BIAS, 20);
	jit_synth_dump__load(dump, AT(1), SIZE, "JS:^slow /src/a.c:19:3");
	expect_line(&trial, AT(0), "JS:*fast file:///src/a.c:7:3", "/src/a.c", 7);
	expect_line(&trial, AT(0) + 0x10, "JS:*fast file:///src/a.c:7:3", "/src/a.c", 10);
	expect_line(&trial, AT(1) + 0x80, "JS:^slow /src/a.c:19:3", "", 0);
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

/* What malloc leaves at the start of a freed name: a pointer and a key. */
static struct jit_str spoiled(char room[64], const char *path)
{
	size_t size = snprintf(room, 64, "%s", path);

	memcpy(room, "Hx.js\x7f\0\0\x91\xa2\0\xc4\xd5\xe6\xf7\x88", jit_min(size, 16));
	return (struct jit_str){ room, size };
}

JIT_TEST(scripts_alike, "of node 20's scripts that differ only where it spoils them, a row gets its own or none")
{
	const char *name = "JS:*f /app/src/main.js:1:1";
	struct jit_trial trial;
	struct jit_synth_dump *dump = spawn_v8(&trial);
	char room[64];
	struct jit_str file = spoiled(room, "/app/src/main.js");
	const struct jit_wire_row in_main[] = { { BIAS, 2, 5, file }, { BIAS + 1, 3, 1, file } };
	const struct jit_wire_row in_util[] = { { BIAS, 42, 7, file }, { BIAS + 1, 3, 1, file } };
	const struct jit_wire_row inlined[] = {
		{ BIAS + 0x10, 2, 5, file }, { BIAS + 0x20, 42, 7, file }, { BIAS + 0x30, 3, 1, file },
		{ BIAS + 0x40, 9, 9, file },
	};

	jit_synth_dump__lines(dump, AT(1), in_main, JIT_COUNT(in_main));
	jit_synth_dump__load(dump, AT(1), SIZE, "JS:^f /app/src/main.js:1:1");
	jit_synth_dump__lines(dump, AT(2), in_util, JIT_COUNT(in_util));
	jit_synth_dump__load(dump, AT(2), SIZE, "JS:^g /app/src/util.js:41:1");
	jit_synth_dump__lines(dump, AT(0), inlined, JIT_COUNT(inlined));
	jit_synth_dump__load(dump, AT(0), SIZE, name);
	expect_line(&trial, AT(0) + 0x10, name, "/app/src/main.js", 2);
	expect_line(&trial, AT(0) + 0x20, name, "/app/src/util.js", 42);
	expect_line(&trial, AT(0) + 0x30, name, "<unknown>", 0);
	expect_line(&trial, AT(0) + 0x40, name, "<unknown>", 0);
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(oversized_lines, "a line record whose size V8 misstates costs nothing")
{
	for (int excess = -8; excess <= 16; excess++) {
		struct jit_trial trial;
		struct jit_synth_dump *dump = spawn_v8(&trial);
		size_t at = dump->bytes.size;

		two_rows(dump, AT(0), BIAS, 10);
		jit_buf__zeros(&dump->bytes, (excess + 8) % 8);
		jit_buf__set_u32(&dump->bytes, at + sizeof(uint32_t), dump->bytes.size - at + excess);
		jit_synth_dump__load(dump, AT(0), SIZE, "JS:*f /src/a.c:7:3");
		expect_line(&trial, AT(0) + 0x20, "JS:*f /src/a.c:7:3", "/src/a.c", 11);
		jit_trial__run(&trial);
		EXPECT(!strstr(trial.messages, "warning"));
		jit_trial__free(&trial);
	}
}

JIT_TEST(urls, "file: URLs become paths, and data: URLs lose their source")
{
	static const char *const cases[][2] = {
		{ "file:///my%20app/caf%C3%a9.mjs", "/my app/caf\xc3\xa9.mjs" },
		{ "file://localhost/a%23b.mjs?v=2#top", "/a#b.mjs" },
		{ "file:///100%/a%2", "/100%/a%2" },
		{ "file://host/a.mjs", "file://host/a.mjs" },
		{ "/plain%20path.js", "/plain%20path.js" },
	};
	struct jit_str one = jit_str("JS:*f data:text/javascript,f('secret'):1:9");
	struct jit_str other = jit_str("JS:*f data:text/javascript,f('hidden'):1:9");
	struct jit_str pattern = jit_str("RegExp:^url data:image/png,(.*)"), kept = pattern;
	struct jit_texts texts = { 0 };

	for (size_t i = 0; i < JIT_COUNT(cases); i++) {
		struct jit_str text = jit_str(cases[i][0]);

		EXPECT(!jit_url__to_path(&text, &texts));
		EXPECT_STR(text.data, cases[i][1]);
	}
	EXPECT(!jit_url__drop_source(&one, &texts) && !jit_url__drop_source(&other, &texts));
	EXPECT(jit_str__starts(one, "JS:*f data:text/javascript,#") && jit_str__ends(one, ":1:9"));
	EXPECT(!strstr(one.data, "secret") && !jit_str__equal(one, other));
	EXPECT(!jit_url__drop_source(&kept, &texts) && jit_str__equal(kept, pattern));
	jit_texts__free(&texts);
}

JIT_TEST(odd_file_names, "a NUL or a newline in a file's name does not break the line table")
{
	const struct jit_wire_row row = { BIAS, 10, 1, { "/aaaaaaaaaaaaaaa/b\0c\nd.js", 25 } };
	struct jit_trial trial;
	struct jit_synth_dump *dump = spawn_v8(&trial);

	jit_synth_dump__lines(dump, AT(0), &row, 1);
	jit_synth_dump__load(dump, AT(0), SIZE, "JS:*f");
	expect_line(&trial, AT(0), "JS:*f", "/aaaaaaaaaaaaaaa/b c d.js", 10);
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}

JIT_TEST(node_20_file_names, "node 20's overwritten file names are repaired, in tables of several files")
{
	static const char *const paths[] = { "/home/me/my app/main.js", "/srv/lib/deep/helper-file.js",
					     "/srv/x.js" };
	char rooms[3][64], names[3][64];
	struct jit_trial trial;
	struct jit_synth_dump *dump = spawn_v8(&trial);

	for (int own = 0; own < 3; own++) {
		struct jit_wire_row rows[4] = { [2] = { BIAS + 0x20, 12, 1, jit_str("node:fs") } };

		for (int i = 0; i < 3; i++)
			rows[i + i / 2] = (struct jit_wire_row){
				BIAS + 0x10 * (i + i / 2), 10 + i + i / 2, 1,
				spoiled(rooms[i], paths[(own + i) % 3]),
			};
		snprintf(names[own], sizeof(names[own]), "JS:*get f %s:9:1", paths[own]);
		jit_synth_dump__lines(dump, AT(own), rows, JIT_COUNT(rows));
		jit_synth_dump__load(dump, AT(own), SIZE, names[own]);
		expect_line(&trial, AT(own), names[own], paths[own], 10);
		expect_line(&trial, AT(own) + 0x10, names[own], paths[(own + 1) % 3], 11);
		expect_line(&trial, AT(own) + 0x20, names[own], "node:fs", 12);
		expect_line(&trial, AT(own) + 0x30, names[own], paths[(own + 2) % 3], 13);
	}
	jit_trial__run(&trial);
	jit_trial__free(&trial);
}
