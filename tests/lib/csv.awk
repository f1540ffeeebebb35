# SPDX-License-Identifier: MIT
# Behind the csv_ functions of common.sh; the variable "mode" is empty, "first" or "sum". It is one
# run of awk because programs are slow to start in a guest, and Python takes seconds.

function split_row(row, cells,    count) {
	for (row = row ","; row != ""; row = substr(row, RLENGTH + 1)) {
		if (!match(row, /^("([^"]|"")*"|[^,"]*),/))
			refuse("not CSV: " row)
		cells[++count] = substr(row, 1, RLENGTH - 1)
		if (sub(/^"/, "", cells[count])) {
			sub(/"$/, "", cells[count])
			gsub(/""/, "\"", cells[count])
		}
	}
	return count
}

function refuse(message) {
	print "# " FILENAME ": " message >"/dev/stderr"
	refused = 1
	exit 1
}

function column_of(name) {
	if (!(name in columns))
		refuse("no column '" name "'")
	return columns[name]
}

BEGIN {
	wanted = ARGV[2]
	for (i = 3; i < ARGC; i++) {
		equals = index(ARGV[i], "=")
		keys[substr(ARGV[i], 1, equals - 1)] = substr(ARGV[i], equals + 1)
	}
	ARGC = 2
}

{
	# An odd number of quotes means that a cell goes on in the next line.
	while (gsub(/"/, "\"") % 2 && (getline more) > 0)
		$0 = $0 "\n" more
	sub(/\r$/, "")
	count = split_row($0, cells)
}

!wanted_column {
	for (i = 1; i <= count; i++)
		columns[cells[i]] = i
	wanted_column = column_of(wanted)
	next
}

{
	for (key in keys)
		if (cells[column_of(key)] "" != keys[key] "")
			next
	if (mode == "sum")
		sum += cells[wanted_column]
	else if (mode != "first" || !found++)
		print cells[wanted_column]
}

END {
	if (!NR)
		refuse("empty")
	if (refused || (mode == "first" && !found))
		exit 1
	if (mode == "sum")
		printf "%.15g\n", sum
}
