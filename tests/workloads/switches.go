// SPDX-License-Identifier: MIT
// Usage: switches SECONDS. It spends its time in C, in Go that C calls, and on the system stack.
// With $OWN_PROFILE, Go's profiler writes that file.
package main

// unsigned in_c(void);
// unsigned calls_back(void);
import "C"

import (
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"time"
)

var kept []*[64]*int

//export calledBack
func calledBack() C.uint {
	value := C.in_c()
	for i := C.uint(0); i < 1000000; i++ {
		value = value*31 + i
	}
	return value
}

//go:noinline
func allocates() {
	kept = kept[:0]
	for i := 0; i < 5000; i++ {
		kept = append(kept, new([64]*int))
	}
}

//go:noinline
func recurses(levels int) int {
	if levels == 0 {
		return 0
	}
	return recurses(levels-1) + 1
}

func grows(done chan int) {
	done <- recurses(200)
}

func main() {
	seconds, _ := strconv.ParseFloat(os.Args[1], 64)
	if name := os.Getenv("OWN_PROFILE"); name != "" {
		file, _ := os.Create(name)
		pprof.StartCPUProfile(file)
		defer pprof.StopCPUProfile()
	}
	done := make(chan int)
	fmt.Println("ready")
	for start := time.Now(); time.Since(start).Seconds() < seconds; {
		C.in_c()
		C.calls_back()
		allocates()
		for i := 0; i < 100; i++ {
			go grows(done)
			<-done
		}
	}
}
