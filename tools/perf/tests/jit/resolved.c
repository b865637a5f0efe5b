// SPDX-License-Identifier: GPL-2.0
/* inject --jit-stacks: the frames that are read back are those that were walked. */
#include "../../util/jit/profile/profile.h"
#include "judge.h"

#define SEEDS 48
#define SLOTS 12
#define SLOT_SIZE 0x100
#define MAX_DEPTH 9
#define STEPS 70

struct run {
	struct jit_trial trial;
	uint64_t random;
	struct jit_synth_dump *dumps[2];
	char names[2][SLOTS][16];	/* what each process has in each slot */
	struct jit_buf truth;		/* a line for each sample: its functions, innermost first */
};

static uint64_t below(struct run *run, uint64_t limit)
{
	return jit_test__random(&run->random) % limit;
}

/* Few names for many slots, so that functions have several tiers and addresses are reused. */
static void load(struct run *run, int process)
{
	uint64_t slot = below(run, SLOTS), addr = JIT_SYNTH_CODE + slot * SLOT_SIZE;
	char *name = run->names[process][slot], spelling[32];
	struct jit_wire_row rows[3];

	snprintf(name, sizeof(run->names[0][0]), "f%d a.js:1:2", (int)below(run, 5));
	snprintf(spelling, sizeof(spelling), "JS:%c%s", "~^*"[below(run, 3)], name);
	for (size_t i = 0; i < JIT_COUNT(rows); i++)
		rows[i] = (struct jit_wire_row){
			.addr = i * 0x50, .line = 1 + below(run, 9), .file = jit_str("a.js"),
		};
	if (below(run, 4))
		jit_synth_dump__lines(run->dumps[process], addr, rows, JIT_COUNT(rows));
	jit_synth_dump__load(run->dumps[process], addr, SLOT_SIZE, spelling);
}

static void sample(struct run *run, int process)
{
	uint64_t addresses[MAX_DEPTH], depth = 1 + below(run, MAX_DEPTH);

	for (uint64_t i = 0; i < depth; i++) {
		uint64_t slot = below(run, SLOTS);
		const char *name = run->names[process][slot];

		addresses[i] = JIT_SYNTH_CODE + slot * SLOT_SIZE + 0x20 +
			       below(run, SLOT_SIZE - 0x40);
		jit_buf__printf(&run->truth, "%s;", *name ? name : "[unknown]");
	}
	jit_buf__u8(&run->truth, '\n');
	jit_synth__stack(&run->trial.synth, JIT_SYNTH_PID + process, addresses, depth);
}

static void make_up(struct run *run)
{
	static const uint64_t extras[] = {
		0, JIT_SAMPLE_ID, JIT_SAMPLE_WEIGHT, JIT_SAMPLE_BRANCH_STACK,
	};
	struct jit_synth *synth = &run->trial.synth;

	synth->swap = !below(run, 4);
	/* The registers are x86-64's, and a recording that names no machine is of the host. */
	synth->unwindable = below(run, 2) && jit_arch__by_name("", JIT_REGS_ABI_64) ==
					     jit_arch__by_name("x86_64", JIT_REGS_ABI_64);
	synth->sample_type |= JIT_SAMPLE_CALLCHAIN | extras[below(run, JIT_COUNT(extras))];
	if (synth->unwindable)
		synth->sample_type |= JIT_SAMPLE_REGS_USER | JIT_SAMPLE_STACK_USER;
	for (int process = 0; process < 2; process++)
		run->dumps[process] = jit_synth__spawn(synth, JIT_SYNTH_PID + process);
	for (int step = 0; step < STEPS; step++) {
		if (step < STEPS / 4 || !below(run, 3))
			load(run, below(run, 2));
		else
			sample(run, below(run, 2));
		if (!below(run, 8))
			jit_synth__round(synth);
	}
	if (!below(run, 3))
		jit_synth__compress(synth, JIT_RECORD_COMPRESSED, 100 + below(run, 900));
	jit_buf__u8(&run->truth, 0);
	jit_synth__write(synth);
}

