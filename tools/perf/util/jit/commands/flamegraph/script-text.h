/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text that `perf script` prints for JIT_SCRIPT_FIELDS. perf quotes nothing, so each parser
 * finds its way by the parts that perf formats itself. All take text that a NUL follows.
 */
#ifndef JIT_COMMANDS_SCRIPT_TEXT_H
#define JIT_COMMANDS_SCRIPT_TEXT_H

#include "../../base/base.h"

#define JIT_SCRIPT_FIELDS "comm,pid,tid,event,ip,sym,symoff,dso"
/* The kernel keeps 15 bytes of a thread's name; perf may pad it to 16. */
#define JIT_SCRIPT_COMM_WIDTH 16

/* "COMM PID/TID EVENT: FRAME" for a sample, "COMM PID/TID PERF_RECORD_..." for anything else. */
struct jit_script_head {
	struct jit_str comm;
	struct jit_str event;	/* empty unless this is a sample */
	struct jit_str rest;	/* a sample without a stack has its one frame here */
};

/* "ADDRESS SYMBOL+0xOFFSET (FILE)" */
struct jit_script_frame {
	uint64_t address;	/* in the process or in the file: perf versions differ */
	struct jit_str symbol;	/* empty if unknown */
	struct jit_str file;
};

/* "PERF_RECORD_MMAP2 PID/TID: [START(SIZE) @ OFFSET ...]: r-xp FILE" */
struct jit_script_mmap {
	uint64_t base;		/* the address of the file's first byte */
	bool is_code;
	struct jit_str file;
};

bool jit_script_head__parse(struct jit_script_head *head, struct jit_str text);
bool jit_script_frame__parse(struct jit_script_frame *frame, struct jit_str text);
bool jit_script_mmap__parse(struct jit_script_mmap *mmap, struct jit_str text);

#endif /* JIT_COMMANDS_SCRIPT_TEXT_H */
