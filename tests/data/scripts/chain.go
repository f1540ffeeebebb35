// SPDX-License-Identifier: MIT
// Usage: chain SECONDS. Each link calls only the next, and is so short that many ticks find it half built.
package main

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

// A leaf without a frame.
//
//go:noinline
func link_5(value int) int { return value + 1 }

// The clock is read on the system stack.
//
//go:noinline
func link_4(value int) int {
	if value%16 == 0 {
		return time.Now().Nanosecond()
	}
	return link_5(value) + 1
}

// Large frames are opened and closed in other ways.
//
//go:noinline
func link_3(value int) int {
	if value < 0 {
		var large [1001]int
		large[-value] = link_4(value)
		return large[value*value]
	}
	return link_4(value) + 1
}

//go:noinline
func link_2(value int) int {
	var middling [40]int
	middling[value%40] = link_3(value)
	return middling[1]
}

//go:noinline
func link_1(value int) int { return link_2(value) + 1 }

func main() {
	seconds, _ := strconv.ParseFloat(os.Args[1], 64)
	fmt.Println("ready")
	for start := time.Now(); time.Since(start).Seconds() < seconds; {
		for i := 0; i < 100000; i++ {
			link_1(i)
		}
	}
}
