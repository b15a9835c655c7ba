use std::ptr::{read_volatile, write_volatile};

#[inline(never)]
fn inner(count: u64) -> u64 {
    let mut sum = 0u64;
    for i in 0..count {
        unsafe { write_volatile(&mut sum, read_volatile(&sum) ^ i) };
    }
    sum
}

#[inline(never)]
fn outer(count: u64) -> u64 {
    inner(count) + 1
}

fn main() {
    println!("{}", outer(200_000_000 + std::env::args().count() as u64));
}
