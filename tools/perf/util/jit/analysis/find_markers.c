// SPDX-License-Identifier: GPL-2.0
/* Finds the markers: the mappings with which runtimes show the recording where their dumps are. */
#include <sys/mman.h>
#include <unistd.h>

#include "finder.h"

/* A process has few dumps. This bounds the search for an earlier mapping of the same one. */
#define MAX_DUMPS_COMPARED 64

static bool starts_with_magic(const char *path)
{
	int fd = jit_open_regular(path);
	uint32_t magic = 0;

	if (fd < 0)
		return false;
	if (read(fd, &magic, sizeof(magic)) != sizeof(magic))
		magic = 0;
	close(fd);
	return magic == JIT_WIRE_MAGIC || __builtin_bswap32(magic) == JIT_WIRE_MAGIC;
}

/* Returns 1 if the file that a process saw at @path is a dump, 0 if not, or -ENOMEM. */
static int peek(struct jit_finder *finder, const struct jit_process *process, const char *path)
{
	struct jit_places places;
	char root[PATH_MAX];
	int found;

	jit_places__init(&places, finder, path);
	jit_places__add(&places, "", path);
	jit_places__add(&places, finder->beside, jit_path__name(jit_str(path)).data);
	if (process->ended == JIT_NEVER && jit_path(root, "/proc/%u/root", process->pid))
		jit_places__add(&places, root, path);
	found = places.paths.failed ? -ENOMEM : 0;
	jit_places__for_each(place, &places) {
		if (!found)
			found = starts_with_magic(place);
	}
	jit_buf__free(&places.paths);
	return found;
}

/* The answers of peek(), as most files are mapped by many processes. */
struct peeks {
	struct jit_intern paths;
	JIT_ARRAY(bool) is_dump;
};

/* Returns 1 if @mapping is a marker, 0 if not, or -ENOMEM. */
static int is_marker(struct jit_finder *finder, const struct jit_process *process,
		     const struct jit_mapping *mapping, struct peeks *peeks)
{
	struct jit_str name = jit_path__name(jit_str(mapping->name));
	uint32_t id;
	int result;

	if (jit_path__is_dump(mapping->name, &id))
		return 1;
	/* A program that only reads a dump does not map it as code, and no dump has a build-id. */
	if (mapping->pgoff || !(mapping->prot & PROT_EXEC) || mapping->name[0] != '/' ||
	    mapping->name[1] == '/' || (mapping->misc & JIT_MISC_MMAP_BUILD_ID))
		return 0;
	if (jit_str__starts(name, "jit-") && jit_str__ends(name, ".dump"))
		return 1;
	result = jit_intern__add(&peeks->paths, jit_str(mapping->name), &id);
	if (result <= 0)
		return result ? result : peeks->is_dump.at[id];
	result = peek(finder, process, mapping->name);
	return result < 0 || jit_array__push(&peeks->is_dump, result) ? -ENOMEM : result;
}

static int add_marker(struct jit_finder *finder, const struct jit_process *process,
		      const struct jit_mapping *mapping)
{
	struct jit_marker marker = { mapping->inode, mapping, process, mapping->layer.time };
	uint32_t count = finder->markers.count;

	for (uint32_t i = count; i && count - i < MAX_DUMPS_COMPARED; i--) {
		struct jit_marker *known = &finder->markers.at[i - 1];

		if (known->process == process && known->inode == mapping->inode &&
		    !strcmp(known->mapping->name, mapping->name)) {
			known->last_time = mapping->layer.time;
			return 0;
		}
	}
	if (jit_array__push(&finder->markers, marker))
		return -ENOMEM;
	return jit_array__push(&finder->markers_by_inode, marker);
}

int jit_finder__markers(struct jit_finder *finder)
{
	struct peeks peeks = { 0 };
	int result = 0;

	jit_array__for_each(process, &finder->sideband->processes.list) {
		jit_array__for_each(mapping, &(*process)->mappings) {
			if (result >= 0)
				result = is_marker(finder, *process, mapping, &peeks);
			if (result > 0)
				result = add_marker(finder, *process, mapping);
		}
	}
	jit_intern__free(&peeks.paths);
	jit_array__free(&peeks.is_dump);
	return result ? result : jit_array__sort(&finder->markers_by_inode, inode);
}
