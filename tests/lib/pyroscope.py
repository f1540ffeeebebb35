#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: pyroscope.py FOLDER [CERTIFICATE KEY]

A stand-in for Grafana Pyroscope's push.v1.PusherService/Push and /ingest on loopback. It applies
the server's default limits, in the order of its pkg/distributor, pkg/validation and pkg/ingester.

It writes its port to FOLDER/port, but refuses connections until FOLDER/up exists. A test may write:

  limits        JSON that overrides some of DEFAULTS
  script        a line for each coming request, and for all after it if the line ends in "...":
                  ok            the usual answer
                  slow          the same after half a second, as when the server waits to flush
                  lose, hang    the profile is stored, but the connection closes or stays silent
                  CODE          that error of the Connect protocol, such as "unavailable"
                  STATUS TEXT   a proxy's answer

and may read:

  requests.csv  a row for each request
  stored.csv    the ticks that a query would find, by request, series and the ends of their stacks
"""
import collections
import csv
import gzip
import http.server
import json
import pathlib
import re
import ssl
import sys
import threading
import time
import urllib.parse

from protobuf import Message, take_varint, varints

DEFAULTS = dict(rate=4 << 20, burst=2 << 20, size=4 << 20, samples=16000, sample_labels=100,
                depth=1000, string=65535, labels=30, label_name=1024, label_value=2048, series=5000,
                idle_seconds=600, older_seconds=3600, newer_seconds=600)
STATUSES = dict(invalid_argument=400, unauthenticated=401, resource_exhausted=429, unknown=500,
                unavailable=503)
PUSH = "/push.v1.PusherService/Push"
REQUEST_COLUMNS = "path status message tenant authorization rate bytes samples start_ns repeats"
STORED_COLUMNS = "type service labels process thread start_ns leaf root depth ticks"
CONTINUED = bytes(range(128, 256))


class Refusal(Exception):
    pass


def require(condition, message, code="invalid_argument"):
    if not condition:
        raise Refusal(code, message)


class Profile:
    """What is left of a pprof file once the server has cut and normalized it."""

    def __init__(self, data):
        self.fields = Message(data)
        self.start_ns = self.fields.last(9) or time.time_ns()

    def validate(self, limits):
        fields, age = self.fields, time.time() - self.start_ns / 1e9
        require(fields[1], "empty profile")
        require(-limits["newer_seconds"] < age < limits["older_seconds"],
                "profile with labels '{}' is outside of ingestion window")
        require(len(fields[2]) <= limits["samples"],
                "the profile with labels '{}' exceeds the samples count limit")
        require(fields[6][:1] == [b""], "string 0 should be empty string")
        try:
            self.strings = [text[-limits["string"]:].decode() for text in fields[6]]
        except UnicodeDecodeError as error:
            raise Refusal("invalid_argument", f"invalid utf8 string hex: {error.object.hex()}")
        self.types = [self.value_type(data) for data in fields[1]]
        require(not any("-" in kind.split(":")[0] for kind in self.types), "sample type contains -")
        self.period = self.value_type(fields.last(11, b""))
        functions = {f.last(1): self.strings[f.last(2)] for f in map(Message, fields[5])}
        self.names = {location.last(1): [functions[Message(line).last(1)] for line in location[4]]
                      for location in map(Message, fields[4])}
        require(0 not in functions and 0 not in self.names, "id is 0")

    def value_type(self, data):
        return ":".join(self.strings[Message(data).last(number)] for number in (1, 2))

    def text_labels(self, labels):
        pairs = [(self.strings[m.last(1)], self.strings[m.last(2)]) for m in map(Message, labels)]
        return frozenset(pair for pair in pairs if pair[1])

    def groups(self, limits):
        """The ticks by set of text labels, and then by leaf, root and depth."""
        groups = collections.defaultdict(collections.Counter)
        known = {}
        for sample in map(Message, self.fields[2]):
            stack, values, labels = sample.last(1), list(varints(sample.last(2))), tuple(sample[3])
            require(len(labels) <= limits["sample_labels"], "exceeds the sample labels limit")
            require(len(values) == len(self.types), "sample value length mismatch")
            depth = len(stack.translate(None, CONTINUED))
            leaf = take_varint(stack, 0)[0]
            if depth > limits["depth"]:
                depth, leaf = limits["depth"], list(varints(stack))[-limits["depth"]]
            root = take_varint(stack, len(stack[:-1].rstrip(CONTINUED)))[0]
            if labels not in known:
                known[labels] = self.text_labels(labels)
            groups[known[labels]][self.names[leaf][0], self.names[root][-1], depth] += values[0]
        return groups

    def metric_name(self):
        names = [kind.split(":")[0] for kind in self.types]
        return "process_cpu" if any("cpu" in name for name in names) else names[-1]


class Server:
    def __init__(self):
        self.limits = dict(DEFAULTS)
        self.tokens, self.filled = DEFAULTS["burst"], time.monotonic()
        self.active = {}
        self.seen = set()

    def take_tokens(self, count):
        now = time.monotonic()
        self.tokens += (now - self.filled) * self.limits["rate"]
        self.tokens, self.filled = min(self.tokens, self.limits["burst"]), now
        require(count <= self.tokens, "push rate limit exceeded", "resource_exhausted")
        self.tokens -= count

    def check_labels(self, labels):
        require(len(labels) <= self.limits["labels"], f"profile series has {len(labels)} label names")
        require(labels.get("__name__"), "invalid metric name")
        for name, value in labels.items():
            require(name, "invalid label name")
            require(len(name.encode()) <= self.limits["label_name"], "has label name too long")
            require(len(value.encode()) <= self.limits["label_value"], "has label value too long")

    def activate(self, series):
        now = time.monotonic()
        if series not in self.active and len(self.active) >= self.limits["series"]:
            self.active = {key: used for key, used in self.active.items()
                           if now - used < self.limits["idle_seconds"]}
            require(len(self.active) < self.limits["series"],
                    "Maximum active series limit exceeded", "resource_exhausted")
        self.active[series] = now

    def push(self, labels, data, row):
        """Returns nothing, but fills in the request's row. /ingest gives no metric name."""
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        require(len(data) <= self.limits["size"], "uncompressed profile payload size exceeds limit")
        profile = Profile(data)
        row.update(bytes=len(data), samples=len(profile.fields[2]), start_ns=profile.start_ns)
        self.take_tokens(len(data) + sum(len((k + v).encode()) for k, v in labels.items()))
        profile.validate(self.limits)
        if row["path"] != PUSH:
            labels["__name__"] = profile.metric_name()
        groups = [(dict(own) | labels, ticks) for own, ticks in profile.groups(self.limits).items()]
        for series, _ in groups:
            self.check_labels(series)
        with open(FOLDER / "stored.csv", "a") as file:
            for series, ticks in groups:
                self.store(csv.writer(file, lineterminator="\n"), profile, series, ticks, row)

    def store(self, out, profile, labels, ticks, row):
        series = frozenset(labels.items()), profile.period
        for kind in profile.types:
            self.activate((series, kind))
        # Queries keep one profile of a series for each millisecond.
        key = series, profile.start_ns // 10**6
        row["repeats"] += key in self.seen
        if key in self.seen:
            return
        self.seen.add(key)
        kind = ":".join([labels.pop("__name__"), profile.types[-1], profile.period])
        own = [labels.pop(name, "") for name in ("service_name", "process", "thread")]
        others = ",".join(f"{name}={value}" for name, value in sorted(labels.items()))
        out.writerows([kind, own[0], others, *own[1:], profile.start_ns, *ends, count]
                      for ends, count in ticks.items())

    def connect(self, headers, body, row):
        require(headers["Connect-Protocol-Version"] in (None, "1"), "bad protocol version")
        all_series = [Message(series) for series in Message(body)[1]]
        require(any(series[2] for series in all_series), "no profiles received")
        for series in all_series:
            pairs = [(m.last(1, b"").decode(), m.last(2, b"").decode())
                     for m in map(Message, series[1])]
            require(len(dict(pairs)) == len(pairs), "has duplicate label name")
            for sample in series[2]:
                self.push({"service_name": "unspecified", **dict(pairs)},
                          Message(sample).last(1, b""), row)

    def ingest(self, query, body, row):
        query = dict(urllib.parse.parse_qsl(query, strict_parsing=True))
        name = re.fullmatch(r"([\w./-]+){((?:[A-Za-z_]\w*=[^,{}]+,?)*)}", query["name"])
        require(name and query["format"] == "pprof", "not an ingestion of pprof")
        require(int(query["from"]) <= int(query["until"]), "bad time range")
        row["rate"] = query.get("sampleRate")
        tags = dict(tag.split("=", 1) for tag in name[2].split(",") if tag)
        self.push({"service_name": name[1], "__delta__": "false",
                   "pyroscope_spy": query["spyName"], **tags}, body, row)


