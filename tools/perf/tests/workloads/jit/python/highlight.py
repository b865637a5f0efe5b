# SPDX-License-Identifier: GPL-2.0
"""highlight.py [SECONDS]: has pygments colour some of Python's library, for that long or three times."""
import argparse
import inspect
import sys
import time

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

SOURCE = inspect.getsource(argparse) + inspect.getsource(inspect)


def colour():
    highlight(SOURCE, PythonLexer(), HtmlFormatter())


colour()
print("ready", flush=True)
start = time.monotonic()
for _ in range(3):
    colour()
print(f"took {time.monotonic() - start:.4f}", flush=True)
while sys.argv[1:] and time.process_time() < float(sys.argv[1]):
    colour()
