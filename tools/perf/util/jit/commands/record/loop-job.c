// SPDX-License-Identifier: GPL-2.0
#include "loop-job.h"

#include <malloc.h>
#include <unistd.h>

#include "../../base/clock.h"
#include "../../base/draft.h"
#include "../../base/gzip.h"
#include "../../base/hash.h"
#include "../../profile/import.h"
#include "../../views/pprof.h"
#include "loop-logs.h"

/* A thread is still sampled for a moment after its exit has been recorded. */
#define EXIT_MARGIN (500 * JIT_MILLISECOND)

struct job {
	struct jit_desk *desk;
	const struct jit_order *order;
	const struct jit_request *request;
	struct jit_diag *to_user;
	struct jit_words places, own_folders;
	struct jit_profile profile;
};

/* What holds for one interval mostly holds for all, so each kind of warning is shown once. */
static void pass_message_on(struct jit_diag *from, enum jit_level level, const char *id,
			    const char *text)
{
	const struct job *job = from->context;
	uint64_t *warned = job->desk->notes->warned, hash = id ? jit_hash(jit_str(id)) | 1 : 0;
	size_t at = 0;

	while (id && at + 1 < JIT_KINDS_OF_WARNING && warned[at] && warned[at] != hash)
		at++;
	if (id && warned[at] == hash)
		return;
	if (id)
		warned[at] = hash;
	jit_diag__send(job->to_user, level == JIT_LEVEL_SUMMARY ? JIT_LEVEL_NOTE : level, id, text);
}

static int add_labels(const struct job *job, struct jit_dataset *data)
{
	int err = jit_dataset__add_label(data, 0, jit_str("host"), jit_str(job->desk->folder->host));

	jit_array__for_each(label, &job->request->loop.labels.list) {
		struct jit_str key = { *label, strcspn(*label, "=") };

		if (!err)
			err = jit_dataset__add_label(data, 0, key, jit_str(*label + key.size + 1));
	}
	return err;
}

static int publish(const struct job *job, const struct jit_buf *bytes, struct jit_diag *diag)
{
	const char *path = job->order->path;
	struct jit_draft draft;
	FILE *file = NULL;
	int err = 0;

	if (!jit_draft__open(&draft, job->desk->folder->path, 0600))
		file = fdopen(draft.fd, "w");
	if (file)
		err = jit_gzip__write(bytes, file, diag);
	if (!err && (!file || fflush(file) || ferror(file) || fdatasync(draft.fd) ||
		     jit_draft__create(&draft, path)))
		err = jit_diag__errno(diag, "cannot write %s", path);
	jit_draft__close(&draft);
	return err;
}

static int write_profile(struct job *job, struct jit_diag *diag)
{
	struct jit_dataset data = { 0 };
	struct jit_buf bytes = { 0 };
	uint32_t event = 0;
	int err = jit_dataset__import(&data, &job->profile, false);

	if (!err) {
		data.runs.at->began = job->order->began;
		data.runs.at->duration = job->order->end - job->order->start;
		err = add_labels(job, &data) ?: jit_dataset__finish(&data, (struct jit_finish_opts){ 0 });
	}
	for (uint32_t i = 0; i < data.events.count; i++) {
		if (data.events.at[i].sampled[0] > data.events.at[event].sampled[0])
			event = i;
	}
	if (!err)
		err = jit_pprof__write(&data, event, &bytes) ?: publish(job, &bytes, diag);
	if (job->profile.analysis.sideband.lost)
		jit_diag__warn(diag, "samples-lost",
			       "perf lost samples for %s, as its buffer was full; give a lower -F or a larger -m",
			       job->order->path);
	jit_buf__free(&bytes);
	jit_dataset__free(&data);
	return err;
}

