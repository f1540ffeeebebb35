# SPDX-License-Identifier: MIT
"""Usage: chain.py SECONDS. Each link calls only the next, and some do so through C."""
import sys
import time


def link_5(value):
    return value


def link_4(value):
    return link_5(value) + 1


def link_3(value):
    return sum(map(link_4, (value,)))


def link_2(value):
    return link_3(value) + 1


def link_1(value):
    return sum(map(link_2, (value,)))


end = time.monotonic() + float(sys.argv[1])
print("ready", flush=True)
while time.monotonic() < end:
    for number in range(1000):
        link_1(number)
