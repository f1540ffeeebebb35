# SPDX-License-Identifier: MIT
# Usage: fixed-depth.py ROUNDS. A fixed loop, 15 frames of different functions deep.
import sys


def innermost_loop(rounds):
    value = 1
    for i in range(rounds):
        value = (value * 31 + i) & 0xFFFF


# The module and the loop are frames too.
callee = "innermost_loop"
for level in range(13):
    text = f"def handle_level_{level}(rounds):\n    return {callee}(rounds)\n"
    exec(compile(text, f"/srv/application/handlers/level_{level}.py", "exec"))
    callee = f"handle_level_{level}"
globals()[callee](int(sys.argv[1]))
