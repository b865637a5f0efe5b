// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../base/draft.h"

/* Takes buildid.dir from a file in the format of perf-config(1). */
static void read_config(struct jit_cache *cache, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[PATH_MAX], word[16], value[PATH_MAX];
	bool in_section = false;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, " [%15[^]]", word) == 1)
			in_section = !strcmp(word, "buildid");
		else if (in_section && (sscanf(line, " dir = \"%4095[^\"]", value) == 1 ||
					sscanf(line, " dir = %4095[^ \t\r\n#;]", value) == 1))
			jit_path(cache->root, "%s", value);
	}
	if (file)
		fclose(file);
}

void jit_cache__init(struct jit_cache *cache, const char *root)
{
	const char *home = getenv("HOME"), *config = getenv("PERF_CONFIG");
	char path[PATH_MAX];

	cache->root[0] = 0;
	/* perf sets this for the commands that it runs. */
	root = root ?: getenv("PERF_BUILDID_DIR");
	if (root) {
		jit_path(cache->root, "%s", root);
	} else {
		if (home)
			jit_path(cache->root, "%s/.debug", home);
		read_config(cache, config ?: "/etc/perfconfig");
		if (!config && home && jit_path(path, "%s/.perfconfig", home))
			read_config(cache, path);
	}
	if (!strcmp(cache->root, "/dev/null"))
		cache->root[0] = 0;
}

static int add(const char *root, const char *image, const char *id)
{
	char entry[PATH_MAX], path[PATH_MAX], target[PATH_MAX];

	if (!jit_path(path, "%s/.build-id/%.2s/%s/elf", root, id, id + 2))
		return -1;
	if (!access(path, R_OK))
		return 0;
	if (!jit_path(entry, "%s%s/%s", root, image, id) || jit_make_folders(entry) ||
	    !jit_path(path, "%s/elf", entry) || (jit_link_or_copy(image, path) && errno != EEXIST))
		return -1;
	if (!jit_path(entry, "%s/.build-id/%.2s", root, id) || jit_make_folders(entry) ||
	    !jit_path(path, "%s/%s", entry, id + 2) || !jit_path(target, "../..%s/%s", image, id))
		return -1;
	if (!symlink(target, path))
		return 0;
	return errno != EEXIST || unlink(path) || symlink(target, path) ? -1 : 0;
}

void jit_cache__add(struct jit_cache *cache, const char *image, const struct jit_digest *build_id,
		    struct jit_diag *diag)
{
	struct jit_build_id id = jit_build_id(build_id->bytes, JIT_BUILD_ID_SIZE);

	if (cache->root[0] && add(cache->root, image, id.hex)) {
		jit_diag__warn(diag, "cannot add images to the build-id cache %s: %s; keep them where they are",
			       cache->root, strerror(errno));
		cache->root[0] = 0;
	}
}
