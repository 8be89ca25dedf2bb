"""hmmlib against the faster of hmmlearn and dynamax, from an integer array to a numpy result.

    python benchmarks/inference.py [--states 2 8] [--shapes long] [--tasks Viterbi]

Every result is checked against hmmlib's. A time is the best of several warm runs. hmmlearn runs
both of its implementations. dynamax is jitted, in float64, with `vmap` over a batch.
`--shapes left-to-right` adds models on which floats are not enough.
"""

import argparse
import logging
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_smoother
from hmmlearn.hmm import CategoricalHMM

import hmmlib

jax.config.update("jax_enable_x64", True)
logging.getLogger("hmmlearn").setLevel(logging.ERROR)

SYMBOLS = 12
TASKS = ("log-likelihood", "smoothing", "Viterbi", "Baum-Welch")
SHAPES = ("long", "short")
LEFT_TO_RIGHT = "left-to-right"
WARM_UPS = 3
SECONDS_EACH = 0.3
# hmmlearn's logarithms take minutes on a large case, so a peer first runs on a part of the input,
# and is dropped if it is this many times slower there than the best one.
HOPELESS = 4
Call = Callable[[], Any]


def size(states: int, shape: str) -> tuple[int, int]:
    """Sequences, and steps in each."""
    if shape == LEFT_TO_RIGHT:
        return max(20, 4000 // states), 50 * states
    if shape == "long":
        return 1, {2: 500_000, 8: 200_000, 64: 20_000}.get(
            states, max(2000, 1_000_000 // states**2)
        )
    return (5000, 30) if states <= 8 else (2000, 20) if states <= 64 else (1000, 10)


def problem(states: int, shape: str) -> tuple[hmmlib.HMM, np.ndarray]:
    """A random model, and observations drawn from it, as sequence × step."""
    rng, (count, steps) = np.random.default_rng(states), size(states, shape)
    initial, transition = rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(states), states)
    emission = rng.dirichlet(np.ones(SYMBOLS), states)
    if shape == LEFT_TO_RIGHT:  # the states left behind sink below the smallest float
        transition = 0.98 * np.eye(states) + 0.02 * np.eye(states, k=1)
        transition[-1, -1] = 1
        model = hmmlib.HMM(np.eye(states)[0], transition, emission)
        sample: Any = [np.asarray(model.sample(steps, rng).observations) for _ in range(count)]
    else:
        model = hmmlib.HMM(initial, transition, emission)
        sample = model.sample(count * steps, rng).observations
    return model, np.asarray(sample, dtype=np.int64).reshape(count, steps)


def ours(task: str, model: hmmlib.HMM, data: np.ndarray) -> Call:
    def learn() -> Any:
        learned = hmmlib.baum_welch(model, data, iterations=1, tolerance=0).model
        return learned.initial, learned.transition, learned.emission

    if task == "Baum-Welch":
        return learn
    if len(data) == 1:
        return {
            "log-likelihood": lambda: model.log_likelihood(data[0]),
            "smoothing": lambda: np.asarray(model.smooth(data[0])),
            "Viterbi": lambda: model.viterbi(data[0]).path.codes,
        }[task]
    return {
        "log-likelihood": lambda: model.log_likelihood_each(data).sum(),
        "smoothing": lambda: np.asarray(model.smooth_each(data)),
        "Viterbi": lambda: np.asarray(model.viterbi_each(data)),
    }[task]


def hmmlearn(implementation: str, task: str, model: hmmlib.HMM, data: np.ndarray) -> Call:
    peer = CategoricalHMM(
        len(model.states),
        n_features=SYMBOLS,
        implementation=implementation,
        n_iter=1,
        init_params="",
    )
    tables = model.initial.copy(), model.transition.copy(), model.emission.copy()
    peer.startprob_, peer.transmat_, peer.emissionprob_ = tables
    arguments = data.reshape(-1, 1), np.full(len(data), data.shape[1])

    def learn() -> Any:
        peer.startprob_, peer.transmat_, peer.emissionprob_ = tables
        peer.fit(*arguments)
        return peer.startprob_, peer.transmat_, peer.emissionprob_

    return {
        "log-likelihood": lambda: peer.score(*arguments),
        "smoothing": lambda: peer.predict_proba(*arguments),
        "Viterbi": lambda: peer.decode(*arguments)[1],
        "Baum-Welch": learn,
    }[task]


def dynamax(task: str, model: hmmlib.HMM, data: np.ndarray) -> Call:
    """Its inference functions, which have less to do than its model classes."""

    @jax.jit
    def compute(initial: Any, transition: Any, emission: Any, codes: Any) -> Any:
        def each(infer: Any) -> Any:
            def one(sequence: Any) -> Any:
                return infer(initial, transition, jnp.log(emission).T[sequence])

            if len(codes) == 1:
                return jax.tree.map(lambda result: result[None], one(codes[0]))
            return jax.vmap(one)(codes)

        if task == "log-likelihood":
            return each(hmm_filter).marginal_loglik.sum()
        if task == "Viterbi":
            return each(hmm_posterior_mode)
        posterior = each(hmm_smoother)
        if task == "smoothing":
            return posterior.smoothed_probs
        sightings = jnp.einsum("stn,stm->nm", posterior.smoothed_probs, jnp.eye(SYMBOLS)[codes])
        counts = posterior.initial_probs.sum(0), posterior.trans_probs.sum(0), sightings
        return tuple(table / table.sum(-1, keepdims=True) for table in counts)

    tables = jax.device_put((model.initial, model.transition, model.emission))
    return lambda: jax.tree.map(np.asarray, compute(*tables, data))


PEERS = {
    "hmmlearn, scaling": partial(hmmlearn, "scaling"),
    "hmmlearn, log": partial(hmmlearn, "log"),
    "dynamax": dynamax,
}


def measure(call: Call, warm_ups: int = 1, seconds: float = SECONDS_EACH) -> tuple[float, Any]:
    for _ in range(warm_ups):
        result = call()
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times), result


