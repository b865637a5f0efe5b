// SPDX-License-Identifier: GPL-2.0
#include "report.h"

#include <math.h>

#include "choose.h"

/* What is followed from run to run. Each is by whether the runs are of the base. */
struct history {
	struct jit_series self[2], total[2];
};

struct builder {
	struct jit_report *report;
	const struct jit_dataset *data;
	struct jit_tally tally;
	struct jit_report_rows functions;	/* by number, until those without samples are dropped */
	struct jit_report_rows lines;		/* of all functions */
	bool *is_users;				/* by function */
};

struct ranking {
	const struct jit_dataset *data;
	double (*measure)(const struct jit_report_row *row);
};

static double self_of(const struct jit_report_row *row)
{
	return row->amount.self;
}

static double total_of(const struct jit_report_row *row)
{
	return row->amount.total;
}

static double growth_of(const struct jit_report_row *row)
{
	return row->self.after - row->self.before;
}

static double change_of(const struct jit_report_row *row)
{
	return fabs(growth_of(row));
}

static int compare_ranks(const void *a, const void *b, void *context)
{
	const struct ranking *ranking = context;
	const struct jit_report_row *one = a, *other = b;
	double lead = ranking->measure(one) - ranking->measure(other);

	if (lead != 0)
		return lead > 0 ? -1 : 1;
	return strcmp(jit_dataset__label(ranking->data, one->key).data,
		      jit_dataset__label(ranking->data, other->key).data);
}

/* Sorts functions with the most first, and keeps the @top that have any. */
static void rank(struct jit_report_rows *rows, const struct jit_dataset *data,
		 double (*measure)(const struct jit_report_row *row), uint32_t top)
{
	struct ranking ranking = { data, measure };

	if (rows->list.count)
		qsort_r(rows->list.at, rows->list.count, sizeof(*rows->list.at), compare_ranks,
			&ranking);
	rows->list.count = jit_min(rows->list.count, top);
}

static struct jit_report_row new_row(uint32_t key)
{
	return (struct jit_report_row){ .key = key, .file = JIT_NONE };
}

/* Fills the empty @rows with a row for each key below @count, by the tally's keys. */
static int add_up(struct builder *builder, uint32_t count, struct jit_report_rows *rows)
{
	struct jit_amount *amounts = jit_tally__add_up(&builder->tally, count);
	int err = amounts ? 0 : -ENOMEM;

	for (uint32_t i = 0; i < count && !err; i++) {
		if (i == rows->list.count)
			err = jit_array__push(&rows->list, new_row(i));
		if (!err)
			rows->list.at[i].amount = amounts[i];
	}
	free(amounts);
	return err;
}

static void drop_empty(struct jit_report_rows *rows)
{
	uint32_t kept = 0;

	jit_array__for_each(row, &rows->list) {
		if (row->amount.total > 0 || row->total.before > 0)
			rows->list.at[kept++] = *row;
	}
	rows->list.count = kept;
}

/* A line is one key, in whichever ways it ran. @ids has room for each frame's. */
static int number_lines(struct builder *builder, uint32_t *ids)
{
	struct jit_intern keys = { 0 };
	int added = 0;

	for (uint32_t i = 0; i < builder->data->frames.count && added >= 0; i++) {
		const struct jit_data_frame *frame = &builder->data->frames.at[i];
		const uint32_t key[] = { frame->function, frame->file, frame->line };
		struct jit_report_row row = { .key = key[0], .file = key[1], .line = key[2] };

		added = jit_intern__add(&keys, (struct jit_str){ (const char *)key, sizeof(key) },
					&ids[i]);
		if (added > 0)
			added = jit_array__push(&builder->lines.list, row);
	}
	jit_intern__free(&keys);
	return added < 0 ? added : 0;
}

static int count_lines(struct builder *builder)
{
	const struct jit_dataset *data = builder->data;
	uint32_t *ids = calloc(data->frames.count + 1UL, sizeof(*ids));
	int err = ids ? number_lines(builder, ids) : -ENOMEM;

	for (uint32_t i = 0; i < data->stacks.nodes.count && !err; i++)
		builder->tally.keys[i] = ids[data->stacks.nodes.at[i].label];
	free(ids);
	return err ? err : add_up(builder, builder->lines.list.count, &builder->lines);
}

static int count_functions(struct builder *builder)
{
	const struct jit_dataset *data = builder->data;

	for (uint32_t i = 0; i < data->stacks.nodes.count; i++) {
		builder->tally.keys[i] = jit_dataset__top(data, i)->function;
		builder->is_users[builder->tally.keys[i]] |= data->states[i].is_users;
	}
	return add_up(builder, data->functions.count, &builder->functions);
}

