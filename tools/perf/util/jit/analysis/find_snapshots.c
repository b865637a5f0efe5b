// SPDX-License-Identifier: GPL-2.0
#include "find_snapshots.h"

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

#include "../recording/waits.h"

/* A snapshot that is so many nanoseconds late says too little of the sample. */
#define MAX_DELAY 20000000
/* No delay above this is prompt, however slow the machine. */
#define MAX_PROMPT 150000
#define DELAY_UNIT 1000
/*
 * When a reader has to wait for its turn, that turn comes soon after some samples by chance. So a
 * short delay only counts where most of the snapshots around it have one too.
 */
#define NEIGHBOURS 16
#define PROMPT_PERCENT 60

static int read_log(struct jit_snapshots *all, const char *path, uid_t owner, bool force,
		    struct jit_diag *diag)
{
	struct jit_file file = { 0 };
	int err = jit_file__open(&file, path);

	if (err && err != -ENOMEM)
		jit_diag__warn(diag, "frames-lost", "%s is skipped: %s", path, jit_file_error(err));
	else if (!err && (force || file.st.st_uid == owner || file.st.st_uid == geteuid()))
		err = jit_snapshots__read(all, file.data, file.size);
	if (err == -EINVAL && file.path)
		jit_diag__warn(diag, "frames-lost",
			       "%s is damaged or cut short, so later samples lack their interpreted frames",
			       path);
	jit_file__close(&file);
	return err == -ENOMEM ? err : 0;
}

static int read_folder(struct jit_snapshots *all, const char *path, uid_t owner, bool force,
		       struct jit_diag *diag)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	char log[PATH_MAX];
	int err = !folder && errno == ENOMEM ? -ENOMEM : 0;

	while (folder && !err && (entry = readdir(folder))) {
		if (!fnmatch(JIT_SNAPSHOTS_PATTERN, entry->d_name, 0) &&
		    jit_path(log, "%s/%s", path, entry->d_name))
			err = read_log(all, log, owner, force, diag);
	}
	if (folder)
		closedir(folder);
	return err;
}

/* The place in the sorted list of the first snapshot of @tid that is not before @time. */
static size_t place_of(const struct jit_snapshots *all, uint32_t tid, uint64_t time)
{
	size_t first = tid ? jit_array__count_up_to(&all->list, moment.tid, tid - 1) : 0;
	size_t end = jit_array__count_up_to(&all->list, moment.tid, tid);

	return first + jit_count_up_to(all->list.at + first, end - first, sizeof(*all->list.at),
				       offsetof(struct jit_taken, moment.time), jit_sub_capped(time, 1));
}

static struct jit_taken *next_after(const struct jit_snapshots *all, size_t place, uint32_t tid,
				    uint64_t time)
{
	struct jit_taken *taken = all->list.at + place;

	return place < all->list.count && taken->moment.tid == tid &&
	       taken->moment.time - time <= MAX_DELAY ? taken : NULL;
}

static int measure_delays(struct jit_snapshots *all, struct jit_recording *recording,
			  struct jit_diag *diag)
{
	struct jit_reader reader;
	struct jit_record record;
	struct jit_sample sample;

	jit_reader__init(&reader, recording, diag);
	reader.task = "matching frames";
	while (jit_reader__next(&reader, &record)) {
		struct jit_taken *taken;

		/* A wait's sample is taken at the switch itself, so it says nothing of the readers. */
		if (record.type != JIT_RECORD_SAMPLE || !jit_sample__read(&sample, recording, &record) ||
		    jit_waits__has_event(recording, sample.attr))
			continue;
		taken = next_after(all, place_of(all, sample.tid, sample.time), sample.tid, sample.time);
		if (taken)
			taken->delay = jit_min(taken->delay, taken->moment.time - sample.time);
	}
	return jit_reader__finish(&reader, 0);
}

/* How long the kernel takes over a sample differs by machine. Twice its median covers nearly all. */
static uint64_t find_prompt(const struct jit_snapshots *all)
{
	uint32_t counts[MAX_PROMPT / DELAY_UNIT] = { 0 }, total = 0, seen = 0;
	uint64_t median = 0;

	jit_array__for_each(taken, &all->list) {
		if (taken->delay < MAX_PROMPT) {
			counts[taken->delay / DELAY_UNIT]++;
			total++;
		}
	}
	while (2 * (uint64_t)seen < total)
		seen += counts[median++];
	return jit_min(2 * median * DELAY_UNIT, MAX_PROMPT);
}

static void judge_neighbourhoods(struct jit_snapshots *all)
{
	struct jit_taken *list = all->list.at;

	for (uint32_t i = 0; i < all->list.count; i++) {
		uint32_t prompt = 0, count = 0;

		for (uint32_t at = jit_sub_capped(i, NEIGHBOURS);
		     at < all->list.count && at <= i + NEIGHBOURS; at++) {
			prompt += list[at].delay <= all->prompt;
			count += list[at].delay != JIT_NONE;
		}
		list[i].is_among_prompt = 100 * prompt >= PROMPT_PERCENT * count;
	}
}

int jit_snapshots__find(struct jit_snapshots *all, struct jit_recording *recording,
			const struct jit_input_opts *opts, struct jit_diag *diag)
{
	int err = 0;

	if (!recording->timed || !recording->attrs.at->monotonic)
		return 0;
	for (size_t i = 0; i < opts->nr_search_dirs && !err; i++)
		err = read_folder(all, opts->search_dirs[i], recording->parts->file.st.st_uid,
				  opts->force, diag);
	jit_intern__free(&all->node_keys);
	if (err || !all->list.count)
		return err;
	if (jit_array__sort(&all->list, moment.time) || jit_array__sort(&all->list, moment.tid))
		return -ENOMEM;
	err = measure_delays(all, recording, diag);
	all->prompt = find_prompt(all);
	judge_neighbourhoods(all);
	jit_diag__note(diag, "%u snapshots of interpreted frames; those within %u us of a sample join it",
		       all->list.count, (unsigned int)(all->prompt / DELAY_UNIT));
	return err;
}

struct jit_snapshot_match jit_snapshots__match(const struct jit_snapshots *all, uint32_t tid,
					       uint64_t time, bool is_wait)
{
	size_t place = place_of(all, tid, time);
	const struct jit_taken *taken = next_after(all, place, tid, time);
	struct jit_snapshot_match match = { .taken = taken };

	for (size_t at = jit_sub_capped(place, 1); at <= place && at < all->list.count; at++)
		match.has_neighbour |= all->list.at[at].moment.tid == tid && all->list.at[at].node != JIT_NONE;
	match.is_same_moment = taken && (taken->moment.flags & JIT_SNAPSHOT_STILL) &&
			       taken->moment.since <= time &&
			       (is_wait || (taken->moment.time - time <= all->prompt && taken->is_among_prompt));
	return match;
}
