#!/bin/bash
# SPDX-License-Identifier: MIT
# The tarball builds as other autotools projects do, without autotools.
# needs: dist
# timeout: 1200
. tests/lib/installed.sh

sources=$TMP/profctl-$VERSION
tar -xf "build/profctl-$VERSION.tar.gz" -C "$TMP"
mkdir "$TMP/bin"
for tool in aclocal autoconf autoheader automake autoreconf libtoolize; do
	ln -s /bin/false "$TMP/bin/$tool"
done
ln -s /bin/false "$TMP/bin/aclocal-$(sed -n "s/^am__api_version='\(.*\)'/\1/p" "$sources/configure")"
# The checkout's profctl must not stand in for the one that is built here.
PATH=$TMP/bin:${PATH#"$ROOT/build/bin:"}
export CFLAGS='-O0 -Werror'

files_in() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

# build FOLDER OPTION...: configures and builds there, and installs into $stage.
# shellcheck disable=SC2317 # check calls it
build() {
	stage=$TMP/stage-${1##*/}
	mkdir -p "$1" && cd "$1" && "$(realpath --relative-to=. "$sources")/configure" "${@:2}" &&
		fresh_make && fresh_make install DESTDIR="$stage"
}

# refuses NAME MESSAGE OPTION...
refuses() {
	run env -C "$(mktemp -d -p "$TMP")" "$sources/configure" "${@:3}"
	assert_matches "$1" "$status ${err##*configure: error: }" "^1 .*$2"
}

pristine=$(files_in "$sources")
# GCC's cross compilers cannot be installed beside gcc-multilib, which other tests need.
arm64=(--host=aarch64-linux-gnu CC='clang --target=aarch64-linux-gnu')
mkdir "$TMP/no-libraries"

refuses 'a 32-bit machine is refused' 'only for 64-bit' --disable-tools CC='gcc -m32'
refuses 'and the program for a CPU without a port' '--disable-tools builds the library' \
	--host=aarch64-linux-gnu CC='clang --target=aarch64-linux-gnu -U__aarch64__'
refuses 'a missing library names the way out' '--disable-tools does without' \
	PKG_CONFIG_LIBDIR="$TMP/no-libraries"
refuses 'a JDK that was asked for must be there' 'include/jvmti.h' --with-jdk="$TMP/no-libraries"

check 'the library alone builds for arm64, with no other library' build "$TMP/arm64" --disable-tools \
	"${arm64[@]}" --prefix=/usr PKG_CONFIG_LIBDIR="$TMP/no-libraries"
assert_equal 'and only it is installed' "$(files_in "$stage/usr" | xargs)" "$(echo \
	include/{linux/profctl.h,linux/profctl_recipe.h,linux/profctl_unwind.h,profctl.f90,profctl.h} \
	lib/libprofctl.{a,la,so,so.1,so.1.1.0} lib/pkgconfig/profctl.pc)"
check 'a program links it' clang --target=aarch64-linux-gnu -o timers "$sources/examples/timers.c" \
	-I"$stage/usr/include" -L"$stage/usr/lib" -lprofctl
# With no profctl to write them out, it keeps its timers raw.
PROFCTL_TIMERS=$PWD/timers.pprof qemu-aarch64 -L /usr/aarch64-linux-gnu \
	-E LD_LIBRARY_PATH="$stage/usr/lib" -E PATH=/nonexistent ./timers 2>timers.log
"$ROOT/build/profctl" report timers timers.pprof* -o timers.csv
assert_equal 'and its timers can be read here' "$(csv_cell timers.csv calls timer=relax)" 20

# To configure, a --build that differs from --host is cross-compiling, whatever the compiler.
check 'the program cross-compiles out of tree, without the optional parts' build "$TMP/bare" \
	--build=aarch64-linux-gnu --host=x86_64-linux-gnu --disable-static --disable-collectors \
	--without-{debuginfod,libcurl,bashcompletiondir,systemdsystemunitdir,sysusersdir} \
	--with-udevrulesdir=/etc/udev/rules.d
assert_equal 'and none of those is installed' \
	"$(files_in "$stage" | grep -vE '^usr/local/(include/|lib/(libprofctl\.|pkgconfig/))' | xargs)" \
	'etc/udev/rules.d/60-profctl.rules usr/local/bin/profctl'
run unshare --map-root-user --net "$stage/usr/local/bin/profctl" watch -o "$TMP/watch" \
	--push http://127.0.0.1:4040 -- true
assert_contains 'it says what it lacks' "$err" 'built without it'
assert_equal 'the sources are untouched' "$(files_in "$sources")" "$pristine"

check './configure && make && make install' build "$sources"
run "$stage/usr/local/bin/profctl" record --no-ticks --heap -o "$TMP/heap.pprof" -- printenv LD_PRELOAD
assert_matches 'the program records with its collectors' "$status $out" \
	"^0 .*$stage/usr/local/lib/profctl/libprofctl-events.so"
check 'there are manual pages' test -s "$stage/usr/local/share/man/man1/profctl-record.1"
check 'make check' fresh_make check
check 'make uninstall' fresh_make uninstall DESTDIR="$stage"
assert_equal 'leaves no file' "$(files_in "$stage")" ''
check 'make distclean' fresh_make distclean
assert_equal 'gives back the tarball' "$(files_in "$sources")" "$pristine"
finish
