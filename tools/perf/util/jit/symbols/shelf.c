// SPDX-License-Identifier: GPL-2.0
#include "shelf.h"

#include <sys/stat.h>

#define MAX_IDLE 16

static void discard(struct jit_shelf *shelf, uint32_t index)
{
	jit_dso__unload(&shelf->list.at[index]->dso);
	free(shelf->list.at[index]);
	shelf->list.at[index] = shelf->list.at[--shelf->list.count];
}

bool jit_shelf__take(struct jit_shelf *shelf, struct jit_dso *dso, const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return false;
	dso->version = (struct jit_file_version){
		st.st_dev, st.st_ino, st.st_size, st.st_ctim.tv_sec, st.st_ctim.tv_nsec,
	};
	for (uint32_t i = 0; i < shelf->list.count; i++) {
		struct jit_dso *kept = &shelf->list.at[i]->dso;

		if (!memcmp(&kept->version, &dso->version, sizeof(dso->version))) {
			jit_dso__move(dso, kept);
			discard(shelf, i);
			return true;
		}
	}
	return false;
}

void jit_shelf__put(struct jit_shelf *shelf, struct jit_dso *dso)
{
	struct jit_shelved *shelved = dso->elf && dso->version.inode ? calloc(1, sizeof(*shelved)) : NULL;

	if (shelved && !jit_array__push(&shelf->list, shelved))
		jit_dso__move(&shelved->dso, dso);
	else
		free(shelved);
}

void jit_shelf__age(struct jit_shelf *shelf)
{
	for (uint32_t i = shelf->list.count; i--;) {
		if (++shelf->list.at[i]->idle > MAX_IDLE)
			discard(shelf, i);
	}
}

void jit_shelf__free(struct jit_shelf *shelf)
{
	while (shelf->list.count)
		discard(shelf, 0);
	jit_array__free(&shelf->list);
}
