# SPDX-License-Identifier: GPL-2.0
"""Our manual as perf's Documentation/ takes it, and inject's options as its page gives them."""

import re
from dataclasses import dataclass

import messages
from parts import in_parts
from sources import ours, split_evenly, text
from tree import Step, Tree, step_of

# These describe this project's makefiles, benchmarks and installed library, which a tree lacks.
LEFT_OUT = {"perf-jit-building", "perf-jit-performance", "libjitdump"}
MAKEFILE = "Documentation/Makefile"


@dataclass
class Option:
    name: str   # without dashes
    value: str  # such as " <dir>" or "[=<n>]", or empty
    entry: str  # all that the page says, with the heading

    @property
    def summary(self) -> str:
        words = " ".join(self.entry.partition("::\n")[2].split())
        sentence = re.split(r"[.:;](?: |$)", words)[0]
        return sentence[0].lower() + sentence[1:]


def inject_options() -> list[Option]:
    """The --jit-* options. Their page is the one list that perf's help and page are made from."""
    entries = re.finditer(r"^--(jit-[\w-]+)(.*)::\n(?:\t.*\n)+",
                          text("Documentation/perf-jit-inject.txt"), re.M)
    return [Option(entry[1], entry[2], entry[0]) for entry in entries]


def name_of(page: str) -> str:
    return page.removeprefix("Documentation/").removesuffix(".txt")


def section_of(page: str) -> str:
    """The section of a man page, or nothing for plain text."""
    title = re.match(r"[\w-]+\((\d)\)\n", text(page))
    return title[1] if title else ""


def adapted(page: str) -> str:
    """The page without this project's ways of installing, and without links to absent pages."""
    absent = rf"linkperf:({'|'.join(sorted(LEFT_OUT))})\[(\d)\]"
    words = re.sub(r"^INSTALLING\n-+\n(?s:.*?)(?=^[A-Z].*\n---)", "", text(page), flags=re.M)
    body, heading, links = words.partition("\nSEE ALSO\n")
    links = re.sub(rf",\s+{absent}|{absent},\s+", "", links)
    return re.sub(absent, r"\1(\2) of the perf-jit project", body + heading + links)


def add_pages(tree: Tree, paths: list[str]) -> None:
    for page in paths:
        tree.create(page, adapted(page))
        if section_of(page) != "1":
            variable = f"MAN{section_of(page)}_TXT" if section_of(page) else "PLAIN_TXT"
            tree.prepend(MAKEFILE, r"^\nMAN_TXT =", f"{variable} += {name_of(page)}.txt\n")


def other_sections(tree: Tree) -> None:
    """perf docs: Build and install pages of sections 5 and 7

    Every perf-*.txt is taken for a command's page in section 1, so one on
    a file format or a concept breaks 'make man'. The Makefile has lists for
    those, but does not install them. Let the lists decide, and add one for
    plain text.
    """
    tree.replace(MAKEFILE, r"(\$\(filter-out \$\(addsuffix \.txt, \$\(ARTICLES\) .*\)), \\\n",
                 r"\1 \\\n\t\t$(MAN5_TXT) $(MAN7_TXT) $(PLAIN_TXT), \\\n")
    tree.append(MAKEFILE, "^MAN7_TXT=", "PLAIN_TXT=\n")
    for section in "57":
        tree.replace(MAKEFILE, rf"^#(\t\t\$\(INSTALL\) -d .*man{section}dir)", r"\1")
        tree.replace(MAKEFILE, rf"^#\t\t(\$\(INSTALL\) -m 644 \$\(DOC_MAN{section}\) .*dir\))",
                     rf"\t\t$(if $(DOC_MAN{section}),\1,true)")


def list_command(tree: Tree) -> None:
    """perf help: List perf jit among the commands

    Now that it has a page, let 'perf --help' and perf(1) lead to it.
    """
    tree.replace("Documentation/perf.txt", r"linkperf:perf-inject\[1\],",
                 r"\g<0> linkperf:perf-jit[1],")
    if tree.has("command-list.txt"):
        tree.append("command-list.txt", r"^perf-iostat\s", "perf-jit\t\t\tmainporcelain full\n")
        return
    summary = text("Documentation/perf-jit.txt").partition("\nperf-jit - ")[2].partition("\n")[0]
    tree.append("builtin-help.c", r'\{"iostat", ',
                f'\t#ifdef HAVE_JITDUMP\n\t\t{{"jit", "{summary}"}},\n\t#endif\n')


def manual_steps() -> list[Step]:
    pages = [page for page in ours("Documentation/*.txt") if name_of(page) not in LEFT_OUT]
    parts = split_evenly([[page] for page in pages], [text(page).count("\n") + 7 for page in pages])
    return [step_of(other_sections), *in_parts("docs", messages.MANUAL, parts, add_pages),
            step_of(list_command)]
