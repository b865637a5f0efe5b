// SPDX-License-Identifier: GPL-2.0
/*
 * Both passes run in child processes, so that this one can clear up however they end. It also has
 * to watch for signals: an interrupted perf inject writes a short output and reports success.
 */
#include "then-perf.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/array.h"
#include "../base/spawn.h"
#include "../recording/old-output.h"
#include "folder.h"

struct passes {
	struct jit_inject_opts opts;	/* of the first pass */
	struct jit_diag *diag;
	const char *perf;
	struct jit_str words;

	char *output;			/* the final one, with links resolved */
	bool stream;			/* it can't be renamed into place */
	struct jit_folder folder;	/* holds the next two */
	char middle[PATH_MAX], result[PATH_MAX];

	sigset_t stops, watched, old_mask;	/* @watched is @stops and SIGCHLD */
	int stopped_by;
};

static int inspect_output(struct passes *passes)
{
	const char *output = passes->opts.output;
	struct stat out;
	bool exists = strcmp(output, "-") != 0 && !stat(output, &out);

	passes->stream = jit_path__is_stream(output);
	if (exists && S_ISDIR(out.st_mode))
		return jit_diag__error(passes->diag, -EISDIR, "the output %s is a folder", output);

	passes->output = exists && !passes->stream ? realpath(output, NULL) : strdup(output);
	return passes->output ? 0 : jit_diag__errno(passes->diag, "cannot write %s", output);
}

/* A folder beside the output lets the result be renamed into place. */
static int make_folder(struct passes *passes)
{
	char beside[PATH_MAX], path[PATH_MAX];
	int err;

	if (!jit_path__folder(beside, passes->output))
		return jit_diag__errno(passes->diag, "cannot write %s", passes->output);
	err = jit_folder__create_in(&passes->folder, passes->stream ? jit_temp_folder() : beside,
				    0700, path, passes->diag);
	if (err)
		return err;
	if (!jit_path(passes->middle, "%s/jit.data", path) ||
	    !jit_path(passes->result, "%s/out.data", path))
		return jit_diag__errno(passes->diag, "cannot write %s", passes->output);
	return 0;
}

/* The status of a child that has reported its own failure. */
#define REPORTED 125

static int run_engine(struct passes *passes)
{
	passes->opts.output = passes->middle;
	return jit_inject(&passes->opts, passes->diag) ? REPORTED : 0;
}

static int run_perf(struct passes *passes)
{
	const struct jit_str words = passes->words;
	const char **argv = calloc(words.size + 16, sizeof(*argv)), **next = argv;

	if (!argv) {
		jit_diag__conclude(passes->diag, -ENOMEM);
		return REPORTED;
	}
	*next++ = "perf";	/* perf takes the command from a name like perf-libdw */
	if (passes->opts.buildid_dir) {
		*next++ = "--buildid-dir";
		*next++ = passes->opts.buildid_dir;
	}
	*next++ = "inject";
	*next++ = "--input";
	*next++ = passes->middle;
	*next++ = "--output";
	*next++ = passes->stream ? passes->output : passes->result;
	if (passes->opts.force)
		*next++ = "--force";
	if (passes->diag->verbosity > 0)
		*next++ = "--verbose";
	for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
		*next++ = words.data + at;

	execvp(passes->perf, (char *const *)argv);
	jit_diag__errno(passes->diag, "cannot run %s for %s", passes->perf, words.data);
	free(argv);
	return REPORTED;
}

/* Waits for @child, passing on any signal that asks us to stop. */
static int await(struct passes *passes, pid_t child, int *status)
{
	pid_t ended;

	while (!(ended = waitpid(child, status, WNOHANG))) {
		int number = sigwaitinfo(&passes->watched, NULL);

		if (number > 0 && number != SIGCHLD) {
			passes->stopped_by = number;
			kill(child, number);
		}
	}
	return ended < 0 ? -1 : 0;
}

static int run_pass(struct passes *passes, const char *name, int (*pass)(struct passes *))
{
	pid_t child;
	int status;

	fflush(NULL);
	child = fork();
	if (!child) {
		sigprocmask(SIG_SETMASK, &passes->old_mask, NULL);
		status = pass(passes);
		fflush(NULL);
		_exit(status);
	}
	if (child < 0 || await(passes, child, &status))
		return jit_diag__errno(passes->diag, "cannot run %s", name);

	if (!passes->stopped_by)
		passes->stopped_by = jit_signals__take(&passes->stops, NULL);
	if (passes->stopped_by)
		return -EINTR;
	if (WIFSIGNALED(status))
		return jit_diag__error(passes->diag, -ECHILD, "%s ended: %s", name,
				       strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == REPORTED) {
		passes->diag->errors++;
		return -ECHILD;
	}
	if (WEXITSTATUS(status))
		return jit_diag__error(passes->diag, -ECHILD, "%s failed with status %d", name,
				       WEXITSTATUS(status));
	return 0;
}

static int run_passes(struct passes *passes)
{
	int err = make_folder(passes);

	if (!err)
		err = run_pass(passes, "the JIT pass", run_engine);
	if (!err)
		err = run_pass(passes, "perf inject", run_perf);
	if (!err && !passes->stream &&
	    jit_output__move_in(passes->result, passes->output, passes->opts.input))
		err = jit_diag__errno(passes->diag, "cannot write %s", passes->output);
	jit_folder__remove(&passes->folder);
	return err;
}

static void hold_signals(struct passes *passes)
{
	jit_signals__stops(&passes->stops);
	passes->watched = passes->stops;
	sigaddset(&passes->watched, SIGCHLD);
	/* If our parent left it ignored, the children would vanish without a status. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &passes->watched, &passes->old_mask);
}

static void release_signals(struct passes *passes)
{
	if (passes->stopped_by)
		raise(passes->stopped_by);
	sigprocmask(SIG_SETMASK, &passes->old_mask, NULL);
}

int jit_inject__then_perf(const struct jit_inject_opts *opts, const char *perf,
			  struct jit_str words, struct jit_diag *diag)
{
	struct passes passes = { .opts = *opts, .diag = diag, .perf = perf, .words = words };
	char *images_dir = NULL;
	int err = inspect_output(&passes);

	if (!err && !opts->images_dir && !opts->per_function) {
		images_dir = jit_inject__images_dir(opts);
		passes.opts.images_dir = images_dir;
		err = images_dir ? 0 : -ENOMEM;
	}
	if (!err) {
		hold_signals(&passes);
		err = run_passes(&passes);
		release_signals(&passes);
	}
	free(images_dir);
	free(passes.output);
	return jit_diag__conclude(diag, err);
}
