// SPDX-License-Identifier: GPL-2.0
/* Fuzzes the reader of pprof files. What it accepts must be fit for the views, and for our writer. */
#include "../../util/jit/profile/pprof-run.h"
#include "../../util/jit/views/jsonl.h"
#include "../../util/jit/views/pprof.h"
#include "files.h"

static void check_dataset(struct jit_dataset *data)
{
	struct jit_buf out = { 0 };

	REQUIRE(!jit_dataset__finish(data, (struct jit_finish_opts){ false, true }));
	jit_array__for_each(entry, &data->entries)
		REQUIRE(entry->stack < data->stacks.nodes.count && entry->activity < JIT_ACTIVITIES &&
			entry->event < data->events.count && entry->samples);
	jit_array__for_each(moment, &data->moments)
		REQUIRE(moment->entry < data->entries.count && moment->time <= data->runs.at->duration);
	for (uint32_t event = 0; event < data->events.count; event++)
		REQUIRE(!jit_jsonl__write(data, event, &out) && !jit_pprof__write(data, event, &out));
	jit_buf__free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct jit_diag diag = fuzz_diag();
	const struct jit_filter filter = { 0 };
	const struct jit_pprof_opts opts = {
		.filter = &filter, .no_inline = fuzz_files__write(bytes, size) & 1,
		.keep_samples = true, .slice_times = true, .keep_labels = true, .keep_dates = true,
	};
	struct jit_dataset data = { 0 };
	int err = jit_dataset__import_pprof(&data, "./" FUZZ_INPUT, &opts, &diag);

	REQUIRE(!err || err == -EINVAL || err == -EFBIG);
	REQUIRE(!err == !diag.errors);
	if (!err)
		check_dataset(&data);
	jit_dataset__free(&data);
	fuzz_files__remove();
	return 0;
}
