package main

//go:noinline
func inner(count int) (sum int) {
	for i := 0; i < count; i++ {
		sum = sum*31 + i
	}
	return sum
}

//go:noinline
func outer(count int) int {
	return inner(count) + 1
}

func main() {
	println(outer(150_000_000))
}
