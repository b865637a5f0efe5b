// SPDX-License-Identifier: GPL-2.0
/*
 * The library that `perf jit record` preloads. Most runtimes create their logs in
 * /tmp or the current folder, for all to read, and no setting moves them. So the calls that create
 * those files are given a path in record's private folder; all other calls pass unchanged. The
 * library also sees each process's options, and takes a switch back if they conflict with it.
 *
 * It enters every process of the command, whatever C library that has. So it names no version of
 * a symbol, calls only what musl and old glibcs have too, and prints nothing.
 */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inner.h"
#include "options.h"
#include "python.h"
#include "v8.h"

#define EXPORT __attribute__((visibility("default")))
#define MAX_RULES 64
/* A jitdump's record of new code starts with so many bytes: its type, 0, and more. */
#define LOAD_HEAD_SIZE 56
#define CODE_SIZE_OFFSET 40

static char folder[PATH_MAX], rules_text[JIT_RULES_MAX_SIZE + 1];
static const char *rules[MAX_RULES][JIT_RULE_FIELDS];
static size_t nr_rules;
/* A bit for each rule whose log the user asked for. The program may overwrite its arguments later. */
static unsigned long long wanted;
/* The dump that has been moved, or -1. */
static int dump_fd = -1;
/* The dump that the program made as a temporary file, moved or not. */
static int temporary_fd = -1;
static char temporary_path[PATH_MAX];

enum call { OPEN, OPEN64, FOPEN, FOPEN64, FWRITE, WRITE, MKOSTEMP, MKOSTEMPS, FSYNC, CALLS };

/* Other libraries' constructors may call us before ours has run. */
static void *next(enum call call)
{
	static const char *const names[CALLS] = {
		"open", "open64", "fopen", "fopen64", "fwrite", "write", "mkostemp", "mkostemps", "fsync",
	};
	static void *functions[CALLS];

	if (!functions[call])
		functions[call] = dlsym(RTLD_NEXT, names[call]);
	/* musl has only the plain names, which come just before the others. */
	if (!functions[call] && (call == OPEN64 || call == FOPEN64))
		functions[call] = dlsym(RTLD_NEXT, names[call - 1]);
	return functions[call];
}

static bool in_folder(char path[PATH_MAX], const char *name, const char *suffix)
{
	return snprintf(path, PATH_MAX, "%s/%s%s", folder, name, suffix) < PATH_MAX;
}

/* Returns whether the file is there now. */
static bool make_file(const char *path, const char *text)
{
	int fd = openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			0600);
	bool written = fd >= 0 && write(fd, text, strlen(text)) >= 0;

	if (fd >= 0)
		close(fd);
	return written;
}

static void read_rules(void)
{
	char path[PATH_MAX];
	int fd = in_folder(path, JIT_RULES_FILE, "") ? openat(AT_FDCWD, path, O_CLOEXEC) : -1;
	ssize_t size = fd < 0 ? 0 : read(fd, rules_text, JIT_RULES_MAX_SIZE);
	size_t count = 0;

	if (fd >= 0)
		close(fd);
	for (ssize_t at = 0; at < size && count / JIT_RULE_FIELDS < MAX_RULES; count++) {
		rules[count / JIT_RULE_FIELDS][count % JIT_RULE_FIELDS] = rules_text + at;
		at += (ssize_t)strlen(rules_text + at) + 1;
	}
	nr_rules = count / JIT_RULE_FIELDS;
}

/* Where record's switch stands in the environment, or NULL if something has taken it out. */
static char *find_ours(const char *const *rule)
{
	char *value = getenv(rule[JIT_RULE_VARIABLE]);

	return value ? strstr(value, rule[JIT_RULE_OURS]) : NULL;
}

static void take_switch_back(const char *const *rule, char *ours, const char *option)
{
	const char *rest = ours + strlen(rule[JIT_RULE_OURS]);
	char path[PATH_MAX];

	memmove(ours, rest, strlen(rest) + 1);
	if (!*ours && ours == getenv(rule[JIT_RULE_VARIABLE]))
		unsetenv(rule[JIT_RULE_VARIABLE]);
	if (in_folder(path, rule[JIT_RULE_RUNTIME], JIT_CONFLICT_SUFFIX) && access(path, F_OK))
		make_file(path, option);
}

