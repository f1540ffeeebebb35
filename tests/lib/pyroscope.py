#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: pyroscope.py FOLDER [CERTIFICATE KEY]

A stand-in for Grafana Pyroscope's /ingest on loopback. It writes its port to FOLDER/port, but
refuses connections until FOLDER/up exists. While FOLDER/answer holds a status, that is its answer.
Otherwise it checks the request, decodes the profile and adds a row to FOLDER/accepted.csv.
"""
import csv
import gzip
import http.server
import pathlib
import re
import ssl
import subprocess
import sys
import time
import urllib.parse

FOLDER = pathlib.Path(sys.argv[1])
PROTO = pathlib.Path(__file__).resolve().parents[2] / "lib/profile/pprof.proto"
COLUMNS = "service labels from until rate tenant authorization start_ns types ticks strings"


def require(condition, complaint):
    if not condition:
        raise ValueError(complaint)


def decode(body):
    text = subprocess.run(
        ["protoc-c", "--decode=wire.Profile", f"-I{PROTO.parent}", PROTO],
        input=gzip.decompress(body), capture_output=True, check=True).stdout.decode()
    strings = re.findall(r'^strings: "(.*)"$', text, re.M)
    types = [strings[int(n)] for n in re.findall(r"^value_types {\n  name: (\d+)", text, re.M)]
    require(types and all(re.fullmatch(r"\w+", name) for name in types), "bad sample type")
    ticks = 0
    for sample in re.findall(r"^samples {\n(.*?)^}", text, re.M | re.S):
        values = re.findall(r"^  values: (\d+)", sample, re.M)
        require(len(values) == len(types), "a sample has the wrong number of values")
        ticks += int(values[0])
    start = int(re.search(r"^start_ns: (\d+)", text, re.M)[1])
    return start, " ".join(types), ticks, " ".join(strings)


def ingest(path, headers, body):
    url = urllib.parse.urlsplit(path)
    query = dict(urllib.parse.parse_qsl(url.query, strict_parsing=True))
    series = re.fullmatch(r"([\w./-]+){((?:[A-Za-z_]\w*=[^,{}]+,?)*)}", query["name"])
    require(url.path == "/ingest" and query["format"] == "pprof", "not an ingestion of pprof")
    require(series, "bad name")
    profile = decode(body)
    require(int(query["from"]) <= profile[0] // 10**9 <= int(query["until"]), "bad time range")
    add_row([series[1], series[2], query["from"], query["until"], query.get("sampleRate"),
             headers["X-Scope-OrgID"], headers["Authorization"], *profile])


def add_row(cells):
    with open(FOLDER / "accepted.csv", "a") as file:
        csv.writer(file, lineterminator="\n").writerow(cells)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, text = int((FOLDER / "answer").read_text()), "as \033[31mordered"
        except FileNotFoundError:
            try:
                ingest(self.path, self.headers, body)
                status, text = 200, ""
            except Exception as error:
                status, text = 422, repr(error)
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
server.server_bind()
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*sys.argv[2:])
    server.socket = context.wrap_socket(server.socket, server_side=True)
add_row(COLUMNS.split())
if (FOLDER / "up").exists():
    server.server_activate()
(FOLDER / "port").write_text(str(server.server_port))
while not (FOLDER / "up").exists():
    time.sleep(0.02)
server.server_activate()
server.serve_forever()
