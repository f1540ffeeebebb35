#!/bin/bash
# SPDX-License-Identifier: MIT
# timeout: 900
# --jvm=exec follows each virtual thread from carrier to carrier, and invents no call.
# shellcheck disable=SC2016 # these are Java's names
. tests/lib/jdks.sh

# expected THREADS: the stacks of that many threads of each kind.
expected() {
	local stack='Virtual$Climber.run()' level

	printf "%s $1\n" 'Virtual$Sleeper.run()'{,';Virtual.'{meet,nap,leaf}'()'} \
		"$stack"{,';Virtual.'{meet,leaf}'()'}
	for ((level = 0; level < 40; level++)); do
		stack+=';Virtual.descend(int)'
		echo "$stack $1"
	done
}

for version in 21 25; do
	use_jdk $version
	"$javac" -Xlint:all -Werror -d . "$ROOT/tests/data/jvm/Virtual.java"
	virtual=("$java" -Xcheck:jni -XX:-UsePerfData -Djdk.virtualThreadScheduler.parallelism=4 Virtual)

	trace --jvm=exec --jvm-classes Virtual -- "${virtual[@]}" 4000
	assert_equal "Java $version: the program runs as it does alone" "$status $out" '0 out'
	stacks=$(grep -v '^Virtual\.' <<<"$stacks")
	assert_stacks 'each call is counted under its own caller' < <(expected 2000)
	assert_between 'a sleep counts while the thread has no carrier' \
		"$(cell calls self_ns 'function=Virtual.nap()')" $((2000 * 100000000)) $((1000 * elapsed_ns))

	trace --jvm=exec --jvm-classes Virtual --by thread --trace trace.json -- "${virtual[@]}" 40
	stacks=$(profctl report traced.pprof --thread virtual-20 --thread virtual-21 --value calls \
		--format folded | LC_ALL=C sort)
	assert_stacks '--by thread gives each a tree of its own' < <(expected 1)
	assert_equal 'and the timeline a row' "$(jq '[.traceEvents[] |
		select(.name == "Virtual.meet()") | .tid] | unique | length' trace.json)" 40

	trace --jvm=exec -- "${virtual[@]}" 40
	assert_equal "with the JDK's methods too, the program's have their callers" \
		"$(sed -n 's/^java.lang.Thread.runWith(Object, Runnable);//p' <<<"$stacks" |
			grep -E '^Virtual[^;]*(;Virtual[^;]*)*$' | LC_ALL=C sort)" "$(expected 20 | LC_ALL=C sort)"
	assert_lacks 'and no method whose end the JVM hides is a caller' "$stacks" 'VirtualThread.mount'
done
finish
