// SPDX-License-Identifier: GPL-2.0
/* What images hold, as libelf and libdw read them. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../util/jit/inject/plan.h"
#include "../../util/jit/image/genelf.h"
#include "judge.h"

#define PID JIT_SYNTH_PID
#define CODE JIT_SYNTH_CODE

JIT_TEST(class_follows_the_dump, "an image has the class, byte order and machine of its dump")
{
	static const uint16_t machines[] = { EM_386, EM_ARM, EM_MIPS, EM_AARCH64, EM_S390, EM_RISCV };
	const struct jit_wire_row row = { 0, 5, 0, jit_str("/a.c") };

	for (size_t i = 0; i < 2 * JIT_COUNT(machines); i++) {
		struct jit_synth_dump *dump;
		struct jit_trial trial;
		struct jit_truth *truth;
		GElf_Ehdr header;
		Elf *elf;
		int fd;

		jit_trial__init(&trial);
		dump = jit_synth__spawn(&trial.synth, PID);
		/* Only the dump is foreign, so its header is written again. */
		dump->bytes.swap = i % 2;
		for (size_t at = 0; dump->bytes.swap && at < 24; at += sizeof(uint32_t)) {
			uint32_t field;

			memcpy(&field, dump->bytes.data + at, sizeof(field));
			jit_buf__set_u32(&dump->bytes, at, field);
		}
		jit_buf__set_u32(&dump->bytes, JIT_SYNTH_MACHINE_AT, machines[i / 2]);
		jit_synth__mmap(&trial.synth, PID, 0x40000000, 4096, "//anon", MAP_PRIVATE);
		jit_synth_dump__lines(dump, 0x40000010, &row, 1);
		jit_synth_dump__load(dump, 0x40000010, 32, "f");
		truth = jit_synth__sample(&trial.synth, PID, 0x40000014, "f");
		truth->file = "/a.c";
		truth->line = 5;
		jit_trial__run(&trial);

		fd = open(trial.image, O_RDONLY | O_CLOEXEC);
		elf = elf_begin(fd, ELF_C_READ, NULL);
		if (EXPECT(gelf_getehdr(elf, &header))) {
			EXPECT_EQ(header.e_machine, machines[i / 2]);
			EXPECT_EQ(header.e_ident[EI_CLASS], i / 2 < 3 ? ELFCLASS32 : ELFCLASS64);
			EXPECT_EQ(header.e_ident[EI_DATA] == ELFDATA2LSB, JIT_HOST_IS_LITTLE != i % 2);
		}
		elf_end(elf);
		close(fd);
		jit_trial__free(&trial);
	}
}

JIT_TEST(only_touched_code, "neighbours share a mapping, and untouched code is a hole")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	struct stat st;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	for (uint64_t i = 0; i < 100; i++) {
		jit_synth_dump__load(dump, CODE + i * 0x20000, 64, "f");
		if (i % 33 == 0)
			jit_synth__sample(&trial.synth, PID, CODE + i * 0x20000, "f");
	}
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "4 samples in JIT code, 4 named, 4 functions, 1 image\n");
	EXPECT_EQ(trial.mmaps, 1);
	if (EXPECT(!stat(trial.image, &st)))
		EXPECT(st.st_blocks * 512 < st.st_size / 10);
	jit_trial__free(&trial);
}

/* Every eighth of @count functions is sampled. Returns where the last lies in its image. */
static uint64_t offset_of_last(uint64_t count, bool all)
{
	const uint32_t size = 1024;
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	uint64_t offset;

	jit_trial__init(&trial);
	trial.opts.all = all;
	dump = jit_synth__spawn(&trial.synth, PID);
	for (uint64_t i = 0; i <= count; i++) {
		const char *name = i % 16 ? "odd" : "even";

		jit_synth_dump__load(dump, CODE + i * size, size, name);
		if (i % 8 == 0)
			jit_synth__sample(&trial.synth, PID, CODE + i * size, name);
	}
	jit_trial__run(&trial);
	offset = (trial.image_offset - JIT_IMAGE_HEADERS_END) / size;
	jit_trial__free(&trial);
	return offset;
}

JIT_TEST(sparse_code, "code keeps its distances unless its gaps would take much disk")
{
	EXPECT_EQ(offset_of_last(4000, false), 4000);
	EXPECT_EQ(offset_of_last(8000, false), 1000);
	EXPECT_EQ(offset_of_last(8000, true), 8000);
}

JIT_TEST(one_symbol_for_one_function, "code that moves or is announced twice keeps one symbol")
{
	struct jit_synth_dump *dump;
	struct jit_trial trial;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	for (int i = 0; i < 2; i++) {
		jit_synth_dump__load(dump, CODE, 64, "f");
		jit_synth__sample(&trial.synth, PID, CODE, "f");
	}
	jit_synth_dump__move(dump, CODE, CODE + 4096, 64);
	jit_synth__sample(&trial.synth, PID, CODE + 4096, "f");
	jit_trial__run(&trial);
	EXPECT_SAID(&trial, "3 named, 1 function, 1 image\n");
	jit_trial__free(&trial);
}

JIT_TEST(earlier_images_stay, "injecting again reuses equal images and replaces none")
{
	static const char *const names[] = { "first", "second", "first" };
	char images[JIT_COUNT(names)][PATH_MAX];

	for (size_t i = 0; i < JIT_COUNT(names); i++) {
		struct jit_trial trial;

		jit_trial__init(&trial);
		jit_synth_dump__load(jit_synth__spawn(&trial.synth, PID), CODE, 64, names[i]);
		jit_synth__sample(&trial.synth, PID, CODE, names[i]);
		jit_trial__run(&trial);
		jit_path(images[i], "%s", trial.image);
		jit_trial__free(&trial);
	}
	EXPECT(strcmp(images[0], images[1]));
	EXPECT_STR(images[2], images[0]);
}

