#!/bin/bash
# SPDX-License-Identifier: MIT
# Finding the right optimisation record, wherever a build puts it; and C++.
# suite: long
. tests/lib/remarks.sh

# build FOLDER COMMANDS: in that folder, where they leave bin/app, which is then recorded.
build() {
	mkdir -p "$1/bin" "$1/obj"
	(cd "$1" && eval "$2") && record "$1/bin/app"
}

for cc in gcc clang; do
	compile="$cc ${FLAGS[*]}" sources='../src/kernels.c ../src/mix.c'
	if [ $cc = gcc ]; then ending=.c.opt-record.json.gz; else ending=.opt.yaml; fi

	objects=CMakeFiles/app.dir/src
	build $cc-cmake "mkdir -p $objects && $compile -c $TMP/src/kernels.c -o $objects/kernels.c.o &&
		$compile -c $TMP/src/mix.c && $cc $objects/*.o mix.o -o bin/app"
	assert_record "$cc: out of the tree, as CMake builds" $cc-cmake/bin/app.pprof \
		"$cc-cmake/$objects/kernels.c$ending"

	build $cc-renamed "$compile -c ../src/kernels.c -o obj/1.o && $compile -c ../src/mix.c -o obj/2.o &&
		$cc obj/*.o -o bin/app"
	assert_record 'objects with other names' $cc-renamed/bin/app.pprof "$cc-renamed/obj/1$ending"
	rm $cc-renamed/obj/*.o
	assert_record 'also once they are gone' $cc-renamed/bin/app.pprof "$cc-renamed/obj/1$ending"

	build $cc-twice "mkdir fast && $compile -c ../src/kernels.c -o fast/kernels.o &&
		$compile -O1 -c ../src/kernels.c -o kernels.o && $cc fast/kernels.o ../src/mix.c -o bin/app"
	assert_record 'one source, compiled twice' $cc-twice/bin/app.pprof "$cc-twice/fast/kernels$ending"

	build $cc-split "$compile -gsplit-dwarf -ffile-prefix-map=$TMP=/moved -c $TMP/src/kernels.c &&
		$cc kernels.o ../src/mix.c -o bin/app && mv kernels.dwo bin"
	assert_record 'split DWARF, and paths that were mapped' $cc-split/bin/app.pprof \
		"$cc-split/kernels$ending" --source-map "/moved=$TMP"

	# The same name, functions and lines, but another file.
	mkdir -p $cc-twins/{one,two}
	cp src/kernels.c $cc-twins/one
	sed 's/\* 7/* 9/' src/kernels.c >$cc-twins/two/kernels.c
	build $cc-twins "(cd one && $compile -c kernels.c) && (cd two && $compile -c kernels.c) &&
		$cc one/kernels.o ../src/mix.c -o bin/app"
	assert_record 'two sources of one name' $cc-twins/bin/app.pprof "$cc-twins/one/kernels$ending" \
		--remarks $cc-twins
	rm $cc-twins/one/kernels$ending
	rank $cc-twins/bin/app.pprof --remarks $cc-twins --function carried
	assert_refused "the other one's record is never taken" 1 'no optimisation record'

	mkdir -p $cc-copies/{x,y}
	cp -p $cc-twice/fast/kernels$ending $cc-copies/x
	cp -p $cc-twice/kernels$ending $cc-copies/y
	rank $cc-twice/bin/app.pprof --remarks $cc-copies --function carried
	assert_refused 'two that are as likely are both named' 1 "x/kernels$ending" "y/kernels$ending" --remarks

	for lto in -flto -flto=thin; do
		case $cc$lto in
		gcc-flto) link=app.ltrans0.ltrans.opt-record.json.gz linker= ;;
		clang-flto) link=app.opt.ld.yaml linker=-fuse-ld=lld ;;
		clang-flto=thin) link=app.opt.ld.yaml.thin.1.yaml linker=-fuse-ld=lld ;;
		*) continue ;;
		esac
		build $cc$lto "$compile $lto $linker $sources -o bin/app"
		assert_record "$lto" $cc$lto/bin/app.pprof "$cc$lto/bin/$link"
		assert_equal 'what the link inlined or vectorised is no failure' \
			"$(csv_column remarks.csv remark callee=mix)$(csv_column remarks.csv remark function=vectorized)" ''
	done

	build $cc-library "$compile -shared -fPIC ../src/kernels.c -Dmain=run -o bin/libk.so &&
		echo 'int run(int, char **); int main(void) { return run(1, 0); }' >main.c &&
		$cc -O2 main.c ../src/mix.c -Lbin -lk -Wl,-rpath,$TMP/$cc-library/bin -o bin/app"
	rank $cc-library/bin/app.pprof
	assert_equal 'a shared library' "$(loop_cell module)" libk.so
	assert_between 'with a call through its PLT' "$(csv_sum remarks.csv self callee=mix)" 1 1000
	assert_matches 'code without records is accounted for' "$err" 'no remarks for [0-9.]+% of the ticks: app has'

	build $cc-inlined "$compile ../src/copies.c -o bin/app"
	profctl report source add $cc-inlined/bin/app.pprof -o source.csv
	if [ $cc = gcc ]; then both='^loop not vectorized: .*\|loop vectorized'; else both='^only some copies'; fi
	assert_matches 'two copies of a loop that fared differently' \
		"$(csv_cell source.csv remark "line=$(line_of add copies.c)")" "$both"

	if [ $cc = gcc ]; then cxx=g++; else cxx='clang++ -grecord-command-line'; fi
	build $cc-cxx "$cxx ${FLAGS[*]} ../src/templates.cc -o bin/app"
	rank $cc-cxx/bin/app.pprof
	assert_matches 'of two instances of a template, only the one that failed' \
		"$(csv_column remarks.csv function "line=$(line_of scale templates.cc)" | xargs)" \
		'^geo::scale<long>\([^()]*\)$'
	assert_equal 'a constructor' "$(csv_cell remarks.csv callee "line=$(line_of constructor templates.cc)")" \
		geo::Step::Step
	assert_matches 'an operator' "$(csv_cell remarks.csv callee "line=$(line_of operator templates.cc)")" \
		'^geo::Step::operator'
	assert_contains 'the command line is there' "$(csv_cell remarks.csv compiler)" ' -O3 '
	run profctl report source 'scale<int>' $cc-cxx/bin/app.pprof
	assert_contains 'source has the verdict on its own instance' "$out" 'loop vectorized'
	assert_lacks 'and not that on the other' "$out" 'not vectorized'
done

rank gcc-inlined/bin/app.pprof
profctl report functions gcc-inlined/bin/app.pprof -o functions.csv
assert_between "GCC's failure has only the ticks of its own copy" "$(csv_cell remarks.csv self function=add)" \
	1 $(($(csv_cell functions.csv self function=add) * 95 / 100))

build programs "gcc ${FLAGS[*]} ../src/kernels.c ../src/mix.c -o bin/app &&
	gcc ${FLAGS[*]} -O2 ../src/kernels.c ../src/mix.c -o bin/other"
assert_record 'two programs from one source' programs/bin/app.pprof programs/bin/app-kernels.c.opt-record.json.gz
rm programs/bin/app-*
rank programs/bin/app.pprof
assert_refused "the other one's record is never taken" 1 'no optimisation record'

build unlinked "clang ${FLAGS[*]} -flto -c ../src/kernels.c ../src/mix.c &&
	clang -O3 -flto -fuse-ld=lld kernels.o mix.o -o bin/app"
rank unlinked/bin/app.pprof
assert_refused 'what Clang said before the link does not count' 1 'with -flto'
finish
