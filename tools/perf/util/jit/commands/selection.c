// SPDX-License-Identifier: GPL-2.0
#include "selection.h"

#include <inttypes.h>

#include "../profile/import.h"
#include "../profile/pprof-run.h"
#include "../profile/wall.h"
#include "span.h"

static int check_ids(const struct jit_words *words, struct jit_table *ids, const char *command,
		     struct jit_diag *diag)
{
	jit_array__for_each(word, &words->list) {
		for (const char *rest = *word; rest;) {
			pid_t id = jit_args__take_id(&rest);

			if (id < 0)
				return jit_args__refuse(diag, command, "'%s' is not a list of ids", *word);
			if (jit_diag__conclude(diag, jit_table__set(ids, id, 0)))
				return EXIT_FAILURE;
		}
	}
	return JIT_GO_ON;
}

static int check_span(const char *text, struct jit_filter *filter, const char *command,
		      struct jit_diag *diag)
{
	if (!text || jit_span__parse(text, filter))
		return JIT_GO_ON;
	return jit_args__refuse(diag, command, "'%s' is not a span of seconds like 1.5,4, or of %s", text,
				"dates like 2026-03-01T10:00,2026-03-01T10:15");
}

static uint32_t count_pipes(const struct jit_words *paths)
{
	uint32_t count = 0;

	jit_array__for_each(path, &paths->list)
		count += !strcmp(*path, "-");
	return count;
}

static int check_options(struct jit_selection *selection, const char *command, struct jit_diag *diag)
{
	struct jit_profile_opts *opts = &selection->profile;
	int status = check_ids(&selection->pids, &opts->filter.pids, command, diag);

	if (status == JIT_GO_ON)
		status = check_ids(&selection->tids, &opts->filter.tids, command, diag);
	if (status == JIT_GO_ON)
		status = check_span(selection->times, &opts->filter, command, diag);
	selection->base_filter = opts->filter;
	if (status == JIT_GO_ON)
		status = check_span(selection->base_times, &selection->base_filter, command, diag);
	if (status != JIT_GO_ON)
		return status;
	/* Two stretches of one folder need not name it twice. */
	if (selection->base_times && !selection->bases.list.count) {
		jit_array__for_each(input, &selection->inputs.list)
			jit_words__add(&selection->bases, *input);
		if (!selection->inputs.list.count)
			jit_words__add(&selection->bases, "perf.data");
	}
	selection->finish.only_users = selection->frames && !strcmp(selection->frames, "user");
	selection->finish.plain_names = selection->finish.only_users;
	if (selection->frames && !selection->finish.only_users && strcmp(selection->frames, "all"))
		return jit_args__refuse(diag, command, "--frames takes user or all, not '%s'",
					selection->frames);
	if (count_pipes(&selection->inputs) + count_pipes(&selection->bases) > 1)
		return jit_args__refuse(diag, command, "standard input can be read only once");
	if (!selection->inputs.list.count)
		jit_words__add(&selection->inputs, "perf.data");
	opts->input.search_dirs = selection->search_dirs.list.at;
	opts->input.nr_search_dirs = selection->search_dirs.list.count;
	opts->input.skip_injected = true;
	opts->wanted.of_jit = selection->no_inline ? 0 : JIT_WANT_INLINES;
	opts->wanted.of_native = opts->wanted.of_jit;
	if (jit_diag__conclude(diag, selection->inputs.failed || selection->bases.failed ? -ENOMEM : 0))
		return EXIT_FAILURE;
	return JIT_GO_ON;
}

