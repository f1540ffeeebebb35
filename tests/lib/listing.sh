# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests that need a profile of a real binary, but no kernel. It moves to the scratch folder.

. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"
. "$ROOT/tests/lib/names.sh"

cd "$TMP" || exit
export PROFCTL_DEBUG_DIRS=$TMP/debug
mkdir src
cp "$ROOT/tests/data/listing/app.c" src/

# at BINARY TEXT: the address of the first instruction that objdump shows with this text.
at() {
	objdump -d --no-show-raw-insn "$1" | awk -v text="$2" \
		'/^ +[0-9a-f]+:/ && index($0, text) { sub(":", "", $1); print $1; exit }'
}

# line_of TEXT
line_of() {
	grep -nF -m1 -- "$1" "$ROOT/tests/data/listing/app.c" | cut -d: -f1
}

# flat_profile OUTPUT BINARY BUCKET [TEXT TICKS]...
flat_profile() {
	local output=$1 binary=$2 bucket=$3 i

	for i in $(seq 4 2 $#); do
		yes "$(at "$binary" "${!i}")" | head -n "${*:i+1:1}"
	done | "$WORKLOADS/namer" --bucket "$bucket" --save "$output" "$TMP/$binary" >/dev/null 2>&1
}

# frame BINARY TEXT: for a sketch, the first bucket that ends inside that instruction.
frame() {
	echo "$TMP/$1#$(build_id_of "$1")!+$((0x$(at "$1" "$2") & ~3))"
}

# stacks_profile OUTPUT: of a sketch on standard input, with the names that its binaries give.
stacks_profile() {
	"$WORKLOADS/sketch" >"$1"
	profctl symbolize "$1" 2>/dev/null
}

# assert_failed NAME STATUS PATTERN: of the last run.
assert_failed() {
	assert_matches "$1" "$status $err" "^$2 .*$3"
}
