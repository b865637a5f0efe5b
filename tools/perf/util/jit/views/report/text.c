// SPDX-License-Identifier: GPL-2.0
/* The report as a screen of text. */
#include <math.h>

#include "../../profile/activity.h"
#include "report.h"

#define LONGEST_NAME 120
#define BAR_WIDTH 40

struct printer {
	const struct jit_report *report;
	const struct jit_dataset *data;
	struct jit_buf *out;
};

static void print_text(const struct printer *printer, uint32_t text)
{
	jit_buf__printable(printer->out, jit_dataset__text(printer->data, text));
}

static void print_amount(const struct printer *printer, int width, const char *sign, double amount)
{
	static const char *const units[][4] = { { "", " k", " M", " G" }, { " ns", " us", " ms", " s" } };
	bool is_time = printer->data->events.at[printer->report->opts.event].is_time;
	char text[64] = "0";
	int unit = 0;

	for (; unit < 3 && amount >= 999.5; unit++)
		amount /= 1000;
	if (amount > 0)
		snprintf(text, sizeof(text), "%s%.*f%s", sign,
			 amount >= 99.95 || !unit ? 0 : amount >= 9.995 ? 1 : 2, amount,
			 units[is_time][unit]);
	jit_buf__printf(printer->out, "%*s", width, text);
}

static void print_share(const struct printer *printer, double amount)
{
	jit_buf__printf(printer->out, "%6.1f%%", 100 * amount / printer->report->weight);
}

/* A label is printable already. A template's can run to pages. */
static void print_function(const struct printer *printer, const struct jit_report_row *row)
{
	struct jit_str label = jit_dataset__label(printer->data, row->key);
	size_t size = jit_min(label.size, LONGEST_NAME);

	while ((uint8_t)label.data[size] >> 6 == 2)
		size--;
	jit_buf__printf(printer->out, "  %.*s%s", (int)size, label.data, size < label.size ? "..." : "");
	if (row->line) {
		jit_buf__printf(printer->out, "  at ");
		jit_buf__printable(printer->out,
				   jit_path__name(jit_dataset__text(printer->data, row->file)));
		jit_buf__printf(printer->out, ":%u", row->line);
	}
	jit_buf__u8(printer->out, '\n');
}

static void print_runs(const struct printer *printer, uint32_t first, uint32_t count)
{
	print_text(printer, printer->data->runs.at[first].name);
	if (count > 1)
		jit_buf__printf(printer->out, " and %u more", count - 1);
}

static void print_heading(const struct printer *printer)
{
	const struct jit_report *report = printer->report;

	print_runs(printer, 0, report->runs);
	if (report->base_runs) {
		jit_buf__printf(printer->out, ", against ");
		print_runs(printer, report->runs, report->base_runs);
	}
	jit_buf__printf(printer->out, ": ");
	if (!report->base_runs) {
		print_amount(printer, 0, "", report->weight);
		jit_buf__printf(printer->out, " in %.0f sample%s of ", report->samples,
				jit_plural(report->samples));
	}
	print_text(printer, printer->data->events.at[report->opts.event].name);
	jit_buf__printf(printer->out, "%s\n", report->base_runs ? " for one run" : "");
}

static void print_activities(const struct printer *printer)
{
	const struct jit_report *report = printer->report;

	jit_buf__u8(printer->out, '\n');
	for (int i = 0; i < JIT_ACTIVITIES; i++) {
		int bar = lround(BAR_WIDTH * report->activities[i] / report->weight);

		if (report->activities[i] <= 0)
			continue;
		print_share(printer, report->activities[i]);
		jit_buf__printf(printer->out, "  %-*s", bar ? 21 : 0, jit_activities[i].label);
		while (bar--)
			jit_buf__u8(printer->out, '#');
		jit_buf__u8(printer->out, '\n');
	}
}

static void print_functions(const struct printer *printer, const struct jit_report_rows *rows,
			    bool by_self)
{
	if (!rows->list.count)
		return;
	jit_buf__printf(printer->out, "\n   self  total     time  %s\n",
			by_self ? "by self time" : "by total time, without the runtime's functions");
	jit_array__for_each(row, &rows->list) {
		print_share(printer, row->amount.self);
		print_share(printer, row->amount.total);
		print_amount(printer, 9, "", by_self ? row->amount.self : row->amount.total);
		print_function(printer, row);
	}
}

static void print_change(const struct printer *printer, const struct jit_change *change)
{
	double growth = change->after - change->before, percent = jit_change__percent(change);
	const char *verdict = growth > 0 ? "slower" : "faster";

	print_amount(printer, 9, "", change->before);
	print_amount(printer, 9, "", change->after);
	print_amount(printer, 10, growth < 0 ? "-" : "+", fabs(growth));
	if (isfinite(percent))
		jit_buf__printf(printer->out, "%+8.1f%%", percent);
	else
		jit_buf__printf(printer->out, "%9s", "new");
	print_amount(printer, 9, "", change->margin);
	jit_buf__printf(printer->out, "  %-6s", jit_change__is_noise(change) ? "noise" : verdict);
}

