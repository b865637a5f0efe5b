// SPDX-License-Identifier: GPL-2.0
#include "loop-worker.h"

#include <dirent.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../symbols/kernel.h"

int jit_worker__init(struct jit_worker *worker, struct jit_diag *diag)
{
	struct jit_desk *desk = &worker->desk;
	void *shared = mmap(NULL, sizeof(*desk->notes), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return -ENOMEM;
	desk->notes = shared;
	desk->sifted = memfd_create("sideband", MFD_CLOEXEC);
	return desk->sifted < 0 ? jit_diag__errno(diag, "cannot prepare for --loop") : 0;
}

/* A copy would keep a lease, an event or an interval's file alive. Logs are found through folders. */
static void close_inherited(int channel, int sifted)
{
	DIR *open_files = opendir("/proc/self/fd");
	const struct dirent *entry;
	struct stat st;

	if (!open_files)
		return;
	while ((entry = readdir(open_files))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != channel && fd != sifted && !fstat(fd, &st) &&
		    !S_ISDIR(st.st_mode))
			close(fd);
	}
	closedir(open_files);
}

/* In the child. */
static int serve(struct jit_worker *worker, int channel, pid_t recorder, struct jit_diag *diag)
{
	struct jit_order *order = &worker->order;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != recorder)
		return EXIT_FAILURE;
	close_inherited(channel, worker->desk.sifted);
	jit_kernel__read_ahead();
	while (recv(channel, order, sizeof(*order), 0) == sizeof(*order)) {
		jit_desk__work(&worker->desk, order, diag);
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	jit_desk__clear(&worker->desk);
	return EXIT_SUCCESS;
}

static int hire(struct jit_worker *worker, struct jit_diag *diag)
{
	pid_t recorder = getpid(), pid;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -errno;
	pid = fork();
	if (!pid)
		_exit(serve(worker, ends[1], recorder, diag));
	err = pid < 0 ? -errno : 0;
	close(ends[1]);
	if (err) {
		close(ends[0]);
		return err;
	}
	worker->child.pid = pid;
	worker->channel = ends[0];
	return 0;
}

/* Returns its exit status. */
static int dismiss(struct jit_worker *worker)
{
	int status;

	shutdown(worker->channel, SHUT_RDWR);
	close(worker->channel);
	status = jit_child__wait(&worker->child);
	worker->child.pid = 0;
	return status;
}

int jit_worker__start(struct jit_worker *worker, struct jit_stream *stream, uint64_t began,
		      bool is_last, struct jit_diag *diag)
{
	const struct jit_interval *interval = stream->intervals.at;
	struct jit_order *order = &worker->order;
	int err;

	if (!jit_loop_folder__name(worker->desk.folder, began, order->path))
		return -ENAMETOOLONG;
	jit_stream__complete(stream);
	if (interval->err)
		return interval->err;
	snprintf(order->recording, sizeof(order->recording), "/proc/%d/fd/%d", getpid(), interval->draft.fd);
	order->start = interval->start;
	order->end = interval->end;
	order->began = began;
	order->sideband_size = stream->sideband.size;
	order->is_last = is_last;
	order->outside = *order->outcome.outside;
	worker->desk.notes->has_written = worker->desk.notes->has_sifted = false;
	if (worker->child.pid && jit_child__has_ended(&worker->child))
		dismiss(worker);
	err = worker->child.pid ? 0 : hire(worker, diag);
	if (!err && send(worker->channel, order, sizeof(*order), MSG_NOSIGNAL) < 0)
		err = -errno;
	worker->is_busy = !err;
	return err;
}

bool jit_worker__is_done(const struct jit_worker *worker)
{
	struct pollfd answer = { .fd = worker->channel, .events = POLLIN };

	return worker->is_busy && poll(&answer, 1, 0) > 0;
}

static void take_sifted(const struct jit_worker *worker, struct jit_buf *sideband)
{
	size_t given = worker->order.sideband_size;
	struct jit_buf kept = { 0 };
	struct jit_file file = { 0 };

	if (!jit_file__map(&file, worker->desk.sifted, "sideband")) {
		jit_buf__bytes(&kept, file.data, file.size);
		jit_buf__bytes(&kept, sideband->data + given, sideband->size - given);
		jit_buf__free(sideband);
		*sideband = kept;
	}
	jit_file__close(&file);
}

bool jit_worker__finish(struct jit_worker *worker, struct jit_stream *stream, struct jit_diag *diag)
{
	const struct jit_worker_notes *notes = worker->desk.notes;
	char answer;
	int status = recv(worker->channel, &answer, 1, 0) == 1 ? 0 : dismiss(worker);

	worker->is_busy = false;
	if (status && !notes->has_written)
		jit_diag__warn(diag, "interval-lost", "%s is lost: its writer ended with status %d",
			       worker->order.path, status);
	if (notes->has_sifted)
		take_sifted(worker, &stream->sideband);
	return notes->has_written;
}

void jit_worker__free(struct jit_worker *worker)
{
	struct jit_desk *desk = &worker->desk;

	if (!desk->notes)
		return;
	if (worker->child.pid)
		dismiss(worker);
	munmap(desk->notes, sizeof(*desk->notes));
	if (desk->sifted >= 0)
		close(desk->sifted);
	desk->notes = NULL;
}
