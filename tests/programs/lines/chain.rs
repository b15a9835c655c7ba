static mut SINK: usize = 0;

mod shapes {
    pub struct Tile;

    impl Tile {
        #[inline(always)]
        pub fn leaf(value: usize) {
            unsafe { crate::SINK = value ^ 77 } /* @leaf */
        }
    }

    #[inline(always)]
    pub fn middle(value: usize) {
        Tile::leaf(value); /* @middle */
    }
}

#[inline(never)]
fn outer(value: usize) {
    shapes::middle(value); /* @outer */
}

fn main() {
    outer(std::env::args().count());
    std::process::exit(unsafe { SINK } as i32);
}
