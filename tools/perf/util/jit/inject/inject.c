// SPDX-License-Identifier: GPL-2.0
/* perf inject --jit, from top to bottom. */
#include "../../jit.h"
#include "../stacks/resolved.h"
#include "../symbols/keep.h"
#include "events.h"
#include "images.h"
#include "resolve.h"
#include "scan.h"
#include "summary.h"

struct injection {
	const struct jit_inject_opts *opts;
	struct jit_input_opts input;
	struct jit_diag *diag;
	char *images_folder;
	struct jit_analysis analysis;
	struct jit_usage usage;
	struct jit_annexes annexes;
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

	if (opts->images_dir)
		return strdup(opts->images_dir);
	while (name < &names[2] && has_no_folder(*name))
		name++;
	return jit_path__images_folder(*name);
}

static int mark_what_samples_touch(struct injection *job)
{
	struct jit_analysis *analysis = &job->analysis;
	const struct jit_processes *processes = &analysis->sideband.processes;
	const char *opaque = analysis->sideband.opaque;
	int err = jit_usage__init(&job->usage, processes);

	if (!err)
		err = jit_recording__scan(&analysis->recording, processes, &job->usage,
					  &job->annexes, &job->rounds, job->diag);
	if (err)
		return err;
	if (opaque)
		jit_diag__note(job->diag, "%s %s, so all code is taken", analysis->recording.path,
			       opaque);
	if ((opaque || job->opts->all || job->opts->per_function) &&
	    !jit_usage__touch_all(&job->usage, processes))
		return jit_diag__error(job->diag, -E2BIG,
				       "%s: to map all code in every process, and again after each mmap, takes over 8 million steps; %s",
				       analysis->recording.path,
				       opaque ? "record fewer processes" :
				       "leave out --jit-all and --jit-per-function");
	return jit_usage__finish(&job->usage);
}

static int write_images(struct injection *job)
{
	bool has_stacks = !job->opts->stacks &&
			  (jit_recording__sample_type(&job->analysis.recording) &
			   JIT_SAMPLE_STACK_USER);
	enum jit_layout layout = has_stacks ? JIT_LAYOUT_DISJOINT : JIT_LAYOUT_COMPACT;
	const struct jit_images_opts opts = {
		.folder = job->images_folder,
		.beside_dumps = !job->opts->images_dir,
		.buildid_dir = job->opts->buildid_dir,
		.with_unwinding = has_stacks,
		.keeps_bytes = job->analysis.sideband.opaque ||
			       (jit_recording__sample_type(&job->analysis.recording) &
				JIT_SAMPLE_BRANCH_STACK),
		.annexes = &job->annexes,
	};
	int err;

	if (job->opts->per_function)
		layout = JIT_LAYOUT_PER_FUNCTION;
	err = jit_plan__build(&job->plan, &job->usage, &job->analysis.sideband.processes, layout);
	if (!err)
		err = jit_annexes__place(&job->annexes, &job->plan);
	if (!err)
		err = jit_images__write(&job->plan, &opts, job->diag);
	return err;
}

/* Writes images of the code that samples touch, and the records that map them where it ran. */
static int add_images(struct injection *job)
{
	int err = mark_what_samples_touch(job);

	if (!err)
		err = write_images(job);
	if (!err)
		err = jit_mmaps__plan(&job->mmaps, &job->usage, &job->plan);
	return err ? err : jit_events__add(&job->additions, &job->mmaps, &job->plan,
					   &job->analysis.recording, &job->rounds);
}

static int inject_plainly(struct injection *job)
{
	int err = add_images(job);

	if (!err)
		err = jit_recording__write(&job->analysis.recording, &job->additions,
					   job->opts->output, job->diag);
	if (!err)
		jit_summary__print(&job->analysis, &job->usage, job->plan.slots.count,
				   job->plan.images.count, job->diag);
	return err;
}

/* Branches and traces hold true addresses of code, so those still need images in their place. */
static bool needs_true_addresses(const struct injection *job)
{
	return job->opts->all || job->analysis.sideband.opaque ||
	       (jit_recording__sample_type(&job->analysis.recording) & JIT_SAMPLE_BRANCH_STACK);
}

static int resolve_stacks(struct injection *job)
{
	char scratch[PATH_MAX];
	struct jit_resolve resolve = {
		.analysis = &job->analysis,
		.input = &job->input,
		.opts = job->opts,
		.images_folder = job->images_folder,
		.scratch_folder = scratch,
		.additions = &job->additions,
		.usage = needs_true_addresses(job) ? NULL : &job->usage,
	};
	int err = jit_resolve__check(&job->analysis.recording, job->diag);

	if (has_no_folder(job->opts->output))
		jit_path(scratch, "%s", getenv("TMPDIR") ?: P_tmpdir);
	else
		jit_path__folder(scratch, job->opts->output);
	if (!err && resolve.usage)
		err = jit_usage__init(&job->usage, &job->analysis.sideband.processes);
	else if (!err)
		err = add_images(job);
	if (!err)
		err = jit_resolve__write(&resolve, job->diag);
	if (!err && resolve.usage)
		err = jit_usage__finish(&job->usage);
	if (!err)
		jit_summary__print(&job->analysis, &job->usage, resolve.functions,
				   job->plan.images.count + resolve.images, job->diag);
	return err;
}

static int inject(struct injection *job)
{
	const struct jit_recording *recording = &job->analysis.recording;
	const struct jit_process *process;
	int err = jit_recording__check_output(recording, job->opts->output, job->diag);

	jit_additions__init(&job->additions, recording);
	if (!err && job->opts->keep_files)
		err = jit_files__keep(&job->analysis, &job->input, job->opts->buildid_dir,
				      job->diag);
	if (!err && job->opts->cpu_time.kernel) {
		jit_cpu_time__append(&job->additions.records, &job->opts->cpu_time);
		err = jit_additions__place(&job->additions, 0,
					   recording->parts->base + recording->parts->end);
	}
	if (err)
		return err;
	if (!jit_resolved__mapping(&job->analysis.sideband.processes, &process)) {
		if (jit_events__restore_files(&job->additions, recording,
					      &job->analysis.sideband.processes))
			return -ENOMEM;
		return job->opts->stacks ? resolve_stacks(job) : inject_plainly(job);
	}
	err = jit_recording__write(recording, &job->additions, job->opts->output, job->diag);
	if (!err)
		jit_diag__say(job->diag,
			      "the stacks of %s are resolved already, so nothing was added%s",
			      recording->path, job->opts->nr_search_dirs ?
			      "; other logs can only go with the original recording" : "");
	return err;
}

int jit_inject(const struct jit_inject_opts *opts, struct jit_diag *diag)
{
	struct injection job = {
		.opts = opts,
		.input = {
			.input = opts->input,
			.search_dirs = opts->search_dirs,
			.nr_search_dirs = opts->nr_search_dirs,
			.force = opts->force,
			.ended = opts->ended,
			.no_source_maps = opts->no_source_maps,
		},
		.diag = diag,
	};
	int err = jit_analysis__load(&job.analysis, &job.input, diag);

	job.images_folder = jit_inject__images_dir(opts);
	if (!err)
		err = job.images_folder ? inject(&job) : -ENOMEM;

	free(job.images_folder);
	jit_additions__free(&job.additions);
	jit_array__free(&job.mmaps.list);
	jit_plan__free(&job.plan);
	jit_array__free(&job.rounds.list);
	jit_annexes__free(&job.annexes);
	jit_usage__free(&job.usage);
	jit_analysis__free(&job.analysis);
	return jit_diag__conclude(diag, err);
}
