# SPDX-License-Identifier: MIT
# fixed-work.py ROUNDS: interpreted code that imports no file.
import sys


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


for _ in range(int(sys.argv[1])):
    rows = [{"name": f"row {i * 7919 % 1000}", "value": fibonacci(i % 12)} for i in range(1000)]
    text = repr(sorted(rows, key=lambda row: row["name"]))
    {word: len(word) for word in text.upper().split()}
    eval(text)
