/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * libjitdump tells perf about generated code. See libjitdump(3).
 *
 * Calls return 0 or a negative errno. Any thread may make them, but no signal handler. Nothing
 * that is passed in is used after the call, and what a call has logged survives kill -9.
 *
 * Structs that begin with struct_size may grow: zero them, and set it to their sizeof.
 */
#ifndef LIBJITDUMP_JITDUMP_H
#define LIBJITDUMP_JITDUMP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One user's handle on the dump of the process. It stays valid in a forked child. */
struct jitdump;

/* Also list this handle's code in /tmp/perf-PID.map. */
#define JITDUMP_PERF_MAP	(1U << 0)
/* Use system calls, not a shared mapping: slower, but safe if something truncates the dump. */
#define JITDUMP_NO_MMAP		(1U << 1)

struct jitdump_options {
	size_t struct_size;
	/* Made if missing. NULL: $JITDUMPDIR, else a new folder in /tmp. An open dump stays put. */
	const char *directory;
	/* This handle gets -EFBIG rather than take the dump past so many bytes. 0: no cap. */
	uint64_t max_size;
	uint64_t flags;
};

/* The code from @offset up to the next row comes from this line. */
struct jitdump_line {
	uint32_t offset;
	uint32_t line;			/* from 1; 0 if there is none */
	uint32_t column;		/* from 1; 0 if unknown */
	const char *file;
};

#define JITDUMP_NO_CALLER	(-1)
#define JITDUMP_NO_POSITION	0xffffffffU

/* A place in a function's source. Following @caller gives the stack of inlined calls. */
struct jitdump_position {
	const char *function;
	const char *file;		/* may be NULL */
	/* The call site, an earlier position; JITDUMP_NO_CALLER in the compiled function itself. */
	int32_t caller;
	uint32_t line;
	uint32_t column;
	uint32_t function_line;		/* where @function begins; 0 if unknown */
	uint32_t function_column;
};

/* The code from @offset up to the next range has this innermost position. */
struct jitdump_range {
	uint32_t offset;
	uint32_t position;		/* an index, or JITDUMP_NO_POSITION */
};

/* Only @name, @address and @size are needed. Offsets never descend, nor exceed @size. */
struct jitdump_code {
	size_t struct_size;
	const char *name;
	uint64_t address;		/* where the code runs */
	uint64_t size;
	const void *bytes;		/* where it can be read now; NULL logs zeros */
	uint64_t timestamp;		/* when it appeared, from jitdump_now(); 0: now */

	const struct jitdump_line *lines;
	size_t nr_lines;

	/* Inlined calls. Give @lines too, with the innermost line: most tools read only those. */
	const struct jitdump_position *positions;
	size_t nr_positions;
	const struct jitdump_range *ranges;
	size_t nr_ranges;

	/* An .eh_frame section, as for __register_frame(). Its FDEs for this code are logged. */
	const void *eh_frame;
	size_t eh_frame_size;
	/* The address that its pc-relative pointers assume it has. 0: where it is. */
	uint64_t eh_frame_address;
	/* Bytes after the code that no other code will use. Stock perf needs some to unwind. */
	uint64_t room_after;

	/* Which of the runtime's compilers made the code, such as "C2". May be NULL. */
	const char *tier;
};

/* Opens the dump of this process, or joins it. @options may be NULL. */
int jitdump_open(struct jitdump **dump, const struct jitdump_options *options);

/* Frees the handle, which may be NULL. The last one to go finishes the file. */
int jitdump_close(struct jitdump *dump);

/* Logs code with all its tables, or nothing. Call it before the code runs. */
int jitdump_load(struct jitdump *dump, const struct jitdump_code *code);

/* Gives more lines to loaded code; -EALREADY if it has a tier or other tables, or has moved. */
int jitdump_add_lines(struct jitdump *dump, uint64_t address, const struct jitdump_line *lines,
		      size_t nr_lines);

/* These two give -ENOENT unless logged code starts at the (old) address. */
int jitdump_move(struct jitdump *dump, uint64_t old_address, uint64_t new_address);
int jitdump_unload(struct jitdump *dump, uint64_t address);

/* The time on the dump's clock. */
uint64_t jitdump_now(const struct jitdump *dump);

/* Copies the dump's absolute path to @path; -ERANGE if it does not fit. */
int jitdump_path(struct jitdump *dump, char *path, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* LIBJITDUMP_JITDUMP_H */
