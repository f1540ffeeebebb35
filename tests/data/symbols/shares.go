// SPDX-License-Identifier: MIT
// Spends three parts of a second in one function and one in another, through code that is inlined.
package main

import (
	"fmt"
	"time"
)

var sum uint64

func mix(value uint64) uint64 {
	return value*6364136223846793005 + value>>7
}

//go:noinline
func churn(rounds int) {
	value := sum
	for i := 0; i < rounds; i++ {
		value = mix(value) + 1
	}
	sum = value
}

//go:noinline
func heavy() { churn(3000000) }

//go:noinline
func light() { churn(1000000) }

func main() {
	for start := time.Now(); time.Since(start) < time.Second; {
		heavy()
		light()
	}
	fmt.Println(sum != 0)
}
