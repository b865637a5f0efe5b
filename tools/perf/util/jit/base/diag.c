// SPDX-License-Identifier: GPL-2.0
#include "diag.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#define PROGRAM "perf-jit"
#define MAX_MESSAGE (2 * PATH_MAX)
/* A recording of a thousand processes may have a thousand faults of one kind. */
#define MAX_WARNINGS 50
#define PROGRESS_AFTER_MS 1000
#define PROGRESS_EVERY_MS 100

static void erase_progress(struct jit_diag *diag)
{
	if (diag->drawn)
		fputs("\r\033[K", diag->out);
	diag->drawn = false;
}

static void print(struct jit_diag *diag, const char *prefix, const char *text)
{
	struct jit_buf safe = { 0 };

	erase_progress(diag);
	jit_buf__printable(&safe, jit_str(text));
	jit_buf__u8(&safe, 0);
	fprintf(diag->out, PROGRAM ": %s%s\n", prefix,
		safe.failed ? "out of memory" : (char *)safe.data);
	jit_buf__free(&safe);
}

static void print_warning(struct jit_diag *diag, const char *text)
{
	if (diag->warnings <= MAX_WARNINGS || diag->verbosity > 0)
		print(diag, "warning: ", text);
	else if (diag->warnings == MAX_WARNINGS + 1)
		print(diag, "warning: ", "-v shows the further warnings");
}

void jit_diag__send(struct jit_diag *diag, enum jit_level level, const char *id, const char *text)
{
	if (level == JIT_LEVEL_ERROR)
		diag->errors++;
	if (level == JIT_LEVEL_WARNING)
		diag->warnings++;
	if (diag->sink)
		diag->sink(diag, level, id, text);
	else if (!diag->out)
		return;
	else if (level == JIT_LEVEL_ERROR)
		print(diag, "error: ", text);
	else if (level == JIT_LEVEL_WARNING)
		print_warning(diag, text);
	else if (diag->verbosity >= (level == JIT_LEVEL_NOTE ? 1 : 0))
		print(diag, "", text);
}

static JIT_PRINTF(4, 0) void send_formatted(struct jit_diag *diag, enum jit_level level,
					    const char *id, const char *format, va_list args)
{
	char text[MAX_MESSAGE];

	vsnprintf(text, sizeof(text), format, args);
	jit_diag__send(diag, level, id, text);
}

int jit_diag__error(struct jit_diag *diag, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_formatted(diag, JIT_LEVEL_ERROR, NULL, format, args);
	va_end(args);
	return err;
}

int jit_diag__errno(struct jit_diag *diag, const char *format, ...)
{
	int cause = errno ? errno : EIO;
	/* Half of a message, so that the cause always fits. */
	char text[MAX_MESSAGE / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return jit_diag__error(diag, -cause, "%s: %s", text, strerror(cause));
}

void jit_diag__warn(struct jit_diag *diag, const char *id, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_formatted(diag, JIT_LEVEL_WARNING, id, format, args);
	va_end(args);
}

void jit_diag__say(struct jit_diag *diag, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_formatted(diag, JIT_LEVEL_SUMMARY, NULL, format, args);
	va_end(args);
}

void jit_diag__note(struct jit_diag *diag, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_formatted(diag, JIT_LEVEL_NOTE, NULL, format, args);
	va_end(args);
}

void jit_diag__progress(struct jit_diag *diag, const char *task, uint64_t done, uint64_t total)
{
	struct timespec clock;
	uint64_t now;

	if (!diag->out || diag->verbosity < 0 || clock_gettime(CLOCK_MONOTONIC, &clock))
		return;
	now = (uint64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
	if (!diag->began_ms)
		diag->began_ms = now;
	if (now - diag->began_ms < PROGRESS_AFTER_MS || now - diag->drawn_ms < PROGRESS_EVERY_MS)
		return;
	diag->drawn_ms = now;
	if (!isatty(fileno(diag->out)))
		return;
	fprintf(diag->out, "\r\033[K" PROGRAM ": %s: %" PRIu64 "%s", task,
		total ? jit_min(done * 100 / total, 100) : done, total ? "%" : "");
	fflush(diag->out);
	diag->drawn = true;
}

int jit_diag__conclude(struct jit_diag *diag, int err)
{
	erase_progress(diag);
	if (err && !diag->errors)
		jit_diag__error(diag, err, "%s", err == -EINTR ? "interrupted" : strerror(-err));
	return err;
}
