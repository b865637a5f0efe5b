// SPDX-License-Identifier: GPL-2.0
#include "resolve.h"

#include <inttypes.h>

#include "../symbols/cache.h"
#include "events.h"
#include "resolved-image.h"
#include "resolved-records.h"

/* Every profile has a few cut stacks, which don't change what it says. */
#define CUT_PERCENT 5
#define CUT_STACKS 20

int jit_resolve__check(const struct jit_recording *recording, struct jit_diag *diag)
{
	jit_array__for_each(attr, &recording->attrs) {
		if (attr->read_format >= JIT_READ_FIRST_UNKNOWN ||
		    attr->branch_type >= JIT_BRANCH_FIRST_UNKNOWN)
			return jit_diag__error(diag, -EINVAL,
					       "%s: its samples have fields that are newer than this program, so their stacks can't be rewritten; leave out --jit-stacks",
					       recording->path);
	}
	return 0;
}

static void warn_of_gaps(const struct jit_resolution *resolution, struct jit_diag *diag)
{
	const struct jit_analysis *analysis = resolution->stacks.analysis;
	uint64_t lost = analysis->sideband.lost, deep = resolution->ends[JIT_STACK_CUT];
	uint64_t cut = resolution->samples - resolution->ends[JIT_STACK_WHOLE];

	jit_dsos__warn_of_missing(&resolution->stacks.locations.dsos, diag);
	if (!resolution->samples)
		jit_diag__warn(diag, "no-samples", "no sample was taken; %s",
			       "record for longer, or more often with -F");
	if (lost)
		jit_diag__warn(diag, "samples-lost",
			       "perf lost %" PRIu64 " sample%s or other record%s, "
			       "as its buffer was full",
			       lost, jit_plural(lost), jit_plural(lost));
	if (!cut)
		return;
	if (cut < CUT_STACKS || cut * 100 < resolution->samples * CUT_PERCENT)
		jit_diag__note(diag, "%" PRIu64 " of %" PRIu64 " stacks are cut", cut,
			       resolution->samples);
	else if (deep * 2 > cut)
		jit_diag__warn(diag, "stacks-deep",
			       "%" PRIu64 " of %" PRIu64 " stacks are cut, most as they are deeper "
			       "than the samples' copies; perf jit check tells what would help",
			       cut, resolution->samples);
	else
		jit_diag__say(diag, "%" PRIu64 " of %" PRIu64 " stacks are cut; %s", cut,
			      resolution->samples, "perf jit check tells where and why");
}

static int report_scratch(const struct jit_resolve *job, int err, struct jit_diag *diag)
{
	if (!err || err == -ENOMEM || err == -EINTR || diag->errors)
		return err;
	return jit_diag__error(diag, err, "cannot write %s: a scratch file in %s: %s",
			       job->opts->output, job->scratch_folder, strerror(-err));
}

static int write_image(struct jit_resolve *job, struct jit_resolution *resolution,
		       struct jit_image *image, struct jit_diag *diag)
{
	struct jit_cache cache;
	int err = jit_resolved_image__write(resolution, job->images_folder, image, &job->functions,
					    diag);

	if (err)
		return err;
	job->images = 1;
	jit_cache__init(&cache, job->opts->buildid_dir);
	jit_cache__add(&cache, image->file.path, &image->file.build_id, diag);
	return 0;
}

static int write_output(struct jit_resolve *job, struct jit_resolution *resolution,
			const struct jit_image *image, struct jit_diag *diag)
{
	const struct jit_recording *recording = &job->analysis->recording;
	struct jit_rewrite rewrite;
	int err = jit_rewrite__begin(&rewrite, recording, job->scratch_folder);

	if (!err)
		err = jit_resolved_records__write(&rewrite, resolution, image, job->additions,
						  diag);
	err = report_scratch(job, err, diag);
	/* It is no longer needed, and the output may want its room on the disk. */
	jit_spool__free(&resolution->spool);
	jit_events__list_images(job->additions, recording, &job->analysis->sideband.processes,
				image, job->images);
	if (!err)
		err = jit_recording__write(&rewrite.to, job->additions, job->opts->output, diag);
	jit_rewrite__free(&rewrite);
	return err;
}

int jit_resolve__write(struct jit_resolve *job, struct jit_diag *diag)
{
	struct jit_resolution resolution;
	struct jit_image image = { 0 };
	int err = jit_resolution__walk(&resolution, job->analysis, job->input, job->usage,
				       job->scratch_folder, diag);

	err = report_scratch(job, err, diag);
	if (!err && resolution.samples)
		err = write_image(job, &resolution, &image, diag);
	if (!err)
		err = write_output(job, &resolution, &image, diag);
	if (!err)
		warn_of_gaps(&resolution, diag);
	free(image.file.path);
	jit_resolution__free(&resolution);
	return err;
}
