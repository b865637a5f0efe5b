// SPDX-License-Identifier: GPL-2.0
#include "raw.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "../../recording/old-output.h"

/* perf may hold this many looks' worth of samples in its buffers when it is told to stop. */
#define LOOKS_AHEAD 4

/* A link to an earlier output goes on pointing at the new one. */
static bool resolve(const char *output, char target[PATH_MAX])
{
	return realpath(output, target) || jit_path(target, "%s", output);
}

static int check_output(struct jit_raw *raw, bool as_folder, struct jit_diag *diag)
{
	char target[PATH_MAX];
	struct stat st;

	if (!resolve(raw->output, target) || !jit_path__folder(raw->beside, target) ||
	    access(raw->beside, W_OK))
		return jit_diag__errno(diag, "cannot write %s", raw->output);
	if (!stat(target, &st) && S_ISDIR(st.st_mode) &&
	    (!as_folder || jit_output__check_folder(target)))
		return jit_diag__error(diag, -EISDIR, "cannot write %s: a folder is in the way",
				       raw->output);
	return 0;
}

int jit_raw__create(struct jit_raw *raw, const char *output, bool as_folder, struct jit_diag *diag)
{
	char self[PATH_MAX], folder[PATH_MAX];
	int err;

	*raw = (struct jit_raw){ .output = output, .draft.fd = -1, .control = { -1, -1 } };
	err = check_output(raw, as_folder, diag);
	if (err)
		return err;
	/* To perf, /proc/self is perf. */
	if (!realpath("/proc/self", self) || pipe2(raw->control, O_CLOEXEC | O_NONBLOCK))
		return jit_diag__errno(diag, "cannot prepare for perf");
	jit_path(raw->control_option, "--control=fifo:%s/fd/%d", self, raw->control[0]);

	if (as_folder) {
		err = jit_folder__create_in(&raw->folder, raw->beside, 0700, folder, diag);
		if (!err && !jit_path(raw->path, "%s/perf.data", folder))
			err = jit_diag__errno(diag, "cannot write %s", output);
		return err;
	}
	if (jit_draft__open(&raw->draft, raw->beside, 0600))
		return jit_diag__errno(diag, "cannot write %s", output);
	jit_path(raw->path, "%s/fd/%d", self, raw->draft.fd);
	return 0;
}

uint64_t jit_raw__size(const struct jit_raw *raw)
{
	struct stat st;

	return stat(raw->path, &st) ? 0 : st.st_size;
}

uint64_t jit_raw__free_bytes(const struct jit_raw *raw)
{
	struct statvfs disk;

	if (statvfs(raw->beside, &disk) || !disk.f_blocks)
		return UINT64_MAX;
	return (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
}

bool jit_raw__order(struct jit_raw *raw, const char *order)
{
	return !jit_write_all(raw->control[1], order, strlen(order));
}

bool jit_raw__has_obeyed(const struct jit_raw *raw)
{
	int unread;

	return !ioctl(raw->control[0], FIONREAD, &unread) && !unread;
}

void jit_raw__guard_disk(struct jit_raw *raw, struct jit_diag *diag)
{
	uint64_t left, growth;
	struct stat st;

	if (raw->is_cut || fstat(raw->draft.fd, &st) || (uint64_t)st.st_size == raw->size)
		return;
	left = jit_raw__free_bytes(raw);
	growth = jit_sub_capped(st.st_size, raw->size);
	raw->size = st.st_size;
	/* The output may be as large again, and on a busy machine we look late. */
	if (left >= raw->size + raw->size / 2 + LOOKS_AHEAD * growth ||
	    !jit_raw__order(raw, "disable\n"))
		return;
	raw->is_cut = true;
	jit_diag__warn(diag, "disk-full",
		       "the recording ends here, at %" PRIu64 " MB, as the disk of %s has only %" PRIu64 " MB left; the command runs on. Name a larger disk with -o, or a lower rate with -F",
		       raw->size >> 20, raw->output, left >> 20);
}

int jit_raw__keep(struct jit_raw *raw)
{
	char target[PATH_MAX];

	if (!resolve(raw->output, target))
		return -errno;
	if (raw->folder.name[0])
		return jit_output__move_in(raw->path, target, NULL);
	return jit_output__publish(&raw->draft, target, NULL);
}

void jit_raw__free(struct jit_raw *raw)
{
	if (!raw->output)
		return;
	jit_draft__close(&raw->draft);
	jit_folder__remove(&raw->folder);
	for (size_t i = 0; i < JIT_COUNT(raw->control); i++) {
		if (raw->control[i] >= 0)
			close(raw->control[i]);
	}
	raw->output = NULL;
}
