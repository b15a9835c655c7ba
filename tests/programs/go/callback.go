// Calls C, which spins and then calls back.
package main

/*
void backInGo(void);

__attribute__((weak, noinline)) void spin_in_c(void)
{
	for (volatile int i = 0; i < 50000000; i++)
		;
	backInGo();
	__asm__ volatile("");
}
*/
import "C"

var work int

//export backInGo
//go:noinline
func backInGo() {
	for i := 0; i < 100000000; i++ {
		work += i
	}
}

func main() {
	C.spin_in_c()
}
