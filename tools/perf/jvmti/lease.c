// SPDX-License-Identifier: GPL-2.0
#include "lease.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void delete_lease(struct jit_lease *lease)
{
	if (lease->fd >= 0)
		close(lease->fd);
	free(lease->path);
	free(lease->directory);
	free(lease);
}

static void *wait_for_end(void *argument)
{
	struct jit_lease *lease = argument;
	/* With no event asked for, poll() returns only when the last writer has gone. */
	struct pollfd wanted = { .fd = lease->fd };

	pthread_setname_np(pthread_self(), "perf-jvmti");
	while (poll(&wanted, 1, -1) < 0 && errno == EINTR)
		continue;
	lease->expired(lease);
	delete_lease(lease);
	return NULL;
}

static int open_fifo(struct jit_lease *lease)
{
	struct stat st;
	char byte;

	lease->fd = open(lease->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (lease->fd < 0 || fstat(lease->fd, &st))
		return -errno;
	if (!S_ISFIFO(st.st_mode))
		return -EINVAL;
	/* A FIFO is at its end if it has no writer. */
	return read(lease->fd, &byte, 1) == 0 ? -ENOENT : 0;
}

/* The JVM does not know the thread, so it must get none of the JVM's signals. */
static int start_thread(struct jit_lease *lease)
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, wait_for_end, lease);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		pthread_detach(thread);
	return -error;
}

int jit_lease__watch(struct jit_lease **lease, const struct jit_agent_options *options,
		     void (*expired)(struct jit_lease *lease))
{
	struct jit_lease *made = malloc(sizeof(*made));
	int err = -ENOMEM;

	if (!made)
		return err;
	*made = (struct jit_lease){
		.path = strdup(options->lease), .fd = -1, .expired = expired,
		.directory = options->directory ? strdup(options->directory) : NULL,
	};
	if (made->path && (made->directory || !options->directory))
		err = open_fifo(made);
	if (!err)
		err = start_thread(made);
	if (err)
		delete_lease(made);
	else
		*lease = made;
	return err;
}
