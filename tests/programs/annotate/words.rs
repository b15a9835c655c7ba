//! Spends its time in iterators, a hash map and a sort, which are mostly inlined.
use std::collections::HashMap;

#[inline(never)]
fn tally(numbers: &[u64]) -> HashMap<u64, u64> {
    let mut counts = HashMap::new();
    for number in numbers.iter().filter(|number| *number % 3 != 0) {
        *counts.entry(number % 4093).or_insert(0) += 1;
    }
    counts
}

fn main() {
    let mut numbers: Vec<u64> = (0..2_000_000u64)
        .map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20)
        .collect();
    let kinds = tally(&numbers).len();
    numbers.sort_unstable();
    println!("{} {}", kinds, numbers[7]);
}
