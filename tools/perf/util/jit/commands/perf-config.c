// SPDX-License-Identifier: GPL-2.0
#include "perf-config.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "../base/buf.h"
#include "../base/file.h"

struct config {
	FILE *file;
	char *line;		/* the one that is being parsed, whole */
	size_t capacity;
	struct jit_buf dir;	/* the last value of buildid.dir, as a C string */
};

/*
 * perf's keys are usually indented, which to libinih would continue the value above. And libinih's
 * lines may be shorter than a path, so it gets each line's start, to find sections and keys in.
 */
static char *read_line(char *start, int size, void *context)
{
	struct config *config = context;

	if (getline(&config->line, &config->capacity, config->file) < 0)
		return NULL;
	snprintf(start, size - 1, "%s", config->line + strspn(config->line, " \t"));
	return start;
}

/* Outside double quotes, # or ; starts a comment, and a run of blanks counts as one space. */
static void append_value(struct jit_buf *out, const char *text)
{
	bool quoted = false, spaced = false;

	for (; *text && *text != '\n' && (quoted || !strchr("#;", *text)); text++) {
		if (!quoted && isspace((unsigned char)*text)) {
			spaced = out->size;
			continue;
		}
		if (spaced)
			jit_buf__u8(out, ' ');
		spaced = false;
		if (*text == '"')
			quoted = !quoted;
		else if (*text != '\\' || !text[1])
			jit_buf__u8(out, *text);
		else
			jit_buf__u8(out, *++text == 't' ? '\t' : *text);
	}
	jit_buf__u8(out, 0);
}

static int take_setting(void *context, const char *section, const char *name, const char *value)
{
	struct config *config = context;
	const char *equals = strchr(config->line, '=');

	(void)value;
	if (equals && !strcasecmp(section, "buildid") && !strcasecmp(name, "dir")) {
		config->dir.size = 0;
		append_value(&config->dir, equals + 1);
	}
	return 1;
}

static void read_file(struct config *config, const char *path)
{
	config->file = fopen(path, "re");
	if (!config->file)
		return;
	ini_parse_stream(read_line, config, take_setting, config);
	fclose(config->file);
}

static bool is_true(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value && strcmp(value, "0") && strcasecmp(value, "false") &&
	       strcasecmp(value, "no") && strcasecmp(value, "off");
}

static void read_usual_files(struct config *config)
{
	const char *home = getenv("HOME");
	char path[PATH_MAX];
	struct stat st;

	if (!is_true("PERF_CONFIG_NOSYSTEM"))
		read_file(config, "/etc/perfconfig");
	if (is_true("PERF_CONFIG_NOGLOBAL") || !home || !jit_path(path, "%s/.perfconfig", home))
		return;
	/* Under sudo, HOME may be that of a user whose settings root must not follow. */
	if (!stat(path, &st) && (!st.st_uid || st.st_uid == geteuid()))
		read_file(config, path);
}

int jit_perf_config__export(void)
{
	const char *only = getenv("PERF_CONFIG");
	struct config config = { 0 };
	int err = 0;

	if (getenv("PERF_BUILDID_DIR"))
		return 0;
	if (only)
		read_file(&config, only);
	else
		read_usual_files(&config);
	if (config.dir.failed ||
	    (config.dir.size > 1 && setenv("PERF_BUILDID_DIR", (char *)config.dir.data, true)))
		err = -ENOMEM;
	free(config.line);
	jit_buf__free(&config.dir);
	return err;
}
