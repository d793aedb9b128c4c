"""LASSO and FastICA as a careful user would write them for NumPy or CuPy, in single precision, with problems."""

import math
from typing import Any

Array = Any

LAMBDA_RATIO = 0.05
GAP_TOLERANCE = 1e-6


def gaussian(numpy: Any, seed: int, *shape: int) -> Array:
    parts = numpy.random.default_rng(seed).standard_normal((*shape, 2), numpy.float32)
    return parts.view(numpy.complex64)[..., 0]


def sparse_problem(numpy: Any, rows: int, columns: int) -> tuple[Array, Array]:
    a, x = gaussian(numpy, 1, rows, columns), gaussian(numpy, 2, columns)
    x[numpy.random.default_rng(3).permutation(columns)[rows // 10 :]] = 0
    return a, a @ x + gaussian(numpy, 4, rows) / 10


def mixed_qpsk(numpy: Any, channels: int, samples: int) -> Array:
    symbols = numpy.array([1, 1j, -1, -1j], numpy.complex64)
    return (
        gaussian(numpy, 5, channels, channels)
        @ symbols[numpy.random.default_rng(6).integers(4, size=(channels, samples))]
    )


def lasso(xp: Any, a: Array, y: Array) -> Array:
    """With the same restarts as ours, and likewise two products for each step and its duality gap."""

    def adjoint(vector: Array) -> Array:
        return (vector.conj() @ a).conj()

    probe, norm = xp.ones(a.shape[1], a.dtype), math.sqrt(a.shape[1])
    for _ in range(12):
        probe = adjoint(a @ (probe / norm))
        norm = float(xp.linalg.norm(probe))
    step, pull = 1 / (1.1 * norm), adjoint(y)
    weight, energy = LAMBDA_RATIO * float(xp.abs(pull).max()), float(xp.vdot(y, y).real) / 2
    x = ahead = xp.zeros_like(pull)
    ahead_pull, t = pull, 1.0
    for _ in range(10_000):
        moved = ahead + step * ahead_pull
        new = moved * xp.maximum(1 - weight * step / xp.maximum(xp.abs(moved), 1e-30), 0)
        residual = y - a @ new
        new_pull = adjoint(residual)
        sums = [xp.abs(new_pull).max(), xp.abs(new).sum(), xp.vdot(residual, residual).real / 2]
        sums += [xp.vdot(residual, y).real, xp.vdot(ahead - new, new - x).real]
        largest, size, misfit, overlap, slope = xp.stack(sums).tolist()
        scale = min(1, weight / largest)
        if misfit + weight * size - scale * overlap + scale**2 * misfit <= GAP_TOLERANCE * energy:
            return new
        t = 1 if slope > 0 else t
        next_t = (1 + math.sqrt(1 + 4 * t * t)) / 2
        momentum = (t - 1) / next_t
        ahead, ahead_pull = new + momentum * (new - x), new_pull + momentum * (new_pull - pull)
        x, pull, t = new, new_pull, next_t
    return x


def fast_ica(xp: Any, mixtures: Array) -> Array:
    count = mixtures.shape[1]
    centred = mixtures - mixtures.mean(axis=1, keepdims=True)
    values, vectors = xp.linalg.eigh(centred @ centred.conj().T / count)
    z = (vectors / xp.sqrt(values))[:, ::-1].conj().T @ centred
    pseudo, w = z @ z.T / count, xp.eye(len(z), dtype=xp.complex128)
    for _ in range(200):
        y = w.conj().T.astype(z.dtype) @ z
        g = 1 / (0.1 + y.real**2 + y.imag**2)
        y *= g
        slopes, squares = 0.1 * xp.einsum("ij,ij->i", g, g), -xp.einsum("ij,ij->i", y, y).conj()
        new = (z @ xp.conjugate(y, out=y).T - slopes * w - squares * (pseudo @ w.conj())) / count
        values, vectors = xp.linalg.eigh(new.conj().T @ new)
        new, old = new @ (vectors / xp.sqrt(values)) @ vectors.conj().T, w
        w = new
        if float((1 - xp.abs((new.conj() * old).sum(axis=0))).max()) < 1e-8:
            break
    return w.conj().T.astype(z.dtype) @ z


def mismatch_of_sources(numpy: Any, ours: Array, theirs: Array) -> float:
    """0 when each of ours is one of theirs, whatever their order and phases."""
    return float(1 - (numpy.abs(ours @ theirs.conj().T) / ours.shape[1]).max(axis=1).min())
