#!/bin/bash
# SPDX-License-Identifier: MIT
. tests/lib/events.sh

mkdir files
cd files || exit
here=$(pwd -P)

collect --io -- "$WORKLOADS/events-io"
assert_status 'a program runs under --io' 0
assert_equal 'its files have their modes' "$(umask 0 && stat -c %a fortified)" 600
assert_contains 'it calls the fortified functions' "$(nm -D "$WORKLOADS/events-io")" __open_2
view io
for expected in fortified=1000 openat=2033 dup=3000 dup2=4000 copy=700 fwrite=60005 wide=7 \
	unclosed=15 ofstream=70012 first=11; do
	assert_equal "written: $expected" "$(csv_cell io.csv written_bytes "file=$here/${expected%=*}")" \
		"${expected#*=}"
done
for expected in "$here/fortified=1700" "$here/fwrite=60005" '[socket]=600'; do
	assert_equal "read: ${expected##*/}" "$(csv_cell io.csv read_bytes "file=${expected%=*}")" \
		"${expected##*=}"
done
assert_equal 'a reused descriptor gets its new name' \
	"$(csv_cell io.csv written_bytes "file=$here/second <&\";\\n")" 22
assert_equal 'a failed open counts' "$(csv_cell io.csv calls 'file=[not opened]')" 1
assert_equal 'calls: open, two writes, sync and close' "$(csv_cell io.csv calls "file=$here/openat")" 5

view descriptors
assert_equal 'a file is split by descriptor' \
	"$(csv_column descriptors.csv written_bytes "file=$here/dup" | sort -n | xargs)" '0 3000'
view functions --value io_written
assert_equal 'stdio is charged to its caller' "$(csv_cell functions.csv total function=by_stdio)" 60012
assert_contains 'with its stack' "$(stack_of by_stdio --value io_written)" ';main;by_stdio'
view io --label operation=sync
assert_equal 'labels filter' "$(csv_column io.csv file)" "$here/openat"

# traced_bytes CALLS: what those calls returned for the files in this folder.
traced_bytes() {
	awk -v calls="^($1)[(]" -v here="<$here/" \
		'$0 ~ calls && index($0, here) && $NF > 0 { sum += $NF } END { print sum }' ../trace.*
}

seq 50000 >numbers
script="'$WORKLOADS/events-io'; sort -o sorted numbers; gzip <sorted >zipped; sed 1d numbers >cut"
# In one file for all threads, a call that another interrupts would be split over two lines.
strace -ff -y -s 0 -o ../trace sh -c "$script"
collect --io -o ../real.pprof -- sh -c "$script"
view io ../real.pprof --label "file=$here/*"
assert_equal 'bytes written agree with strace' "$(csv_sum io.csv written_bytes)" \
	"$(traced_bytes 'p?writev?(64)?|sendfile')"
assert_equal 'bytes read agree with strace' "$(csv_sum io.csv read_bytes)" \
	"$(traced_bytes 'p?readv?(64)?|sendfile')"

# Most file systems give the second file the first one's inode.
collect --io -- bash -c 'echo 1234 >former; rm former; echo 123456789 >latter'
view io
assert_equal 'a redirection brings a new name' "$(csv_cell io.csv written_bytes "file=$here/latter")" 10

collect --io -- "$WORKLOADS/events-io" wait
view io profctl.pprof --label operation=read
assert_between 'a wait for a pipe is as long as the program found it' \
	"$(csv_cell io.csv ns 'file=[pipe]')" "${out% *}" "${out#* }"
finish
