# SPDX-License-Identifier: MIT
# Usage: service.py serve|mixed|churn|deep|waits SECONDS. It prints a line once it is at work.
import asyncio
import sys
import threading
import time
import zlib


class Worker:
    def heavy(self):
        value = 1
        for i in range(30000):  # heavy loop
            value = (value * 31 + i) & 0xFFFF
        return value

    def light(self):
        value = 1
        for i in range(10000):
            value = (value * 31 + i) & 0xFFFF
        return value


def serve(worker=Worker()):
    worker.heavy()
    worker.light()


def packs(data=bytes(range(256)) * 2000):
    return zlib.compress(data, 9)  # native call


def key_of(number):
    return sum(digit * digit for digit in range(number % 40))


def sorts():
    return sorted(range(2000), key=key_of)


def größe():
    return sum(range(200000))


async def coroutine():
    for _ in range(4):
        Worker().light()
        await asyncio.sleep(0)


async def task():
    await coroutine()


def in_thread():
    for _ in range(4):
        Worker().light()


def mixed():
    packs()
    sorts()
    größe()
    asyncio.run(task())
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()


def from_0(function):
    function()


def from_1(function):
    function()


def from_2(function):
    function()


def churn():
    """Functions of the same size take each other's memory. One of name, file and line tells each."""
    for kind, caller in enumerate((from_0, from_1, from_2)):
        for name, file, lines in (kind, "x", 0), ("x", kind, 0), ("x", "x", kind):
            names = {}
            text = f"def made_{name}():\n" + "\n" * lines + " for i in range(20000): pass\n"
            exec(compile(text, f"file_{file}", "exec"), names)
            caller(names.pop(f"made_{name}"))


def deep(levels=12):
    if levels:
        return deep(levels - 1)
    for _ in range(100000):
        pass


def naps():
    time.sleep(0.2)


def waits():
    naps()


work = globals()[sys.argv[1]]
end = time.monotonic() + float(sys.argv[2])
print("ready", flush=True)
while time.monotonic() < end:
    work()
