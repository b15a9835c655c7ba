// Spends its time in inlined code, on the system stack and in the scheduler, for perf to sample.
package main

import "runtime"

var work int

type wheel[T any] struct{ turns T }

func leaf(i int) { // @leaf starts
	work += i * work // @leaf
}

func größe(i int) {
	leaf(i) // @middle
	work++
}

//go:noinline
func (w *wheel[T]) turn() {
	for i := 0; i < 2000; i++ {
		work ^= i
	}
}

//go:noinline
func outer() { // @outer starts
	for i := 0; i < 5000; i++ {
		größe(i) // @outer
	}
	new(wheel[int]).turn()
}

//go:noinline
func traces() {
	var callers [8]uintptr
	for i := 0; i < 20; i++ {
		work += runtime.Callers(0, callers[:])
	}
}

func main() {
	for i := 0; i < 5000; i++ {
		outer()
		traces()
		for j := 0; j < 20; j++ {
			runtime.Gosched()
		}
	}
}
