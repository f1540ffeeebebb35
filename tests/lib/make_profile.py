#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: make_profile.py [NAME=VALUE...] >FILE

Writes a CPU profile of the shape that SHAPE's entries describe. Each sample has a leaf of its own,
"leafN", and all have the same callers.
"""
import os
import sys
import time

from protobuf import pack, varint

SHAPE = dict(
    samples=1,
    ticks=1,  # in each
    depth=2,
    inlined=0,  # functions between the leaf and its location's own
    padding=0,  # two-byte characters at the end of each function's name
    processes=1,
    process="made",  # and a number, if there are several
    threads=0,  # in each process
    labels=0,  # more in each sample
    age=0,  # seconds
)
for name, value in (argument.split("=", 1) for argument in sys.argv[1:]):
    SHAPE[name] = type(SHAPE[name])(value)

strings, functions, locations, samples = {b"": 0}, [], [], []


def string(text):
    return strings.setdefault(os.fsencode(text), len(strings))


def location(*names):
    lines = []
    for name in names:
        functions.append((5, pack((1, len(functions) + 1), (2, string(name + "é" * SHAPE["padding"])))))
        lines.append((4, pack((1, len(functions)))))
    locations.append((4, pack((1, len(locations) + 1), *lines)))
    return len(locations)


def label(key, text):
    return 3, pack((1, string(key)), (2, string(text)))


callers = b"".join(varint(location(f"caller{level}")) for level in range(1, SHAPE["depth"]))
values = varint(SHAPE["ticks"]) + varint(SHAPE["ticks"] * 10**6)
for i in range(SHAPE["samples"]):
    turn, process = divmod(i, SHAPE["processes"])
    labels = [label("process", SHAPE["process"] + (str(process) if SHAPE["processes"] > 1 else ""))]
    labels += [label(f"key{n}", "text") for n in range(SHAPE["labels"])]
    if SHAPE["threads"]:
        labels.append(label("thread", f"thread{turn % SHAPE['threads']}"))
    leaf = location(f"leaf{i}", *(f"inlined{n}" for n in range(SHAPE["inlined"])))
    samples.append((2, pack((1, varint(leaf) + callers), (2, values), *labels)))

count = pack((1, string("samples")), (2, string("count")))
cpu = pack((1, string("cpu")), (2, string("nanoseconds")))
sys.stdout.buffer.write(pack(
    (1, count), (1, cpu), *samples, *locations, *functions, *((6, text) for text in strings),
    (9, time.time_ns() - SHAPE["age"] * 10**9), (10, 10**10), (11, cpu), (12, 10**6)))
