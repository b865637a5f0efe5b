// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the reader of Python's frames. An input is an image of memory, with
 * _PyRuntime at its start. What is read must also come back from a log as it went in.
 */
#include "../../util/jit/logs/snapshots.h"
#include "../../util/jit/runtimes/python.h"
#include "python-image.h"
#include "target.h"

static struct jit_str image;

static size_t fetch(const struct jit_remote_page *pages, size_t count, uint8_t *into)
{
	for (size_t i = 0; i < count; i++, into += JIT_REMOTE_PAGE) {
		uint64_t offset = pages[i].address - FUZZ_PYTHON_BASE;

		if (offset >= image.size)
			return i;
		memset(into, 0, JIT_REMOTE_PAGE);
		memcpy(into, image.data + offset, jit_min(image.size - offset, JIT_REMOTE_PAGE));
	}
	return count;
}

static void check_log(const struct jit_snapshot_writer *writer, const struct jit_snapshot *snapshot)
{
	struct jit_snapshots all = { 0 };
	uint32_t node;

	REQUIRE(!jit_snapshots__read(&all, writer->out.data, writer->out.size));
	node = all.list.at[all.list.count - 1].node;
	jit_array__for_each(frame, &snapshot->frames) {
		REQUIRE(node != JIT_NONE && !memcmp(&all.nodes.at[node].frame, frame, sizeof(*frame)));
		REQUIRE(jit_str__starts(jit_snapshots__function(&all, frame->function).name, "py::"));
		node = all.nodes.at[node].caller;
	}
	REQUIRE(node == JIT_NONE);
	jit_snapshots__free(&all);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct jit_remote memory;
	struct jit_interpreter interpreter = {
		.serial = 1, .symbols = { FUZZ_PYTHON_BASE, FUZZ_PYTHON_BASE + FUZZ_PYTHON_VERSION_AT },
	};
	struct jit_snapshot_writer writer = { 0 };
	struct jit_snapshot snapshot = { 0 };
	struct jit_snapshots all = { 0 };
	const struct jit_moment moment = { 0 };
	void *cache = NULL;
	bool is_known;

	/* The same bytes serve as a damaged log. */
	REQUIRE(jit_snapshots__read(&all, data, size) != -ENOMEM);
	jit_snapshots__free(&all);

	image = (struct jit_str){ (const char *)data, size };
	memory.fetch = fetch;
	jit_remote__begin(&memory, 1);
	is_known = !jit_python__examine(&interpreter, &memory);
	/* The second read has a cache, and the third finds half of the memory gone. */
	for (int round = 0; is_known && round < 3; round++) {
		int err;

		image.size >>= round / 2;
		jit_remote__begin(&memory, 1);
		err = jit_python__read(&cache, &interpreter, &memory, FUZZ_PYTHON_TID, &snapshot);
		REQUIRE(!err || err == -EAGAIN);
		REQUIRE(snapshot.frames.count <= JIT_MAX_READ_FRAMES);
		if (err)
			continue;
		REQUIRE(!jit_snapshot_writer__add(&writer, &moment, &snapshot));
		check_log(&writer, &snapshot);
	}
	jit_python__free_cache(cache);
	jit_snapshot_writer__free(&writer);
	jit_array__free(&snapshot.frames);
	jit_intern__free(&snapshot.functions);
	jit_remote__free(&memory);
	return 0;
}
