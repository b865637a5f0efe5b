/* SPDX-License-Identifier: GPL-2.0 */
/* .NET's diagnostics protocol, as far as it takes to switch the runtime's logs on and off. */
#ifndef JIT_COMMANDS_RECORD_DOTNET_PORT_H
#define JIT_COMMANDS_RECORD_DOTNET_PORT_H

#include "peer.h"

struct jit_dotnet_port {
	struct jit_peer peer;
	char tmp[PATH_MAX];		/* its temporary folder, as it sees that */
	char socket[NAME_MAX + 1];	/* in there */
};

/*
 * These return 0 or a negative errno, and report nothing. -ENOENT means that the process listens
 * on no socket, and -ENOTSUP that it does not know a command.
 */

/* Finds the socket. Close the peer in any case. */
int jit_dotnet_port__open(struct jit_dotnet_port *port, const struct jit_running *target);
/* Has it write a dump and a map in @folder, starting with the code that it has. */
int jit_dotnet_port__start_logs(const struct jit_dotnet_port *port, const char *folder);
/* Ends its logs, whoever began them. A process that is stopped does so when it goes on. */
int jit_dotnet_port__stop_logs(const struct jit_dotnet_port *port);

#endif /* JIT_COMMANDS_RECORD_DOTNET_PORT_H */
