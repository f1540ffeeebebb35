# SPDX-License-Identifier: MIT
# Reads the log of tests/workloads/spin.h, and prints the least and the most ticks at "rate" of the
# latest spins called "name", or PROGRAM/NAME. Fails unless they were to take "ms" together.

{
	whole = substr($0, length($1 $2 $3) + 4)
	if (whole == name || substr(whole, index(whole, "/") + 1) == name)
		spins[++count] = $0
}

END {
	for (; count && asked < ms; count--) {
		split(spins[count], spin)
		asked += spin[1]
		least += spin[2] / 1000
		most += spin[3] / 1000
	}
	if (asked != ms)
		exit 1
	# A twentieth and five ticks are for chance. No disturbance excuses less than 70%.
	least = 0.95 * least * rate / 1000 - 5
	lowest = 0.7 * ms * rate / 1000
	printf "%d %d\n", (least > lowest ? least : lowest), 1.05 * most * rate / 1000 + 5
}
