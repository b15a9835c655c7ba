// Spends half a second in a function that the JIT compiles.
function hot(count) {
  let sum = 0;
  for (let i = 0; i < count; i++)
    sum += (i * i) & 7;
  return sum;
}

function driver() {
  let total = 0;
  while (process.cpuUsage().user < 500000) total += hot(1000000);
  return total;
}

driver();
