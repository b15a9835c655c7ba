// A debugger starts the first goroutine at stepped, and takes it through one instruction at a time.
package main

import _ "unsafe"

//go:linkname nanotime runtime.nanotime
func nanotime() int64

var work int
var nowhere *int

//go:noinline
func frameless() {
	work++
}

//go:noinline
func leafWithFrame(i int) int {
	var small [8]int
	small[i&7] = i
	return small[work&7]
}

//go:noinline
func largeFrame(i int) int {
	var large [64]int
	large[i&63] = leafWithFrame(i)
	frameless()
	return large[work&63]
}

//go:noinline
func stepped() {
	work += largeFrame(int(nanotime()))
	go frameless() // which the runtime prepares on the system stack
	panics()
}

//go:noinline
func panics() {
	defer deferred()
	faults(nowhere)
}

//go:noinline
func faults(at *int) {
	*at = 1
}

//go:noinline
func deferred() {
	recover()
}

func main() {
	stepped()
}
