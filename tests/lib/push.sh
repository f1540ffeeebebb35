# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests and benchmarks that push to the stand-in for Pyroscope. Source it after common.sh.

export no_proxy='*' PYTHONDONTWRITEBYTECODE=1

# serve FOLDER [CERTIFICATE KEY]: starts a stand-in, which is down until FOLDER/up exists. Sets port.
# shellcheck disable=SC2034
serve() {
	mkdir -p "$1"
	python3 "$ROOT/tests/lib/pyroscope.py" "$@" &
	at_exit "kill $!"
	until [ -s "$1/port" ]; do
		kill -0 $! || exit
		sleep 0.02
	done
	port=$(<"$1/port")
}

# enqueue FOLDER: standard input becomes its newest unsent profile, whose path goes in $queued.
enqueue() {
	queued=$1/$(date -u +%Y%m%dT%H%M%S.%3NZ).pprof
	mkdir -p "$1"
	cat >"$queued"
	touch "$queued.unsent"
}

# busy_machine RATE FILE: ten seconds of 64 CPUs that run g++. Real recordings make up the ticks of
# one CPU. Each CPU's copy has its own name for the process, so that no two CPUs share a sample.
busy_machine() {
	local cpu ticks=0

	cat >busy.cc <<-'END'
		#include <map>
		#include <string>
		std::map<std::string, int> copy(const std::map<std::string, int> &map) { return map; }
	END
	while [ "$ticks" -lt $((10 * $1)) ]; do
		profctl record --engine perf -o "compiler-$ticks.pprof" -- g++ -O2 -c busy.cc || return
		ticks=$(profctl report ledger compiler-*.pprof --format csv | csv_cell - ticks name=taken)
	done
	profctl report compiler-*.pprof -o cpu.pprof || return
	for cpu in {10..73}; do
		gunzip <cpu.pprof | LC_ALL=C sed "s/\x07cc1plus/\x07cc1pl$cpu/" >"cpu-$cpu.pprof"
	done
	profctl report cpu-*.pprof -o "$2"
}
