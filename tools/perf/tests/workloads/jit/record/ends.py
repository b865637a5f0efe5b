# SPDX-License-Identifier: GPL-2.0
"""ends.py ROUNDS exit|SIGNAL: runs a new function GenN while its thread is called TN."""

import os
import signal
import sys
import time
from typing import Any


def run(number: int, seconds: float) -> None:
    scope: dict[str, Any] = {"now": time.process_time}
    exec(f"def Gen{number}(end):\n    while now() < end:\n        sum(range(9999))", scope)
    with open("/proc/self/comm", "w", encoding="ascii") as name:
        name.write(f"T{number}")
    scope[f"Gen{number}"](time.process_time() + seconds)


def main(rounds: int, ending: str) -> None:
    for number in range(1, rounds + 1):
        run(number, 0.01 if number < rounds else 0.2)
    if ending != "exit":
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.Signals["SIG" + ending])


main(int(sys.argv[1]), sys.argv[2])
