// Spins at the end of a known chain, for perf to sample.
package main

var work int

//go:noinline
func leaf() {
	for i := 0; i < 200000000; i++ {
		work += i
	}
}

//go:noinline
func middle() {
	leaf()
	work++
}

//go:noinline
func outer() {
	middle()
	work++
}

func main() {
	outer()
}