int jit_selection__parse(struct jit_selection *selection, const struct jit_syntax *syntax, int argc,
			 char **argv, struct jit_diag *diag)
{
	const struct jit_option shared[] = {
		{ "input", 'i', .words = &selection->inputs, .takes_more = true },
		{ "event", 'e', .text = &selection->event_name },
		{ "pid", .words = &selection->pids },
		{ "tid", .words = &selection->tids },
		{ "thread", .text = &selection->profile.filter.thread },
		{ "time", .text = &selection->times },
		{ "frames", .text = &selection->frames },
		{ "no-inline", .flag = &selection->no_inline },
		{ "jit-search", .words = &selection->search_dirs },
		{ "jit-no-source-maps", .flag = &selection->profile.input.no_source_maps },
		{ "force", 'f', .flag = &selection->profile.input.force },
		{ "quiet", 'q', .level = &diag->verbosity, .to = -1 },
		{ 0 },
	};
	struct jit_option table[JIT_MAX_OPTIONS + 1] = { 0 };
	const struct jit_syntax whole = { syntax->usage, table, syntax->operand };
	int count = 0, status;

	for (const struct jit_option *own = syntax->options; own->name && count < JIT_MAX_OPTIONS; own++)
		table[count++] = *own;
	for (const struct jit_option *row = shared; row->name && count < JIT_MAX_OPTIONS; row++)
		table[count++] = *row;
	status = jit_args__parse(&whole, argc, argv, diag);
	return status == JIT_GO_ON ? check_options(selection, argv[0], diag) : status;
}

void jit_selection__want_lines(struct jit_selection *selection)
{
	selection->profile.wanted.of_jit |= JIT_WANT_LINES;
	selection->profile.wanted.of_native |= JIT_WANT_LINES;
}

/* Stripped libraries are no news, but these are frames that the user would expect a name for. */
static bool lacks_expected_name(const struct jit_frame *frame)
{
	return frame->naming == JIT_UNNAMED_UNDESCRIBED || frame->naming == JIT_UNNAMED_IMAGE_GONE;
}

static void warn_of_gaps(const struct jit_profile *profile, struct jit_diag *diag)
{
	const char *path = profile->opts.input.input;
	uint64_t samples = 0, unnamed = 0;
	struct jit_buf room = { 0 };

	jit_array__for_each(entry, &profile->entries) {
		samples += entry->samples;
		if (lacks_expected_name(jit_profile__top(profile, entry->key.stack)))
			unnamed += entry->samples;
	}
	if (unnamed * 100 > samples)
		jit_diag__warn(diag, "unnamed",
			       "%" PRIu64 " of %" PRIu64 " sample%s fell in JIT code that has no name; "
			       "'perf jit check -i %s' says why",
			       unnamed, samples, jit_plural(samples),
			       strcmp(path, "-") ? jit_shell_word(&room, path) : "FILE");
	jit_buf__free(&room);
	jit_dsos__warn_of_missing(&profile->walker.locations.dsos, diag);
	if (samples && profile->analysis.sideband.lost * 100 > samples)
		jit_diag__warn(diag, "lost",
			       "perf lost %" PRIu64 " samples beside the %" PRIu64
			       " that are drawn; record with a larger -m or a lower -F",
			       profile->analysis.sideband.lost, samples);
}

static int read_pprof(struct jit_selection *selection, const char *path, bool is_base,
		      struct jit_diag *diag)
{
	const struct jit_pprof_opts opts = {
		.filter = is_base ? &selection->base_filter : &selection->profile.filter,
		.column = selection->event_name, .is_base = is_base, .no_inline = selection->no_inline,
		.keep_samples = selection->profile.keep_samples,
		.slice_times = selection->profile.slice_times,
		.keep_labels = selection->keep_labels, .keep_dates = selection->as_rows,
	};

	return jit_diag__conclude(diag, jit_dataset__import_pprof(&selection->data, path, &opts, diag));
}

static int read_run(struct jit_selection *selection, const char *path, bool is_base,
		    struct jit_diag *diag)
{
	struct jit_profile_opts opts = selection->profile;
	struct jit_profile profile;
	int err;

	if (jit_path__has_pprof(path))
		return read_pprof(selection, path, is_base, diag);
	opts.input.input = path;
	if (is_base)
		opts.filter = selection->base_filter;
	/* The progress line must be gone before anything is printed. */
	err = jit_diag__conclude(diag, jit_profile__read(&profile, &opts, diag));
	if (!err) {
		warn_of_gaps(&profile, diag);
		err = jit_dataset__import(&selection->data, &profile, is_base);
	}
	jit_profile__free(&profile);
	return err;
}

static const char *event_name(const struct jit_dataset *data, uint32_t event)
{
	return jit_dataset__text(data, data->events.at[event].name).data;
}

/* "cycles" also finds "cycles:u" and "cycles/period=1000/". */
static bool is_named(const char *name, const char *wanted)
{
	return !strncmp(name, wanted, strlen(wanted)) && strchr(":/", name[strlen(wanted)]);
}