static int carry_over(struct job *job, struct jit_diag *diag)
{
	const struct jit_file *file = &job->profile.analysis.recording.parts->file;
	size_t size = jit_min(job->order->sideband_size, file->size);
	struct jit_desk *desk = job->desk;
	struct jit_carry carry = { .analysis = &job->profile.analysis, .time = job->order->end - EXIT_MARGIN };
	int err = jit_carry__sift(&carry, jit_cursor(file->data + file->size - size, size, false));

	desk->notes->has_sifted = !err && !ftruncate(desk->sifted, 0) && !lseek(desk->sifted, 0, SEEK_SET) &&
				  !jit_write_all(desk->sifted, carry.records.data, carry.records.size);
	/* Until the recorder has forgotten a process, the next interval would miss its logs. */
	if (desk->notes->has_sifted)
		err = jit_loop_logs__clear(&carry, &job->order->outcome, diag);
	jit_carry__free(&carry);
	return err;
}

static int list_folders(struct job *job)
{
	const char *logs = job->order->outcome.board->workspace->logs;

	jit_array__for_each(folder, &job->request->search_dirs.list)
		jit_words__add(&job->places, *folder);
	jit_words__add(&job->places, logs);
	jit_attached__list(job->desk->attached, &job->places);
	/* Other recordings may share the log of a .NET process that we attached to. */
	jit_words__add(&job->own_folders, logs);
	jit_array__for_each(jvm, &job->desk->attached->jvms)
		jit_words__add(&job->own_folders, jvm->dumps);
	return job->places.failed || job->own_folders.failed ? -ENOMEM : 0;
}

static int read_profile(struct job *job, struct jit_diag *diag)
{
	struct jit_catalogs *catalogs = &job->desk->catalogs;
	struct jit_profile_opts opts = {
		.input = {
			.input = job->order->recording, .ended = jit_now(CLOCK_MONOTONIC),
			.no_source_maps = job->request->inject.no_source_maps,
			.catalogs = catalogs, .shelf = &job->desk->shelf,
		},
		/* Unpacking native debug information would cost more than all the rest. */
		.wanted.of_jit = JIT_WANT_INLINES | JIT_WANT_LINES,
	};
	int err = list_folders(job);

	opts.input.search_dirs = job->places.list.at;
	opts.input.nr_search_dirs = job->places.list.count;
	catalogs->own_folders = job->own_folders.list.at;
	catalogs->nr_own_folders = job->own_folders.list.count;
	catalogs->horizon = jit_sub_capped(job->order->start, EXIT_MARGIN);
	return err ?: jit_profile__read(&job->profile, &opts, diag);
}

static int finish_logs(struct job *job, struct jit_diag *diag)
{
	struct jit_outcome outcome = job->order->outcome;

	if (!job->order->is_last)
		return carry_over(job, diag);
	outcome.outside = &job->order->outside;
	return jit_loop_logs__end(&job->profile.analysis, outcome, &job->desk->notes->has_survivors, diag);
}

void jit_desk__work(struct jit_desk *desk, const struct jit_order *order, struct jit_diag *to_user)
{
	struct job job = { desk, order, order->outcome.board->request, to_user, { }, { }, { } };
	const struct jit_loop_settings *settings = &job.request->loop;
	struct jit_diag diag = { .sink = pass_message_on, .context = &job };
	/* Trimming comes first as well, since that may be what makes room. */
	int err = jit_loop_folder__trim(desk->folder, settings, order->began, &diag) ?:
		  read_profile(&job, &diag);

	if (!jit_diag__conclude(&diag, err)) {
		jit_catalogs__finish(&desk->catalogs, jit_now(CLOCK_MONOTONIC));
		desk->notes->has_written = !jit_diag__conclude(&diag, write_profile(&job, &diag));
		jit_diag__conclude(&diag, finish_logs(&job, &diag) ?:
				   jit_loop_folder__trim(desk->folder, settings, jit_now(CLOCK_REALTIME), &diag));
	}
	jit_profile__free(&job.profile);
	/* They may be half up to date. */
	if (err == -ENOMEM)
		jit_catalogs__free(&desk->catalogs);
	jit_shelf__age(&desk->shelf);
	jit_array__free(&job.places.list);
	jit_array__free(&job.own_folders.list);
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

void jit_desk__clear(struct jit_desk *desk)
{
	jit_catalogs__free(&desk->catalogs);
	jit_shelf__free(&desk->shelf);
}
