// SPDX-License-Identifier: GPL-2.0
/* Full disks, limits, and what others may have put in the way. */
#include <fcntl.h>
#include <libgen.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "support.h"

#define NOBODY	65534
#define CANNOT	77

static bool put_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");
	bool written = file && fputs(text, file) >= 0;

	return file && !fclose(file) && written;
}

static void expect_file(const char *path, const char *wanted)
{
	size_t size;
	char *text = read_file(path, &size);

	EXPECT_STR(text, wanted);
	free(text);
}

static int try_open(const char *folder, uint64_t flags)
{
	const struct jitdump_options options = { sizeof(options), folder, 0, flags };
	struct jitdump *dump;
	int err = jitdump_open(&dump, &options);

	jitdump_close(dump);
	return err;
}

/* Logs until that fails with @error. All that was logged can then still be unloaded. */
static bool fills_up(struct jitdump *dump, int error, size_t limit)
{
	uint32_t logged = 0, unloaded = 0;
	struct contents file;
	bool ok;
	int err;

	while (!(err = log_numbered(dump, logged)) && logged < 10000)
		logged++;
	ok = EXPECT_EQ(err, error) && EXPECT_EQ(log_numbered(dump, logged), error);
	while (!jitdump_unload(dump, numbered_address(unloaded)))
		unloaded++;
	ok &= EXPECT_EQ(unloaded, logged) && EXPECT_EQ(jitdump_close(dump), 0);
	file = read_dump(dump_path(getpid()));
	ok &= EXPECT_EQ(count_records(&file, LOAD), logged) && EXPECT_EQ(file.end, file.size) &&
	      EXPECT(file.size <= limit && file.size + 21000 > limit);
	free_contents(&file);
	return ok;
}

JIT_TEST(size_cap, "library: the size cap gives EFBIG and a whole dump")
{
	fills_up(open_dump(300000, 0), -EFBIG, 300000);
}

JIT_TEST(no_stale_name, "library: code that cannot be logged still ends the code it replaces")
{
	const struct jitdump_code large = {
		.struct_size = sizeof(large), .name = "f", .address = numbered_address(1), .size = 9999,
	};
	struct jitdump *dump = open_dump(1000, 0);
	struct contents file;

	EXPECT_EQ(log_numbered(dump, 1), 0);
	EXPECT_EQ(jitdump_load(dump, &large), -EFBIG);
	jitdump_close(dump);
	file = read_dump(dump_path(getpid()));
	EXPECT_EQ(count_records(&file, UNLOAD), 1);
	free_contents(&file);
}

/* Runs @body in a child, whose exit status is 0, 1 or CANNOT. */
static void in_child(int (*body)(uint64_t), uint64_t argument, const char *why_not)
{
	pid_t child;
	int status;

	mkdir(jit_test__path("dumps"), 0700);
	child = fork();
	if (!child)
		_exit(body(argument));
	status = wait_for(child);
	if (status == CANNOT)
		jit_test__skip(why_not);
	else
		EXPECT_EQ(status, 0);
}

static int hit_rlimit(uint64_t flags)
{
	const struct rlimit limit = { 200000, 200000 };

	return setrlimit(RLIMIT_FSIZE, &limit) || !fills_up(open_dump(0, flags), -EFBIG, 200000);
}

JIT_TEST(file_size_limit, "library: RLIMIT_FSIZE gives EFBIG, not SIGXFSZ")
{
	in_child(hit_rlimit, 0, NULL);
	in_child(hit_rlimit, JITDUMP_NO_MMAP, NULL);
}

/* Mounts a disk of 256 KiB on the test's folder, which only this process sees. */
static bool mount_small_disk(unsigned long flags)
{
	char users[32], groups[32];

	snprintf(users, sizeof(users), "0 %u 1", geteuid());
	snprintf(groups, sizeof(groups), "0 %u 1", getegid());
	if (unshare(CLONE_NEWNS) &&
	    (unshare(CLONE_NEWNS | CLONE_NEWUSER) || !put_file("/proc/self/uid_map", users) ||
	     !put_file("/proc/self/setgroups", "deny") || !put_file("/proc/self/gid_map", groups)))
		return false;
	return !mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) &&
	       !mount("none", jit_test__path("dumps"), "tmpfs", flags, "size=256k");
}

