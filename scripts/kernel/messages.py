# SPDX-License-Identifier: GPL-2.0
"""What the series says for itself: the cover letter, and why each layer is there."""

COVER_SUBJECT = "perf: Names, lines and whole stacks for JIT code"

COVER = """\
'perf inject --jit' writes an ELF file for every function that a runtime
ever compiled, before it has seen a sample. That takes long and leaves tens
of thousands of files. It also ignores when code came and went, so that a
sample at a reused address can get another function's name.

This series replaces the engine behind it. The new one reads the recording
first, follows code through time and processes, and writes a few images of
the code that samples touch. Any perf reads its output. On top of it comes
'perf jit', which goes from a program to a profile:

  $ perf jit record -- java -jar app.jar    # or node, python3, dotnet...
  $ perf jit flamegraph                     # or perf report, annotate

The first patches mend faults of perf that JIT code brings out, and can be
taken alone. The engine follows from its lowest layer up. It is compiled
from its first patch on, but linked only when it is whole, so that the old
one works until the switch. Then come the command, the Java agent, tests
('perf test jitdump') and the manual.

Two things change for users. Images go to '<output>.jit' and no longer
beside the dump, unless --jit-per-function is given. And JIT support needs
libdw and xxhash.h besides libelf; without them the build says so and goes
on.
"""

# By layer, or by a command's folder. A command without an entry is described by its header.
LAYERS = {
    "base": ("Add the engine's base", """
        The engine reads files that profiled programs wrote, so it has to survive any content.
        These helpers give it one bounds-checked cursor, containers that check their growth, and
        one way to report a problem. They use nothing of perf's, so the same code can be fuzzed,
        and built beside a distribution's perf."""),
    "model": ("Follow code through time and processes", """
        A JIT compiler frees, moves and reuses its memory, and a child inherits it. An address
        therefore has a name only for a process and a time. Add the model that answers that
        question for any sample, in any order."""),
    "recording": ("Read and splice perf.data", """
        A perf_session sorts and rewrites every event, which costs most of the time of an inject
        and drops what it does not know. Add a reader of files, directories and pipes, and a writer
        that inserts records and copies the rest byte for byte."""),
    "cfi": ("Vet and write unwinding rules", """
        Most runtimes log no unwinding rules, and some log wrong ones, so that DWARF stacks end at
        the first JIT frame. Check the rules that are given, and write an .eh_frame for an image
        from those or from what the code's prologue shows."""),
    "logs": ("Read jitdump files and perf maps", """
        Logs come from programs that may have crashed or still be writing. Read them as far as they
        are whole, and pair line tables and unwinding data with their code by address, not by
        their order in the file."""),
    "javascript": ("Read source maps", """
        Most JavaScript that runs was generated, from TypeScript or by a bundler, and its names and
        lines mean nothing to its author. Trace them back through source maps, and tell when a
        script is not the file that it is named after."""),
    "analysis": ("Match a recording with its logs", """
        A pid does not identify a log: pids are reused, containers have their own, and a dump may
        use another clock than the samples. Find each process's dump and map, and bring their times
        onto the clock of the recording."""),
    "symbols": ("Look up symbols, lines and inlined calls", """
        A stack passes through JIT code, libraries, the vDSO and the kernel. Find the file behind
        each, in the build-id cache or a container if need be, and resolve its addresses with
        libdw, once for each distinct address."""),
    "image": ("Write many functions into one ELF image", """
        A file for each function is what makes the old inject slow, and perf report after it. Add
        a writer of images with any number of functions, their line tables, inlined calls and
        unwinding rules, for the processor that was recorded."""),
    "stacks": ("Walk from a sample to its frames", """
        Naming the code is not enough when the stack stops short of it, or when an interpreter runs
        the function. Add the one walk that every command uses, for call chains and for copies of
        the stack, so that no two of them can disagree."""),
    "arch": ("Describe the frames of x86 and arm64 code", """
        Code without rules can be unwound only if its prologue is understood. Add that knowledge
        and the registers of each processor. All of it is built on every host, because the
        recording decides which one is needed."""),
    "runtimes": ("Describe each runtime in one table", """
        Each runtime has its own switches, spelling of names and departures from the jitdump
        specification. Keep them in one row for each, so that the engine has no special cases and a
        new runtime is one file."""),
    "profile": ("Gather samples into a profile", """
        Views need functions, not addresses: the compilations of one function belong together, and
        different functions never do. Intern frames and stacks, so that memory follows the distinct
        stacks and not the samples."""),
    "inject": ("Plan the images and their mappings", """
        Most compiled code is never sampled. Find the code that samples touch, lay it out in as few
        images as perf's unwinders allow, and map each piece just before the first sample that
        needs it."""),
    "readers": ("Read an interpreter's frames as each sample is taken", """
        CPython's trampolines slow its calls down and have no lines. Have each of perf's samples wake
        a thread on the same processor instead, which reads the frames from outside while the
        sampled thread is off it."""),
    "views": ("Present a profile", """
        A profile is easiest to read as a picture, and is often wanted in another tool. Add the
        writers for that. Names come from the profiled program, so each writer escapes them for its
        own format."""),
    "commands": ("Add the inject command, and what commands share", """
        'perf inject --jit' and 'perf jit inject' must take the same options and do the same. Add
        their one implementation. For options that are not about JIT code it runs perf's own inject
        on its result, so that -b, -s and --itrace combine with --jit."""),
    "commands/archive": ("Pack a profile for another machine", """
        'perf archive' misses files that appear only as callers, and fills in the holes of sparse
        images. Pack every file that the stacks pass through, and no more."""),
    "commands/check": ("Explain what a profile lacks", """
        An [unknown] frame has many possible causes: a missing switch, a deleted log, the wrong
        clock, a short copy of the stack. Count the samples that each cause costs, and say what to
        do about it."""),
    "commands/dump": ("List and validate a log", """
        The author of a JIT compiler has had no way to see what perf makes of a jitdump file. List
        its records, and report where they depart from the specification."""),
    "commands/flamegraph": ("Draw a flame graph", """
        The usual way to a flame graph goes through the text of 'perf script', which is slow and
        loses what is known of JIT frames. Draw it from the recording itself."""),
    "commands/record": ("Record a program with its JIT code", """
        Profiling JIT code takes the runtime's own switches, the right clock, an inject and a
        clean-up, and a slip in any of them gives a profile without names. Do all of it in one
        command, also for a program that is already running."""),
}

OLD_ENGINE = ("Remove the old engine", """
    Nothing has been built from these files since 'perf inject --jit' changed to the new
    engine.""")

WRITER = ("Add libjitdump, a writer of jitdump files", """
    A log must stay readable when its program crashes, forks or runs out of disk, and must not
    change how the program runs. Add a writer that sees to that and needs only libc. The Java agent
    and the tests' JIT compiler use it.""")

AGENT = ("Add a new Java agent", """
    The old agent logs no unloading and no tree of inlined calls, and cannot join a JVM that is
    already running. Add one that does. It is built once the old one is gone.""")

SUITES = ("Add unit tests of the JIT engine", """
    Wrong names are silent, and the cases that cause them are hard to provoke in a real runtime.
    These tests make up recordings and logs, and have libdw and perf judge what the engine writes.
    They are compiled here, and linked when they are all there.""")

MANUAL = ("Describe the profiling of JIT code", """
    'perf jit --help' opens a man page, and the formats that runtimes write need a reference. Add
    the pages for the commands, the runtimes, the Java agent and the engine's design.""")
