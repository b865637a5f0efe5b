// SPDX-License-Identifier: GPL-2.0
/* perf jit archive: pack a recording's part of the build-id cache, in perf archive's format. */
#include "archive.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../outputs/cache.h"
#include "list.h"
#include "../args.h"
#include "../folder.h"
#include "../spawn.h"

#define POLL_NS 100000000
#define TAR_SAW_A_CHANGE 1

static const char usage[] =
	"usage: perf jit archive [OPTIONS] [FILE]\n"
	"\n"
	"Packs the images, programs and libraries that a recording's samples and stacks are in.\n"
	"\n"
	"  -i, --input FILE    the recording (perf.data)\n"
	"  -o, --output FILE   the archive (INPUT.tar.bz2); its ending picks the compression;\n"
	"                      - writes a plain tar file to standard output\n"
	"  -f, --force         read the recording whoever owns it\n"
	"  -q, --quiet         print only warnings and errors\n"
	"  -v, --verbose       list what is packed\n"
	"  -h, --help          show this text\n";

struct archive {
	const char *input, *output;
	bool force;
	struct jit_diag diag;
	char cache[PATH_MAX];
	struct jit_buf members;		/* names in the cache, each with a NUL */
	unsigned int packed;
};

static bool is_to_stdout(const struct archive *archive)
{
	return archive->output && !strcmp(archive->output, "-");
}

static int find_cache(struct archive *archive)
{
	struct jit_cache cache;

	jit_cache__init(&cache, NULL);
	if ((mkdir(cache.root, 0755) && errno != EEXIST) || !realpath(cache.root, archive->cache))
		return jit_diag__errno(&archive->diag, "cannot use the build-id cache '%s'",
				       cache.root);
	return 0;
}

/* An entry of the cache is a link named by the build-id, and the folder that it leads to. */
static bool add_entry(struct archive *archive, const char *build_id)
{
	char link[2 * PATH_MAX], entry[PATH_MAX];
	size_t root = strlen(archive->cache);

	snprintf(link, sizeof(link), "%s/.build-id/%.2s/%s", archive->cache, build_id, build_id + 2);
	if (!realpath(link, entry) || strncmp(entry, archive->cache, root) || entry[root] != '/')
		return false;
	jit_buf__string(&archive->members, jit_str(link + root + 1));
	jit_buf__string(&archive->members, jit_str(entry + root + 1));
	archive->packed++;
	return true;
}

/* perf files it under the build-id that it has now, so a changed file stays missing. */
static void put_in_cache(const struct archive *archive, const char *path)
{
	const char *const argv[] = {
		jit_perf_program(), "--buildid-dir", archive->cache, "buildid-cache", "-a", path, NULL,
	};
	struct jit_diag silent = { 0 };
	struct stat file;

	if (!stat(path, &file) && S_ISREG(file.st_mode))
		jit_run(argv, JIT_SPAWN_QUIET, NULL, &silent);
}

static void add_member(struct archive *archive, const struct jit_listed_file *file)
{
	if (!add_entry(archive, file->build_id)) {
		put_in_cache(archive, file->path);
		if (!add_entry(archive, file->build_id)) {
			jit_diag__warn(&archive->diag, "%s (%s) %s; its code will have no names",
				       file->path, file->build_id,
				       "is neither in the build-id cache nor at its path");
			return;
		}
	}
	jit_diag__note(&archive->diag, "%s %s", file->build_id, file->path);
}

static int choose_members(struct archive *archive)
{
	struct jit_file_list list;
	int err = jit_file_list__read(&list, archive->input, archive->force, &archive->diag);

	jit_array__for_each(file, &list.files) {
		if (!err && file->needed)
			add_member(archive, file);
	}
	jit_file_list__free(&list);
	if (!err && !archive->packed)
		return jit_diag__error(&archive->diag, -ENOENT, "%s names no file that can be packed",
				       archive->input);
	return err ?: archive->members.failed ? -ENOMEM : 0;
}

/* The cache holds hard links, and tar takes one more link to a file, by any perf, for a change. */
static int finish_tar(struct jit_child *tar, struct jit_diag *diag)
{
	int status = jit_child__wait(tar);

	if (status == TAR_SAW_A_CHANGE)
		jit_diag__warn(diag, "tar saw a file change; that is harmless if another perf was running");
	else if (status)
		return jit_diag__error(diag, -ECHILD, "tar failed with status %d", status);
	return 0;
}

/* Waits for tar, and shows how far it has come. One of the @held signals ends the wait. */
static int watch_tar(struct jit_child *tar, const char *path, const sigset_t *held,
		     struct jit_diag *diag)
{
	const struct timespec interval = { .tv_nsec = POLL_NS };
	struct stat file;

	while (!jit_child__has_ended(tar)) {
		if (sigtimedwait(held, NULL, &interval) > 0) {
			jit_child__stop(tar);
			return -EINTR;
		}
		if (strcmp(path, "-") != 0 && !stat(path, &file))
			jit_diag__progress(diag, "kilobytes packed", file.st_size / 1024, 0);
	}
	return finish_tar(tar, diag);
}

