# SPDX-License-Identifier: GPL-2.0
"""turns.py LIBRARY SECONDS: two functions take turns of 20 us, each in its own C function."""
import ctypes
import sys
import time

library = ctypes.CDLL(sys.argv[1])


def first(count):
    library.spin_first(count)


def second(count):
    library.spin_second(count)


def main():
    start = time.thread_time()
    first(10_000_000)
    count = int(10_000_000 * 20e-6 / (time.thread_time() - start))
    print("ready", flush=True)
    while time.thread_time() - start < float(sys.argv[2]):
        for _ in range(100):
            first(count)
            second(count)


main()
