// SPDX-License-Identifier: GPL-2.0
/* perf jit archive: pack the files that a recording needs, in perf archive's format. */
#include "archive.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../base/spawn.h"
#include "../recording/magic.h"
#include "../views/bundle.h"
#include "args.h"
#include "folder.h"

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
	"      --allow-missing   pack what there is, although files are gone\n"
	"      --jit-search DIR  also look for programs under DIR; may be repeated\n"
	"  -f, --force         read the recording whoever owns it\n"
	"  -q, --quiet         print only warnings and errors\n"
	"  -v, --verbose       list what is packed\n"
	"  -h, --help          show this text\n";

struct archive {
	const char *input, *output;
	bool force, allow_missing;
	struct jit_words search_dirs;
	struct jit_diag diag;
	struct jit_bundle bundle;
};

static bool is_to_stdout(const struct archive *archive)
{
	return archive->output && !strcmp(archive->output, "-");
}

/* The bundle holds hard links, and tar takes one more link to a file, by any perf, for a change. */
static int finish_tar(struct jit_child *tar, struct jit_diag *diag)
{
	int status = jit_child__wait(tar);

	if (status == TAR_SAW_A_CHANGE)
		jit_diag__warn(diag, "file-changed",
			       "tar saw a file change; that is harmless if another perf was running");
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

static int list_members(const char *folder, FILE *out)
{
	DIR *top = opendir(folder);
	const struct dirent *entry;

	if (!top)
		return -errno;
	while ((entry = readdir(top))) {
		if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
			fwrite(entry->d_name, 1, strlen(entry->d_name) + 1, out);
	}
	closedir(top);
	return 0;
}

/*
 * Images have holes where there is no code, and --sparse keeps them holes. What is unpacked is as
 * private as a recording.
 */
static int run_tar(struct archive *archive, const char *path, const sigset_t *held)
{
	const char *const argv[] = {
		"tar", "--create", "--auto-compress", "--sparse", "--force-local", "--mode=go-rwx",
		"--owner=0", "--group=0", "--numeric-owner", "--file", path,
		"--directory", archive->bundle.cache.root, "--null", "--files-from", "-", NULL,
	};
	struct jit_child tar;
	int err = jit_child__start(&tar, argv, JIT_SPAWN_WRITE, &archive->diag);

	if (err)
		return err;
	/* If tar has gone away, its status says so. */
	signal(SIGPIPE, SIG_IGN);
	err = list_members(archive->bundle.cache.root, tar.in);
	if (err) {
		jit_child__stop(&tar);
		return err;
	}
	fclose(tar.in);
	tar.in = NULL;
	return watch_tar(&tar, path, held, &archive->diag);
}

static int gather(struct archive *archive, struct jit_profile *profile, const char *inside)
{
	struct jit_bundle *bundle = &archive->bundle;
	int err;

	if (!jit_path(bundle->cache.root, "%s/files", inside) || mkdir(bundle->cache.root, 0700))
		return jit_diag__errno(&archive->diag, "cannot make a folder in %s", inside);
	err = jit_bundle__fill(bundle, profile, &archive->diag);
	if (err)
		return err;
	if (bundle->missing && !archive->allow_missing)
		return jit_diag__error(&archive->diag, -ENOENT,
				       "%s needs %u file%s that can't be packed; --allow-missing packs the rest",
				       archive->input, bundle->missing,
				       jit_plural(bundle->missing));
	if (!bundle->packed)
		return jit_diag__error(&archive->diag, -ENOENT,
				       "%s names no file that can be packed", archive->input);
	return 0;
}

/* It is made in the folder @inside, under its own name, whose ending tar reads. */
static int write_archive(struct archive *archive, const char *inside, const sigset_t *held)
{
	const char *output = archive->output;
	char path[PATH_MAX];
	int err;

	if (is_to_stdout(archive))
		return run_tar(archive, "-", held);
	if (!jit_path(path, "%s/new-%s", inside, jit_path__name(jit_str(output)).data))
		return jit_diag__errno(&archive->diag, "cannot create %s", output);
	err = run_tar(archive, path, held);
	if (!err && (chmod(path, 0600) || rename(path, output)))
		err = jit_diag__errno(&archive->diag, "cannot create %s", output);
	return err;
}

static int check_output(struct archive *archive)
{
	struct stat output;

	if (is_to_stdout(archive) || stat(archive->output, &output))
		return 0;
	if (!S_ISREG(output.st_mode) || jit_path__is_recording(archive->output))
		return jit_diag__error(&archive->diag, -EEXIST,
				       "will not replace %s with an archive", archive->output);
	return 0;
}

static void tell_how_to_unpack(struct archive *archive)
{
	struct jit_buf room = { 0 };

	jit_diag__say(&archive->diag, "packed %u file%s; on the other machine, run:",
		      archive->bundle.packed, jit_plural(archive->bundle.packed));
	jit_diag__say(&archive->diag, "mkdir -p ~/.debug && tar xf %s -C ~/.debug",
		      jit_shell_word(&room, archive->output));
	jit_buf__free(&room);
}

static int pack_profile(struct archive *archive, struct jit_profile *profile)
{
	char place[PATH_MAX], inside[PATH_MAX];
	struct jit_folder folder = { 0 };
	sigset_t held;
	int err;

	if (is_to_stdout(archive) ? !jit_path(place, "%s", jit_temp_folder()) :
				    !jit_path__folder(place, archive->output))
		return jit_diag__errno(&archive->diag, "cannot create %s", archive->output);
	jit_signals__stops(&held);
	sigprocmask(SIG_BLOCK, &held, NULL);
	err = jit_folder__create_in(&folder, place, 0700, inside, &archive->diag);
	if (!err)
		err = gather(archive, profile, inside);
	if (!err)
		err = write_archive(archive, inside, &held);
	jit_folder__remove(&folder);
	return err;
}

/* The logs are not packed, so a recording that has no images would lose its JIT names. */
static int check_injected(struct archive *archive, const struct jit_profile *profile)
{
	if (!profile->walker.locations.logged.list.count || archive->allow_missing)
		return 0;
	return jit_diag__error(&archive->diag, -ENOENT,
			       "%s takes its JIT names from logs, which can't be packed; run perf jit inject on it first",
			       archive->input);
}

static int pack(struct archive *archive)
{
	const struct jit_profile_opts opts = {
		.input = {
			.input = archive->input,
			.search_dirs = archive->search_dirs.list.at,
			.nr_search_dirs = archive->search_dirs.list.count,
			.force = archive->force,
			.skip_injected = true,
		},
	};
	struct jit_profile profile;
	int err = check_output(archive);

	if (err)
		return err;
	err = jit_profile__read(&profile, &opts, &archive->diag);
	if (!err)
		err = check_injected(archive, &profile);
	if (!err)
		err = pack_profile(archive, &profile);
	if (!err)
		tell_how_to_unpack(archive);
	jit_profile__free(&profile);
	return err;
}

/* Returns JIT_GO_ON or an exit status. */
static int parse(struct archive *archive, int argc, char **argv)
{
	const struct jit_option options[] = {
		{ "input", 'i', .text = &archive->input },
		{ "output", 'o', .text = &archive->output },
		{ "allow-missing", .flag = &archive->allow_missing },
		{ "jit-search", .words = &archive->search_dirs },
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
	archive->input = archive->input ? archive->input : operand;
	if (!archive->input)
		archive->input = "perf.data";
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
	if (!archive.output)
		archive.output = (char *)beside_input.data;
	err = jit_diag__conclude(&archive.diag, beside_input.failed ? -ENOMEM : pack(&archive));
	jit_array__free(&archive.search_dirs.list);
	jit_buf__free(&beside_input);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
