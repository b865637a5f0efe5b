# SPDX-License-Identifier: GPL-2.0
"""The steps that put our code into perf. Each becomes one patch, and perf builds after each."""

import os
import re

import messages
from fixes import FIXES
from layers import LEVELS, layer_of
from libraries import detect_libraries
from manual import Option, inject_options, manual_steps
from parts import Folder, copy, in_parts
from sources import Dealer, module_of, ours, purpose, split_evenly, text
from tree import Step, Tree, Unfit, step_of

# perf's own files, whose names we take over, and what they are called while both engines are there.
OLD_ENGINE = {f"util/{name}": f"util/old-{name}"
              for name in ("jit.h", "jitdump.c", "genelf.c", "genelf_debug.c")}
HOOK = ["util/jit/perf-hook.h", "util/jit/perf-hook.c"]
MAIN = ["util/jit/commands/main.h", "util/jit/commands/main.c"]
# Inside perf, perf has read its own configuration.
STANDALONE = ["util/jit/commands/perf-config.h", "util/jit/commands/perf-config.c"]
TOY = "libjitdump/examples/toy.c"

JIT_OPTION = """\
--jit::
\tAdd the names, lines and unwinding tables of JIT code, from the jitdump
\tfiles and perf maps of the recorded processes. The code that samples
\ttouch is written to a few ELF images in '<output>.jit'. See
\tlinkperf:perf-jit-inject[1]. Each --jit-* option implies this one.

-q::
--quiet::
\tLeave out the summary of --jit.
"""

TOY_RULE = """\
ifdef PERF_HAVE_JITDUMP
all: $(OUTPUT)jitdump-toy
$(OUTPUT)jitdump-toy: libjitdump/examples/toy.c $(wildcard libjitdump/*.[ch])
\t$(QUIET_LINK)$(CC) -std=gnu11 -D_GNU_SOURCE -Ilibjitdump $(EXTRA_CFLAGS) $(LDFLAGS) \\
\t\t-o $@ $(filter %.c,$^) -pthread
endif

"""

# It enters programs of any C library, so it is linked without one.
PRELOAD_RULE = """\
ifeq ($(PERF_HAVE_JITDUMP)$(feature-glibc), 11)
LIBJITLOGS := libperf-jit-logs.so
all: $(OUTPUT)$(LIBJITLOGS)
$(OUTPUT)$(LIBJITLOGS): $(wildcard preload/*.[ch])
\t$(QUIET_LINK)$(CC) -std=gnu11 -D_GNU_SOURCE -O2 -U_FORTIFY_SOURCE -fno-stack-protector \\
\t\t-fPIC -fvisibility=hidden -shared -nostdlib -o $@ $(filter %.c,$^) \\
\t\t-Wl,--no-as-needed -l:libdl.so.2
endif

"""

PRELOAD_INSTALL = """\
ifdef LIBJITLOGS
\t$(call QUIET_INSTALL, $(LIBJITLOGS)) \\
\t\t$(INSTALL) -d -m 755 '$(DESTDIR_SQ)$(libdir_SQ)'; \\
\t\t$(INSTALL) -m 644 $(OUTPUT)$(LIBJITLOGS) '$(DESTDIR_SQ)$(libdir_SQ)'
endif
"""

TOY_INSTALL = """\
ifdef PERF_HAVE_JITDUMP
\t$(call QUIET_INSTALL, jitdump-toy) \\
\t\t$(INSTALL) -d -m 755 '$(DESTDIR_SQ)$(perfexec_instdir_SQ)/tests'; \\
\t\t$(INSTALL) $(OUTPUT)jitdump-toy '$(DESTDIR_SQ)$(perfexec_instdir_SQ)/tests'
endif
"""


def move_old_engine(tree: Tree) -> None:
    """perf inject: Move the JIT engine aside

    Its successor has files of the same names and the same jobs. Rename
    these, so that --jit keeps working while the new ones arrive.

    No functional change.
    """
    for path, new_path in OLD_ENGINE.items():
        tree.rename(path, new_path)
        if path.endswith(".c"):
            tree.replace("util/Build", rf"\+= ({os.path.basename(path)[:-2]}\.o)$", r"+= old-\1")
    tree.replace("util/old-jitdump.c", r'^#include "jit\.h"', '#include "old-jit.h"')
    tree.replace("builtin-inject.c", r'^#include "util/jit\.h"', '#include "util/old-jit.h"')


def option_entry(option: Option) -> str:
    """perf only checks the option and shows it in the help. Our command reads the words again."""
    start = f'(0, "{option.name}", &inject.jit_mode,'
    summary = '"' + option.summary.replace("\\", "").replace('"', "'") + '"'
    value = '"' + option.value.strip(" [=<>]") + '"'
    if not option.value:
        return f"\t\tOPT_BOOLEAN_FLAG{start}\n\t\t\t{summary}, PARSE_OPT_NONEG),\n"
    if option.value.startswith("["):
        start = f"_OPTARG{start} NULL,"
    return f"\t\tOPT_CALLBACK{start} {value},\n\t\t\t{summary}, jit_hook__imply_jit),\n"


