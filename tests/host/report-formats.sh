#!/bin/bash
# SPDX-License-Identifier: MIT
# Each format as its real consumer reads it: Python's parsers, and a terminal.
. tests/lib/tap.sh

cd "$TMP" || exit
# <script>&";  =cmd  a space, a newline, an escape code, C1 and bidi controls, and no UTF-8.
odd='%3Cscript%3E%26%22%3B,%20x%0Ay%1B[31m%C2%9B%E2%80%AE%FF'
{
	echo "@command $odd"
	echo "@stale /lib/$odd"
	echo "/lib/$odd!main;/lib/$odd!$odd@$odd:1 300 pid=1 tid=1 process=$odd thread=$odd"
	echo "/lib/$odd!main;/lib/$odd!=cmd 200"
	for i in {1..60}; do echo "app!f$i 1"; done
} | "$WORKLOADS/sketch" >odd.pprof
"$WORKLOADS/sketch" </dev/null >empty.pprof

for view in overview ledger modules functions lines pcs ticks processes threads cpus tree callers; do
	for format in txt csv json html; do
		arguments=("$view")
		[ "$view" != callers ] || arguments+=(main)
		profctl report "${arguments[@]}" odd.pprof --histogram -o "odd-$view.$format" 2>>odd-stderr.txt
		[ "$view" = callers ] || profctl report "$view" empty.pprof -o "empty-$view.$format"
	done
done
profctl report odd.pprof -o odd-stacks.folded 2>>odd-stderr.txt

cat >verify.py <<'END'
import csv, glob, html.parser, json, sys, unicodedata

RAW = '<script>&";, x\ny\x1b[31m\x9b\u202e\ufffd'
SHOWN = '<script>&";, x\\ny\\x1b[31m\\x9b\\u202e\ufffd'

def read(path):
    return open(path, encoding="utf-8", newline="").read()

def outputs(ending):
    paths = glob.glob("odd-*." + ending) + glob.glob("empty-*." + ending)
    assert len(paths) >= 23, paths
    return paths

def controls():
    for path in glob.glob("odd-*"):
        found = {c for c in read(path) if unicodedata.category(c) in ("Cc", "Cf")}
        # The scripts of the overview's page are indented.
        assert found <= ({"\n", "\t"} if path.endswith("overview.html") else {"\n"}), (path, found)
    assert SHOWN in read("odd-functions.txt") and SHOWN in read("odd-stderr.txt")

def spreadsheets():
    for path in outputs("csv"):
        rows = list(csv.reader(read(path).splitlines(), strict=True))
        assert len(set(rows[0])) == len(rows[0]) and rows[0] not in rows[1:], path
        assert all(len(row) == len(rows[0]) for row in rows), path
    names = [row["function"] for row in csv.DictReader(open("odd-functions.csv"))]
    assert names[:2] == [SHOWN, "'=cmd"], names

def objects():
    for path in outputs("json"):
        report = json.loads(read(path))
        header = read(path[:-4] + "csv").splitlines()[0].split(",")
        rows = list(report.values())[-1]
        assert all(list(row) == header for row in rows), path
        assert report["ledger"][5]["ticks"] == report["profile"]["total"], path
    report = json.loads(read("odd-functions.json"))
    assert report["profile"]["command"] == RAW
    assert report["profile"]["complete_stacks_percent"] == 100
    assert [row["function"] for row in report["functions"][:2]] == [RAW, "=cmd"]

class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(read(path))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)

def pages():
    for path in outputs("html"):
        page = Page(path)
        # The overview is a page with scripts of its own.
        assert "overview" in path or ("table" in page.tags and "script" not in page.tags), path
    assert SHOWN in Page("odd-functions.html").texts
    assert SHOWN in Page("odd-threads.html").texts

def folded():
    stacks = dict(line.rsplit(" ", 1) for line in read("odd-stacks.folded").splitlines())
    assert len(stacks) == 62 and stacks["main;" + SHOWN.replace(";", ":")] == "300", stacks

globals()[sys.argv[1]]()
END
check 'no output holds a control character, or bytes that are not UTF-8' python3 verify.py controls
check 'CSV is rectangular, and holds no formula' python3 verify.py spreadsheets
check 'JSON has the columns of CSV, and the names as they are' python3 verify.py objects
check 'HTML holds names as text' python3 verify.py pages
check 'folded stacks keep their frames apart' python3 verify.py folded

profctl report functions odd.pprof -o UPPER.JSON
profctl report functions odd.pprof -o other.dat
profctl report functions odd.pprof -o forced.json --format CSV 2>/dev/null
assert_equal 'the ending chooses the format, and --format overrides it' \
	"$(head -qc 4 UPPER.JSON other.dat forced.json)" $'{\n  Ledgself'

# on_terminal COLUMNS COMMAND
on_terminal() {
	run env TERM=xterm script -qec "stty cols $1; $2" /dev/null </dev/null
	out=${out//$'\r'/}
}

on_terminal 64 'NO_COLOR= profctl report functions odd.pprof'
assert_contains 'a terminal gets colour' "$out" $'\e[1mLedger\e[0m'
on_terminal 64 'NO_COLOR=1 profctl report functions odd.pprof'
assert_lacks 'NO_COLOR turns it off' "$out" $'\e'
assert_between 'text fits the terminal' "$(wc -L <<<"$out")" 55 64
assert_contains 'a terminal gets the first rows' "$out" 'and 23 more (--top all)'
assert_lacks 'a file gets all' "$(<odd-functions.txt)" 'more (--top all)'
on_terminal 200 'profctl report odd.pprof --format pprof'
assert_contains 'a terminal gets no binary' "$status $out" '2 profctl: the format pprof is not for a terminal'
on_terminal 80 '(sleep 0.8; cat odd.pprof) | profctl report summary -'
assert_contains 'slow work shows progress' "$out" 'Reading'
finish
