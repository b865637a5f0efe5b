// SPDX-License-Identifier: GPL-2.0
/* perf inject --jit, from top to bottom. */
#include "base/heap.h"
#include "outputs/events.h"
#include "outputs/images.h"
#include "recording/scan.h"
#include "summary.h"

struct injection {
	const struct jit_inject_opts *opts;
	struct jit_diag *diag;
	struct jit_analysis analysis;
	struct jit_usage usage;
	struct jit_rounds rounds;
	struct jit_plan plan;
	struct jit_mmaps mmaps;
	struct jit_additions additions;
};

/* Whether there is no place beside @path for images, even if a file is behind it. */
static bool has_no_folder(const char *path)
{
	return jit_path__is_stream(path) || jit_str__starts(jit_str(path), "/dev/fd/") ||
	       jit_str__starts(jit_str(path), "/dev/std");
}

char *jit_inject__images_dir(const struct jit_inject_opts *opts)
{
	const char *names[] = { opts->output, opts->input, "perf.data" }, **name = names;
	struct jit_buf path = { 0 };
	int size;

	if (opts->images_dir)
		return strdup(opts->images_dir);
	while (name < &names[2] && has_no_folder(*name))
		name++;
	for (size = strlen(*name); size > 1 && (*name)[size - 1] == '/';)
		size--;
	jit_buf__printf(&path, "%.*s.jit", size, *name);
	return (char *)path.data;
}

static int mark_what_samples_touch(struct injection *job)
{
	struct jit_analysis *analysis = &job->analysis;
	const struct jit_processes *processes = &analysis->sideband.processes;
	const char *opaque = analysis->sideband.opaque;
	int err = jit_usage__init(&job->usage, processes);

	if (!err)
		err = jit_recording__scan(&analysis->recording, processes, &job->usage, &job->rounds,
					  job->diag);
	if (err)
		return err;
	if (opaque)
		jit_diag__note(job->diag, "%s %s, so all code is taken", analysis->recording.path, opaque);
	if ((opaque || job->opts->all || job->opts->per_function) &&
	    !jit_usage__touch_all(&job->usage, processes))
		return jit_diag__error(job->diag, -E2BIG, "%s: to map all code in every process, and again after each mmap, takes over 8 million steps; %s",
				       analysis->recording.path, opaque ? "record fewer processes" :
				       "leave out --jit-all and --jit-per-function");
	return jit_usage__finish(&job->usage);
}

static int write_images(struct injection *job)
{
	bool has_stacks = jit_recording__sample_type(&job->analysis.recording) & JIT_SAMPLE_STACK_USER;
	enum jit_layout layout = has_stacks ? JIT_LAYOUT_DISJOINT : JIT_LAYOUT_COMPACT;

	if (job->opts->per_function)
		layout = JIT_LAYOUT_PER_FUNCTION;
	return jit_plan__build(&job->plan, &job->usage, &job->analysis.sideband.processes, layout) ?:
	       jit_images__write(&job->plan, has_stacks, job->opts, job->diag);
}

static int write_recording(struct injection *job)
{
	const struct jit_recording *recording = &job->analysis.recording;

	jit_additions__init(&job->additions, recording);
	return jit_mmaps__plan(&job->mmaps, &job->usage, &job->plan) ?:
	       jit_events__add(&job->additions, &job->mmaps, &job->plan, recording, &job->rounds) ?:
	       jit_recording__write(recording, &job->additions, job->opts->output, job->diag);
}

int jit_inject(const struct jit_inject_opts *opts, struct jit_diag *diag)
{
	struct injection job = { .opts = opts, .diag = diag };
	/* Past a limit on file sizes, fail with a message rather than die. */
	void (*on_limit)(int) = signal(SIGXFSZ, SIG_IGN);
	int err;

	jit_heap__prepare();
	err = jit_analysis__load(&job.analysis, opts, diag);
	if (!err)
		err = jit_recording__check_output(&job.analysis.recording, opts->output, diag);
	if (!err)
		err = mark_what_samples_touch(&job);
	if (!err)
		err = write_images(&job);
	if (!err)
		err = write_recording(&job);
	if (!err)
		jit_summary__print(&job.analysis, &job.usage, &job.plan, diag);

	jit_additions__free(&job.additions);
	jit_array__free(&job.mmaps.list);
	jit_plan__free(&job.plan);
	jit_array__free(&job.rounds.list);
	jit_usage__free(&job.usage);
	jit_analysis__free(&job.analysis);
	signal(SIGXFSZ, on_limit);
	return jit_diag__conclude(diag, err);
}
