// SPDX-License-Identifier: GPL-2.0
/* Finds V8's logs of a process, and matches their compilations with the code in its dump. */
#include <dirent.h>

#include "v8-sources.h"

/* How many compilations of one address and size are passed over in search of one that fits. */
#define MAX_PASSED 64

static bool is_read(const struct jit_v8_sources *sources, const struct stat *st)
{
	jit_array__for_each(file, &sources->files) {
		if ((*file)->st.st_ino == st->st_ino && (*file)->st.st_dev == st->st_dev)
			return true;
	}
	return false;
}

static int read_log(struct jit_v8_sources *sources, struct jit_finder *finder, const char *path)
{
	struct jit_file *file = calloc(1, sizeof(*file));
	int err = file ? jit_file__open(file, path) : -ENOMEM;
	/* The program that wrote the dump wrote its logs too. */
	bool is_wanted = !err && file->size && !is_read(sources, &file->st) &&
			 !jit_finder__is_stale(finder, &file->st) &&
			 (finder->opts->force || file->st.st_uid == sources->dump->source.file.st.st_uid);

	if (is_wanted)
		err = jit_array__push(&sources->files, file);
	if (err && err != -ENOMEM)
		jit_diag__warn(finder->diag, "v8-log", "%s is skipped, so inlined calls may not show: %s",
			       path, jit_file_error(err));
	if (err || !is_wanted) {
		if (file)
			jit_file__close(file);
		free(file);
		return err == -ENOMEM ? err : 0;
	}
	if (sources->dump->catalog)
		err = jit_v8_sources__consult(sources, file, finder->process);
	else
		err = jit_v8_log__read(&sources->log, (struct jit_str){ (const char *)file->data, file->size });
	if (err != -E2BIG)
		return err;
	jit_diag__warn(finder->diag, "v8-log",
		       "%s is past the limit of 67,108,864 compilations; later ones show no inlined calls",
		       path);
	return 0;
}

/* Each isolate, and so each worker, has a log of its own: isolate-ADDRESS-PID-v8.log. */
static int read_folder(struct jit_v8_sources *sources, struct jit_finder *finder, const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	char ending[PATH_MAX], log[PATH_MAX];
	int err = !folder && errno == ENOMEM ? -ENOMEM : 0;

	jit_path(ending, "-%u-v8.log", sources->dump->source.pid);
	while (folder && !err && (entry = readdir(folder))) {
		struct jit_str name = jit_str(entry->d_name);

		if (jit_str__ends(name, ending) && jit_str__starts(name, "isolate-") &&
		    jit_path(log, "%s/%s", path, name.data))
			err = read_log(sources, finder, log);
	}
	if (folder)
		closedir(folder);
	return err;
}

int jit_v8_sources__read_logs(struct jit_v8_sources *sources, struct jit_finder *finder)
{
	char beside[PATH_MAX];
	int err = 0;

	if (!jit_path__folder(beside, sources->dump->source.file.path))
		return 0;
	for (size_t i = 0; i < finder->opts->nr_search_dirs && !err; i++) {
		if (strcmp(finder->opts->search_dirs[i], beside))
			err = read_folder(sources, finder, finder->opts->search_dirs[i]);
	}
	return err ? err : read_folder(sources, finder, beside);
}

static uint64_t count_rows(struct jit_str rows)
{
	struct jit_v8_row row;
	uint64_t count = 0;

	while (jit_v8_log__next_row(&rows, &row))
		count++;
	return count;
}

