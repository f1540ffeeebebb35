// SPDX-License-Identifier: MIT
// Sorts in the main goroutine and in another, until it is stopped.
package main

import "sort"

func work() {
	numbers := make([]int, 10000)
	for {
		for i := range numbers {
			numbers[i] = i * 7919 % 10007
		}
		sort.Ints(numbers)
	}
}

func main() {
	go work()
	work()
}
