#!/bin/bash
# SPDX-License-Identifier: MIT
# suite: long
# timeout: 300
# The commands of the guide, on the perf engine. guest/guide.sh has those that need the module.
. tests/lib/guide.sh

export PROFCTL_ENGINE=perf

assert_equal 'the guide has no section with commands but those that are followed' \
	"$(awk '/^## / { heading = $0 } /^    \$ / { print heading }' "$GUIDE" | uniq | wc -l)" 5
may_count user || skip_all "$refusal"
dpkg -s binutils-x86-64-linux-gnu-dbg libbinutils-dbg libc6-dbg &>/dev/null ||
	skip_all 'it needs debug files: scripts/install-packages demo'

follow 'Why is my program slow?' \
	'libc\.so\.6 +__vfprintf_internal +(disassemble_bytes|objdump_styled_sprintf)' \
	'libc\.so\.6 +printf$' \
	'objdump\.c:[0-9]+ .* disassemble_bytes$' \
	''
check 'the page has the names' grep -q disassemble_bytes profile.html
run profctl report source disassemble_bytes
assert_matches 'report source, of the text, marks a hot line' "$out" '^ +> +[0-9]'
check 'symbolize takes the profile too' profctl symbolize

follow 'Did my change help?' '' ' faster .* disassemble_bytes$'

follow 'Where does my memory go?' \
	'^Heap .* at peak [0-9.]{4} MiB' \
	'hash\.c:[0-9]+ .* bfd_hash_table_init_n$' \
	'^Memory +[0-9.]+ MiB at the peak' \
	'^Heap .* at peak [1-4][0-9]\.[0-9] MiB'
assert_matches 'report leaks, of the text, ranks stacks' "$(profctl report leaks)" ' load_symbols'

may_count system || skip_all "$refusal"
PATH=$(echo /usr/lib/postgresql/*/bin | awk '{ print $NF }'):$PATH
export PGHOST=$TMP/server PGDATA=$TMP/server/data PGDATABASE=postgres PGUSER=guide
ordinary=()
[ "$UID" != 0 ] || ordinary=(setpriv --reuid nobody --regid nogroup --clear-groups)
chmod 711 "$TMP"
install -d -m 777 server
check 'PostgreSQL gets a database' "${ordinary[@]}" initdb --no-sync --no-locale -A trust -U guide
"${ordinary[@]}" postgres -k "$PGHOST" -h '' -c fsync=off &>postgres.log &
at_exit "kill -INT $!; wait"
eventually pg_isready -q

follow 'Why is my service slow when the CPU is idle?' '' '' '' \
	'^Longest .*lock.* (ProcSleep|WaitOnLock|LockAcquire)' \
	'blocked +lock +epoll_wait '
finish
