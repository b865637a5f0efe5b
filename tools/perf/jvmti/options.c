// SPDX-License-Identifier: GPL-2.0
#include "options.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <unistd.h>

static int parse_size(const char *text, uint64_t *size)
{
	static const char units[] = "KMG";
	const char *unit;
	char *end;

	errno = 0;
	*size = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || errno)
		return -EINVAL;
	if (!*end)
		return 0;
	unit = strchr(units, toupper((unsigned char)*end));
	if (!unit || end[1] || __builtin_mul_overflow(*size, 1024ULL << 10 * (unit - units), size))
		return -EINVAL;
	return 0;
}

static int add_root(struct jit_agent_options *options, const char *root)
{
	char *copy = strdup(root);

	if (copy && !jit_array__push(&options->roots, copy))
		return 0;
	free(copy);
	return -ENOMEM;
}

/* Sources with several modules, such as the JDK's, have a folder for each. */
static int add_modules(struct jit_agent_options *options, const char *root)
{
	struct jit_buf path = { 0 };
	struct dirent **entries = NULL;
	int count = scandir(root, &entries, NULL, alphasort), err = 0;

	for (int i = 0; i < count; i++) {
		path.size = 0;
		jit_buf__printf(&path, "%s/%s/module-info.java", root, entries[i]->d_name);
		if (path.failed) {
			err = -ENOMEM;
		} else if (!err && entries[i]->d_name[0] != '.' && !access((char *)path.data, F_OK)) {
			path.data[path.size - strlen("/module-info.java")] = '\0';
			err = add_root(options, (char *)path.data);
		}
		free(entries[i]);
	}
	free(entries);
	jit_buf__free(&path);
	return err;
}

/* A root that is missing costs only its sources, so it is passed over. */
static int add_roots(struct jit_agent_options *options, char *list)
{
	char root[PATH_MAX];
	int err = 0;

	while (list && !err) {
		if (!realpath(strsep(&list, ":"), root))
			continue;
		err = add_root(options, root);
		if (!err)
			err = add_modules(options, root);
	}
	return err;
}

static int set_path(char **path, const char *value)
{
	free(*path);
	*path = strdup(value);
	return *path ? 0 : -ENOMEM;
}

static int apply(struct jit_agent_options *options, const char *name, char *value)
{
	if (!strcmp(name, "stop") && !value) {
		options->stop = true;
		return 0;
	}
	if (!value || !*value)
		return -EINVAL;
	if (!strcmp(name, "dir"))
		return set_path(&options->directory, value);
	if (!strcmp(name, "lease"))
		return set_path(&options->lease, value);
	if (!strcmp(name, "names")) {
		options->raw_names = !strcmp(value, "raw");
		return options->raw_names || !strcmp(value, "java") ? 0 : -EINVAL;
	}
	if (!strcmp(name, "max-size"))
		return parse_size(value, &options->max_size);
	return strcmp(name, "sources") ? -EINVAL : add_roots(options, value);
}

/* Copies the text up to a comma to @item, less its escapes. Returns what follows. */
static const char *next_item(const char *text, char *item)
{
	for (; *text && *text != ','; text++) {
		if (text[0] == '\\' && (text[1] == ',' || text[1] == '\\'))
			text++;
		*item++ = *text;
	}
	*item = '\0';
	return *text ? text + 1 : text;
}

int jit_agent_options__parse(struct jit_agent_options *options, const char *text,
			     struct jit_buf *error)
{
	char *item = strdup(text ? text : "");
	int err = item ? 0 : -ENOMEM;

	memset(options, 0, sizeof(*options));
	while (!err && text && *text) {
		char *value = item;

		text = next_item(text, item);
		if (!*item)
			continue;
		strsep(&value, "=");
		err = apply(options, item, value);
		if (err == -EINVAL)
			jit_buf__printf(error, "bad option '%s%s%s'; there are %s%s", item,
					value ? "=" : "", value ? value : "",
					"dir=PATH, max-size=N[K|M|G], sources=PATH[:PATH], names=java|raw, lease=PATH and stop",
					value ? "" : " (for jcmd, quote them twice: '\"dir=PATH\"')");
	}
	free(item);
	if (err)
		jit_agent_options__free(options);
	return err;
}

void jit_agent_options__free(struct jit_agent_options *options)
{
	jit_array__for_each(root, &options->roots)
		free(*root);
	jit_array__free(&options->roots);
	free(options->directory);
	free(options->lease);
	memset(options, 0, sizeof(*options));
}
