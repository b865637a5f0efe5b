# SPDX-License-Identifier: GPL-2.0
"""The step that has perf's build look for our libraries, and leave out what lacks one."""

from tree import Tree

XXHASH_TEST = """\
// SPDX-License-Identifier: GPL-2.0
#define XXH_INLINE_ALL
#include <xxhash.h>

int main(int argc, char **argv)
{
\treturn XXH3_128bits(argv, argc).low64 == 0;
}
"""

LIBIBERTY_TEST = """\
// SPDX-License-Identifier: GPL-2.0
#include <libiberty/demangle.h>

int main(int argc, char **argv)
{
\treturn !cplus_demangle(argv[argc - 1], DMGL_AUTO | DMGL_RET_DROP);
}
"""

LIBJSONC_TEST = """\
// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>

int main(int argc, char **argv)
{
\treturn !json_tokener_parse(argv[argc - 1]);
}
"""

# Before 6.13 the switch for libdw is NO_DWARF.
CONFIG = """\
ifdef PERF_HAVE_JITDUMP
  ifdef NO_LIBELF
    $(warning No libelf, disables 'perf jit' and 'perf inject --jit')
  else ifneq ($(NO_LIBDW)$(NO_DWARF),)
    $(warning No libdw, disables 'perf jit' and 'perf inject --jit')
  else
    $(call feature_check,xxhash)
    ifneq ($(feature-xxhash), 1)
      $(warning No xxhash.h 0.8 found, disables 'perf jit' and 'perf inject --jit', \\
        please install libxxhash-dev or xxhash-devel)
    else
      $(call detected,CONFIG_JITDUMP)
      CFLAGS += -DHAVE_JITDUMP
      JITDUMP_TESTS := 1
      ifneq ($(NO_LIBZSTD)$(feature-libzstd), 1)
        $(warning No libzstd, disables compressed recordings in 'perf jit' and \\
          'perf inject --jit', and their unit tests)
        JITDUMP_TESTS :=
      endif
      ifndef NO_DEMANGLE
        $(call feature_check,libiberty)
      endif
      ifeq ($(feature-libiberty), 1)
        $(call detected,CONFIG_LIBIBERTY)
        EXTLIBS += -liberty
      else
        $(warning No libiberty, 'perf jit' uses perf's demangler and has no unit tests, \\
          please install libiberty-dev)
        JITDUMP_TESTS :=
      endif
      ifndef NO_LIBJSONC
        $(call feature_check,libjsonc)
      endif
      ifeq ($(feature-libjsonc), 1)
        $(call detected,CONFIG_LIBJSONC)
        EXTLIBS += -ljson-c
      else
        $(warning No json-c, disables source maps in 'perf jit' and 'perf inject --jit', \\
          and their unit tests, please install libjson-c-dev or json-c-devel)
        JITDUMP_TESTS :=
      endif
      ifdef JITDUMP_TESTS
        $(call detected,CONFIG_JITDUMP_TESTS)
      endif
    endif
  endif
endif
"""


def add_feature_test(tree: Tree, name: str, source: str, flags: str) -> None:
    makefile = "../build/feature/Makefile"
    tree.create(f"../build/feature/test-{name}.c", source)
    tree.append(makefile, r"^ +test-libzstd\.bin\s", f"         test-{name}.bin\t\t\t\\\n")
    tree.prepend(makefile, r"^\$\(OUTPUT\)test-libzstd\.bin:",
                 f"$(OUTPUT)test-{name}.bin:\n\t$(BUILD){flags}\n\n")


def detect_libraries(tree: Tree) -> None:
    """perf build: Test for the libraries that JIT support needs

    The engine that follows uses libdw, for symbols and for DWARF's
    constants, and the inline functions of xxhash.h, for the build-ids of
    its images. Without either, leave JIT support out and say so. Without
    libzstd only compressed recordings have to go, without json-c only source
    maps, and without libiberty perf's own demangler serves. The unit tests
    need all three.

    Keep --jit in the table of options, so that a perf without it gives the
    reason rather than calling the option unknown.
    """
    add_feature_test(tree, "xxhash", XXHASH_TEST, "")
    add_feature_test(tree, "libiberty", LIBIBERTY_TEST, " -liberty")
    add_feature_test(tree, "libjsonc", LIBJSONC_TEST, " -ljson-c")
    tree.replace("Makefile.config", r"^ifdef PERF_HAVE_JITDUMP\n(?: .*\n)+endif\n",
                 CONFIG.replace("\\", "\\\\"))
    tree.replace("builtin-inject.c", r"^#ifdef HAVE_JITDUMP\n(\t\tOPT_BOOLEAN\('j', .*\n)#endif\n",
                 r"\1")
    tree.replace("builtin-inject.c", r"""('j', "jit"), "NO_LIBELF=1", true""",
                 r'\1, "libelf, libdw or xxhash.h was left out", false')