def hook_inject(tree: Tree) -> None:
    file = "builtin-inject.c"
    # Every block that is conditional on HAVE_JITDUMP belongs to the old way of injecting.
    blocks = re.compile(r"(?:(?<=\n\n)(?P<gap>))?#ifdef HAVE_JITDUMP\n(?:(?!#).*\n)*"
                        r"#endif\n(?(gap)(?:\n|(?=.)))")
    tree.write(file, blocks.sub("", tree.read(file)))
    if tree.matches(file, r"\bjit_process\b"):
        raise Unfit(f"tools/perf/{file} calls jit_process() in a way that we don't know")

    tree.replace(file, r'^#include "util/old-jit\.h"', '#include "util/jit/perf-hook.h"')
    tree.append(file, r"OPT_BOOLEAN\('j', ", "".join([
        "#ifdef HAVE_JITDUMP\n",
        *map(option_entry, inject_options()),
        """\t\tOPT_BOOLEAN('q', "quiet", &quiet, "leave out the summary of --jit"),\n""",
        "#endif\n"]))
    tree.prepend(file, r"argc = parse_options\(", "\tjit_hook__keep_arguments(argc, argv);\n")
    tree.prepend(file, r"symbol__validate_sym_arguments\(",
                 "\tif (inject.jit_mode)\n\t\treturn jit_hook__inject();\n\n")


def remove_files(tree: Tree, paths: list[str]) -> None:
    tree.remove(paths)


def group_of(path: str) -> str:
    """A layer has patches of its own, and so has a command with a folder."""
    command = re.match(r"util/jit/(commands/[^/]+)/", path)
    return command[1] if command else layer_of(path) or ""


def about(group: str) -> tuple[str, str]:
    name = os.path.basename(group)
    if group in messages.LAYERS:
        return messages.LAYERS[group]
    return f"Add {name}", purpose(f"util/jit/{group}/{name}.h")


