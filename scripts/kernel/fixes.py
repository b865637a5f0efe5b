# SPDX-License-Identifier: GPL-2.0
"""Patches for perf's own faults, which JIT code brings out. They stand without the rest.

Each looks for the fault, or else for proof that the tree is free of it. A tree that shows neither
is refused, so that no fault comes back unnoticed when perf's code changes.
"""

import re

from tree import Needless, Tree, Unfit, step_of


def disassembler(tree: Tree) -> str:
    """The file that holds symbol__disassemble()."""
    return "util/disasm.c" if tree.has("util/disasm.c") else "util/annotate.c"


def keep_map(tree: Tree) -> None:
    """perf annotate: Keep the map when a jump leaves it

    maps__find_ams() drops a reference to the map that it is given, but
    its callers only borrow theirs. A few jumps to other mappings free the
    map under them, and JIT code is full of such jumps.

    To see it, annotate any JIT code:

      $ perf record -k mono node --perf-prof app.js
      $ perf inject --jit -i perf.data -o jit.data
      $ perf annotate --stdio -i jit.data
      Segmentation fault
    """
    if "map__put(" not in tree.function("util/maps.c", "maps__find_ams"):
        raise Needless("maps__find_ams() drops no reference")
    given = set(re.findall(r"\.ms = \{ \.map = (.*?),? \}", tree.read(disassembler(tree))))
    if given == {"map__get(map)"}:
        raise Needless("the callers of maps__find_ams() take a reference")
    if given != {"map"}:
        raise Unfit(f"tools/perf/{disassembler(tree)} gives maps__find_ams() its map in a new way")
    tree.replace("util/maps.c", r"\t\tmap__put\(ams->ms\.map\);\n", "")


WANTS_SOURCE = """\
/* Only objdump shows source, and JIT code is hard to follow without it. */
static inline bool jit_source_wanted(struct dso *dso, struct annotate_args *args)
{
\tconst char *name = dso__short_name(dso);

\treturn args->options->annotate_src &&
\t       (!strncmp(name, "jit-", 4) || !strncmp(name, "jitted-", 7));
}

"""


def annotate_source(tree: Tree) -> None:
    """perf annotate: Show the source of JIT code

    The built-in disassemblers come first, and show no source. The machine
    code of a JIT compiler is hard to follow without it, so leave JIT images
    to objdump, unless --no-source is given.

    To see it, build perf with LLVM or capstone, and compare

      $ perf annotate --stdio --source -i jit.data

    with 'objdump -S' of one of that recording's images.
    """
    file = disassembler(tree)
    body = tree.function(file, "symbol__disassemble")
    built_in = re.findall(r"\bsymbol__disassemble_(llvm|capstone)\(", body)
    if not built_in and "objdump" in body:
        raise Needless("objdump is the only disassembler")
    if "symbol__disassemble_objdump(" in body:
        tree.replace(file, r"if \((options->annotate_src && !options->hide_src_code)\) \{",
                     r"if ((\1) || jit_source_wanted(dso, args)) {")
    else:
        for name in "llvm", "capstone":
            tree.replace(file, rf"^\terr = (symbol__disassemble_{name}\(symfs_filename, sym, args\))",
                         r"\terr = jit_source_wanted(dso, args) ? -1 :\n\t      \1")
    tree.prepend(file, r"^int symbol__disassemble\(", WANTS_SOURCE)


def libdw_lines(tree: Tree) -> None:
    """perf libdw: Find the lines in a file's first 64 KiB

    dwfl_report_offline() places an ET_DYN file at 0x10000, but
    libdw__addr2line() asks dwfl_addrmodule() for the address that the code
    has in the file. Below 0x10000 that finds no module, which counts as
    proof that there is no line, so no other method is tried. Report the
    file at its own addresses.

    Small JIT images lie wholly below that address, and so do small
    position-independent programs:

      $ cc -g -O1 -pie -fPIE -o prog prog.c && perf record ./prog
      $ perf report --stdio --sort srcline

    shows lines only after 'perf config addr2line.style=addr2line'.
    """
    if "libdw" not in tree.read("util/srcline.c"):
        raise Needless("util/srcline.c does not ask libdw for lines")
    if "dwfl_report_elf(" in tree.function("util/libdw.c", "dso__libdw_dwfl"):
        raise Needless("util/libdw.c reports a file at its own addresses")
    tree.replace("util/libdw.c", r"dwfl_report_offline\(dwfl, dso_name, dso_name, fd\)",
                 "dwfl_report_elf(dwfl, dso_name, dso_name, fd, /*base=*/0, /*add_p_vaddr=*/true)")


def libdw_reuse(tree: Tree) -> None:
    """perf unwind: Drop libdw's modules when a mapping is replaced

    The Dwfl of a process is kept from one sample to the next, and dropped
    when a map is removed. A map that is overwritten by a new one stays in
    it, so the new code is unwound with the rules of the old. Drop it then
    too.

    JIT compilers reuse addresses all the time. To see it, let functions
    with frames of different sizes take turns at one address, record with
    '--call-graph dwarf' and inject: in 'perf script', only the stacks of
    the first function reach main().
    """
    unwinder = tree.function("util/unwind-libdw.c", r"\w+__get_entries")
    if "dwfl_begin(" in unwinder and "dwfl_end(" in unwinder:
        raise Needless("libdw's state lasts for one sample")
    body = tree.function("util/maps.c", "maps__fixup_overlap_and_insert")
    if "libdw__invalidate_dwfl(" in body:
        raise Needless("libdw's state is dropped when a mapping is replaced")
    tree.append("util/maps.c", r"= +__maps__fixup_overlap_and_insert\(maps, new\);\n\tup_write",
                "#ifdef HAVE_LIBDW_SUPPORT\n"
                "\tlibdw__invalidate_dwfl(maps, maps__libdw_addr_space_dwfl(maps));\n"
                "#endif\n")


def libunwind_reuse(tree: Tree) -> None:
    """perf unwind: Flush libunwind's cache when a mapping arrives

    libunwind caches the rules that it has found by address, and perf
    flushes them only at an exec. Code that takes the address of earlier
    code is then unwound with the rules of that.

    JIT compilers reuse addresses all the time. To see it, let functions
    with frames of different sizes take turns at one address, record with
    '--call-graph dwarf' and inject: in 'perf script', only the stacks of
    the first function reach main().
    """
    if "unwind__flush_access(" in tree.function("util/thread.c", "thread__insert_map"):
        raise Needless("libunwind's cache is flushed when a mapping arrives")
    tree.replace("util/thread.c", r"^\t(?:return |ret = )?maps__fixup_overlap\w+\((.*), map[,)]",
                 r"\t/* The new map may take the addresses of code whose rules are cached. */\n"
                 r"\tunwind__flush_access(\1);\n\g<0>")


FIXES = [step_of(fix)
         for fix in (keep_map, annotate_source, libdw_lines, libdw_reuse, libunwind_reuse)]
