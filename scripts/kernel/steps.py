# SPDX-License-Identifier: GPL-2.0
"""The steps that put our code into perf. Each becomes one patch, and perf builds after each."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable

from tree import Tree, Unfit

OURS = Path(__file__).resolve().parents[2] / "tools/perf"
REPLACED = {"util/jit.h", "util/jitdump.c", "util/genelf.c", "util/genelf_debug.c"}


@dataclass
class Sources:
    """What to compile, relative to tools/perf."""

    version: str
    engine: list[str]
    suites: list[str]


def ours(*patterns: str) -> list[str]:
    return sorted({str(path.relative_to(OURS))
                   for pattern in patterns for path in OURS.glob(pattern) if path.is_file()})


def add_new(tree: Tree, paths: list[str], wired: bool) -> None:
    for path in paths:
        if tree.has(path) and not wired and path not in REPLACED:
            raise Unfit(f"it has a tools/perf/{path} of its own")
    tree.add(OURS, paths)


def write_build_file(tree: Tree, folder: str, files: Iterable[str], version: str) -> None:
    objects = sorted(os.path.relpath(Path(file).with_suffix(".o"), folder) for file in files)
    tree.write(f"{folder}/Build", "\n".join([
        "# SPDX-License-Identifier: GPL-2.0",
        f'CFLAGS_$(obj) += -std=gnu11 -DJIT_VERSION="BUILD_STR({version})"',
        "CFLAGS_REMOVE_$(obj) += -Wbad-function-cast -Wwrite-strings",
        "",
        *(f"$(obj)-y += {name}" for name in objects),
        "",
    ]))


def fix_annotate(tree: Tree, _: Sources) -> None:
    """perf annotate: Keep the map when a jump leaves it

    maps__find_ams() drops a reference to the map that it is given, but
    its callers only borrow theirs. A few jumps to other mappings free the
    map under them, and JIT code is full of such jumps.
    """
    if tree.has("util/disasm.c") and ".ms = { .map = map, }" in tree.read("util/disasm.c"):
        drop = r"\t\tmap__put\(ams->ms\.map\);\n"
        if re.search(drop, tree.read("util/maps.c")):
            tree.replace("util/maps.c", drop, "")


WANTS_SOURCE = """\
/* Only objdump shows source, and JIT code is hard to follow without it. */
static inline bool jit_source_wanted(struct annotate_args *args)
{
\tconst char *name = dso__short_name(map__dso(args->ms.map));

\treturn args->options->annotate_src &&
\t       (!strncmp(name, "jit-", 4) || !strncmp(name, "jitted-", 7));
}

"""


def annotate_source(tree: Tree, _: Sources) -> None:
    """perf annotate: Show the source of JIT code

    The built-in disassemblers come first and show no source. Leave JIT
    images to objdump, unless --no-source is given.
    """
    file = "util/disasm.c"
    call = r"^\terr = (symbol__disassemble_(?:llvm|capstone)\(symfs_filename, sym, args\);)"
    text, count = re.subn(call, r"\terr = jit_source_wanted(args) ? -1 :\n\t      \1",
                          tree.read(file) if tree.has(file) else "", flags=re.M)
    if count:
        tree.write(file, text)
        tree.prepend(file, r"^int symbol__disassemble\(", WANTS_SOURCE)


def wire_inject(tree: Tree) -> None:
    file = "builtin-inject.c"
    # Every conditional block but the option itself belongs to the old way of injecting.
    blocks = re.compile(r"(?:(?<=\n\n)(?P<gap>))?#ifdef HAVE_JITDUMP\n(?:(?!#|.*OPT_).*\n)*"
                        r"#endif\n(?(gap)(?:\n|(?=.)))")
    tree.write(file, blocks.sub("", tree.read(file)))
    if re.search(r"\bjit_process\b", tree.read(file)):
        raise Unfit(f"tools/perf/{file} calls jit_process() in a way that we don't know")

    tree.replace(file, r'^#include "util/jit\.h"', '#include "util/jit/perf-hook.h"')
    tree.append(file, r"OPT_BOOLEAN\('j', ", "\t\tJIT_HOOK_OPTIONS(&inject.jit_mode),\n")
    tree.prepend(file, r"argc = parse_options\(", "\tjit_hook__keep_arguments(argc, argv);\n")
    tree.prepend(file, r"symbol__validate_sym_arguments\(",
                 "\tif (inject.jit_mode)\n\t\treturn jit_hook__inject();\n\n")


JIT_OPTIONS = """\
--jit::
\tAdd the names, lines and unwinding tables of JIT code, from the jitdump
\tfiles and perf maps of the recorded processes. The code that samples
\ttouch is written to a few ELF images in '<output>.jit'. See
\tlinkperf:perf-jit[1]. Each --jit-* option implies this one.

