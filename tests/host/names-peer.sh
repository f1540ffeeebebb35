#!/bin/bash
# SPDX-License-Identifier: MIT
# At random addresses of real binaries, names and lines are those that llvm-symbolizer gives.
. tests/lib/tap.sh
. tests/lib/names.sh

command -v llvm-symbolizer >/dev/null || skip_all 'llvm-symbolizer is not installed'

# agrees NAME FILE [DEBUG-FILE]
agrees() {
	local addresses inlined

	run python3 tests/lib/compare_names.py "$WORKLOADS/namer" "${@:2}"
	assert_status "$1: compared" 0
	assert_equal "$1: no difference" "$(sed '$d' <<<"$out" | head)" ''
	read -r addresses inlined < <(tail -n 1 <<<"$out")
	assert_between "$1: inlined frames at $addresses addresses" "$inlined" 100 100000
}

agrees profctl build/user/profctl
for compiler in 'g++ -gdwarf-5' 'clang++ -gdwarf-4' 'clang++ -gdwarf-5'; do
	$compiler -O2 -fPIC -shared tests/data/symbols/templates.cc -o "$TMP/templates.so"
	agrees "$compiler" "$TMP/templates.so"
done

libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
id=$(build_id_of "$libc")
debug=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
if [ -e "$debug" ]; then
	agrees libc "$libc" "$debug"
else
	skip libc 'libc6-dbg is not installed'
fi

finish
