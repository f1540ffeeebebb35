#!/bin/bash
# SPDX-License-Identifier: MIT
# Each runtime's usual profiler gives the shares that profctl does, in the same run.
# timeout: 300
. tests/lib/perf.sh
. "$ROOT/tests/lib/runtimes.sh"
. "$ROOT/tests/lib/scripts.sh"

# agrees NAME PART REST PEER_PART PEER_REST: two functions, and the peer's samples in them.
agrees() {
	local part rest

	read_stacks profctl.pprof
	part=$(ticks_like ".*;$2$BELOW") rest=$(ticks_like ".*;$3$BELOW")
	assert_between "$1 has samples" $(($4 + $5)) 150 100000
	assert_near "and the same share of $2" "$(calc "100 * $part / ($part + $rest)")" \
		"$(calc "100 * $4 / ($4 + $5)")" 0 "$(calc "500 * sqrt(0.25 / ($4 + $5))")"
}

use_runtime py-spy 0.4
profctl record -- py-spy record -r 300 -f raw -o spy.txt -- /usr/bin/python3 "$SCRIPTS/service.py" serve 4 &>record.log
agrees py-spy Worker.heavy Worker.light "$(awk '/;heavy / { n += $NF } END { print n }' spy.txt)" \
	"$(awk '/;light / { n += $NF } END { print n }' spy.txt)"

javac -d . "$SCRIPTS/Work.java"
profctl record -- java -XX:StartFlightRecording=filename=work.jfr,settings=profile Work serve 8 &>record.log
jfr print --events jdk.ExecutionSample work.jfr >jfr.txt
agrees JFR 'Work.heavy\(\)' 'Work.light\(\)' "$(grep -c Work.heavy jfr.txt)" "$(grep -c Work.light jfr.txt)"

hits() {
	node -p "JSON.parse(fs.readFileSync('node.json')).nodes
		.filter(node => node.callFrame.functionName === '$1').reduce((sum, node) => sum + node.hitCount, 0)"
}

profctl record -- node --cpu-prof --cpu-prof-name=node.json "$SCRIPTS/service.js" serve 3 &>record.log
agrees 'node --cpu-prof' heavy light "$(hits heavy)" "$(hits light)"

OWN_PROFILE=own.pprof profctl record -- "$WORKLOADS/switches" 6 &>record.log
profctl report functions own.pprof --value samples -o own.csv
agrees "Go's profiler" main.allocates main.calledBack "$(csv_sum own.csv total function=main.allocates)" \
	"$(csv_sum own.csv total function=main.calledBack)"
finish
