// SPDX-License-Identifier: GPL-2.0
/* Fails each allocation of jit_inject() in turn: first that one alone, then all from there on. */
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "../../util/jit.h"
#include "../../util/jit/base/file.h"
#include "../../util/jit/base/hash.h"
#include "allocator.h"
#include "scene.h"

#define EARLIER "an earlier output"
#define EARLIER_IMAGE "images/jit-6000001-0.so"
/* Fewer would mean that the allocator is not ours, or that the scene has stopped working. */
#define FEWEST_CALLS 50

struct run {
	struct jit_inject_opts opts;
	const char *folder;		/* all that is written, but for the cache */
	const char *output_folder;
	const char *piped_in, *piped_out;	/* files behind standard input and output, or NULL */
	uint64_t earlier, right;	/* the fingerprints of the outputs */
};

static uint64_t fingerprint_so_far;

static int add_to_fingerprint(const char *path, const struct stat *st, int kind, struct FTW *walk)
{
	struct jit_file file;

	(void)st, (void)walk;
	if (kind == FTW_F && EXPECT(!jit_file__open(&file, path))) {
		struct jit_str content = { (const char *)file.data ?: "", file.size };

		fingerprint_so_far += jit_hash(content) * (jit_hash(jit_str(path)) | 1);
		jit_file__close(&file);
	}
	return 0;
}

/* Of the names and contents of all files at or below @path. */
static uint64_t fingerprint(const char *path)
{
	fingerprint_so_far = 0;
	nftw(path, add_to_fingerprint, 4, FTW_PHYS);
	return fingerprint_so_far;
}

static void write_earlier(const char *folder, const char *name)
{
	char path[PATH_MAX], parent[PATH_MAX];
	int fd;

	jit_path(path, "%s/%s", folder, name);
	EXPECT(jit_path__folder(parent, path) && !jit_make_folders(parent));
	fd = creat(path, 0600);
	EXPECT(!jit_write_all(fd, EARLIER, strlen(EARLIER)) && !close(fd));
}

static void reset(const struct run *run)
{
	struct stat st;

	jit_remove_tree(run->folder);
	jit_remove_tree(run->opts.buildid_dir);
	write_earlier(run->folder, EARLIER_IMAGE);
	write_earlier(run->output_folder,
		      !stat(run->opts.input, &st) && S_ISDIR(st.st_mode) ? "data/data" : "data");
}

static uint64_t earlier_files(const struct run *run)
{
	char image[PATH_MAX];

	jit_path(image, "%s/" EARLIER_IMAGE, run->folder);
	return fingerprint(run->output_folder) + fingerprint(image);
}

/* Puts @fd, which is taken over, in the place of @standard. Returns what was there. */
static int redirect(int standard, int fd)
{
	int saved = dup(standard);

	EXPECT(dup2(fd, standard) == standard && !close(fd));
	return saved;
}

/* The scene is smaller than a pipe's buffer. */
static int pipe_from(const char *path)
{
	struct jit_file file;
	int ends[2] = { -1, -1 };

	EXPECT(!jit_file__open(&file, path) && !pipe(ends) &&
	       !jit_write_all(ends[1], file.data, file.size) && !close(ends[1]));
	jit_file__close(&file);
	return ends[0];
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < 32; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

/* Returns what jit_inject() does, and leaves in @heap what became of the allocator. */
static int inject(const struct run *run, struct jit_allocator *heap, bool *gave_a_reason)
{
	int in = run->piped_in ? redirect(STDIN_FILENO, pipe_from(run->piped_in)) : -1;
	int out = run->piped_out ? redirect(STDOUT_FILENO, creat(run->piped_out, 0600)) : -1;
	char messages[4096] = "";
	struct jit_diag diag = { .out = fmemopen(messages, sizeof(messages) - 1, "w") };
	int err;

	setvbuf(diag.out, NULL, _IONBF, 0);
	jit_allocator = *heap;
	err = jit_inject(&run->opts, &diag);
	*heap = jit_allocator;
	jit_allocator.failing_call = 0;

	fclose(diag.out);
	*gave_a_reason = strstr(messages, "error: ") && strstr(messages, "memory");
	if (in >= 0)
		close(redirect(STDIN_FILENO, in));
	if (out >= 0)
		close(redirect(STDOUT_FILENO, out));
	return err;
}

static bool survives(const struct run *run, struct jit_allocator heap)
{
	int descriptors = count_descriptors(), err;
	bool gave_a_reason;

	reset(run);
	err = inject(run, &heap, &gave_a_reason);
	if (!EXPECT(heap.calls >= heap.failing_call) || !EXPECT_EQ(heap.blocks, 0) ||
	    !EXPECT_EQ(count_descriptors(), descriptors))
		return false;
	if (!err)
		return EXPECT_EQ(fingerprint(run->folder), run->right);
	return EXPECT_EQ(-err, ENOMEM) && EXPECT(gave_a_reason) &&
	       EXPECT_EQ(earlier_files(run), run->earlier);
}

static void fail_each(struct run *run)
{
	struct jit_allocator plenty;
	bool gave_a_reason;

	/* The first time, libraries allocate things that they keep. */
	for (int i = 0; i < 2; i++) {
		plenty = (struct jit_allocator){ 0 };
		reset(run);
		run->earlier = earlier_files(run);
		EXPECT_EQ(inject(run, &plenty, &gave_a_reason), 0);
	}
	run->right = fingerprint(run->folder);
	EXPECT(plenty.calls >= FEWEST_CALLS);

	for (long call = 1; call <= plenty.calls; call++) {
		struct jit_allocator one = { .failing_call = call }, all = one;

		all.keeps_failing = true;
		if (!survives(run, one) || !survives(run, all))
			fprintf(stderr, "#   when allocation %ld of %ld fails\n", call, plenty.calls);
	}
}

static struct run plan_run(unsigned int traits)
{
	static const char *beside;

	beside = jit_test__path("");
	return (struct run){
		.opts = {
			.input = jit_scene__write(traits).recording,
			.output = jit_test__path("written/output/data"),
			.images_dir = jit_test__path("written/images"),
			.buildid_dir = jit_test__path("cache"),
			.search_dirs = &beside,
			.nr_search_dirs = 1,
		},
		.folder = jit_test__path("written"),
		.output_folder = jit_test__path("written/output"),
	};
}

JIT_TEST(in_a_file, "any allocation may fail, with lines, inlines, a map and a fork")
{
	struct run run = plan_run(JIT_SCENE_V8);

	fail_each(&run);
}

JIT_TEST(with_stacks, "any allocation may fail, with unwinding and compression")
{
	struct run run = plan_run(JIT_SCENE_STACKS | JIT_SCENE_COMPRESSED);

	fail_each(&run);
}

JIT_TEST(in_a_pipe, "any allocation may fail, between two pipes")
{
	struct run run = plan_run(JIT_SCENE_PIPE | JIT_SCENE_COMPRESSED | JIT_SCENE_SWAPPED);

	run.piped_in = run.opts.input;
	run.piped_out = jit_test__path("written/stream");
	run.opts.input = run.opts.output = "-";
	fail_each(&run);
}

JIT_TEST(in_a_directory, "any allocation may fail, in a directory and with all code taken")
{
	struct run run = plan_run(JIT_SCENE_OTHER_CLOCK);
	const char *folder = jit_test__path("threads");

	EXPECT(!mkdir(folder, 0700) && !rename(run.opts.input, jit_test__path("threads/data")));
	jit_synth__file("threads/data.0", "", 0);
	run.opts.input = folder;
	run.opts.all = true;
	fail_each(&run);
}
