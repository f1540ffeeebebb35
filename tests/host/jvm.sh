#!/bin/bash
# SPDX-License-Identifier: MIT
# record --jvm on a program whose calls, threads and objects are known.
. tests/lib/tracing.sh

assert_refuses 'none of exec' --jvm=gc,heap
assert_refuses 'choose one' --jvm=exec:light,exec:full
assert_refuses 'add --jvm=exec' --jvm=gc --jvm-classes Work
assert_refuses 'empty pattern' --jvm=exec --jvm-classes Work,,Other

cp "$ROOT/tests/data/jvm-1.pprof" traced.pprof
# shellcheck disable=SC2016 # these are Java's names
dropped='class=Work$Dropped' kept='class=Work$Kept' holder='Work$Holder'
assert_equal "release one's file still has its calls, threads and objects" \
	"$(cell calls calls modifiers=static 'function=Work.drop()') $(cell jvm-threads priority thread=main)
$(cell jvm-alloc freed_objects "$dropped") $(cell jvm-live bytes "$kept")
$(cell jvm-fields references "holder=$holder.own")" $'1 5\n5000 7248\n300'
assert_equal 'and its collections' \
	"$(profctl report jvm-gc traced.pprof --format csv | csv_column - end_ns | wc -l)" 3

has_jvm_agent || skip_all 'the agent is built only where a JDK is found'

trace --jvm=EXEC --jvm-classes 'Work, java/lang/R?ntime' --jvm-classes '-Work.Other,-*Skipped' -- \
	"${WORK[@]}" calls
assert_status 'the exit status is passed on' 3
assert_equal 'the output is as without the agent' "$out" out
assert_equal 'the JVM announces nothing' "${err%%$'\n'*}" err
stacks=$(grep ^Work <<<"$stacks" | grep -vF Runtime. | sed 's/Work.main(String\[\]);Work.calls()/CALLS/' |
	LC_ALL=C sort)
assert_stacks 'methods are counted under their callers, through exceptions and filtered classes' <<'END'
Work.main(String[]) 1
CALLS 1
CALLS;Work.<init>() 1
CALLS;Work.guarded() 100
CALLS;Work.guarded();Work.leaf() 100
CALLS;Work.fail() 10
CALLS;Work.leaf(String, int[][]) 10
CALLS;Work.leaf() 1
CALLS;Work$1.<init>(ThreadGroup, String) 1
Work$1.run() 1
Work$1.run();Work.leaf() 1
END
for flags in 'Work.leaf()=static' 'Work.guarded()=synchronized' 'Work.<init>()=' \
	'java.lang.Runtime.availableProcessors()=native'; do
	assert_equal "the modifiers of ${flags%=*}" \
		"$(text_cell calls modifiers "function=${flags%=*}")" "${flags#*=}"
done
assert_equal 'a method has its class' "$(text_cell calls class 'function=Work.leaf()')" Work
assert_equal 'no other class is traced' "$(cell calls calls class=java.lang.String)" 0

worker='thread=a worker with a long name'
assert_equal 'a thread has its whole name, group and priority' \
	"$(for column in group priority daemon; do text_cell jvm-threads $column "$worker"; done | xargs)" \
	'crew 3 yes'
assert_equal 'so has one that the JVM starts first' \
	"$(text_cell jvm-threads group thread=Finalizer) $(cell jvm-threads priority thread=Finalizer)" \
	'system 8'
assert_between 'and it has its ID' "$(cell jvm-threads tid thread=Finalizer)" 1 4194304

trace --jvm=gc,alloc,fields -- "${WORK[0]}" -Xcheck:jni -Xmn64m -Xlog:gc:gc.log \
	-Xlog:safepoint:safepoints.log "${WORK[@]:1}" heap
assert_equal "the agent passes the JVM's checks of native code" "$status $out" '0 out'
assert_equal "collections agree with the JVM's own log" \
	"$(profctl report jvm-gc traced.pprof --format csv | csv_column - pause_ns | wc -l)" \
	"$(grep -c Pause gc.log)"
logged_ns=$(awk '/Pause/ { sum += $NF } END { print sum * 1e6 }' gc.log)
stopped_ns=$(awk '/ Total: / { sum += $(NF - 1) } END { printf "%.0f", sum }' safepoints.log)
assert_between 'they take the time that it logs, and no more than it stood still' \
	"$(cell jvm-gc pause_ns)" "$(calc "0.99 * $logged_ns")" "$(calc "1.01 * $stopped_ns")"
