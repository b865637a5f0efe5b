# SPDX-License-Identifier: GPL-2.0
"""Runs a command on a terminal, presses Ctrl-C when it says "ready", and exits as it does."""

import os
import pty
import sys


def main() -> int:
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvp(sys.argv[1], sys.argv[1:])
    seen = b""
    while b"ready" not in seen:
        seen += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    # The command's output is small, so it can wait in the terminal.
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    os.set_blocking(terminal, False)
    try:
        while chunk := os.read(terminal, 4096):
            seen += chunk
    except OSError:
        pass
    sys.stdout.buffer.write(seen)
    return status if status >= 0 else 1


sys.exit(main())
