// SPDX-License-Identifier: GPL-2.0
#include "files.h"

#include <stdio.h>
#include <unistd.h>

#include "../logs/urls.h"

/* Removes "." and "..". A URL is resolved without a look at the disk, so links don't count. */
static void normalise(char *path)
{
	const char *in = path;
	char *out = path;

	while (*(in += strspn(in, "/"))) {
		size_t size = strcspn(in, "/");

		if (size == 2 && !strncmp(in, "..", size)) {
			while (out > path && *--out != '/')
				;
		} else if (size != 1 || *in != '.') {
			*out++ = '/';
			memmove(out, in, size);
			out += size;
		}
		in += size;
	}
	*out = 0;
}

static bool has_scheme(struct jit_str url)
{
	const char *colon = memchr(url.data, ':', url.size);

	return colon && !memchr(url.data, '/', colon - url.data);
}

bool jit_js__resolve(char path[PATH_MAX], const char *base, struct jit_str url)
{
	const char *slash = strrchr(base, '/');
	struct jit_buf whole = { 0 };
	bool fits;

	if (url.size >= PATH_MAX)
		return false;
	if (jit_str__starts(url, "file:")) {
		jit_url__append_path(url, &whole);
	} else if (jit_str__starts(url, "/") || (slash && !has_scheme(url))) {
		if (!jit_str__starts(url, "/"))
			jit_buf__bytes(&whole, base, slash + 1 - base);
		jit_buf__bytes(&whole, url.data, url.size);
	}
	fits = whole.size && !whole.failed && jit_path(path, "%.*s", (int)whole.size, whole.data);
	jit_buf__free(&whole);
	if (fits)
		normalise(path);
	return fits;
}

static bool exists(const char *root, const char *path)
{
	char whole[PATH_MAX];

	return jit_path(whole, "%s%s", root, path) && !access(whole, F_OK);
}

/* webpack writes "webpack://PACKAGE/./src/a.js?QUERY", for a file in some folder above the map. */
static bool find_in_project(char path[PATH_MAX], const char *root, const char *base, const char *url)
{
	const char *package = strstr(url, "://"), *file = package ? strchr(package + 3, '/') : NULL;
	char folder[PATH_MAX], *slash;

	if (!file || jit_str__starts(jit_str(url), "http") || !jit_path(folder, "%s", base))
		return false;
	while ((slash = strrchr(folder, '/'))) {
		if (jit_js__resolve(path, folder, (struct jit_str){ file + 1, strcspn(file + 1, "?") }) &&
		    exists(root, path))
			return true;
		*slash = 0;
	}
	return false;
}

char *jit_js__source_path(const char *root, const char *base, const char *url)
{
	char path[PATH_MAX], decoded[PATH_MAX];
	struct jit_buf plain = { 0 };
	bool is_escaped;

	if (!jit_js__resolve(path, base, jit_str(url)))
		return find_in_project(path, root, base, url) ? strdup(path) : strndup(url, PATH_MAX);
	/* The format asks for a URL, with %20 for a space, but most tools write a path. */
	jit_url__unescape(jit_str(url), &plain);
	is_escaped = strchr(url, '%') && !plain.failed && !exists(root, path) &&
		     jit_js__resolve(decoded, base, (struct jit_str){ (char *)plain.data, plain.size });
	jit_buf__free(&plain);
	return strdup(is_escaped ? decoded : path);
}

int jit_js__open(struct jit_file *file, const char *root, const char *path)
{
	char whole[PATH_MAX];

	return jit_path(whole, "%s%s", root, path) ? jit_file__open(file, whole) : -ENAMETOOLONG;
}

struct jit_str jit_js__content(const struct jit_file *file)
{
	struct jit_str text = { file->size ? (const char *)file->data : "", file->size };

	jit_str__take(&text, "\xef\xbb\xbf");
	return text;
}

bool jit_js__is_newer(const struct jit_file *file, uint64_t time)
{
	const struct timespec *written = &file->st.st_mtim;

	return written->tv_sec > 0 && (uint64_t)written->tv_sec * 1000000000 + written->tv_nsec > time;
}
