/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A running process that we talk to through a socket in its temporary folder. It may be another
 * user's, and in a container. Errors are negative errnos, and nothing here reports one. A wait ends
 * with -EINTR if we are told to stop.
 */
#ifndef JIT_COMMANDS_RECORD_PEER_H
#define JIT_COMMANDS_RECORD_PEER_H

#include "running.h"

#define JIT_PEER_POLL_MS 20

struct jit_peer {
	struct jit_running target;
	int root, tmp;		/* its / and its temporary folder */
	uid_t our_uid;
	gid_t our_gid;
};

/* @tmp is an absolute path, as the process sees it. Close @peer in any case. */
int jit_peer__open(struct jit_peer *peer, const struct jit_running *target, const char *tmp);
void jit_peer__close(struct jit_peer *peer);

/*
 * Between these two we have the process's user and group. It trusts no others, and nothing that it
 * plants in its temporary folder can borrow our rights.
 */
int jit_peer__act_as_owner(const struct jit_peer *peer);
void jit_peer__act_as_self(const struct jit_peer *peer);

/* Connects to the socket @name in its temporary folder, if it is the one who listens there. */
int jit_peer__dial(const struct jit_peer *peer, const char *name);
/* Sends @request on the socket @fd, and appends all that comes back until the peer hangs up. */
int jit_peer__exchange(const struct jit_peer *peer, int fd, const struct jit_buf *request,
		       struct jit_buf *reply);

/* Returns 0 if it is worth waiting on for a peer that has had @waited of @patience milliseconds. */
int jit_peer__check_wait(const struct jit_peer *peer, int waited, int patience);

/* Waits until no other recording has its turn with the process. Close the result to end ours. */
int jit_peer__take_turn(const struct jit_peer *peer);

#endif /* JIT_COMMANDS_RECORD_PEER_H */