def next_order():
    script = FOLDER / "script"
    first, _, rest = (script.read_text() if script.exists() else "").partition("\n")
    if first and not first.endswith("..."):
        script.write_text(rest)
    return first.removesuffix("...") or "ok"


def error_answer(path, code, message):
    status = STATUSES[code]
    if path != PUSH:
        message = f"pushing IngestInput-pprof failed push series failed: {code}: {message}"
        status, code = (status, code) if status == 429 else (422, "unknown")
    return status, json.dumps({"code": code, "message": message})


def add_row(name, cells):
    with open(FOLDER / name, "a") as file:
        csv.writer(file, lineterminator="\n").writerow(cells)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    state, lock = Server(), threading.Lock()

    def answer(self, url, body, order, row):
        limits = FOLDER / "limits"
        self.state.limits = DEFAULTS | (json.loads(limits.read_text()) if limits.exists() else {})
        if order[0].isdigit():
            return int(order[:3]), order[4:]
        if url.path not in (PUSH, "/ingest"):
            return 404, "404 page not found"
        if url.path == PUSH and self.headers["Content-Type"] != "application/proto":
            return 415, ""
        try:
            require(order not in STATUSES, "as \033[31mordered", order)
            if url.path == PUSH:
                self.state.connect(self.headers, body, row)
            else:
                self.state.ingest(url.query, body, row)
        except Refusal as refusal:
            return error_answer(url.path, *refusal.args)
        except Exception as error:
            return error_answer(url.path, "unknown", repr(error))
        return 200, ""

    def do_POST(self):
        url = urllib.parse.urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        row = dict(path=url.path, tenant=self.headers["X-Scope-OrgID"],
                   authorization=self.headers["Authorization"], repeats=0)
        with self.lock:
            order = next_order()
            status, text = self.answer(url, body, order, row)
            row.update(status=order if order in ("lose", "hang") else status, message=text[:200])
            add_row("requests.csv", [row.get(column) for column in REQUEST_COLUMNS.split()])
        if order == "slow":
            time.sleep(0.5)
        if order == "hang":
            self.rfile.read()
        if order in ("lose", "hang"):
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


FOLDER = pathlib.Path(sys.argv[1])
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
server.server_bind()
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*sys.argv[2:])
    server.socket = context.wrap_socket(server.socket, server_side=True)
add_row("requests.csv", REQUEST_COLUMNS.split())
add_row("stored.csv", STORED_COLUMNS.split())
if (FOLDER / "up").exists():
    server.server_activate()
(FOLDER / "port").write_text(str(server.server_port))
while not (FOLDER / "up").exists():
    time.sleep(0.02)
server.server_activate()
server.serve_forever()