/* @histories has one for each function, then one for each activity, and last one for the whole. */
static int follow_run(struct builder *builder, uint32_t run, struct history *histories)
{
	const struct jit_tally *tally = &builder->tally;
	uint32_t count = builder->data->functions.count;
	bool side = builder->data->runs.at[run].is_base;
	struct jit_amount *amounts;
	double period;

	jit_tally__take(&builder->tally, builder->report->opts.event, run, 1);
	period = tally->weight / fmax(tally->samples, 1);
	amounts = jit_tally__add_up(tally, count);
	if (!amounts)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		jit_series__add(&histories[i].self[side], amounts[i].self, period);
		jit_series__add(&histories[i].total[side], amounts[i].total, period);
	}
	for (int i = 0; i < JIT_ACTIVITIES; i++)
		jit_series__add(&histories[count + i].total[side], tally->activities[i], period);
	jit_series__add(&histories[count + JIT_ACTIVITIES].total[side], tally->weight, period);
	free(amounts);
	return 0;
}

static struct jit_change change_in(const struct jit_report *report, const struct jit_series *sides)
{
	return jit_change(&sides[true], report->base_runs, &sides[false], report->runs);
}

/* The tally's keys must be the functions. */
static int compare_runs(struct builder *builder)
{
	struct jit_report *report = builder->report;
	uint32_t count = builder->data->functions.count;
	struct history *histories = calloc(count + (JIT_ACTIVITIES + 1UL), sizeof(*histories));
	int err = histories ? 0 : -ENOMEM;

	for (uint32_t run = 0; run < builder->data->runs.count && !err; run++)
		err = follow_run(builder, run, histories);
	for (uint32_t i = 0; i < count && !err; i++) {
		builder->functions.list.at[i].self = change_in(report, histories[i].self);
		builder->functions.list.at[i].total = change_in(report, histories[i].total);
	}
	for (int i = 0; i < JIT_ACTIVITIES && !err; i++)
		report->activity_changes[i] = change_in(report, histories[count + i].total);
	if (!err)
		report->change = change_in(report, histories[count + JIT_ACTIVITIES].total);
	free(histories);
	jit_tally__take(&builder->tally, report->opts.event, 0, report->runs);
	return err;
}

/* Gives each function the line that has the most by @measure. */
static int find_hottest_lines(struct builder *builder, struct jit_report_rows *rows,
			      double (*measure)(const struct jit_report_row *row))
{
	struct jit_table hottest = { 0 };
	const struct jit_report_row *lines = builder->lines.list.at;
	int err = 0;

	for (uint32_t i = 0; i < builder->lines.list.count && !err; i++) {
		uint32_t best = jit_table__get(&hottest, lines[i].key);

		if (lines[i].line && measure(&lines[i]) > (best == JIT_NONE ? 0 : measure(&lines[best])))
			err = jit_table__set(&hottest, lines[i].key, i);
	}
	jit_array__for_each(row, &rows->list) {
		uint32_t best = jit_table__get(&hottest, row->key);

		if (best != JIT_NONE) {
			row->file = lines[best].file;
			row->line = lines[best].line;
		}
	}
	jit_table__free(&hottest);
	return err;
}

static int list_top(struct builder *builder, struct jit_report_rows *rows,
		    double (*measure)(const struct jit_report_row *row))
{
	bool by_total = measure == total_of;

	jit_array__for_each(row, &builder->functions.list) {
		if (measure(row) > 0 && (!by_total || builder->is_users[row->key]) &&
		    jit_array__push(&rows->list, *row))
			return -ENOMEM;
	}
	rank(rows, builder->data, measure, builder->report->opts.top);
	return find_hottest_lines(builder, rows, by_total ? total_of : self_of);
}

enum relation { WAYS, CALLERS, CALLEES };

static uint32_t key_for(const struct jit_dataset *data, uint32_t stack, uint32_t function,
			enum relation relation)
{
	const struct jit_data_frame *frame = jit_dataset__top(data, stack);
	uint32_t below = jit_dataset__caller(data, stack);
	uint32_t caller = below == JIT_NONE ? JIT_NONE : jit_dataset__top(data, below)->function;

	if (relation == CALLEES)
		return caller == function ? frame->function : JIT_NONE;
	if (frame->function != function)
		return JIT_NONE;
	return relation == WAYS ? jit_data_frame__way(frame) : caller;
}