class Series:
    """The steps for one tree. Those without a part in their subject are this class's methods."""

    def __init__(self, version: str) -> None:
        self.dealer = Dealer()
        self.engine = Folder("util/jit", "CONFIG_JITDUMP", version)
        self.suites = Folder("tests/jit", "CONFIG_JITDUMP_TESTS", version)

    def layers(self) -> list[Step]:
        groups: dict[str, list[str]] = {}
        for path in ours("util/**/*", "arch/*/util/*"):
            if path not in HOOK + MAIN + STANDALONE:
                groups.setdefault(group_of(path), []).append(path)
        order = [layer for level in LEVELS for layer in level]
        steps = []
        for group in sorted(groups, key=lambda group: (order.index(group.split("/")[0]), group)):
            steps += in_parts("jit", about(group), self.dealer.patches(groups[group]),
                              self.engine.add)
        return steps

    def add_preload(self, tree: Tree) -> None:
        """perf jit: Add a library that keeps the runtimes' logs together

        Most runtimes write their logs to /tmp or to the current directory, and
        cannot be told otherwise. Deleting them afterwards by name could hit
        another's files. 'perf jit record' preloads this library instead, which
        leads them into a private directory.
        """
        files = ours("preload/*.[ch]")
        shared = [path for path in files if module_of(path).endswith(("/options", "/rules"))]
        self.engine.add(tree, [path for path in shared if not tree.has(path)])
        copy(tree, [path for path in files if not tree.has(path)])
        tree.prepend("Makefile.perf", r"^ifndef NO_JVMTI\nLIBJVMTI_IN :=", PRELOAD_RULE)
        tree.append("Makefile.perf", "^install-tools:", PRELOAD_INSTALL)
        tree.replace("Makefile.perf", r"QUIET_CLEAN, core-progs\) \$\(RM\)",
                     r"\g<0> $(OUTPUT)libperf-jit-logs.so")

    def switch_inject(self, tree: Tree) -> None:
        """perf inject: Switch --jit to the new engine

        The old one wrote an ELF file for every function before it had seen a
        sample. The new one reads the recording first, follows code through
        time and processes, and writes a few images of the code that samples
        touch, to '<output>.jit'. --jit-per-function gives the old files.

        It runs before a session is opened. With options that are not about JIT
        code, perf's own inject then runs on its result.
        """
        self.engine.add(tree, HOOK)
        self.engine.end_scaffold(tree)
        tree.append("Build", r"\+= builtin-inject\.o", "perf-$(CONFIG_JITDUMP) += util/jit/\n")
        tree.replace("util/Build", r"^ifdef CONFIG_JITDUMP\n(.* \+= old-.*\n){3}endif\n\n", "")
        hook_inject(tree)
        entries = [JIT_OPTION, *(option.entry for option in inject_options())]
        tree.replace("Documentation/perf-inject.txt", r"^--jit::\n(\t.*\n)+",
                     "\n".join(entries).replace("\\", "\\\\"))

    def add_builtin(self, tree: Tree) -> None:
        """perf jit: Add the command

        Make record, flamegraph, check and the rest reachable, so that a profile
        of JIT code takes nothing but perf:

          $ perf jit record -- node app.js
          $ perf jit flamegraph

        They run this same perf, and find the Java agent where it is installed.
        """
        self.engine.add(tree, MAIN)
        copy(tree, ["builtin-jit.c"])
        tree.append("Build", r"\+= builtin-inject\.o", "perf-$(CONFIG_JITDUMP) += builtin-jit.o\n")
        tree.append("Build", r"^CFLAGS_builtin-help\.o",
                    'CFLAGS_builtin-jit.o       += -DPERF_LIBDIR="BUILD_STR($(libdir_SQ))"\n')
        tree.prepend("Makefile.config", r"^\$\(call detected_var,prefix_SQ\)",
                     "$(call detected_var,libdir_SQ)\n")
        tree.append("builtin.h", r"^int cmd_inject\(", "int cmd_jit(int argc, const char **argv);\n")
        tree.append("perf.c", r'\{ "inject",', '#ifdef HAVE_JITDUMP\n\t{ "jit",\tcmd_jit,\t0 },\n#endif\n')

    def switch_agent(self, tree: Tree) -> None:
        """perf jvmti: Switch to the new Java agent

        It keeps the name libperf-jvmti.so, so command lines stay as they are.

        The JVM unloads an agent whose attach fails, while events may be on
        their way to it. So link it with -z nodelete.
        """
        tree.remove(f"jvmti/{name}" for name in ("jvmti_agent.c", "jvmti_agent.h", "libjvmti.c"))
        tree.write("jvmti/Build", text("jvmti/Build"))
        tree.replace("Makefile.perf", r"-Wl,\$\(LIBJVMTI\) -o \$@ \$<",
                     r"\g<0> -Wl,-z,nodelete -pthread -ldl")

    def run_suites(self, tree: Tree) -> None:
        """perf test: Run the unit tests of the JIT engine

        They are the cases of one suite, so 'perf test jitdump' runs them all.
        """
        self.suites.end_scaffold(tree)
        tree.append("tests/Build", r"\+= genelf\.o$",
                    f"ifdef CONFIG_JITDUMP_TESTS\n{self.suites.library(tree)}-y += jit/\n"
                    "CFLAGS_builtin-test.o += -DHAVE_JITDUMP_TESTS\nendif\n")
        tree.append("tests/tests.h", r"DECLARE_SUITE\(jit_write_elf\)", "DECLARE_SUITE(jitdump);\n")
        tree.append("tests/builtin-test.c", "&suite__jit_write_elf,",
                    "#ifdef HAVE_JITDUMP_TESTS\n\t&suite__jitdump,\n#endif\n")

    def add_shell_tests(self, tree: Tree) -> None:
        """perf test: Profile JIT code from end to end

        Made-up recordings cannot show that record, inject and report fit
        together. Record a small JIT compiler, which moves code and reuses an
        address, and check each sample's function and line. Do the same with
        node and Java where they are installed.
        """
        for path in ours("tests/shell/in-perf/**/*.sh"):
            tree.create(path.replace("/in-perf", ""), text(path), 0o644 if "/lib/" in path else 0o755)
        copy(tree, [TOY])
        tree.prepend("Makefile.perf", r"^ifndef NO_JVMTI\nLIBJVMTI_IN :=", TOY_RULE)
        tree.append("Makefile.perf", "^install-tests:", TOY_INSTALL)
        tree.replace("Makefile.perf", r"QUIET_CLEAN, core-progs\) \$\(RM\)",
                     r"\g<0> $(OUTPUT)jitdump-toy")
        tree.append(".gitignore", "^perf-read-vdsox32", "jitdump-toy\n")

    def steps(self, tree: Tree) -> list[Step]:
        deal = self.dealer.patches
        old = split_evenly([[path] for path in OLD_ENGINE.values()],
                           [tree.read(path).count("\n") for path in OLD_ENGINE])
        writer = [path for path in ours("libjitdump/*.[ch]") if "opagent" not in path]
        suites = [path for path in ours("tests/jit/*.[ch]", "arch/*/tests/*")
                  if path != "tests/jit/main.c"]
        return [
            *FIXES, step_of(detect_libraries), step_of(move_old_engine),
            *self.layers(), step_of(self.add_preload), step_of(self.switch_inject),
            *in_parts("inject", messages.OLD_ENGINE, old, remove_files, listed=False),
            step_of(self.add_builtin),
            *in_parts("jvmti", messages.WRITER, deal(writer), copy),
            *in_parts("jvmti", messages.AGENT, deal(ours("jvmti/*.[ch]")), copy),
            step_of(self.switch_agent),
            *in_parts("test", messages.SUITES, deal(suites), self.suites.add),
            step_of(self.run_suites), step_of(self.add_shell_tests),
            *manual_steps(),
        ]