/* Images have holes where there is no code, and --sparse keeps them holes. */
static int run_tar(struct archive *archive, const char *path, const sigset_t *held)
{
	const char *const argv[] = {
		"tar", "--create", "--auto-compress", "--sparse", "--force-local", "--file", path,
		"--directory", archive->cache, "--null", "--files-from", "-", NULL,
	};
	struct jit_child tar;
	int err = jit_child__start(&tar, argv, JIT_SPAWN_WRITE, &archive->diag);

	if (err)
		return err;
	/* If tar has gone away, its status says so. */
	signal(SIGPIPE, SIG_IGN);
	fwrite(archive->members.data, 1, archive->members.size, tar.in);
	fclose(tar.in);
	tar.in = NULL;
	return watch_tar(&tar, path, held, &archive->diag);
}

/* The archive is made in a folder beside its place, under its own name, whose ending tar reads. */
static int write_archive(struct archive *archive, const sigset_t *held)
{
	const char *output = archive->output;
	char place[PATH_MAX], inside[PATH_MAX], path[PATH_MAX];
	struct jit_folder folder = { 0 };
	int err;

	if (!jit_path__folder(place, output))
		return jit_diag__errno(&archive->diag, "cannot create %s", output);
	err = jit_folder__create_in(&folder, place, 0700, inside, &archive->diag);
	if (!err && !jit_path(path, "%s/%s", inside, jit_path__name(jit_str(output)).data))
		err = jit_diag__errno(&archive->diag, "cannot create %s", output);
	err = err ?: run_tar(archive, path, held);
	/* It is as private as the recording: it holds the kernel's addresses. */
	if (!err && (chmod(path, 0600) || rename(path, output)))
		err = jit_diag__errno(&archive->diag, "cannot create %s", output);
	jit_folder__remove(&folder);
	return err;
}

static int check_paths(struct archive *archive)
{
	struct stat input, output;

	if (stat(archive->input, &input))
		return jit_diag__errno(&archive->diag, "cannot read %s", archive->input);
	if (is_to_stdout(archive) || stat(archive->output, &output))
		return 0;
	if (!S_ISREG(output.st_mode) ||
	    (input.st_dev == output.st_dev && input.st_ino == output.st_ino))
		return jit_diag__error(&archive->diag, -EEXIST, "will not replace %s with an archive",
				       archive->output);
	return 0;
}

static void tell_how_to_unpack(struct archive *archive)
{
	struct jit_buf room = { 0 };

	jit_diag__say(&archive->diag, "packed %u file%s; on the other machine, run:",
		      archive->packed, jit_plural(archive->packed));
	jit_diag__say(&archive->diag, "mkdir -p ~/.debug && tar xf %s -C ~/.debug",
		      jit_shell_word(&room, archive->output));
	jit_buf__free(&room);
}

static int pack(struct archive *archive)
{
	int err = check_paths(archive) ?: find_cache(archive) ?: choose_members(archive);
	sigset_t held;

	if (err)
		return err;
	jit_signals__stops(&held);
	sigprocmask(SIG_BLOCK, &held, NULL);
	err = is_to_stdout(archive) ? run_tar(archive, "-", &held) : write_archive(archive, &held);
	if (!err)
		tell_how_to_unpack(archive);
	return err;
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct archive *archive, int argc, char **argv)
{
	const struct jit_option options[] = {
		{ "input", 'i', .text = &archive->input },
		{ "output", 'o', .text = &archive->output },
		{ "force", 'f', .flag = &archive->force },
		{ "quiet", 'q', .level = &archive->diag.verbosity, .to = -1 },
		{ "verbose", 'v', .level = &archive->diag.verbosity, .to = 1 },
		{ 0 },
	};
	const char *operand = NULL;
	const struct jit_syntax syntax = { usage, options, &operand };
	int status = jit_args__parse(&syntax, argc, argv, &archive->diag);

	if (status != JIT_GO_ON)
		return status;
	if (operand && archive->input)
		return jit_args__refuse(&archive->diag, argv[0], "unexpected argument %s", operand);
	if (archive->output && !jit_path__name(jit_str(archive->output)).size)
		return jit_args__refuse(&archive->diag, argv[0], "-o must name a file");
	if (is_to_stdout(archive) && isatty(STDOUT_FILENO))
		return jit_args__refuse(&archive->diag, argv[0], "standard output is a terminal");
	archive->input = archive->input ?: operand ?: "perf.data";
	return JIT_GO_ON;
}

int jit_cmd__archive(int argc, char **argv)
{
	struct archive archive = { .diag.out = stderr };
	struct jit_buf beside_input = { 0 };
	int status = parse(&archive, argc, argv);
	size_t size;
	int err;

	if (status != JIT_GO_ON)
		return status;
	for (size = strlen(archive.input); size > 1 && archive.input[size - 1] == '/';)
		size--;
	jit_buf__printf(&beside_input, "%.*s.tar.bz2", (int)size, archive.input);
	archive.output = archive.output ?: (char *)beside_input.data;
	err = jit_diag__conclude(&archive.diag, beside_input.failed ? -ENOMEM : pack(&archive));
	jit_buf__free(&archive.members);
	jit_buf__free(&beside_input);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
