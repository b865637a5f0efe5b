# SPDX-License-Identifier: GPL-2.0
"""shares.py CASE SECONDS: runs parts in turns, and prints "REGEX PERCENT" for each of them.

The percentage is the part's share of the CPU time, by the program's own clock.
"""
import multiprocessing
import sys
import threading
import time


def add(a, b):
    return a + b


def with_calls(count):
    total = 0
    for i in range(count):
        total = add(add(total, i), add(i, 1)) & 0xffff


def without_calls(count):
    total = 0
    for i in range(count):
        total = (total * 31 + i) % 1000003


def two_lines(count):
    start = time.thread_time()
    sum(range(count))  # SHORT
    middle = time.thread_time()
    sum(range(3 * count))  # LONG
    return middle - start, time.thread_time() - middle


def multiply(matrix):
    for _ in range(20):
        matrix @ matrix


def timed(work, *arguments):
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def take_turns(seconds, turn):
    """`turn` returns the time of each part. Turns differ in length, to fall out of step with samples."""
    totals, number = None, 0
    while not totals or sum(totals) < seconds:
        number += 1
        times = turn(60000 + number * 7919 % 40000)
        totals = [a + b for a, b in zip(totals or [0] * len(times), times)]
    return totals


def spin(seconds):
    return take_turns(seconds, lambda count: [timed(without_calls, count // 10)])[0]


def worker1(seconds):
    return spin(seconds * 0.1)


def worker2(seconds):
    return spin(seconds * 0.2)


def worker3(seconds):
    return spin(seconds * 0.3)


def worker4(seconds):
    return spin(seconds * 0.4)


WORKERS = [worker1, worker2, worker3, worker4]


def in_threads(seconds):
    times = {}
    threads = [threading.Thread(target=lambda work=work: times.update({work: work(seconds)}))
               for work in WORKERS]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return [times[work] for work in WORKERS]


def in_processes(method, seconds):
    with multiprocessing.get_context(method).Pool(2) as pool:
        return [job.get() for job in [pool.apply_async(work, (seconds,)) for work in WORKERS]]


def line_of(mark):
    with open(__file__, encoding="utf-8") as lines:
        return next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {mark}\n"))


def main():
    case, seconds = sys.argv[1], float(sys.argv[2])
    parts = [f"py::{work.__name__}:" for work in WORKERS]
    if case == "calls":
        parts = ["py::with_calls:", "py::without_calls:"]
        times = take_turns(seconds, lambda count: [timed(with_calls, count // 2),
                                                   timed(without_calls, count * 2)])
    elif case == "lines":
        parts = [f"shares.py:{line_of(mark)}(;|$)" for mark in ("SHORT", "LONG")]
        times = take_turns(seconds, lambda count: two_lines(4 * count))
    elif case == "numpy":
        import numpy
        matrix = numpy.ones((200, 200))
        parts = ["py::multiply:", "py::without_calls:"]
        times = take_turns(seconds, lambda count: [timed(multiply, matrix),
                                                   timed(without_calls, count)])
    elif case == "threads":
        times = in_threads(seconds)
    else:
        times = in_processes(case, seconds)
    for part, spent in zip(parts, times):
        print(part, f"{100 * spent / sum(times):.1f}")


if __name__ == "__main__":
    main()
