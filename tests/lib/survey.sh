# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The programs of the survey, all from Debian's packages, and how a profile of one is judged.

. "$(dirname "${BASH_SOURCE[0]}")/bench.sh"

DATA=$ROOT/tests/data/stacks
LIBRARIES=/usr/lib/x86_64-linux-gnu
GO_SOURCES=$(go env GOROOT)/src/
# Nothing but what the programs' own files hold, for both profilers.
export DEBUGINFOD_URLS='' HOME=$TMP XDG_CACHE_HOME=$TMP/cache
cd "$TMP" || exit

cat "$GO_SOURCES"{runtime,net/http}/*.go >text
cat >page.html <<'END'
<body><canvas></canvas><script>
const pen = document.querySelector("canvas").getContext("2d");
for (let round = 0; round < 40; round++) {
	const list = document.body.appendChild(document.createElement("ul"));
	for (let i = 0; i < 300; i++) list.innerHTML += i % 50 ? "" : `<li>${Math.sin(i)} of ${round}`;
	pen.fillText(list.offsetHeight, round, round);
	JSON.parse(JSON.stringify(Array.from({ length: 5000 }, (_, i) => ({ i, text: "n" + i }))));
}
</script>
END
printf '#include <regex>\nbool find(std::string s) { return regex_search(s, std::regex(s)); }\n' >regex.cc
{
	printf 'PM7 GEO-OK\nhelix\n\n'
	awk 'BEGIN { for (i = 0; i < 90; i++) print "C", 3 * cos(i / 2), 1, 3 * sin(i / 2), 1, i / 4, 1 }'
} >helix.mop

# Prints a command for sh. Its input lasts for at least a second, or is cut off.
command_of() {
	case $1 in
	xz) echo 'xz -c text' ;;
	zstd) echo 'zstd -19 -c text' ;;
	sqlite3) echo "sqlite3 :memory: <$DATA/work.sql" ;;
	python3) echo "/usr/bin/python3 $DATA/work.py" ;;
	perl) echo "perl -e 'for (;;) { open F, q(text); /(\\w+)/ and \$n{\$1}++ while <F>; @k = sort keys %n }'" ;;
	gawk) echo "gawk '{ gsub(/[a-z]+/, \"<&>\"); n[\$1]++; printf \"%s %f\", \$2, NR / 3 }' text text text text" ;;
	openssl) echo 'openssl speed -seconds 1 rsa2048' ;;
	x264) echo 'x264 --quiet --demuxer raw --input-res 176x144 --frames 9999 -o /dev/null /dev/urandom' ;;
	busybox) echo 'busybox bzip2 -c text text text text text' ;;
	cc1plus) echo 'g++ -O2 -S -o - regex.cc' ;;
	clang) echo 'clang++ -O2 -S -o - regex.cc' ;;
	llvm) echo "llvm-objdump -d $LIBRARIES/libcrypto.so.3 $LIBRARIES/libc.so.6" ;;
	node) echo "node $DATA/work.js" ;;
	chromium) echo "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom page.html" ;;
	ripgrep) echo "rg -ic '[[:alpha:]]+ion .*[0-9]' $GO_SOURCES /usr/include" ;;
	fd) echo "fdfind -u 'a.*b' /usr/share /usr/lib /usr/include" ;;
	bat) echo 'batcat --color always -l go text' ;;
	gofmt) echo "gofmt -l ${GO_SOURCES}cmd" ;;
	fzf) echo "sh -c 'for i in \$(seq 40); do cat text; done | fzf -f rtn'" ;;
	esbuild) echo "esbuild --minify /usr/share/nodejs/typescript/lib/typescript.js" ;;
	lapack) echo "$LIBRARIES/lapack/xlintstd <$LIBRARIES/lapack/dtest.in" ;;
	mopac) echo 'mopac helix.mop' ;;
	esac
}

# shellcheck disable=SC2034
PROGRAMS=(
	c-{xz,zstd,sqlite3,python3,perl,gawk,openssl,x264,busybox}
	cxx-{cc1plus,clang,llvm,node,chromium}
	rust-{ripgrep,fd,bat}
	go-{gofmt,fzf,esbuild}
	fortran-{lapack,mopac}
)

# run_for SECONDS NAME RECORDER...
run_for() {
	"${@:3}" -- timeout "$1" sh -c "exec $(command_of "$2")" >/dev/null 2>record.log </dev/null
}

# judge_profile FILE: sets ticks, and the percentages whole, cut and named.
# shellcheck disable=SC2034
judge_profile() {
	profctl report ledger "$1" -o ledger.csv 2>>record.log || bench_abort "no profile: $(<record.log)"
	profctl report functions "$1" --format csv >functions.csv 2>>record.log
	ticks=$(csv_sum ledger.csv ticks name=taken)
	[ "$ticks" -ge 100 ] || bench_abort "only $ticks ticks: $(<record.log)"
	whole=$(calc "100 * $(csv_sum ledger.csv ticks name=complete_stacks) / $ticks")
	cut=$(calc "100 * $(csv_sum ledger.csv ticks name=cut_stacks) / $ticks")
	named=$(paste <(csv_column functions.csv self) <(csv_column functions.csv function) |
		awk -v all="$ticks" '$2 !~ /^(fn@0x|\[)/ { sum += $1 } END { print 100 * sum / all }')
}

# reaches VALUE LEAST
reaches() {
	if [ "$(calc "$1 >= $2")" = 1 ]; then echo met; else echo missed; fi
}
