#!/bin/bash
# SPDX-License-Identifier: MIT
# record --jvm --pid gets the agent into a JVM that will take it, and does nothing to any other.
. tests/lib/tracing.sh

has_jvm_agent || skip_all 'the agent is built only where a JDK is found'
may_count user || skip_all "$refusal"
export PROFCTL_ENGINE=perf
java=$(type -P java) javac=javac
. "$ROOT/tests/lib/jvm-visit.sh"

serve
visit --jvm=alloc --for 1s
# shellcheck disable=SC2016 # Java's name
assert_between 'allocations have their class and method' \
	"$(cell jvm-alloc objects 'class=Service$Order' 'function=Service.takeOrders()')" 4 10000000
visit --jvm=exec --for 1s
assert_refused 'method calls need the start' 2 '--jvm=exec works only in a command'
visit --jvm --heap --for 1s
assert_refused 'and so do the other collectors' 2 '--heap works only in a command'
run profctl record --jvm --tree "$service" --for 1s
assert_refused 'a tree is not one process' 2 'one process with --pid'
kill -STOP "$service"
eventually grep -q '^State:.T' "/proc/$service/status"
visit --jvm --for 1s
assert_refused 'a JVM that is stopped would get the signal too late' 1 'is stopped'
kill -CONT "$service"
end_service

# refuses NAME WORDS OPTION...: and the JVM has printed none of its threads.
refuses() {
	serve "${@:3}"
	visit --jvm --for 1s
	assert_refused "$1" 1 "$2"
	end_service
	assert_equal 'and is left alone' "$(<service.out)" ready
}

refuses 'a JVM that takes no agent' DisableAttachMechanism -XX:-UsePerfData -XX:+DisableAttachMechanism
echo -XX:+DisableAttachMechanism >options
refuses 'also by an option in a file' DisableAttachMechanism @options
refuses 'one that loads none while it runs' 'not enabled' -XX:-EnableDynamicAgentLoading

serve -Xrs
visit --jvm --for 200ms
assert_status 'one without signal handlers listens from its start' 0
end_service

env --default-signal=QUIT sleep 60 &
service=$!
visit --jvm --for 1s
assert_refused 'another program' 1 'is no JVM'
assert_equal 'is not sent the signal, of which it would die' "$(ps -o state= "$service")" S
end_service

if unshare --mount --pid --fork --mount-proc true 2>/dev/null; then
	cat >contain <<-'END'
		mount -t tmpfs tmpfs /tmp && install -m 644 ./*.class /tmp && cd /tmp &&
			exec setpriv --reuid nobody --regid nogroup --clear-groups "$@"
	END
	through='unshare --mount --pid --fork --mount-proc sh contain' serve
	service=$(pgrep --parent "$service")
	visit --jvm --no-scripts --rate 4k --for 1s
	assert_named 'as another user in a container'
	assert_equal 'which is left with no file' "$(find "/proc/$service/root/tmp/" -name '*profctl*' -o -name '.attach*')" ''
	end_service
else
	skip 'a JVM in a container' 'this user may not create namespaces'
fi
finish