/* Gives the @pattern for this process's log, if it is of the rule's runtime. */
static bool own_log(const char *const *rule, char pattern[NAME_MAX])
{
	const char *log = rule[JIT_RULE_LOG], *pid = strstr(log, JIT_RULE_PID);

	if (!pid || !dlsym(RTLD_DEFAULT, rule[JIT_RULE_SYMBOL]))
		return false;
	snprintf(pattern, NAME_MAX, "%.*s%d%s", (int)(pid - log), log, getpid(),
		 pid + strlen(JIT_RULE_PID));
	return true;
}

/* A log that can't be moved is created in advance, since an existing file keeps its mode. */
static void make_unseen_log(const char *const *rule, bool is_wanted)
{
	char log[NAME_MAX], answer[PATH_MAX];

	if (own_log(rule, log) &&
	    in_folder(answer, strrchr(log, '/') + 1, is_wanted ? JIT_WANTED_SUFFIX : JIT_MADE_SUFFIX) &&
	    make_file(answer, "") && !is_wanted)
		make_file(log, "");
}

static void apply_options(char *const *argv)
{
	char option[JIT_MAX_OPTION];

	for (size_t i = 0; i < nr_rules; i++) {
		char *ours = find_ours(rules[i]);
		bool found = ours && (jit_rule__find_option(rules[i], argv, option) ||
				      jit_inner__is_asked_for(rules[i]));

		if (rules[i][JIT_RULE_UNSEEN][0])
			make_unseen_log(rules[i], found || !ours);
		if (rules[i][JIT_RULE_LOG][0] && (found || !ours))
			wanted |= 1ULL << i;
		else if (found)
			take_switch_back(rules[i], ours, option);
		else if (ours)
			jit_inner__switch_on(rules[i]);
	}
}

static void switch_on_unreadable(void)
{
	for (size_t i = 0; i < nr_rules; i++) {
		if (rules[i][JIT_RULE_IS_READ][0] && jit_python__is_unreadable())
			setenv(rules[i][JIT_RULE_VARIABLE], rules[i][JIT_RULE_OURS], false);
	}
}

/* They put the text of every script into V8's log, so that must be sure to go to our folder. */
static void set_v8_options(void)
{
	for (size_t i = 0; i < nr_rules; i++) {
		if (rules[i][JIT_RULE_V8_OPTIONS][0] && !(wanted >> i & 1) && find_ours(rules[i]) &&
		    dlsym(RTLD_DEFAULT, rules[i][JIT_RULE_SYMBOL]) && !access(folder, W_OK))
			jit_v8__set_options(rules[i][JIT_RULE_V8_OPTIONS]);
	}
}

/* Only glibc hands a constructor the arguments, and only glibc has this function. */
extern const char *gnu_get_libc_version(void) __attribute__((weak));

static void __attribute__((constructor)) begin(int argc, char **argv)
{
	static char *const no_arguments[] = { NULL };
	const char *chosen = getenv(JIT_PRELOAD_VARIABLE);
	int earlier = errno;

	(void)argc;
	/* open() may be called in a signal handler, where dlsym() is not safe. */
	for (enum call call = OPEN; call < CALLS; call++)
		next(call);
	if (chosen && snprintf(folder, sizeof(folder), "%s", chosen) < PATH_MAX)
		read_rules();
	switch_on_unreadable();
	apply_options(gnu_get_libc_version ? argv : no_arguments);
	set_v8_options();
	dlerror();
	errno = earlier;
}

static bool is_log_of(const char *const *rule, const char *path)
{
	const char *log = rule[JIT_RULE_LOG];
	char pattern[NAME_MAX];

	/* Nearly every path differs at once. */
	if (rule[JIT_RULE_UNSEEN][0] || log[0] != path[0] ||
	    strncmp(log, path, strcspn(log, "*" JIT_RULE_PID)))
		return false;
	return own_log(rule, pattern) && !fnmatch(pattern, path, FNM_PATHNAME);
}

/* The rule for the file that the program is about to create at @path, or -1. */
static int find_rule(const char *path)
{
	for (size_t i = 0; path && i < nr_rules; i++) {
		if (is_log_of(rules[i], path))
			return (int)i;
	}
	return -1;
}