static int list_related(struct builder *builder, struct jit_report_rows *rows,
			enum relation relation)
{
	const struct jit_dataset *data = builder->data;
	int err;

	for (uint32_t i = 0; i < data->stacks.nodes.count; i++)
		builder->tally.keys[i] = key_for(data, i, builder->report->chosen.key, relation);
	err = add_up(builder, relation == WAYS ? JIT_WAYS : data->functions.count, rows);
	drop_empty(rows);
	if (relation != WAYS)
		rank(rows, data, total_of, builder->report->opts.top);
	return err;
}

/* By file and line. The time that has no line comes last. */
static int compare_lines(const void *a, const void *b)
{
	const struct jit_report_row *one = a, *other = b;

	if (one->file != other->file)
		return one->file < other->file ? -1 : 1;
	return one->line < other->line ? -1 : one->line > other->line;
}

static int go_into_function(struct builder *builder, struct jit_diag *diag)
{
	struct jit_report *report = builder->report;
	uint32_t index;
	int err;

	rank(&builder->functions, builder->data, total_of, UINT32_MAX);
	err = jit_report__choose(builder->data, &builder->functions, report->opts.function, &index,
				 diag);
	if (!err)
		err = find_hottest_lines(builder, &builder->functions, total_of);
	if (err)
		return err;
	report->chosen = builder->functions.list.at[index];
	jit_array__for_each(line, &builder->lines.list) {
		if (line->key == report->chosen.key && line->amount.total > 0 &&
		    jit_array__push(&report->lines.list, *line))
			return -ENOMEM;
	}
	if (report->lines.list.count)
		qsort(report->lines.list.at, report->lines.list.count, sizeof(*report->lines.list.at),
		      compare_lines);
	err = list_related(builder, &report->ways, WAYS);
	if (!err)
		err = list_related(builder, &report->callers, CALLERS);
	return err ? err : list_related(builder, &report->callees, CALLEES);
}

static void judge(struct builder *builder)
{
	struct jit_report *report = builder->report;
	const struct jit_change *judged = jit_report__judged(report);
	double most = 0;

	jit_array__for_each(row, &builder->functions.list) {
		if (growth_of(row) > most) {
			most = growth_of(row);
			report->culprit = row->key;
		}
	}
	report->is_over_limit = report->opts.has_limit && !jit_change__is_noise(judged) &&
				jit_change__percent(judged) > report->opts.limit;
}

static int build(struct builder *builder, struct jit_diag *diag)
{
	struct jit_report *report = builder->report;
	int err;

	jit_tally__take(&builder->tally, report->opts.event, 0, report->runs);
	report->samples = builder->tally.samples;
	report->weight = builder->tally.weight;
	memcpy(report->activities, builder->tally.activities, sizeof(report->activities));
	err = count_lines(builder);
	if (!err)
		err = count_functions(builder);
	if (!err && report->base_runs)
		err = compare_runs(builder);
	drop_empty(&builder->functions);
	if (!err)
		err = list_top(builder, &report->by_self, self_of);
	if (!err)
		err = list_top(builder, &report->by_total, total_of);
	if (!err)
		err = list_top(builder, &report->by_change, change_of);
	if (!err && report->opts.function)
		err = go_into_function(builder, diag);
	if (!err)
		judge(builder);
	return err;
}

int jit_report__build(struct jit_report *report, const struct jit_dataset *data,
		      const struct jit_report_opts *opts, struct jit_diag *diag)
{
	struct builder builder = {
		.report = report, .data = data,
		.is_users = calloc(data->functions.count + 1UL, sizeof(*builder.is_users)),
	};
	int err = jit_tally__init(&builder.tally, data);

	*report = (struct jit_report){ .data = data, .opts = *opts, .culprit = JIT_NONE };
	jit_array__for_each(run, &data->runs)
		report->base_runs += run->is_base;
	report->runs = data->runs.count - report->base_runs;
	if (!err)
		err = builder.is_users ? build(&builder, diag) : -ENOMEM;
	jit_tally__free(&builder.tally);
	jit_array__free(&builder.functions.list);
	jit_array__free(&builder.lines.list);
	free(builder.is_users);
	return err;
}

void jit_report__free(struct jit_report *report)
{
	jit_array__free(&report->by_self.list);
	jit_array__free(&report->by_total.list);
	jit_array__free(&report->by_change.list);
	jit_array__free(&report->lines.list);
	jit_array__free(&report->ways.list);
	jit_array__free(&report->callers.list);
	jit_array__free(&report->callees.list);
}
