"""Made-up runs of one program, with a known truth, as folded stacks."""

import math
import random
from pathlib import Path

FUNCTIONS = 200
SAMPLES = 5000  # in a run
SLOWED = 2  # the third largest function, which has 5.7% of the samples
SHARES = [1 / rank / sum(1 / other for other in range(1, FUNCTIONS + 1)) for rank in range(1, FUNCTIONS + 1)]


def poisson(dice: random.Random, mean: float) -> int:
    if mean > 50:
        return round(dice.gauss(mean, math.sqrt(mean)))
    count, time = 0, dice.expovariate(1)
    while time < mean:
        count, time = count + 1, time + dice.expovariate(1)
    return count


def write_runs(folder: Path, dice: random.Random, runs: int, noise: float, growth: float = 0) -> Path:
    """`noise` is the relative spread of a run's speed, and again of each function's. `growth` is a share of the
    total, which one function gains."""
    folder.mkdir(exist_ok=True)
    for run in range(runs):
        speed = dice.lognormvariate(0, noise)
        means = [SAMPLES * (share + growth * (number == SLOWED)) * speed * dice.lognormvariate(0, noise)
                 for number, share in enumerate(SHARES)]
        lines = [f"main;f{number} {poisson(dice, mean)}\n" for number, mean in enumerate(means)]
        (folder / f"{run}.folded").write_text("".join(lines))
    return folder
