// SPDX-License-Identifier: GPL-2.0
/* Fuzzes the stack walk and the profile, with a recording and the dump and the map beside it. */
#include "../../util/jit/profile/import.h"
#include "files.h"

static void check_profile(struct jit_profile *profile)
{
	const struct jit_frames *frames = jit_profile__frames(profile);
	uint64_t samples = 0;

	for (uint32_t i = 0; i < profile->stacks.count; i++) {
		const struct jit_profile_stack *stack = &profile->stacks.at[i];

		REQUIRE(stack->caller == JIT_NONE || stack->caller < i);
		REQUIRE(stack->frame < frames->list.count);
		REQUIRE(frames->list.at[stack->frame].function < frames->functions.count);
	}
	jit_array__for_each(entry, &profile->entries) {
		REQUIRE(entry->key.stack < profile->stacks.count &&
			entry->key.end < JIT_STACK_ENDS);
		samples += entry->samples;
	}
	REQUIRE(samples == profile->samples.count);
}

/* A run that is added twice has only functions that are known, and no frame takes a sample along. */
static void check_dataset(struct jit_profile *profile)
{
	struct jit_dataset data = { 0 };
	uint32_t functions;

	REQUIRE(!jit_dataset__import(&data, profile, false));
	functions = data.functions.count;
	REQUIRE(!jit_dataset__import(&data, profile, true));
	REQUIRE(data.functions.count == functions);
	REQUIRE(!jit_dataset__finish(&data, (struct jit_finish_opts){ true, true }));
	jit_array__for_each(entry, &data.entries)
		REQUIRE(entry->stack < data.stacks.nodes.count && entry->activity < JIT_ACTIVITIES);
	jit_array__for_each(event, &data.events)
		REQUIRE(event->sampled[false] == event->sampled[true]);
	jit_dataset__free(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct jit_diag diag = fuzz_diag();
	unsigned int wanted = ~fuzz_files__write(data, size) & (JIT_WANT_LINES | JIT_WANT_INLINES);
	const struct jit_profile_opts opts = {
		.input.input = FUZZ_INPUT,
		.wanted = { wanted, wanted, false },
		.keep_samples = true,
	};
	struct jit_profile profile;
	int err = jit_profile__read(&profile, &opts, &diag);

	/* Only the recording itself can be at fault, and then the user is told. */
	REQUIRE(!err || err == -EINVAL || err == -E2BIG);
	REQUIRE(!err == !diag.errors);
	if (!err) {
		check_profile(&profile);
		check_dataset(&profile);
	}
	jit_profile__free(&profile);
	fuzz_files__remove();
	return 0;
}
