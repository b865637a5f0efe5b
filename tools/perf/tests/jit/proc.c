// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../util/jit/base/clock.h"
#include "../../util/jit/base/proc.h"
#include "harness.h"

#define AWKWARD_NAME "a) R 1 /2"

static bool find_awkward_file(void *context, const struct jit_pid_mapping *mapping)
{
	if (strcmp(mapping->path, "/memfd:" AWKWARD_NAME))
		return true;
	*(struct jit_pid_mapping *)context = *mapping;
	return false;
}

static int report_thread(void *context, pid_t tid)
{
	return tid == *(pid_t *)context;
}

/* In the child. */
static void map_and_stop(size_t page)
{
	int fd = memfd_create(AWKWARD_NAME, MFD_CLOEXEC);

	if (mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, fd, (off_t)page) != MAP_FAILED &&
	    !prctl(PR_SET_NAME, AWKWARD_NAME))
		raise(SIGSTOP);
	_exit(1);
}

JIT_TEST(proc_of_child, "/proc tells of a process with awkward names, until it is gone")
{
	uint64_t before = jit_now(CLOCK_BOOTTIME);
	size_t page = sysconf(_SC_PAGESIZE);
	struct jit_pid_mapping found = { 0 };
	struct jit_pid_stat stat = { 0 };
	struct jit_pid_status status;
	pid_t child = fork();
	int how = 0;

	if (!child)
		map_and_stop(page);
	if (!EXPECT(child > 0 && waitpid(child, &how, WUNTRACED) == child && WIFSTOPPED(how)))
		return;
	EXPECT(jit_pid__is_alive(child) && jit_pid__is_stopped(child));
	EXPECT(jit_pid__stat(child, &stat));
	EXPECT(stat.started + JIT_SECOND > before && stat.started <= jit_now(CLOCK_BOOTTIME));
	EXPECT_EQ(jit_pid__status(child, child, &status), 0);
	EXPECT(status.pid == child && status.own_pid == child && status.own_tid == child);
	EXPECT(status.uid == geteuid() && status.file_uid == geteuid() && status.gid == getegid());
	EXPECT_EQ(jit_pid__each_thread(child, report_thread, &child), 1);
	EXPECT_EQ(jit_pid__each_mapping(child, find_awkward_file, &found), 0);
	EXPECT(found.is_deleted && !found.is_text && found.inode);
	EXPECT_EQ(found.end - found.start, 2 * page);
	EXPECT_EQ(found.offset, page);

	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT(!jit_pid__is_alive(child));
	EXPECT(jit_pid__status(child, child, &status) < 0);
	EXPECT(jit_pid__each_mapping(child, find_awkward_file, &found) < 0);
}
