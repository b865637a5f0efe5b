// SPDX-License-Identifier: GPL-2.0
/* Writes each target's first inputs into the folder of its name, in the current one. */
#include <fcntl.h>
#include <unistd.h>

#include "../../util/jit/views/pprof.h"
#include "python-image.h"
#include "scene.h"
#include "target.h"

static void append(struct jit_buf *out, const char *path)
{
	struct jit_file file;

	EXPECT(!jit_file__open(&file, path));
	jit_buf__bytes(out, file.data, file.size);
	jit_file__close(&file);
}

static void save(const char *target, unsigned int traits, struct jit_buf *seed)
{
	char path[PATH_MAX];
	int fd;

	EXPECT(!jit_make_folders(target));
	jit_path(path, "%s/scene-%u", target, traits);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	EXPECT(fd >= 0 && !jit_write_all(fd, seed->data, seed->size) && !close(fd));
	jit_buf__free(seed);
}

static void save_whole_scene(const char *target, unsigned int traits, struct jit_scene scene)
{
	struct jit_buf seed = { 0 };

	jit_buf__u8(&seed, traits % 5 & (FUZZ_ALL | FUZZ_TO_PIPE));
	append(&seed, scene.recording);
	jit_buf__printf(&seed, FUZZ_SEPARATOR);
	append(&seed, scene.dump);
	jit_buf__printf(&seed, FUZZ_SEPARATOR);
	append(&seed, scene.map);
	save(target, traits, &seed);
}

static void write_seeds(unsigned int traits)
{
	struct jit_scene scene = jit_scene__write(traits);
	struct jit_buf seed = { 0 };

	append(&seed, scene.dump);
	save("dump", traits, &seed);
	append(&seed, scene.dump);
	save("annex", traits, &seed);
	append(&seed, scene.map);
	save("map", traits, &seed);
	save_whole_scene("recording", traits, scene);
	save_whole_scene("stacks", traits, scene);
}

#define SCRIPT "var t=class{constructor(n){}};function e(n){return n}const r=n=>e(n);"
#define SOURCE_MAP									\
	"{'version':3,'sources':['a.ts'],'names':['mix'],"				\
	"'sourcesContent':['class Box {\\n constructor(x) {}\\n}\\nconst s: S = (x) => x'],"	\
	"'mappings':';;IAAA,QACC,kBAAA,SAAAA,sBAEa'}"

static void write_javascript_seeds(void)
{
	char map[] = SOURCE_MAP;
	struct jit_buf seed = { 0 };

	for (char *quote = map; (quote = strchr(quote, '\''));)
		*quote = '"';
	jit_buf__printf(&seed, "%s" FUZZ_SEPARATOR SCRIPT, map);
	save("source-map", 0, &seed);
	jit_buf__printf(&seed, "{\"version\":3,\"sections\":[{\"offset\":{\"line\":0},\"map\":%s}]}"
			FUZZ_SEPARATOR SCRIPT, map);
	save("source-map", 1, &seed);

	jit_buf__printf(&seed, "v8-version,1\ncode-creation,JS,10,1,0x10,8,e /a.js:3:41,0xa0,~\n"
			"script-source,7,/a.js,\\u20ac\\n\\n" SCRIPT "\\n//# sourceMappingURL=data:,");
	for (const char *byte = map; *byte; byte++)
		jit_buf__printf(&seed, "%%%02x", *byte);
	jit_buf__printf(&seed, "\ncode-source-info,0x10,7,43,56,C0O47,,\nsfi-move,0xa0,0xb0\n"
			"code-creation,JS,13,2,0x40,64,r /a.js:3:62,0xc0,*\n"
			"code-source-info,0x40,7,64,71,C0O64C9O47I0C20O48I1C30O70,F0O67F0O47I0,S0xb0\n");
	save("v8-log", 0, &seed);
}

static void write_pprof_seed(void)
{
	struct jit_data_thread thread = { .pid = 1, .tid = 2 };
	struct jit_data_entry entry = { .stack = JIT_NONE, .samples = 2, .weight = 2000 };
	struct jit_data_run run = { .began = 1, .duration = 1000 };
	struct jit_dataset data = { 0 };
	struct jit_buf seed = { 0 };
	uint32_t frame;

	EXPECT(!jit_array__push(&data.runs, run));
	EXPECT(!jit_dataset__add_event(&data, jit_str("cpu-clock"), NULL, 0, &entry.event));
	EXPECT(!jit_dataset__add_label(&data, 0, jit_str("host"), jit_str("a")));
	EXPECT(!jit_dataset__add_thread(&data, &thread, &entry.thread));
	for (enum jit_role role = JIT_ROLE_OWN; role <= JIT_ROLE_SYSTEM; role++) {
		EXPECT(!jit_dataset__add_note(&data, role ? "inner" : "outer", role, &frame));
		EXPECT(!jit_forest__enter(&data.stacks, frame, &entry.stack));
		EXPECT(!jit_dataset__add_entry(&data, &entry));
	}
	EXPECT(!jit_dataset__finish(&data, (struct jit_finish_opts){ 0 }));
	jit_buf__u8(&seed, 0);
	EXPECT(!jit_pprof__write(&data, entry.event, &seed));
	save("pprof", 0, &seed);
	jit_dataset__free(&data);
}

JIT_TEST(seeds_are_written, "the fuzzers have seeds")
{
	for (unsigned int traits = 0; traits < JIT_SCENE_TRAITS; traits++)
		write_seeds(traits);
	write_javascript_seeds();
	write_pprof_seed();
	for (unsigned int minor = 11; minor <= 14; minor++) {
		struct jit_buf image = { 0 };

		fuzz_python_image(&image, minor);
		save("python", minor, &image);
	}
}
