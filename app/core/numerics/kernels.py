"""Pairwise squared distances, and the kernels made from them."""

from typing import Literal, TypeAlias

import numpy as np

from .arrays import Floats, row_squares

Kernel: TypeAlias = Literal["rbf", "matern"]


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Between centred rows, by one product: quick, but not exact near zero."""
    squares: Floats = first @ second.mT
    squares *= -2
    squares += row_squares(first)[..., :, None]
    squares += row_squares(second)[..., None, :]
    return np.maximum(squares, 0, out=squares)


def similarity(kernel: Kernel, squares: Floats) -> Floats:
    """The Gaussian or the Matérn 3/2 kernel, at squared distances in units of its width."""
    exponents: Floats = 0.5 * squares if kernel == "rbf" else np.sqrt(3 * squares)
    similarities: Floats = np.exp(-exponents)
    if kernel == "matern":
        similarities *= 1 + exponents
    return similarities


def similarity_slope(kernel: Kernel, squares: Floats, similarities: Floats) -> Floats:
    """The derivative of `similarity` by the squared distance."""
    if kernel == "rbf":
        return -0.5 * similarities
    slopes: Floats = -1.5 * similarities / (1 + np.sqrt(3 * squares))
    return slopes


def pair_sums(pair_weights: Floats, rows: Floats) -> Floats:
    """For each column, Σᵢⱼ pair_weightsᵢⱼ (xᵢ − xⱼ)²."""
    totals = pair_weights.sum(axis=0) + pair_weights.sum(axis=1)
    sums: Floats = totals @ rows**2 - 2 * (rows * (pair_weights @ rows)).sum(axis=0)
    return sums
