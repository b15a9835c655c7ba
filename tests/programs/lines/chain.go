package main

import "os"

var sink int

func leaf(value int) {
	sink = value * 77 /* @leaf */
}

func middle(value int) {
	leaf(value + sink) /* @middle */
}

//go:noinline
func outer(value int) {
	middle(value) /* @outer */
}

func main() {
	outer(len(os.Args))
}
