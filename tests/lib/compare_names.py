# SPDX-License-Identifier: MIT
"""Usage: compare_names.py NAMER FILE [DEBUG-FILE]

Compares names, lines and inline frames with llvm-symbolizer's, at seeded random addresses inside
functions. Prints each difference, then how many addresses and inlined frames were compared.
"""
import collections
import json
import os
import random
import subprocess
import sys

ADDRESSES = 1500


def output(*command, lines=()):
    return subprocess.run(command, input="\n".join(lines), text=True, check=True,
                          stdout=subprocess.PIPE).stdout.splitlines()


namer, path, symbols = sys.argv[1], sys.argv[2], sys.argv[-1]
aliases = collections.defaultdict(set)
for row in map(str.split, output("nm", "-S", "--defined-only", symbols)):
    if len(row) == 4 and row[2] in "tTwWi" and int(row[1], 16):
        aliases[int(row[0], 16), int(row[1], 16)].add(row[3].split("@")[0])

generator = random.Random(1)
functions = generator.choices(sorted(aliases), k=ADDRESSES)
addresses = [hex(start + generator.randrange(size)) for start, size in functions]
ours = output(namer, "--mangled", path, lines=addresses)
theirs = [json.loads(row)["Symbol"] for row in
          output("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "-e", symbols,
                 lines=addresses)]
plain = [json.loads(row)["Symbol"] for row in
         output("llvm-symbolizer", "--functions=short", "--output-style=JSON", "-e", symbols,
                lines=addresses)]

inlined = 0
for address, function, row, frames, short in zip(addresses, functions, ours, theirs, plain,
                                                 strict=True):
    cells = row.split("\t")
    names, places = cells[::2], [os.path.basename(place) for place in cells[1::2]]
    wanted = [f"{os.path.basename(frame['FileName'])}:{frame['Line']}" for frame in frames]
    inner_names = [frame["FunctionName"] if frame["FunctionName"].startswith(("_Z", "_R"))
                   else other["FunctionName"] for frame, other in zip(frames[:-1], short)]
    inlined += len(inner_names)
    same_lines = places == wanted or all(place.endswith(":0") for place in places + wanted)
    if not same_lines or names[:-1] != inner_names or \
            names[-1].removesuffix("@ifunc") not in aliases[function]:
        print(f"{address}: {names} {places}, not {inner_names} {aliases[function]} {wanted}")
print(len(ours), inlined)
