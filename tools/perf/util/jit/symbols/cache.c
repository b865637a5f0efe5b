// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../base/draft.h"

void jit_cache__init(struct jit_cache *cache, const char *root)
{
	const char *home = getenv("HOME");

	cache->root[0] = 0;
	/* perf sets this from its configuration, and so does the standalone command. */
	if (!root)
		root = getenv("PERF_BUILDID_DIR");
	if (root)
		jit_path(cache->root, "%s", root);
	else if (home)
		jit_path(cache->root, "%s/.debug", home);
	if (!strcmp(cache->root, "/dev/null"))
		cache->root[0] = 0;
}

bool jit_cache__path(const struct jit_cache *cache, const struct jit_build_id *id, const char *part,
		     char path[PATH_MAX])
{
	return cache->root[0] && strlen(id->hex) > 2 &&
	       jit_path(path, "%s/.build-id/%.2s/%s/%s", cache->root, id->hex, id->hex + 2, part);
}

int jit_cache__make_entry(const struct jit_cache *cache, const char *name,
			  const struct jit_build_id *id, const struct jit_build_id *alias,
			  char folder[PATH_MAX])
{
	char link[PATH_MAX], target[PATH_MAX];

	/* A recording can give a file any name, and none may lead out of the cache. */
	if (strstr(name, "/..") || name[0] == '.')
		name = "unknown";
	name += strspn(name, "/");
	if (!jit_path(folder, "%s/%s/%s", cache->root, name, id->hex) || jit_make_folders(folder) ||
	    chmod(folder, 0700) || !jit_path(link, "%s/.build-id/%.2s", cache->root, alias->hex) ||
	    jit_make_folders(link) ||
	    !jit_path(link, "%s/.build-id/%.2s/%s", cache->root, alias->hex, alias->hex + 2) ||
	    !jit_path(target, "../../%s/%s", name, id->hex))
		return -errno;
	if (!symlink(target, link))
		return 0;
	return errno != EEXIST || unlink(link) || symlink(target, link) ? -errno : 0;
}

static int add_image(const struct jit_cache *cache, const char *image,
		     const struct jit_build_id *id)
{
	char folder[PATH_MAX], path[PATH_MAX];
	int err;

	if (jit_cache__path(cache, id, "elf", path) && !access(path, R_OK))
		return 0;
	err = jit_cache__make_entry(cache, image, id, id, folder);
	if (!err && (!jit_path(path, "%s/elf", folder) ||
		     (jit_link_or_copy(image, path) && errno != EEXIST)))
		err = -errno;
	return err;
}

void jit_cache__add(struct jit_cache *cache, const char *image, const struct jit_digest *build_id,
		    struct jit_diag *diag)
{
	struct jit_build_id id = jit_build_id(build_id->bytes, JIT_BUILD_ID_SIZE);
	int err = cache->root[0] ? add_image(cache, image, &id) : 0;

	if (err) {
		jit_diag__warn(diag, "cache",
			       "cannot add images to the build-id cache %s: %s; keep them where they are",
			       cache->root, strerror(-err));
		cache->root[0] = 0;
	}
}
