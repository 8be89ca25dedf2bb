"""The Kalman filter's forward pass and the smoother's backward pass.

Each loop is written once. It runs as it stands on short input, and compiled on long input.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

COMPILE_FROM = 50_000  # steps; on fewer, Python is done about as soon as numba has loaded


class Forward(NamedTuple):
    means: Array
    covariances: Array
    log_likelihood: float


def forward(mean: Array, cov: Array, F: Array, Q: Array, H: Array, R: Array, z: Array) -> Forward:
    """Filter the readings z (time × sensor, NaN where missing), from the belief at t = 1."""
    seen = ~np.isnan(z)
    # A missing reading becomes a reading of 0 from a sensor that looks at nothing.
    Hs = H * seen[:, :, None]
    Rs = np.where(seen[:, :, None] & seen[:, None, :], R, np.eye(len(R)))
    means, covs, surprises, spreads = _for_length(_filter, len(z))(
        mean.copy(), cov.copy(), F.copy(), Q.copy(), Hs, Rs, np.where(seen, z, 0.0)
    )
    distances = np.sum(surprises * np.linalg.solve(spreads, surprises[:, :, None])[:, :, 0])
    volumes = np.linalg.slogdet(spreads).logabsdet.sum() + seen.sum() * np.log(2 * np.pi)
    return Forward(means, covs, float(0 - (distances + volumes) / 2))


def backward(means: Array, covs: Array, F: Array, Q: Array) -> tuple[Array, Array]:
    """Smooth the filtered beliefs (Rauch, Tung and Striebel)."""
    moved = F @ covs[:-1]
    predicted = moved @ F.T + Q
    try:
        gains = np.linalg.solve(predicted, moved).mT
    except np.linalg.LinAlgError:  # part of the state is known for certain
        gains = moved.mT @ np.linalg.pinv(predicted, hermitian=True)
    # The belief about X[t], were X[t+1] known to be 0. The loop adds what X[t+1] really is.
    kept = np.eye(len(F)) - gains @ F
    means, covs = means.copy(), covs.copy()
    means[:-1] = (kept @ means[:-1, :, None])[:, :, 0]
    covs[:-1] = kept @ covs[:-1] @ kept.mT + gains @ Q @ gains.mT
    _for_length(_smooth, len(means))(means, covs, np.ascontiguousarray(gains))
    return means, covs


def _filter(
    mean: Array, cov: Array, F: Array, Q: Array, Hs: Array, Rs: Array, z: Array
) -> tuple[Array, Array, Array, Array]:
    steps, size = len(z), len(mean)
    means, covs = np.empty((steps, size)), np.empty((steps, size, size))
    surprises, spreads = np.empty(z.shape), np.empty(Rs.shape)
    identity = np.eye(size)
    for t in range(steps):
        H, R = Hs[t], Rs[t]
        # Condition on the reading. This form of the covariance stays positive despite rounding.
        surprise = z[t] - H.dot(mean)
        shared = cov.dot(H.T)
        spread = H.dot(shared) + R
        gain = shared.dot(np.linalg.inv(spread))
        kept = identity - gain.dot(H)
        mean = mean + gain.dot(surprise)
        cov = kept.dot(cov).dot(kept.T) + gain.dot(R).dot(gain.T)
        means[t], covs[t], surprises[t], spreads[t] = mean, cov, surprise, spread
        # Predict the next state.
        mean = F.dot(mean)
        cov = F.dot(cov).dot(F.T) + Q
    return means, covs, surprises, spreads


def _smooth(means: Array, covs: Array, gains: Array) -> None:
    for t in range(len(gains) - 1, -1, -1):
        gain = gains[t]
        means[t] += gain.dot(means[t + 1])
        covs[t] += gain.dot(covs[t + 1]).dot(gain.T)


def _for_length(loop: Callable[..., Any], steps: int) -> Callable[..., Any]:
    return loop if steps < COMPILE_FROM else _compiled(loop)


@cache
def _compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    import numba

    try:
        return numba.njit(cache=True)(loop)
    except RuntimeError:  # there is no folder in which to keep the machine code
        return numba.njit(loop)