--jit-all::
\tPut all JIT code in the images, sampled or not.

--jit-images=<dir>::
\tWrite the images to this directory.

--jit-per-function::
\tWrite one jitted-PID-INDEX.so for each load, beside the dump.

--jit-search=<dir>::
\tLook here first for dumps and maps. May be repeated.

-q::
--quiet::
\tLeave out the summary of --jit.
"""


def add_engine(tree: Tree, sources: Sources) -> None:
    """perf inject: Replace the engine behind --jit

    The old one wrote an ELF file for every function before it had seen a
    sample. This one reads the recording first, follows code through time
    and processes, and writes a few images of the code that samples touch.

    It needs libdw, libzstd and xxhash.h besides libelf.
    """
    wired = tree.has("util/jit/perf-hook.c")
    tree.remove("util/jit")
    headers = [path for path in ours("util/**/*.h", "arch/*/util/*.h")
               if not path.startswith("util/jit/commands/") or path[:-1] + "c" in sources.engine]
    add_new(tree, sources.engine + headers, wired)
    write_build_file(tree, "util/jit", sources.engine, sources.version)
    if wired:
        return
    wire_inject(tree)
    tree.replace("util/Build", r"^(\S+)-\S+ \+= jitdump\.o\n(.* \+= genelf(_debug)?\.o\n){2}",
                 r"\1-y += jit/\n")
    tree.append("Makefile.config", r"CFLAGS \+= -DHAVE_JITDUMP", "    EXTLIBS += -ldw -lzstd\n")
    tree.replace("Documentation/perf-inject.txt", r"^--jit::\n(\t.*\n)+", JIT_OPTIONS)


def add_agent(tree: Tree, _: Sources) -> None:
    """perf jvmti: Replace the Java agent

    The new agent writes through libjitdump, a writer that any runtime can
    use, describes inlined calls, and can attach to a running JVM.
    """
    # The JVM unloads an agent whose attach fails, while events may be on their way to it.
    if not tree.has("libjitdump"):
        tree.replace("Makefile.perf", r"-Wl,\$\(LIBJVMTI\)", r"\g<0> -Wl,-z,nodelete -pthread")
    for folder in "jvmti", "libjitdump":
        tree.remove(folder)
        tree.add(OURS, ours(f"{folder}/**/*"))


def add_suites(tree: Tree, sources: Sources) -> None:
    """perf test: Add the suites of the JIT engine

    They run as `perf test jitdump`.
    """
    wired = tree.has("tests/jit/perf-suite.c")
    tree.remove("tests/jit")
    add_new(tree, sources.suites + ours("tests/jit/*.h", "arch/*/tests/*.h"), wired)
    write_build_file(tree, "tests/jit", sources.suites, sources.version)
    if wired:
        return
    tree.replace("tests/Build", r"^(\S+)-y \+= genelf\.o\n",
                 r"\g<0>\1-$(CONFIG_JITDUMP) += jit/\n")
    tree.append("tests/tests.h", r"DECLARE_SUITE\(jit_write_elf\)", "DECLARE_SUITE(jitdump);\n")
    tree.append("tests/builtin-test.c", "&suite__jit_write_elf,",
                "#ifdef HAVE_JITDUMP\n\t&suite__jitdump,\n#endif\n")


def add_manual(tree: Tree, _: Sources) -> None:
    """perf docs: Describe the profiling of JIT code

    Add the pages on the engine, the Java agent and the writer library.
    """
    tree.add(OURS, ours("Documentation/*.txt"))


STEPS: list[Callable[[Tree, Sources], None]] = [
    fix_annotate, annotate_source, add_engine, add_agent, add_suites, add_manual,
]