/* Samples of different events do not add up, so a view shows one. */
static uint32_t choose_event(const struct jit_dataset *data, const char *wanted)
{
	const struct jit_data_event *events = data->events.at;
	uint32_t best = JIT_NONE;

	for (uint32_t i = 0; i < data->events.count; i++) {
		if (!events[i].sampled[0] || (wanted && !is_named(event_name(data, i), wanted)))
			continue;
		if (wanted && !strcmp(event_name(data, i), wanted))
			return i;
		if (best == JIT_NONE || events[i].sampled[0] > events[best].sampled[0])
			best = i;
	}
	return best;
}

static void list_other_events(const struct jit_selection *selection, struct jit_diag *diag)
{
	const struct jit_dataset *data = &selection->data;

	for (uint32_t i = 0; i < data->events.count; i++) {
		uint64_t samples = data->events.at[i].sampled[0];

		if (samples && i != selection->event &&
		    (selection->event == JIT_NONE || !selection->event_name))
			jit_diag__say(diag, "-e %s draws the %" PRIu64 " sample%s of that event",
				      event_name(data, i), samples, jit_plural(samples));
	}
}

static int report_empty(const struct jit_selection *selection, const char *path, bool has_more,
			const char *event, struct jit_diag *diag)
{
	return jit_diag__error(diag, -ENODATA, "%s%s no samples%s%s%s", path,
			       has_more ? " and the others have" : " has", event ? " of " : "",
			       event ? event : "",
			       jit_filter__is_set(&selection->base_filter) ?
			       " that pass the filters" : "");
}

/* A run without samples would pass for a fast one, so none can be compared. */
static int check_runs(const struct jit_selection *selection, struct jit_diag *diag)
{
	const struct jit_dataset *data = &selection->data;
	uint32_t next = 0;

	jit_array__for_each(entry, &data->entries)
		next += entry->run == next && entry->event == selection->event;
	if (next == data->runs.count)
		return 0;
	return report_empty(selection, jit_dataset__text(data, data->runs.at[next].name).data, false,
			    event_name(data, selection->event), diag);
}

int jit_selection__read(struct jit_selection *selection, struct jit_diag *diag)
{
	int err = 0;

	/* A function keeps the name that it has in the first run, so the base comes last. */
	for (uint32_t i = 0; i < selection->inputs.list.count && !err; i++)
		err = read_run(selection, selection->inputs.list.at[i], false, diag);
	for (uint32_t i = 0; i < selection->bases.list.count && !err; i++)
		err = read_run(selection, selection->bases.list.at[i], true, diag);
	if (!err)
		err = jit_dataset__add_wall(&selection->data);
	if (err)
		return err;
	selection->event = choose_event(&selection->data, selection->event_name);
	/* An idle interval is no failure for whoever uploads its rows. */
	if (selection->as_rows && !selection->data.entries.count)
		return 0;
	if (selection->event == JIT_NONE)
		err = report_empty(selection, selection->inputs.list.at[0],
				   selection->inputs.list.count > 1, selection->event_name, diag);
	else if (selection->bases.list.count)
		err = check_runs(selection, diag);
	list_other_events(selection, diag);
	return err ? err : jit_dataset__finish(&selection->data, selection->finish);
}

void jit_selection__say_written(const struct jit_selection *selection, const char *path,
				struct jit_diag *diag)
{
	uint64_t samples;

	if (!strcmp(path, "-"))
		return;
	if (selection->event == JIT_NONE) {
		jit_diag__say(diag, "wrote %s: no samples", path);
		return;
	}
	samples = selection->data.events.at[selection->event].sampled[0];
	jit_diag__say(diag, "wrote %s: %" PRIu64 " sample%s of %s", path, samples,
		      jit_plural(samples), event_name(&selection->data, selection->event));
}

void jit_selection__free(struct jit_selection *selection)
{
	jit_array__free(&selection->inputs.list);
	jit_array__free(&selection->bases.list);
	jit_array__free(&selection->search_dirs.list);
	jit_array__free(&selection->pids.list);
	jit_array__free(&selection->tids.list);
	jit_filter__free(&selection->profile.filter);
	jit_dataset__free(&selection->data);
}
