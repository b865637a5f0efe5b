// SPDX-License-Identifier: GPL-2.0
// Uses OProfile's agent interface as LLVM's listener does: code first, and its lines later.
#include <opagent.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

namespace {

// A 4-byte no-op, an 8-byte loop that counts its argument down, and a return.
#ifdef __aarch64__
const std::vector<uint32_t> countdown = { 0xd503201f, 0x71000400, 0x54ffffe1, 0xd65f03c0 };
#else
const std::vector<uint32_t> countdown = { 0x90909090, 0xcfff9090, 0x9090fc75, 0x909090c3 };
#endif
constexpr unsigned int code_size = 16;

[[noreturn]] void fail(const char *what)
{
	std::perror(what);
	std::exit(1);
}

uint64_t address(const char *code)
{
	return reinterpret_cast<uintptr_t>(code);
}

// The loop is on line `loop`. The rows are out of order, and the last is not in the code.
void describe(op_agent_t agent, const void *key, const char *code, unsigned int loop)
{
	const std::vector<debug_line_info> rows = {
		{ address(code) + 12, loop + 1, "/src/client.x" },
		{ address(code), loop - 1, "/src/client.x" },
		{ address(code) + 4, loop, "/src/client.x" },
		{ address(code) + 4096, 999, "/src/client.x" },
	};

	REQUIRE(op_write_debug_line_info(agent, key, rows.size(), rows.data()) == 0);
}

void run(char *code)
{
	std::memcpy(code, countdown.data(), code_size);
	__builtin___clear_cache(code, code + code_size);
	reinterpret_cast<void (*)(int)>(code)(200000000);
}

void check_errors()
{
	REQUIRE(op_major_version() == 1 && op_minor_version() == 0);
	REQUIRE(op_close_agent(nullptr) == -1 && errno == EINVAL);
	errno = 0;
	REQUIRE(op_write_native_code(nullptr, "x", 1, nullptr, 1) == -1 && errno == EINVAL);
	errno = 0;
	REQUIRE(op_write_debug_line_info(nullptr, nullptr, 0, nullptr) == -1 && errno == EINVAL);
	errno = 0;
	REQUIRE(op_unload_native_code(nullptr, 1) == -1 && errno == EINVAL);
}

} // namespace

int main()
{
	void *memory = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *a = static_cast<char *>(memory), *b = a + 64, *c = a + 128;
	op_agent_t agent = op_open_agent();

	REQUIRE(memory != MAP_FAILED && agent);
	check_errors();

	// Read in place, read from elsewhere, and not readable. All lines come after all code.
	std::memcpy(a, countdown.data(), code_size);
	REQUIRE(op_write_native_code(agent, "in_place", address(a), a, code_size) == 0);
	REQUIRE(op_write_native_code(agent, "copied", address(b), countdown.data(), code_size) == 0);
	REQUIRE(op_write_native_code(agent, "no_bytes", address(c), nullptr, code_size) == 0);
	describe(agent, a, a, 10);
	describe(agent, countdown.data(), b, 20);
	describe(agent, nullptr, c, 30);
	run(a);
	run(b);
	run(c);

	REQUIRE(op_unload_native_code(agent, address(a)) == 0);
	// Stock perf takes code with the same address and bytes for the same function.
	REQUIRE(op_write_native_code(agent, "reused", address(a), a, code_size + 4) == 0);
	describe(agent, a, a, 40);
	run(a);

	REQUIRE(op_unload_native_code(agent, address(b)) == 0);
	run(b);

	// Unloading what is not there is no error.
	REQUIRE(op_unload_native_code(agent, address(c)) == 0);
	REQUIRE(op_unload_native_code(agent, address(c)) == 0);
	REQUIRE(op_close_agent(agent) == 0);
	return 0;
}
