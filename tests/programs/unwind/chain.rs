// The chain of chain.c.
use std::hint::black_box;

extern "C" {
    fn capture_start();
}

macro_rules! link {
    ($name:ident, $body:expr) => {
        #[no_mangle]
        #[inline(never)]
        fn $name() {
            $body;
            black_box(stringify!($name));
        }
    };
}

link!(leaf, unsafe { *black_box(8 as *mut i32) = 1 });
link!(calls_leaf, leaf());
link!(inner, calls_leaf());
link!(middle, inner());
link!(outer, middle());

fn main() {
    unsafe { capture_start() };
    outer();
}
