# SPDX-License-Identifier: GPL-2.0
"""Prints the function of each sample in an image, asking samply's server as its viewer does."""

import json
import subprocess
import sys
import urllib.parse
import urllib.request
from typing import Any


def leaves(profile: dict[str, Any]) -> list[list[int]]:
    """The library and address of each such sample."""
    found = []
    for thread in profile["threads"]:
        for stack in thread["samples"]["stack"]:
            if stack is None:
                continue
            frame = thread["stackTable"]["frame"][stack]
            resource = thread["funcTable"]["resource"][thread["frameTable"]["func"][frame]]
            lib = thread["resourceTable"]["lib"][resource] if resource >= 0 else None
            if lib is not None and profile["libs"][lib]["name"].startswith("jit-"):
                found.append([lib, thread["frameTable"]["address"][frame]])
    return found


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        profile = json.load(file)
    request = {
        "memoryMap": [[lib["debugName"], lib["breakpadId"]] for lib in profile["libs"]],
        "stacks": [leaves(profile)],
    }
    command = ["samply", "load", "--no-open", "--address", "127.0.0.1", sys.argv[1]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as samply:
        try:
            assert samply.stdout
            viewer = next(line for line in samply.stdout if "symbolServer=" in line)
            server = urllib.parse.unquote(viewer.split("symbolServer=")[1].strip())
            assert server.startswith("http://127.0.0.1:")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(server + "/symbolicate/v5", json.dumps(request).encode()) as reply:
                frames = json.load(reply)["results"][0]["stacks"][0]
        finally:
            samply.kill()
    for frame in frames:
        print(frame.get("function"), frame.get("file"), frame.get("line"))


main()