/* Both logs come from the same events, so they must agree on all that both have. */
static bool fits(const struct jit_v8_sources *sources, const struct jit_v8_compilation *compilation,
		 uint32_t index)
{
	const struct jit_dump *dump = sources->dump;
	const struct jit_code *code = &dump->codes.at[index];
	struct jit_v8_name ours, theirs;
	struct jit_wire_record table;

	if (compilation->addr != code->addr || compilation->size != code->size ||
	    !jit_v8_name__parse(&ours, jit_code__name(code)))
		return false;
	jit_v8_name__parse(&theirs, sources->log.functions.at[compilation->function].name);
	/* The dump cuts long names short, and their position with them. */
	if (ours.column && (ours.line != theirs.line || ours.column != theirs.column))
		return false;
	/* With gaps, the order no longer tells apart functions that had the same place. */
	if ((dump->has_gaps || sources->log.has_gaps) && !jit_str__equal(ours.own, theirs.own))
		return false;
	return ours.tier < JIT_TIER_MIDDLE ||
	       !jit_dump__reread(dump, dump->described.at[index].tables[JIT_TABLE_LINES], JIT_WIRE_LINES,
				 &table) || table.nr_rows == count_rows(compilation->rows);
}

/* The compilations of each address and size, as lists in the order of the log. */
struct queues {
	struct jit_table heads;		/* the link at the front of each list */
	uint32_t *links;		/* the compilation after each; and then the fronts */
	struct jit_table by_load;	/* those that an earlier interval has matched are in no list */
};

static int build_queues(struct queues *queues, const struct jit_v8_log *log)
{
	uint32_t count = log->compilations.count;

	queues->links = calloc(2 * (size_t)count + 1, sizeof(*queues->links));
	if (!queues->links)
		return -ENOMEM;
	for (uint32_t i = count; i--;) {
		uint64_t key = jit_mix(log->compilations.at[i].addr << 16, log->compilations.at[i].size);
		uint32_t head = jit_table__get(&queues->heads, key);

		if (log->compilations.at[i].load) {
			if (jit_table__set(&queues->by_load, log->compilations.at[i].load, i))
				return -ENOMEM;
			continue;
		}
		if (head == JIT_NONE) {
			head = count + i;
			queues->links[head] = JIT_NONE;
			if (jit_table__set(&queues->heads, key, head))
				return -ENOMEM;
		}
		queues->links[i] = queues->links[head];
		queues->links[head] = i;
	}
	return 0;
}

/* Takes the first compilation that fits the dump's code number @index out of its list. */
static uint32_t take_match(struct queues *queues, const struct jit_v8_sources *sources, uint32_t index)
{
	const struct jit_code *code = &sources->dump->codes.at[index];
	uint32_t link = jit_table__get(&queues->heads, jit_mix(code->addr << 16, code->size));

	if (index < sources->dump->first_new_code)
		return jit_table__get(&queues->by_load, jit_dump__offset_of(sources->dump, code));
	for (int passed = 0; link != JIT_NONE && code->name && passed < MAX_PASSED; passed++) {
		uint32_t next = queues->links[link];

		if (next != JIT_NONE && fits(sources, &sources->log.compilations.at[next], index)) {
			queues->links[link] = queues->links[next];
			return next;
		}
		link = next;
	}
	return JIT_NONE;
}

int jit_v8_sources__join(struct jit_v8_sources *sources)
{
	struct jit_dump *dump = sources->dump;
	struct queues queues = { 0 };
	int err = build_queues(&queues, &sources->log);

	sources->known = calloc(sources->log.functions.count + 1, sizeof(*sources->known));
	sources->compilations = calloc(dump->codes.count + 1, sizeof(*sources->compilations));
	sources->logged_names = calloc(dump->codes.count + 1, sizeof(*sources->logged_names));
	if (!sources->known || !sources->compilations || !sources->logged_names)
		err = -ENOMEM;
	for (uint32_t i = 0; i < dump->codes.count && !err; i++) {
		uint32_t match = take_match(&queues, sources, i);

		sources->logged_names[i] = jit_code__name(&dump->codes.at[i]);
		sources->compilations[i] = match;
		if (match == JIT_NONE)
			continue;
		sources->log.compilations.at[match].load = jit_dump__offset_of(dump, &dump->codes.at[i]);
		sources->known[sources->log.compilations.at[match].function].logged =
			sources->logged_names[i];
		dump->source.has_lines |= sources->log.compilations.at[match].rows.size > 0;
	}
	if (!err)
		jit_v8_sources__remember(sources);
	jit_table__free(&queues.by_load);
	jit_table__free(&queues.heads);
	free(queues.links);
	return err;
}
