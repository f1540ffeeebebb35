#!/bin/bash
# SPDX-License-Identifier: MIT
# py-spy's folded stacks and speedscope files have the samples that it says it took.
. tests/lib/imports.sh
. "$ROOT/tests/lib/runtimes.sh"

use_runtime py-spy 0.4
cat >work.py <<END
import threading, time
def heavy():
    start = time.thread_time()
    while time.thread_time() - start < 0.5: pass
worker = threading.Thread(target=heavy, name='worker')
worker.start()
worker.join()
END
for format in raw speedscope; do
	py-spy record --threads --format $format -o $format.txt -- /usr/bin/python3 work.py &>spy.log
	assert_equal "$format: all samples" "$(rows "threads $format.txt" self | jq -s add)" \
		"$(sed -n 's/.*Samples: \([0-9]*\).*/\1/p' spy.log)"
	assert_matches "$format: the thread" "$(rows "threads $format.txt" tid thread)" '^[0-9]+ worker$'
	assert_matches "$format: the line" "$(profctl report source heavy $format.txt)" '^ +>.* 4 +while time'
done
finish
