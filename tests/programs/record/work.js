// Recursion keeps the optimizer from folding the three into one.
function inner(depth) {
  return depth < 2 ? depth : inner(depth - 1) + inner(depth - 2);
}

function outer() {
  return inner(36) + 1;
}

console.log(outer());
