// SPDX-License-Identifier: GPL-2.0
/* The report for programs. perf-jit-report(1) describes its fields. */
#include "../../base/json.h"
#include "../../profile/activity.h"
#include "report.h"

/* Raised when a field goes away or changes its meaning. */
#define FORMAT_VERSION 1

struct writer {
	const struct jit_report *report;
	const struct jit_dataset *data;
	struct jit_json *json;
};

static void write_weight(const struct writer *writer, const char *key, double weight)
{
	jit_json__number(writer->json, key, weight < 0x1p63 ? (uint64_t)(weight + 0.5) : INT64_MAX);
}

static void write_percent(const struct writer *writer, const char *key, double weight)
{
	jit_json__decimal(writer->json, key, 100 * weight / writer->report->weight);
}

static void write_change(const struct writer *writer, const char *key,
			 const struct jit_change *change)
{
	if (!writer->report->base_runs)
		return;
	jit_json__begin(writer->json, key, '{');
	write_weight(writer, "before", change->before);
	write_weight(writer, "after", change->after);
	write_weight(writer, "margin", change->margin);
	jit_json__decimal(writer->json, "percent", jit_change__percent(change));
	jit_json__bool(writer->json, "noise", jit_change__is_noise(change));
	jit_json__end(writer->json, '}');
}

static void write_amount(const struct writer *writer, const struct jit_amount *amount, bool with_self)
{
	if (with_self) {
		write_weight(writer, "self", amount->self);
		write_percent(writer, "self_percent", amount->self);
	}
	write_weight(writer, "total", amount->total);
	write_percent(writer, "total_percent", amount->total);
}

static void write_line(const struct writer *writer, const struct jit_report_row *row)
{
	if (!row->line) {
		jit_json__text(writer->json, "file", NULL);
		jit_json__text(writer->json, "line", NULL);
		return;
	}
	jit_json__string(writer->json, "file", jit_dataset__text(writer->data, row->file));
	jit_json__number(writer->json, "line", row->line);
}

static void write_function(const struct writer *writer, const struct jit_report_row *row, bool whole)
{
	jit_json__string(writer->json, "name", jit_dataset__label(writer->data, row->key));
	write_amount(writer, &row->amount, whole);
	if (!whole)
		return;
	write_line(writer, row);
	write_change(writer, "self_change", &row->self);
	write_change(writer, "total_change", &row->total);
}

static void write_functions(const struct writer *writer, const char *key,
			    const struct jit_report_rows *rows, bool whole)
{
	jit_json__begin(writer->json, key, '[');
	jit_array__for_each(row, &rows->list) {
		jit_json__begin(writer->json, NULL, '{');
		write_function(writer, row, whole);
		jit_json__end(writer->json, '}');
	}
	jit_json__end(writer->json, ']');
}

static void write_runs(const struct writer *writer, const char *key, bool is_base)
{
	jit_json__begin(writer->json, key, '[');
	jit_array__for_each(run, &writer->data->runs) {
		if (run->is_base == is_base)
			jit_json__string(writer->json, NULL, jit_dataset__text(writer->data, run->name));
	}
	jit_json__end(writer->json, ']');
}

static void write_activities(const struct writer *writer)
{
	jit_json__begin(writer->json, "activities", '{');
	for (int i = 0; i < JIT_ACTIVITIES; i++) {
		jit_json__begin(writer->json, jit_activities[i].key, '{');
		write_weight(writer, "total", writer->report->activities[i]);
		write_percent(writer, "total_percent", writer->report->activities[i]);
		write_change(writer, "total_change", &writer->report->activity_changes[i]);
		jit_json__end(writer->json, '}');
	}
	jit_json__end(writer->json, '}');
}

static int write_lines(const struct writer *writer, struct jit_source_finder *finder)
{
	struct jit_source_text text = { 0 };
	uint32_t file = JIT_NONE;
	struct jit_str source;
	int err = 0;

	jit_json__begin(writer->json, "lines", '[');
	jit_array__for_each(row, &writer->report->lines.list) {
		if (!err && row->file != file && row->line) {
			file = row->file;
			jit_source_text__close(&text);
			err = jit_source_text__open(&text, finder, writer->data, file);
		}
		jit_json__begin(writer->json, NULL, '{');
		write_line(writer, row);
		write_amount(writer, &row->amount, true);
		if (jit_source_text__line(&text, row->line, &source))
			jit_json__string(writer->json, "source", source);
		jit_json__end(writer->json, '}');
	}
	jit_json__end(writer->json, ']');
	jit_source_text__close(&text);
	return err;
}

static int write_chosen(const struct writer *writer, struct jit_source_finder *finder)
{
	const struct jit_report *report = writer->report;
	int err;

	jit_json__begin(writer->json, "function", '{');
	write_function(writer, &report->chosen, true);
	jit_json__begin(writer->json, "ways", '[');
	jit_array__for_each(row, &report->ways.list) {
		jit_json__begin(writer->json, NULL, '{');
		jit_json__text(writer->json, "name", jit_way_labels[row->key]);
		write_amount(writer, &row->amount, true);
		jit_json__end(writer->json, '}');
	}
	jit_json__end(writer->json, ']');
	err = write_lines(writer, finder);
	write_functions(writer, "callers", &report->callers, false);
	write_functions(writer, "callees", &report->callees, false);
	jit_json__end(writer->json, '}');
	return err;
}

static void write_comparison(const struct writer *writer)
{
	const struct jit_report *report = writer->report;

	write_runs(writer, "base", true);
	write_change(writer, "total_change", &report->change);
	write_functions(writer, "by_change", &report->by_change, true);
	jit_json__text(writer->json, "grew_most", report->culprit == JIT_NONE ? NULL :
		       jit_dataset__label(writer->data, report->culprit).data);
	if (report->opts.has_limit) {
		jit_json__decimal(writer->json, "fail_above", report->opts.limit);
		jit_json__bool(writer->json, "failed", report->is_over_limit);
	}
}

int jit_report__write_json(const struct jit_report *report, struct jit_source_finder *finder,
			   struct jit_buf *out)
{
	const struct jit_data_event *event = &report->data->events.at[report->opts.event];
	struct jit_json json = { .out = out, .indent = true };
	const struct writer writer = { report, report->data, &json };
	int err = 0;

	jit_json__begin(&json, NULL, '{');
	jit_json__number(&json, "version", FORMAT_VERSION);
	write_runs(&writer, "input", false);
	jit_json__string(&json, "event", jit_dataset__text(report->data, event->name));
	jit_json__text(&json, "unit", event->is_time ? "nanoseconds" : "count");
	write_weight(&writer, "samples", report->samples);
	write_weight(&writer, "total", report->weight);
	write_activities(&writer);
	write_functions(&writer, "by_self", &report->by_self, true);
	write_functions(&writer, "by_total", &report->by_total, true);
	if (report->base_runs)
		write_comparison(&writer);
	if (report->opts.function)
		err = write_chosen(&writer, finder);
	jit_json__end(&json, '}');
	jit_buf__u8(out, '\n');
	return out->failed ? -ENOMEM : err;
}