static int fill_disk(uint64_t flags)
{
	if (!mount_small_disk(0))
		return CANNOT;
	return !fills_up(open_dump(0, flags), -ENOSPC, 256 << 10);
}

JIT_TEST(full_disk, "library: a full disk gives ENOSPC and a whole dump")
{
	in_child(fill_disk, 0, "may not mount a tmpfs");
	in_child(fill_disk, JITDUMP_NO_MMAP, "may not mount a tmpfs");
}

static int open_on_mount(uint64_t flags)
{
	if (!mount_small_disk(flags))
		return CANNOT;
	return !EXPECT_EQ(try_open(jit_test__path("dumps"), 0), flags == MS_RDONLY ? -EROFS : -EPERM) ||
	       !EXPECT(access(dump_path(getpid()), F_OK));
}

JIT_TEST(bad_mounts, "library: a read-only or noexec folder gives an error and no file")
{
	in_child(open_on_mount, MS_RDONLY, "may not mount a tmpfs");
	in_child(open_on_mount, MS_NOEXEC, "may not mount a tmpfs");
}

static int open_unwritable(uint64_t user)
{
	if (chmod(jit_test__path("dumps"), 0500) || (!geteuid() && setuid(user)))
		return CANNOT;
	return !EXPECT_EQ(try_open(jit_test__path("dumps"), 0), -EACCES);
}

JIT_TEST(unwritable, "library: an unwritable folder gives an error")
{
	put_file(jit_test__path("file"), "");
	EXPECT_EQ(try_open(jit_test__path("file/below"), 0), -ENOTDIR);
	in_child(open_unwritable, NOBODY, "cannot give up root");
}

static void expect_dump_apart(void)
{
	struct jitdump *dump = open_dump(0, 0);
	struct contents file;
	char path[PATH_MAX];

	EXPECT_EQ(log_numbered(dump, 1), 0);
	EXPECT_EQ(jitdump_path(dump, path, sizeof(path)), 0);
	jitdump_close(dump);
	EXPECT(strstr(path, "/dumps/jitdump-"));
	EXPECT_STR(strrchr(path, '/'), strrchr(dump_path(getpid()), '/'));
	file = read_dump(path);
	EXPECT_EQ(count_records(&file, LOAD), 1);
	free_contents(&file);
}

JIT_TEST(default_folder, "library: by default the dump is in a new, private folder")
{
	struct jitdump *dump;
	char path[PATH_MAX];
	struct stat st;

	unsetenv("JITDUMPDIR");
	if (!EXPECT_EQ(jitdump_open(&dump, NULL), 0) ||
	    !EXPECT_EQ(jitdump_path(dump, path, sizeof(path)), 0))
		return;
	jitdump_close(dump);
	EXPECT(strstr(path, "/tmp/jitdump-") && !unlink(path));
	EXPECT(!stat(dirname(path), &st) && (st.st_mode & 0777) == 0700 && !rmdir(path));
}

/* Where a leak checker sees it. */
static struct jitdump *left_open __attribute__((used));

static int exit_without_closing(uint64_t flags)
{
	left_open = open_dump(0, flags);
	exit(log_numbered(left_open, 1) || link(dump_path(getpid()), jit_test__path("kept")));
}

JIT_TEST(never_closed, "library: a program that just exits leaves no zeros at the end")
{
	struct contents file;

	fflush(stdout);
	in_child(exit_without_closing, 0, NULL);
	file = read_dump(jit_test__path("kept"));
	EXPECT(file.count == 2 && file.end == file.size);
	free_contents(&file);
}

JIT_TEST(name_taken, "library: another writer's dump is left alone")
{
	mkdir(jit_test__path("dumps"), 0700);
	put_file(dump_path(getpid()), "theirs");
	expect_dump_apart();
	expect_file(dump_path(getpid()), "theirs");
}

JIT_TEST(link_at_name, "library: a link at the dump's name is not followed")
{
	mkdir(jit_test__path("dumps"), 0700);
	EXPECT(!symlink(jit_test__path("target"), dump_path(getpid())));
	expect_dump_apart();
	EXPECT(access(jit_test__path("target"), F_OK));
}

