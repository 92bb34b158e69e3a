"""Pressing a plan's pieces from any side, by a lattice of springs that shares nothing with the product's model."""

import itertools

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import splu

MODULI, CELL = {"felt": 0.2, "card": 500, "foam": 0.025}, 3.0


def sinkings(plan, axis, places):
    """Mm a newton at each place on the shape's far side along the axis. Its near side is held."""
    counts = np.rint(plan.stack.size / CELL).astype(int)
    x, y = (np.indices(3 * counts[:2]) + 0.5) * CELL / 3
    fine = np.zeros((*x.shape, counts[2]))
    for piece in plan.pieces:
        fine[shapely.contains_xy(piece.finished, x, y), int(piece.z[0] / CELL + 0.01)] = MODULI[piece.material]
    blocks = fine.reshape(counts[0], 3, counts[1], 3, -1)
    # A sliver of card does not make a cell rigid, but a thin rib does bear.
    moduli = np.maximum(np.median(blocks, axis=(1, 3)), blocks.clip(max=0.2).mean(axis=(1, 3))).ravel() + 1e-5
    cells, rows, rates = np.argwhere(np.ones(counts)), [], []
    for step in (each for each in itertools.product((-1, 0, 1), repeat=3) if each > (0, 0, 0) and 0 in each):
        first = np.flatnonzero(((cells + step >= 0) & (cells + step < counts)).all(axis=1))
        second = np.ravel_multi_index((cells[first] + step).T, counts)
        between = sparse.eye_array(len(cells), format="csr")
        rows.append(sparse.kron(between[second] - between[first], np.array([step]) / np.linalg.norm(step)))
        rates.append(0.4 * CELL * 2 / (1 / moduli[first] + 1 / moduli[second]))
    stretch = sparse.vstack(rows)
    solid = (moduli > 0.01).reshape(counts)
    passed = np.cumsum(solid, axis)
    is_far = (solid & (passed == solid.sum(axis, keepdims=True))).ravel()
    free = np.flatnonzero(np.repeat((passed > solid).ravel() | (is_far & (cells[:, axis] > 0)), 3))
    stiffness = (stretch.T @ sparse.diags_array(np.concatenate(rates)) @ stretch).tocsc()[free][:, free]
    loads = np.zeros((len(places), len(cells), 3))
    for load, place in zip(loads, places, strict=True):
        across = np.delete((cells + 0.5) * CELL - place, axis, axis=1)
        under = is_far & (np.linalg.norm(across, axis=1) <= 5)
        load[under, axis] = 1 / under.sum()
    loads = loads.reshape(len(places), -1)[:, free].T
    solver = splu(stiffness, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return (loads * solver.solve(loads)).sum(axis=0)
