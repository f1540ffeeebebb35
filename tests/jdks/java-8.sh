#!/bin/bash
# SPDX-License-Identifier: MIT
# timeout: 900
# Java 8 gets all of --jvm but alloc, of which it is told.
. tests/lib/jdks.sh

use_jdk 8
cat >Old.java <<'END'
public class Old {
	static long total;
	static Old kept = new Old();

	static long spin(long state) {
		for (int i = 0; i < 100000; i++)
			state = state * 6364136223846793005L + (state >>> 33) + i;
		return state;
	}

	public static void main(String[] arguments) {
		for (int i = Integer.parseInt(arguments[0]); i > 0; i--)
			total = spin(total);
		System.gc();
		System.out.println("out");
	}
}
END
"$javac" Old.java
old=("$java" -XX:-UsePerfData -Xbatch -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Old::spin' Old)

trace --jvm=exec,gc,fields --jvm-classes Old -- "${old[@]}" 7
assert_equal 'the program runs as it does alone' "$status $out" '0 out'
assert_lacks 'with no warning' "$err" Warning
assert_equal 'it has calls' "$(cell calls calls 'function=Old.spin(long)')" 7
assert_equal 'threads' "$(text_cell jvm-threads group thread=Finalizer)" system
assert_between 'collections' "$(cell jvm-gc pause_ns)" 1 "$elapsed_ns"
assert_equal 'and live objects' "$(cell jvm-fields references holder=Old.kept)" 1

trace --jvm=alloc -- "${old[@]}" 1
assert_matches 'alloc says what it takes' "$status $err" 'allocations .* HotSpot 11 or later'

if may_count user; then
	run profctl record --jvm -o traced.pprof -- "${old[@]}" 4000
	generated=$(cell functions self 'module=[anon:java]')
	assert_between 'ticks in compiled code have names' \
		"$(cell functions self 'function=Old.spin(long)')" $((generated / 2 + 50)) "$generated"
	run profctl record -o traced.pprof -- "${old[@]}" 4000
	assert_matches 'without --jvm, the warning has a way for this version' "$(tr -s ' \n' ' ' <<<"$err")" \
		"it is Java 8, .*record --jvm"
else
	skip 'ticks have names' "$refusal"
fi
finish