static void describe_sample(struct jit_profile *profile, const struct jit_timed_sample *sample,
			    struct jit_buf *names, struct jit_buf *details)
{
	const struct jit_entry_key *key = &profile->entries.at[sample->entry].key;
	const struct jit_frames *frames = jit_profile__frames(profile);

	jit_buf__printf(details, "%llu %u %s %u %u:", (unsigned long long)sample->time, key->tid,
			jit_frames__text(frames, key->thread_name).data, key->end, key->is_unwound);
	for (uint32_t at = key->stack; at != JIT_NONE; at = profile->stacks.at[at].caller) {
		const struct jit_frame *frame = jit_profile__top(profile, at);
		const struct jit_function *function = jit_frames__function(frames, frame);
		const char *name = jit_frames__text(frames, function->key.name).data;

		jit_buf__printf(names, "%s;", name);
		jit_buf__printf(details, " %s %s:%u %u %u %u;", name,
				frame->line ? jit_frames__text(frames, frame->file).data : "",
				frame->line, frame->kind, frame->tier, frame->naming);
	}
	jit_buf__u8(names, '\n');
	jit_buf__u8(details, '\n');
}

/* Gives the functions of each sample at @path as the truth has them, and all else in @details. */
static void describe(const char *path, struct jit_buf *names, struct jit_buf *details)
{
	const struct jit_profile_opts opts = {
		.input = { .input = path, .skip_injected = true },
		.wanted.of_jit = JIT_WANT_LINES | JIT_WANT_INLINES,
		.keep_samples = true,
	};
	struct jit_diag diag = { .out = stderr };
	struct jit_profile profile;

	if (EXPECT(!jit_profile__read(&profile, &opts, &diag)) &&
	    EXPECT(!jit_array__sort(&profile.samples, time))) {
		jit_array__for_each(sample, &profile.samples)
			describe_sample(&profile, sample, names, details);
	}
	jit_buf__u8(names, 0);
	jit_buf__u8(details, 0);
	jit_profile__free(&profile);
}

static bool is_same_file(const char *one, const char *other)
{
	struct jit_file a, b;
	int failed = !!jit_file__open(&a, one) + !!jit_file__open(&b, other);
	bool same = !failed && a.size == b.size && !memcmp(a.data, b.data, a.size);

	jit_file__close(&a);
	jit_file__close(&b);
	return same;
}

static bool holds_for(uint64_t seed)
{
	struct jit_buf names[2] = { 0 }, details[2] = { 0 };
	struct run run = { .random = seed };
	struct jit_inject_opts *opts = &run.trial.opts;
	bool holds;

	jit_trial__init(&run.trial);
	opts->stacks = true;
	make_up(&run);
	describe(opts->input, &names[0], &details[0]);
	holds = EXPECT(!jit_trial__inject(&run.trial));
	for (int process = 0; process < 2; process++)
		EXPECT(!remove(run.dumps[process]->path));
	describe(opts->output, &names[1], &details[1]);
	holds &= EXPECT_STR((char *)details[1].data, (char *)details[0].data);
	/*
	 * An unwinder may stop in code that nothing describes, so only a chain is sure to be whole.
	 */
	if (!run.trial.synth.unwindable)
		holds &= EXPECT_STR((char *)names[1].data, (char *)run.truth.data);

	opts->input = opts->output;
	opts->output = jit_test__path("again.data");
	holds &= EXPECT(!jit_trial__inject(&run.trial) && is_same_file(opts->input, opts->output));
	for (int i = 0; i < 2; i++) {
		jit_buf__free(&names[i]);
		jit_buf__free(&details[i]);
	}
	jit_buf__free(&run.truth);
	jit_trial__free(&run.trial);
	return holds;
}

JIT_TEST(resolved_frames, "resolved stacks read back as they were walked, without the dumps")
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		if (!holds_for(seed)) {
			fprintf(stderr, "the seed was %llu\n", (unsigned long long)seed);
			break;
		}
	}
}
