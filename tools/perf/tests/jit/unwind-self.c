// SPDX-License-Identifier: GPL-2.0
/* Takes a sample of this process under generated code, and unwinds it through our image. */
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../util/jit/inject/plan.h"
#include "../../util/jit/image/genelf.h"
#include "capture.h"
#include "harness.h"

#define TITLE "libdw unwinds generated code through its image to its known callers"

#ifdef JIT_CAPTURE_MACHINE

/* take_sample(), the two generated functions, run_generated() and the test. */
#define FRAMES 5

/* The generated code passes no arguments, so this is where take_sample() finds its work. */
static struct sample {
	uint64_t registers[JIT_CAPTURE_REGISTERS];
	uint64_t stack[4096], stack_start, stack_end;
	uint64_t return_to_test;
	uint64_t frames[FRAMES];
	unsigned int frame_count;
} sample;

/* It reads across other frames, and so across the sanitizer's guards. */
static __attribute__((no_sanitize_address)) void take_sample(void)
{
	const volatile uint64_t *word;

	jit_capture_registers(sample.registers);
	sample.stack_start = sample.registers[jit_arch__by_machine(JIT_CAPTURE_MACHINE)->sp];
	sample.stack_end = jit_min(sample.stack_end, sample.stack_start + sizeof(sample.stack));
	word = (const uint64_t *)(uintptr_t)sample.stack_start;
	for (size_t i = 0; i < (sample.stack_end - sample.stack_start) / sizeof(*word); i++)
		sample.stack[i] = word[i];
}

static void run_generated(const uint8_t *code)
{
	((void (*)(void (*)(void)))(uintptr_t)code)(take_sample);
	sample.return_to_test = (uintptr_t)__builtin_return_address(0);
}

static pid_t next_thread(Dwfl *dwfl, void *arg, void **thread_arg)
{
	bool is_first = !*thread_arg;

	*thread_arg = arg;
	return is_first ? dwfl_pid(dwfl) : 0;
}

static bool read_stack(Dwfl *dwfl, Dwarf_Addr addr, Dwarf_Word *value, void *arg)
{
	const struct sample *taken = arg;

	(void)dwfl;
	if (addr < taken->stack_start || addr >= taken->stack_end || addr % sizeof(*value))
		return false;
	*value = taken->stack[(addr - taken->stack_start) / sizeof(*value)];
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *arg)
{
	const struct jit_arch *arch = jit_arch__by_machine(JIT_CAPTURE_MACHINE);
	const struct sample *taken = arg;
	Dwarf_Word columns[JIT_CAPTURE_REGISTERS];

	for (unsigned int column = 0; column < arch->dwarf_count; column++)
		columns[column] = taken->registers[jit_arch__from_dwarf(arch, column)];
	dwfl_thread_state_register_pc(thread, taken->registers[arch->ip]);
	return dwfl_thread_state_registers(thread, 0, arch->dwarf_count, columns);
}

static int note_frame(Dwfl_Frame *frame, void *arg)
{
	struct sample *taken = arg;
	Dwarf_Addr pc;

	if (!dwfl_frame_pc(frame, &pc, NULL))
		return DWARF_CB_ABORT;
	taken->frames[taken->frame_count++] = pc;
	return taken->frame_count < FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* The program itself is the first object. */
static int report_program(struct dl_phdr_info *info, size_t size, void *dwfl)
{
	(void)size;
	return dwfl_report_elf(dwfl, "program", "/proc/self/exe", -1, info->dlpi_addr, true) ? 1 : -1;
}

static int no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc;
	*found = NULL;
	return -1;
}

static size_t offset_of(const uint8_t *label)
{
	return (uintptr_t)label - (uintptr_t)jit_capture_outer;
}

static bool write_image(const char *path, const uint8_t *code)
{
	const size_t bounds[] = { 0, offset_of(jit_capture_inner), offset_of(jit_capture_end) };
	static const char *const names[] = { "outer", "inner" };
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), err = 0;
	struct jit_tables tables = { 0 };
	struct jit_elf elf;

	if (fd < 0)
		return false;
	jit_elf__init(&elf, fd, jit_target(JIT_CAPTURE_MACHINE, false, true));
	for (size_t i = 0; i < JIT_COUNT(names) && !err; i++) {
		struct jit_cfi_code cfi = {
			.bytes = code + bounds[i],
			.size = bounds[i + 1] - bounds[i],
			.vaddr = JIT_DISJOINT_CODE_AT + bounds[i],
		};
		struct jit_elf_function function = {
			jit_str(names[i]), cfi.vaddr, cfi.size, cfi.bytes, &tables,
		};

		err = jit_elf__add(&elf, &function);
		jit_eh_frame__add(&elf.unwind, &cfi);
	}
	elf.unwind_vaddr = 1 << 20;
	err = err ?: jit_eh_frame__finish(&elf.unwind, elf.unwind_vaddr) ?: jit_elf__finish(&elf);
	jit_elf__free(&elf);
	close(fd);
	return !err;
}

static const Dwfl_Callbacks files = { .find_debuginfo = no_debuginfo };

static const Dwfl_Thread_Callbacks thread = {
	.next_thread = next_thread,
	.memory_read = read_stack,
	.set_initial_registers = set_registers,
};

static void unwind(const char *path, uint64_t code)
{
	Dwfl *dwfl = dwfl_begin(&files);
	Dwfl_Module *image = dwfl_report_elf(dwfl, "image", path, -1, code - JIT_DISJOINT_CODE_AT,
					     false);

	if (EXPECT(image) && EXPECT_EQ(dl_iterate_phdr(report_program, dwfl), 1) &&
	    EXPECT(dwfl_attach_state(dwfl, NULL, getpid(), &thread, &sample))) {
		dwfl_getthread_frames(dwfl, getpid(), note_frame, &sample);
		EXPECT_EQ(sample.frame_count, FRAMES);
		EXPECT_EQ(sample.frames[1], code + offset_of(jit_capture_inner_return));
		EXPECT_EQ(sample.frames[2], code + offset_of(jit_capture_outer_return));
		EXPECT_EQ(sample.frames[4], sample.return_to_test);
		EXPECT_STR(dwfl_module_addrname(image, sample.frames[1]) ?: "", "inner");
		EXPECT_STR(dwfl_module_addrname(image, sample.frames[2]) ?: "", "outer");
	}
	dwfl_end(dwfl);
}

JIT_TEST(unwinds_itself, TITLE)
{
	/* A call through this is never inlined. */
	void (*volatile run)(const uint8_t *code) = run_generated;
	size_t size = offset_of(jit_capture_end);
	uint8_t *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const char *path = jit_test__path("image.so");

	if (!EXPECT(code != MAP_FAILED))
		return;
	memcpy(code, jit_capture_outer, size);
	__builtin___clear_cache((char *)code, (char *)code + size);
	if (mprotect(code, size, PROT_READ | PROT_EXEC)) {
		jit_test__skip("this process may not run generated code");
	} else if (EXPECT(write_image(path, code))) {
		memset(&sample, 0, sizeof(sample));
		sample.stack_end = (uintptr_t)__builtin_frame_address(0);
		run(code);
		unwind(path, (uintptr_t)code);
	}
	munmap(code, size);
}

#else

JIT_TEST(unwinds_itself, TITLE)
{
	jit_test__skip("registers are captured only on x86-64 and arm64");
}

#endif