assert_equal 'each ends its pause after its start' \
	"$(calc "$(cell jvm-gc end_ns) - $(cell jvm-gc start_ns) == $(cell jvm-gc pause_ns)")" 1

allocated() {
	for column in objects bytes freed_objects freed_bytes; do cell jvm-alloc $column "$@"; done | xargs
}
assert_equal 'garbage is counted when made and when deleted' \
	"$(allocated "$dropped" 'function=Work.drop()')" '5000 160000 5000 160000'
assert_equal 'what is kept is not deleted' "$(allocated "$kept")" '302 7248 0 0'
assert_equal 'every object has a class' "$(cell jvm-alloc objects 'class=[unknown]')" 0
assert_equal 'arrays are allocations too' "$(allocated "class=${holder}[]")" '1 1216 0 0'
assert_equal 'allocations have their stacks' \
	"$(profctl report traced.pprof --value jvm_alloc_objects --label "$dropped" --format folded)" \
	'Work.main(String[]);Work.heap();Work.drop() 5000'
assert_equal 'and their lines' \
	"$(profctl report lines traced.pprof --value jvm_alloc_objects --label "$dropped" --format csv |
		csv_cell - line)" "$(grep -n 'new Dropped' "$ROOT/tests/data/jvm/Work.java" | cut -d: -f1)"

assert_equal 'a live object counts once, however many hold it' \
	"$(cell jvm-live objects "$kept") $(cell jvm-live bytes "$kept")" '302 7248'
assert_equal 'garbage is not live' "$(cell jvm-live objects "$dropped")" 0
profctl report jvm-fields traced.pprof -o fields.csv
while read -r references kind name class; do
	assert_equal "$kind $name holds $references of $class" \
		"$(csv_sum fields.csv references "kind=$kind" "holder=$name" "class=$class")" "$references"
done <<'END'
300 field Work$Holder.own Work$Kept
100 field Work$Base.inherited Work$Kept
2 array Work$Kept[] Work$Kept
300 array Work$Holder[] Work$Holder
1 static Work.holders Work$Holder[]
1 static Work$Holder.shared Work$Note
1 static Work$Named.BLANK Work$Note
END
assert_lacks "every field of the JDK's own classes has a name" "$(<fields.csv)" '.[unknown]'

for collector in Serial G1; do
	trace --jvm=alloc -- java -XX:+Use${collector}GC -Xmn1m -Xbatch -XX:-UsePerfData \
		-cp "$WORKLOADS/java" Work churn
	assert_equal "$collector: compiled code and many collections lose no allocation" \
		"$(allocated "$dropped")" '150000 4800000 150000 4800000'
done

trace --jvm=exec,alloc,fields --jvm-classes Work -- "${WORK[@]}" killed
assert_status 'a JVM is killed' 137
assert_equal 'its calls and allocations are kept' \
	"$(cell calls calls 'function=Work.leaf()') $(cell jvm-alloc objects "$dropped")" '1 5000'
assert_contains 'the lack of live objects is explained' \
	"$(profctl report jvm-live traced.pprof)" 'are not known'

trace --jvm -- sh -c 'jar --version'
assert_equal "the JDK's tools run as alone, also as children" "$out" "$(jar --version)"
assert_equal 'and have the agent' "$(text_cell jvm-threads group thread=main)" main

home=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
gcc -I"$home/include" -I"$home/include/linux" -o embedder -x c - -L"$home/lib/server" -Wl,-rpath,"$home/lib/server" \
	-ljvm <<'END'
#include <jni.h>
int main(void)
{
	JavaVMInitArgs arguments = { JNI_VERSION_1_8 };
	JavaVM *vm;
	void *jni;

	return JNI_CreateJavaVM(&vm, &jni, &arguments) || (*vm)->DestroyJavaVM(vm);
}
END
trace --jvm -- ./embedder
assert_matches 'an embedded JVM is named' "$err" 'embedded in embedder. .*JAVA_TOOL_OPTIONS=-agentlib:profctl'
trace --jvm -- env JAVA_TOOL_OPTIONS=-agentlib:profctl ./embedder
assert_equal 'and the hint works' "$(text_cell jvm-threads group thread=Finalizer)" system
assert_lacks 'after which there is no warning' "$err" Warning

trace --jvm -- true
assert_contains 'a command without a JVM gets a warning' "$err" 'No JVM was started'
finish