/* Makes the log's file in our folder, unless the user asked for it or the recording is over. */
static bool move_log(int rule, const char *path, char moved[PATH_MAX])
{
	const char *slash = strrchr(path, '/');
	bool is_wanted = wanted >> rule & 1;

	return in_folder(moved, slash ? slash + 1 : path, is_wanted ? JIT_WANTED_SUFFIX : "") &&
	       make_file(moved, "") && !is_wanted;
}

/*
 * After an exec the next program has the same pid, and would truncate the dump of the one before.
 * So its dump gets a new subfolder; the mapping that announces a dump tells inject where it is.
 */
static bool make_way(const char *path, char moved[PATH_MAX])
{
	const char *name = strrchr(path, '/');
	size_t size;

	if (!name || !in_folder(moved, name + 1, "") || access(moved, F_OK) ||
	    !in_folder(moved, "again.", "XXXXXX") || !mkdtemp(moved))
		return false;
	size = strlen(moved);
	return (size_t)snprintf(moved + size, PATH_MAX - size, "%s", name) < PATH_MAX - size &&
	       make_file(moved, "");
}

/* This and the next keep their buffer off the stack of ordinary calls. */
static int __attribute__((noinline)) open_log(int (*real)(const char *, int, ...), int rule,
					      const char *path, int flags, mode_t mode)
{
	static bool is_appending;
	bool is_dump = !fnmatch("*.dump", path, 0), is_wanted = wanted >> rule & 1;
	char moved[PATH_MAX];
	int fd;

	if (!(is_dump && !is_wanted && make_way(path, moved)) && !move_log(rule, path, moved))
		return real(is_appending ? "/dev/null" : path, flags, mode);
	/* Ruby opens its map anew for each function, and would make a public one after the recording. */
	is_appending = flags & O_APPEND;
	fd = real(moved, flags & ~O_EXCL, mode);
	if (is_dump)
		dump_fd = fd;
	return fd;
}

static FILE *__attribute__((noinline)) fopen_log(FILE *(*real)(const char *, const char *), int rule,
						 const char *path, const char *mode)
{
	char moved[PATH_MAX];
	FILE *log;

	if (!move_log(rule, path, moved))
		return real(path, mode);
	if (!rules[rule][JIT_RULE_V8_OPTIONS][0])
		return real(moved, mode);
	/* V8 names its log by an address, which a new worker may get from one that has ended. */
	log = real(moved, "a+");
	/* It writes scripts a byte at a time, under a lock of its own. */
	if (log)
		__fsetlocking(log, FSETLOCKING_BYCALLER);
	return log;
}

static int open_by(enum call call, const char *path, int flags, va_list more)
{
	int (*real)(const char *, int, ...) = next(call);
	bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = has_mode ? va_arg(more, mode_t) : 0;
	int rule = flags & O_CREAT ? find_rule(path) : -1;

	return rule < 0 ? real(path, flags, mode) : open_log(real, rule, path, flags, mode);
}

static FILE *fopen_by(enum call call, const char *path, const char *mode)
{
	FILE *(*real)(const char *, const char *) = next(call);
	int rule = mode[0] == 'r' ? -1 : find_rule(path);

	return rule < 0 ? real(path, mode) : fopen_log(real, rule, path, mode);
}

EXPORT int open(const char *file, int oflag, ...)
{
	va_list more;
	int fd;

	va_start(more, oflag);
	fd = open_by(OPEN, file, oflag, more);
	va_end(more);
	return fd;
}

EXPORT int open64(const char *file, int oflag, ...)
{
	va_list more;
	int fd;

	va_start(more, oflag);
	fd = open_by(OPEN64, file, oflag, more);
	va_end(more);
	return fd;
}

EXPORT FILE *fopen(const char *filename, const char *modes)
{
	return fopen_by(FOPEN, filename, modes);
}

EXPORT FILE *fopen64(const char *filename, const char *modes)
{
	return fopen_by(FOPEN64, filename, modes);
}

