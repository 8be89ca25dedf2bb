"""How long the kernel takes to answer one press of the stepper's Next button.

    python benchmarks/stepper.py

The exit status is 1 if any step takes 100 ms of CPU time or more.
"""

import statistics
import sys
import time

import numpy as np

from hmmlib import HMM
from hmmlib.display import stepper

LIMIT_MS = 100


def model_with(states: int) -> HMM:
    random = np.random.default_rng(states)
    tables = (
        random.multinomial(100 - n, np.full(n, 1 / n), rows) + 1
        for rows, n in ((None, states), (states, states), (states, 3))
    )
    initial, transition, emission = (table / 100 for table in tables)
    return HMM(initial, transition, emission)


def main() -> int:
    worst = 0.0
    for states, length in (2, 4), (4, 8), (9, 12):
        model = model_with(states)
        for kind in "alpha", "beta", "smooth", "alpha_star":
            widget = stepper(model, kind, model.sample(length, seed=0).observations)
            times = []
            for _ in range(widget.position.max - 1):
                start = time.process_time()
                widget.next.click()
                times.append(1000 * (time.process_time() - start))
            worst = max(worst, *times)
            print(
                f"{states} states × {length:2} steps, {kind:10}"
                f"  median {statistics.median(times):5.1f} ms   worst {max(times):5.1f} ms"
            )
    return 0 if worst < LIMIT_MS else 1


if __name__ == "__main__":
    sys.exit(main())
