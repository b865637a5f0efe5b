// SPDX-License-Identifier: GPL-2.0
#include "silence.h"

#include "../../base/file.h"
#include "../../inputs/perf_map.h"

static const char *const usual_causes[JIT_RUNTIME_UNKNOWN + 1] = {
	[JIT_RUNTIME_PYTHON] = "that takes Python 3.12 or later and, with -E or -I, also -X perf",
	[JIT_RUNTIME_PHP] = "its JIT takes -d opcache.enable_cli=1 -d opcache.jit_buffer_size=64M -d opcache.jit=tracing",
};

/* A PHP that has a buffer for its JIT logs its stubs, even with opcache.jit=off. */
static bool lists_function(const struct jit_file *map)
{
	struct jit_cursor text = jit_map__text(map->data, map->size);
	struct jit_map_line line = { 0 };

	while (jit_map__next_line(&text, &line)) {
		if (!line.fault && !jit_str__starts(line.name, "JIT$$"))
			return true;
	}
	return false;
}

static bool has_dump(const struct jit_process *process)
{
	for (uint32_t i = 0; i < process->mappings.count; i++) {
		if (jit_mapping__is_dump(&process->mappings.at[i]))
			return true;
	}
	return false;
}

static bool has_logged(const struct jit_process *process, struct timespec since)
{
	struct jit_file map = { 0 };
	char path[PATH_MAX];
	bool has_map = jit_path(path, "/tmp/perf-%u.map", process->pid) &&
		       !jit_file__open(&map, path) && map.size && map.st.st_mtime >= since.tv_sec;
	bool logged = has_map ? lists_function(&map) : has_dump(process);

	jit_file__close(&map);
	return logged;
}

void jit_silence__explain(const struct jit_family *family, const struct jit_record_options *options,
			  struct timespec since, struct jit_diag *diag)
{
	enum jit_runtime silent = JIT_RUNTIME_UNKNOWN;

	for (uint32_t i = 0; i < family->members.count; i++) {
		enum jit_runtime runtime = jit_runtime__of(family->members.at[i]);

		if (has_logged(family->members.at[i], since))
			return;
		if (usual_causes[runtime] && jit_record_options__may_switch(options, runtime))
			silent = runtime;
	}
	if (usual_causes[silent])
		jit_diag__warn(diag, "%s logged no functions, so only its C code has names; %s",
			       jit_runtime__title(silent), usual_causes[silent]);
}
