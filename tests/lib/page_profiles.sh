# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Real profiles for the page's tests and its benchmark, left in the current folder.

# record_compiler HEADER CODE: g++ at work on that code, as g++.pprof.
record_compiler() {
	printf '#include <%s>\n%s\n' "$1" "$2" >unit.cc
	profctl record --by time,thread -o g++.pprof -- g++ -O2 -c unit.cc
}

record_regex_compiler() {
	record_compiler regex 'bool find(std::string s) { return regex_search(s, std::regex(s)); }'
}

# record_node NAME ROUNDS [OPTION...]: as NAME.pprof.
record_node() {
	profctl record --by time,thread "${@:3}" -o "$1.pprof" -- node "$ROOT/tests/data/stacks/work.js" "$2"
}

# check_figures PROFILE...: prints TAP.
check_figures() {
	HOME=$TMP node "$ROOT/tests/lib/page_figures.js" chromium,firefox "$@"
}
