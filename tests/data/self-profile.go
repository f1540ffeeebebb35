// SPDX-License-Identifier: MIT
// Writes cpu.pprof and heap.pprof with Go's own profiler, from half a second of recursion.
package main

import (
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

var kept []byte

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func userNanoseconds() int64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano()
}

//go:noinline
func allocate() {
	kept = make([]byte, 1<<20)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	check(err)
	return file
}

func main() {
	runtime.MemProfileRate = 1
	allocate()
	runtime.GC()
	check(pprof.WriteHeapProfile(create("heap.pprof")))

	check(pprof.StartCPUProfile(create("cpu.pprof")))
	for userNanoseconds() < 500e6 {
		fib(28)
	}
	pprof.StopCPUProfile()
}