JIT_TEST(link_as_folder, "library: in a shared folder, only the user's own links are followed")
{
	const char *link = jit_test__path("shared/link");

	mkdir(jit_test__path("shared"), 0700);
	EXPECT(!chmod(jit_test__path("shared"), 0777) && !symlink("../dumps", link));
	EXPECT_EQ(try_open(link, 0), 0);
	EXPECT(!unlink(dump_path(getpid())));
	if (lchown(link, NOBODY, NOBODY) || geteuid() == NOBODY) {
		jit_test__skip("only root can make another user's link");
		return;
	}
	EXPECT_EQ(try_open(link, 0), -EACCES);
	EXPECT(access(dump_path(getpid()), F_OK));
}

JIT_TEST(truncated, "library: with JITDUMP_NO_MMAP, a truncated dump gives ESTALE")
{
	struct jitdump *dump = open_dump(0, JITDUMP_NO_MMAP);

	EXPECT_EQ(log_numbered(dump, 1), 0);
	put_file(dump_path(getpid()), "theirs");
	EXPECT_EQ(log_numbered(dump, 2), -ESTALE);
	EXPECT_EQ(jitdump_close(dump), -ESTALE);
	expect_file(dump_path(getpid()), "theirs");
}

static int reuse_descriptors(uint64_t flags)
{
	struct jitdump *dump = open_dump(0, flags);
	int fd = open(jit_test__path("host"), O_RDWR | O_CREAT, 0600), err = log_numbered(dump, 0);

	for (int other = 3; other < 64; other++)
		dup2(fd, other);
	for (uint32_t n = 1; !err && n < 10000; n++)
		err = log_numbered(dump, n);
	jitdump_close(dump);
	return !EXPECT_EQ(err, -ESTALE) || !EXPECT_EQ(lseek(fd, 0, SEEK_END), 0);
}

JIT_TEST(descriptor_reused, "library: a descriptor that the host has reused is not written to")
{
	in_child(reuse_descriptors, 0, NULL);
	in_child(reuse_descriptors, JITDUMP_NO_MMAP, NULL);
}

static const char *map_path(pid_t pid)
{
	static char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	return path;
}

JIT_TEST(perf_map, "library: the map has a row for each load and move, also in a child")
{
	const struct jitdump_code code = {
		.struct_size = sizeof(code), .name = "two\nlines", .address = 0xa000, .size = 0x1f,
	};
	const struct timespec long_ago[] = { { 1, 0 }, { 1, 0 } };
	struct jitdump *dump;
	pid_t child;

	put_file(map_path(getpid()), "1 1 of an earlier process\n");
	utimensat(AT_FDCWD, map_path(getpid()), long_ago, 0);
	dump = open_dump(0, JITDUMP_PERF_MAP);
	EXPECT_EQ(jitdump_load(dump, &code), 0);
	EXPECT_EQ(jitdump_move(dump, 0xa000, 0xb000), 0);
	child = fork();
	if (!child) {
		unlink(map_path(getpid()));
		_exit(-log_numbered(dump, 0));
	}
	EXPECT_EQ(wait_for(child), 0);
	jitdump_close(dump);
	EXPECT_EQ(try_open(jit_test__path("dumps"), JITDUMP_PERF_MAP), 0);
	expect_file(map_path(getpid()), "a000 1f two lines\nb000 1f two lines\n");
	expect_file(map_path(child), "b000 1f two lines\n40000000 8 numbered0\n");
	unlink(map_path(getpid()));
	unlink(map_path(child));
}

JIT_TEST(planted_map, "library: a link or a pipe at the map's name is refused")
{
	const char *path = map_path(getpid());

	unlink(path);
	put_file(jit_test__path("target"), "theirs");
	EXPECT(!symlink(jit_test__path("target"), path));
	EXPECT_EQ(try_open(jit_test__path("dumps"), JITDUMP_PERF_MAP), -ELOOP);
	EXPECT(!unlink(path) && !mkfifo(path, 0600));
	EXPECT_EQ(try_open(jit_test__path("dumps"), JITDUMP_PERF_MAP), -ENXIO);
	unlink(path);
	expect_file(jit_test__path("target"), "theirs");
}