def check(task: str, model: hmmlib.HMM, data: np.ndarray, mine: Any, theirs: Any) -> None:
    if task == "Viterbi":  # a long sequence has tied paths, so their probabilities are compared
        mine, theirs = (
            [model.log_joint(*pair) for pair in zip(paths.reshape(data.shape), data, strict=True)]
            for paths in (mine, theirs)
        )
    for a, b in zip(mine, theirs, strict=True) if task == "Baum-Welch" else [(mine, theirs)]:
        np.testing.assert_allclose(np.ravel(a), np.ravel(b), rtol=1e-9, atol=1e-8)


def fastest_peer(task: str, model: hmmlib.HMM, data: np.ndarray, mine: Any) -> tuple[float, str]:
    # dynamax raises tiny probabilities to a floor, so it is not right on a model with zeros.
    names = [name for name in PEERS if name != "dynamax" or model.transition.all()]
    if len(model.states) >= 32:
        part = data[:, : data.size // 20] if len(data) == 1 else data[: len(data) // 20]
        trial = {name: measure(PEERS[name](task, model, part), seconds=0)[0] for name in names}
        names = [name for name in names if trial[name] < HOPELESS * min(trial.values())]
    times = []
    for name in names:
        seconds, theirs = measure(PEERS[name](task, model, data))
        check(task, model, data, mine, theirs)
        times.append((seconds, name))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", nargs="+", type=int, default=[2, 8, 64, 256])
    parser.add_argument("--shapes", nargs="+", choices=[*SHAPES, LEFT_TO_RIGHT], default=SHAPES)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    options = parser.parse_args()
    print("| states | sequences × steps | task | hmmlib, ms | fastest peer | its ms | ratio |")
    print("| ---: | ---: | --- | ---: | --- | ---: | ---: |")
    ratios = []
    for shape in options.shapes:
        for states in options.states:
            model, data = problem(states, shape)
            count, steps = data.shape
            for task in options.tasks:
                seconds, mine = measure(ours(task, model, data), WARM_UPS)
                peer_seconds, peer = fastest_peer(task, model, data, mine)
                ratios.append(peer_seconds / seconds)
                print(
                    f"| {states} | {count:,} × {steps:,} | {task} | {seconds * 1e3:.2f} "
                    f"| {peer} | {peer_seconds * 1e3:.2f} | {ratios[-1]:.1f}× |",
                    flush=True,
                )
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}×; worst {min(ratios):.1f}×.")


if __name__ == "__main__":
    main()