/* Appends "name:call line " for each inlined call under @die that holds @addr, outermost first. */
static void describe_calls(struct jit_buf *out, Dwarf_Die *die, uint64_t addr)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line = 0;
	Dwarf_Die child;

	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, addr) <= 0)
			continue;
		if (!dwarf_formudata(dwarf_attr(&child, DW_AT_call_line, &attribute), &line))
			jit_buf__printf(out, "%s:%u ", dwarf_diename(&child), (unsigned int)line);
		describe_calls(out, &child, addr);
	}
}

static void write_inlines(struct jit_synth_dump *dump)
{
	static const char strings[] = "outer\0mid\0leaf\0/a.c";
	static const uint32_t rows[][2] = { { 0, 0 }, { 8, 2 }, { 16, 3 }, { 24, 4 }, { 32, JIT_NONE } };
	/* Caller, function, file, and the line after two zeros. A leaf's caller comes after it. */
	static const uint32_t positions[][7] = {
		{ JIT_NONE, 0, 3, 0, 0, 10 }, { JIT_NONE, 0, 3, 0, 0, 11 }, { 3, 2, 3, 0, 0, 30 },
		{ 0, 1, JIT_NONE, 0, 0, 20 }, { 1, 2, 3, 0, 0, 31 },
	};

	jit_synth_dump__inlines(dump, CODE, &(struct jit_synth_inlines){
		rows, positions, JIT_COUNT(rows), JIT_COUNT(positions), { strings, sizeof(strings) },
	});
}

JIT_TEST(inlined_calls, "inline records become nested DWARF entries with each call's line")
{
	static const char *const chains[] = { "", "mid:10 leaf:20 ", "mid:10 ", "leaf:11 ", "" };
	struct jit_synth_dump *dump;
	struct jit_trial trial;
	struct jit_truth *truth;
	Dwarf *dwarf;
	int fd;

	jit_trial__init(&trial);
	dump = jit_synth__spawn(&trial.synth, PID);
	write_inlines(dump);
	jit_synth_dump__load(dump, CODE, 64, "outer");
	truth = jit_synth__sample(&trial.synth, PID, CODE + 8, "outer");
	truth->file = "/a.c";
	truth->line = 30;
	jit_trial__run(&trial);

	fd = open(trial.image, O_RDONLY | O_CLOEXEC);
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	for (size_t i = 0; i < JIT_COUNT(chains); i++) {
		uint64_t addr = trial.image_offset - 8 + 8 * i;
		struct jit_buf chain = { 0 };
		Dwarf_Die unit;

		if (EXPECT(dwarf_addrdie(dwarf, addr, &unit)))
			describe_calls(&chain, &unit, addr);
		EXPECT_STR((char *)chain.data ?: "", chains[i]);
		jit_buf__free(&chain);
	}
	dwarf_end(dwarf);
	close(fd);
	jit_trial__free(&trial);
}

JIT_TEST(one_function_image, "jit_write_elf writes one function with its code and lines")
{
	struct {
		uint64_t addr;
		uint32_t line, discriminator;
		char file[8];
	} row = { 0x1002, 42, 3, "/one.c" };
	int fd = open(jit_test__path("one.so"), O_CREAT | O_RDWR | O_CLOEXEC, 0600), number = 0;
	unsigned int discriminator = 0;
	Dwarf_Line *line = NULL;
	char code[4] = "";
	Dwarf_Die unit;
	Dwarf *dwarf;

	EXPECT(!jit_write_elf(fd, 0x1000, "one", "abc", 3, &row, 1, NULL, 0, 0));
	EXPECT_EQ(pread(fd, code, 3, JIT_IMAGE_HEADERS_END), 3);
	EXPECT_STR(code, "abc");
	dwarf = dwarf_begin(fd, DWARF_C_READ);
	if (EXPECT(dwarf_addrdie(dwarf, JIT_IMAGE_HEADERS_END, &unit)))
		line = dwarf_getsrc_die(&unit, JIT_IMAGE_HEADERS_END + 2);
	EXPECT(!dwarf_lineno(line, &number) && !dwarf_linediscriminator(line, &discriminator));
	EXPECT_EQ(number, 42);
	EXPECT_EQ(discriminator, 3);
	dwarf_end(dwarf);
	close(fd);
}

JIT_TEST(truncated_meanwhile, "code that is lost just before it is written becomes zeros")
{
	static uint8_t content[1 << 18];
	const char *path = jit_synth__file("dump", memset(content, 1, sizeof(content)),
					   sizeof(content));
	int fd = open(jit_test__path("image"), O_RDWR | O_CREAT, 0600);
	struct jit_tables tables = { 0 };
	struct jit_file file;
	struct jit_elf elf;
	uint8_t last = 1;

	if (!EXPECT(fd >= 0 && !jit_file__open(&file, path)))
		return;
	jit_elf__init(&elf, fd, jit_target(EM_X86_64, false, true));
	EXPECT_EQ(jit_elf__add(&elf, &(struct jit_elf_function){
		jit_str("f"), JIT_IMAGE_HEADERS_END, file.size, file.data, &tables }), 0);
	EXPECT(!truncate(path, sizeof(content) / 2));
	EXPECT_EQ(jit_elf__finish(&elf), 0);
	EXPECT(file.shrank && pread(fd, &last, 1, elf.code_end - 1) == 1 && !last);
	jit_elf__free(&elf);
	jit_file__close(&file);
	close(fd);
}