static bool find_path(int fd, char path[PATH_MAX])
{
	char link[NAME_MAX];
	int earlier = errno;
	ssize_t size;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	size = readlink(link, path, PATH_MAX - 1);
	path[size < 0 ? 0 : size] = '\0';
	errno = earlier;
	return size > 0;
}

/* Returns a descriptor for a dump in our folder, or -1 if it stays where the program wants it. */
static int __attribute__((noinline)) open_temporary_log(int rule, int flags)
{
	char path[NAME_MAX], moved[PATH_MAX];

	if (wanted >> rule & 1)
		return -1;
	snprintf(path, sizeof(path), "/jit-%d.dump", getpid());
	if (!make_way(path, moved) && !move_log(rule, path, moved))
		return -1;
	return openat(AT_FDCWD, moved, (flags & O_CLOEXEC) | O_RDWR | O_NOFOLLOW);
}

/* Bun gives its dump a random name in TMPDIR, and never uses that name again. */
static int make_temporary(enum call call, char *template, int suffix_size, int flags)
{
	int (*with_suffix)(char *, int, int) = next(MKOSTEMPS);
	int (*plain)(char *, int) = next(MKOSTEMP);
	const char *slash = strrchr(template, '/');
	int rule = find_rule(slash ? slash + 1 : template);
	int fd = rule < 0 ? -1 : open_temporary_log(rule, flags);

	if (fd < 0)
		fd = call == MKOSTEMP ? plain(template, flags) : with_suffix(template, suffix_size, flags);
	if (rule >= 0 && fd >= 0 && find_path(fd, temporary_path))
		temporary_fd = fd;
	return fd;
}

EXPORT int mkostemp(char *template, int flags)
{
	return make_temporary(MKOSTEMP, template, 0, flags);
}

EXPORT int mkostemps(char *template, int suffixlen, int flags)
{
	return make_temporary(MKOSTEMPS, template, suffixlen, flags);
}

/* The program may have closed its dump, and opened a file of its own under that number. */
static bool __attribute__((noinline)) is_temporary_log(int fd)
{
	char path[PATH_MAX];

	return find_path(fd, path) && !strcmp(path, temporary_path);
}

/*
 * Bun logs from a queue, and waits for the disk after each function. What is still queued when it
 * ends is lost, which on a busy disk can be everything. A dump need not outlast a power cut, even
 * one that the user asked for.
 */
EXPORT int fsync(int fd)
{
	int (*real)(int) = next(FSYNC);

	return fd >= 0 && fd == temporary_fd && is_temporary_log(fd) ? 0 : real(fd);
}

/* The program's output stays what it is without the switch. */
EXPORT ssize_t write(int fd, const void *buf, size_t n)
{
	ssize_t (*real)(int, const void *, size_t) = next(WRITE);

	if ((fd == STDOUT_FILENO || fd == STDERR_FILENO) && jit_inner__is_banner(buf, n))
		return (ssize_t)n;
	return real(fd, buf, n);
}

/*
 * What is in a dump's buffer is lost when a signal ends the process, and written twice when it
 * forks. The newest functions are often the hot ones, so the buffer is flushed after each. V8 and
 * Python write a dump under a lock, and a record's head and its code in one call each. Counting the
 * bytes between them would not do: a compiler may turn a write of one byte into fputc().
 */
static void flush_after_load(const char *data, size_t size, FILE *dump)
{
	static uint64_t code_size;
	uint32_t type;

	if (size == code_size)
		fflush(dump);
	if (size != LOAD_HEAD_SIZE)
		return;
	memcpy(&type, data, sizeof(type));
	if (!type)
		memcpy(&code_size, data + CODE_SIZE_OFFSET, sizeof(code_size));
}

EXPORT size_t fwrite(const void *ptr, size_t size, size_t n, FILE *s)
{
	size_t (*real)(const void *, size_t, size_t, FILE *) = next(FWRITE);
	size_t written;
	int earlier;

	if (dump_fd < 0)
		return real(ptr, size, n, s);
	written = real(ptr, size, n, s);
	earlier = errno;
	if (fileno(s) == dump_fd)
		flush_after_load(ptr, written * size, s);
	errno = earlier;
	return written;
}

/* AddressSanitizer refuses to start behind a preloaded library, unless it is told not to mind. */
EXPORT const char *__asan_default_options(void);
EXPORT const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
