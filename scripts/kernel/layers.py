#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""layers.py FILE...: report each #include that points up the layers, or across them.

perf-jit-architecture.txt describes the layers. Files of no layer, such as tests, may include any.
"""

import os
import re
import sys
from typing import Iterator, Optional

# From the bottom up. The layers of one level stand side by side, and do not include each other.
LEVELS = [
    ["base"],
    ["model", "recording"],
    ["cfi"],
    ["logs"],
    ["javascript"],
    ["analysis"],
    ["symbols", "image"],
    ["stacks"],
    ["arch", "runtimes"],
    ["profile", "inject", "readers"],
    ["views"],
    ["commands"],
]
LEVEL = {layer: level for level, layers in enumerate(LEVELS) for layer in layers}

# These are the rows of the two tables in base/, and are reached only through those.
ROWS = {"arch", "runtimes"}

# The files that keep the names which they have in perf, or that perf calls.
PLACES = [
    (r"util/jitdump\.c", "logs"),
    (r"util/genelf\w*\.c", "image"),
    (r"util/jit\.h", "inject"),
    (r"(builtin|perf)-jit\.c|util/jit/[^/]+", "commands"),
    (r"arch/\w+/util/.*", "arch"),
]


def layer_of(path: str) -> Optional[str]:
    """The layer of a file below tools/perf. A new folder of the engine is one that LEVELS lacks."""
    for pattern, layer in PLACES:
        if re.fullmatch(pattern, path):
            return layer
    folder = re.match(r"util/jit/([^/]+)/", path)
    return folder[1] if folder else None


def objection(user: str, used: str) -> Optional[str]:
    """Why the layer `user` may not include a header of the layer `used`, if it may not."""
    if user == used or used not in LEVEL:
        return None
    if used in ROWS:
        return f"{used}/ is reached only through its table in base/"
    if LEVEL[used] > LEVEL[user]:
        return f"{used}/ is above {user}/"
    if LEVEL[used] == LEVEL[user]:
        return f"{used}/ is beside {user}/"
    return None


def below_perf(path: str) -> str:
    return os.path.abspath(path).rpartition("/tools/perf/")[2]


def faults(path: str) -> Iterator[str]:
    user = layer_of(below_perf(path))
    if user is None:
        return
    if user not in LEVEL:
        yield f"{path}: {user}/ is not among the layers in {__file__}"
        return
    with open(path, encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            include = re.match(r'\s*#\s*include\s*"([^"]+)"', line)
            used = include and layer_of(below_perf(os.path.join(os.path.dirname(path), include[1])))
            why = used and objection(user, used)
            if why:
                yield f"{path}:{number}: {why}: {line.strip()}"


if __name__ == "__main__":
    found = [fault for file in sys.argv[1:] for fault in faults(file)]
    sys.exit("\n".join(found) or None)
