# SPDX-License-Identifier: GPL-2.0
"""stacks.py CASE [ARGUMENT]: spins under stacks whose frames are known."""
import asyncio
import os
import sys
import time


def spin(seconds=0.4):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for i in range(2000):
            i = i * i % 7  # HOT


def descend(depth, seconds=0.4):
    return descend(depth - 1, seconds) if depth else spin(seconds)


def größe(item):
    spin()


class Box:
    def __init__(self):
        sorted([0], key=größe)


def produce():
    yield Box()


async def serve():
    list(produce())


def tenants():
    """Each function is freed before the next is made, so they share their addresses."""
    for number in range(100, 300):
        with open("/proc/self/comm", "w", encoding="ascii") as comm:
            comm.write(f"tenant{number}")
        scope = {"spin": spin}
        exec(f"def tenant{number}(): spin(0.004)\ntenant{number}()", scope)
        scope.clear()


def jobs():
    """The same, far below the innermost frame: a module of each name calls the function of that name."""
    for number in range(200):
        name = "ab"[number % 2]
        exec(compile(f"work_{name}()", f"job_{name}.py", "exec"), globals())


def work_a():
    descend(12, 0.003)


def work_b():
    descend(12, 0.003)


def thrown():
    def inner():
        try:
            yield
        except KeyError:
            [spin(0.2) for _ in "a"], \
                [spin(0.2) for _ in "b"]
        yield

    def outer():
        yield from inner()

    generator = outer()
    next(generator)
    generator.throw(KeyError())


def interpreters():
    """The newer interpreter calls into the older."""
    from concurrent.interpreters import create
    older, newer = create(), create()
    older.exec("import time\ndef in_older():\n end = time.thread_time() + 0.4\n"
               " while time.thread_time() < end: sum(range(999))")
    newer.exec("from concurrent.interpreters import Interpreter\n"
               f"def in_newer(): Interpreter({older.id}).exec('in_older()')\nin_newer()")


def restless():
    """Children exit, exec and stop at all moments, with stacks that take long to read."""
    def end(number, depth):
        if depth:
            return end(number, depth - 1)
        spin(0.002 + number * 0.0002)
        if number % 3 == 0:
            os.execv("/bin/true", ["true"])
        if number % 3 == 1:
            os.kill(os.getpid(), 19)
        os._exit(0)

    for number in range(60):
        child = os.fork() or end(number, 3000)
        if os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1]):
            os.kill(child, 9)
            os.waitpid(child, 0)
    spin()


def main():
    sys.setrecursionlimit(20000)
    if sys.argv[1] == "deep":
        descend(int(sys.argv[2]))
    elif sys.argv[1] == "mixed":
        asyncio.run(serve())
    elif sys.argv[1] == "forever":
        print("ready", flush=True)
        while True:
            Box()
    else:
        globals()[sys.argv[1]]()
    print("done", sorted(name for name in os.environ if "PERF_JIT_SUPPORT" in name))


main()
