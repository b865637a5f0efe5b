# SPDX-License-Identifier: GPL-2.0
"""Prints the function of each sample in an image, asking samply's server as its viewer does.

With a second argument, prints all the functions of each stack that are in images.
"""

import json
import subprocess
import sys
import urllib.parse
import urllib.request
from typing import Any


def in_image(profile: dict[str, Any], thread: dict[str, Any], stack: int) -> list[list[int]]:
    """The library and address of the innermost frame of a stack, if that is in an image."""
    frame = thread["stackTable"]["frame"][stack]
    resource = thread["funcTable"]["resource"][thread["frameTable"]["func"][frame]]
    lib = thread["resourceTable"]["lib"][resource] if resource >= 0 else None
    if lib is None or not profile["libs"][lib]["name"].startswith("jit-"):
        return []
    return [[lib, thread["frameTable"]["address"][frame]]]


def leaves(profile: dict[str, Any]) -> list[list[int]]:
    return [frame for thread in profile["threads"] for stack in thread["samples"]["stack"]
            if stack is not None for frame in in_image(profile, thread, stack)]


def stacks(profile: dict[str, Any]) -> list[list[list[int]]]:
    found = []
    for thread in profile["threads"]:
        for stack in thread["samples"]["stack"]:
            frames = []
            while stack is not None:
                frames += in_image(profile, thread, stack)
                stack = thread["stackTable"]["prefix"][stack]
            found.append(frames)
    return found


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        profile = json.load(file)
    whole = len(sys.argv) > 2
    request = {
        "memoryMap": [[lib["debugName"], lib["breakpadId"]] for lib in profile["libs"]],
        "stacks": stacks(profile) if whole else [leaves(profile)],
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
                answers = json.load(reply)["results"][0]["stacks"]
        finally:
            samply.kill()
    for frames in answers:
        if whole:
            print(";".join(str(frame.get("function")) for frame in reversed(frames)))
            continue
        for frame in frames:
            print(frame.get("function"), frame.get("file"), frame.get("line"))


main()
