# SPDX-License-Identifier: MIT
# A mix of interpreted code and C extensions, until it is stopped.
import hashlib
import json
import re
import zlib


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


while True:
    rows = [{"id": i, "name": f"row {i * 7919 % 1000}", "value": fibonacci(i % 12)} for i in range(2000)]
    text = json.dumps(sorted(rows, key=lambda row: row["name"]))
    re.findall(r"row \d+", text)
    hashlib.sha256(zlib.compress(text.encode())).digest()
    json.loads(text)