static void begin_changes(const struct printer *printer, const char *title)
{
	jit_buf__printf(printer->out, "\n%9s%9s%10s%18s%s%s\n", "before", "after", "change", "margin",
			*title ? "          " : "", title);
}

static void print_named_change(const struct printer *printer, const struct jit_change *change,
			       const char *name)
{
	print_change(printer, change);
	jit_buf__printf(printer->out, "  %s\n", name);
}

static void print_comparison(const struct printer *printer)
{
	const struct jit_report *report = printer->report;

	begin_changes(printer, "");
	print_named_change(printer, &report->change, "in all");
	for (int i = 0; i < JIT_ACTIVITIES; i++) {
		if (report->activity_changes[i].before + report->activity_changes[i].after > 0)
			print_named_change(printer, &report->activity_changes[i],
					   jit_activities[i].label);
	}
	if (report->by_change.list.count)
		begin_changes(printer, "by change in self time");
	jit_array__for_each(row, &report->by_change.list) {
		print_change(printer, &row->self);
		print_function(printer, row);
	}
}

/* Tabs would be spelled out, as other control characters are. */
static void print_source(const struct printer *printer, struct jit_str line)
{
	jit_buf__printf(printer->out, "  ");
	while (line.size) {
		const char *tab = memchr(line.data, '\t', line.size);
		size_t size = tab ? (size_t)(tab - line.data) : line.size;

		jit_buf__printable(printer->out, (struct jit_str){ line.data, size });
		jit_buf__printf(printer->out, "%s", tab ? "    " : "");
		line = jit_str__after(line, size + !!tab);
	}
}

static int print_lines(const struct printer *printer, struct jit_source_finder *finder)
{
	struct jit_source_text text = { 0 };
	uint32_t file = JIT_NONE;
	struct jit_str source;
	int err = 0;

	jit_array__for_each(row, &printer->report->lines.list) {
		if (!err && row->file != file && row->line) {
			file = row->file;
			jit_buf__printf(printer->out, "\n   self  total  line of ");
			print_text(printer, file);
			jit_buf__u8(printer->out, '\n');
			jit_source_text__close(&text);
			err = jit_source_text__open(&text, finder, printer->data, file);
		}
		if (file == JIT_NONE)
			continue;
		print_share(printer, row->amount.self);
		print_share(printer, row->amount.total);
		jit_buf__printf(printer->out, row->line ? "%6u" : "  none", row->line);
		if (jit_source_text__line(&text, row->line, &source))
			print_source(printer, source);
		jit_buf__u8(printer->out, '\n');
	}
	jit_source_text__close(&text);
	if (file == JIT_NONE)
		jit_buf__printf(printer->out, "\nIt has no lines; 'perf jit check' says why.\n");
	return err;
}

static void print_calls(const struct printer *printer, const struct jit_report_rows *rows,
			const char *title)
{
	if (rows->list.count)
		jit_buf__printf(printer->out, "\n         total  %s\n", title);
	jit_array__for_each(row, &rows->list) {
		jit_buf__printf(printer->out, "%7s", "");
		print_share(printer, row->amount.total);
		print_function(printer, row);
	}
}

static int print_chosen(const struct printer *printer, struct jit_source_finder *finder)
{
	const struct jit_report *report = printer->report;
	int err;

	jit_buf__printf(printer->out, "\n%s\n", jit_dataset__label(printer->data,
								   report->chosen.key).data);
	if (report->base_runs) {
		begin_changes(printer, "");
		print_named_change(printer, &report->chosen.total, "total time");
		print_named_change(printer, &report->chosen.self, "self time");
	}
	if (report->chosen.amount.total <= 0)
		return 0;
	jit_buf__printf(printer->out, "\n   self  total\n");
	print_share(printer, report->chosen.amount.self);
	print_share(printer, report->chosen.amount.total);
	jit_buf__printf(printer->out, "  of all samples\n");
	jit_array__for_each(row, &report->ways.list) {
		print_share(printer, row->amount.self);
		print_share(printer, row->amount.total);
		jit_buf__printf(printer->out, "  %s\n", jit_way_labels[row->key]);
	}
	err = print_lines(printer, finder);
	print_calls(printer, &report->callers, "called by");
	print_calls(printer, &report->callees, "calls");
	return err;
}

int jit_report__write_text(const struct jit_report *report, struct jit_source_finder *finder,
			   struct jit_buf *out)
{
	const struct printer printer = { report, report->data, out };
	int err = 0;

	print_heading(&printer);
	if (report->opts.function) {
		err = print_chosen(&printer, finder);
	} else if (report->base_runs) {
		print_comparison(&printer);
	} else {
		print_activities(&printer);
		print_functions(&printer, &report->by_self, true);
		print_functions(&printer, &report->by_total, false);
	}
	if (report->runs == 1 && report->base_runs == 1)
		jit_buf__printf(out, "\nOne run a side cannot show how much runs differ; record five.\n");
	return out->failed ? -ENOMEM : err;
}
