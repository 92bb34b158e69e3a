"""The primal Newton optimum of equation 1, against solvers that know nothing of it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.svm import LinearSVC

from softness.core.measures.rank_svm import RankSVM


def problem(seed, count, features):
    random = np.random.default_rng(seed)
    differences = random.normal(size=(count, features))
    noisy_gaps = differences @ random.normal(size=features) + random.normal(size=count)
    return differences * np.sign(noisy_gaps)[:, None], random.random(count) < 0.3


@given(st.integers(0, 10**6), st.integers(1, 80), st.sampled_from([0.01, 1.0, 100.0]))
def test_optimum_matches_a_general_solver(seed, count, c):
    differences, same = problem(seed, count, 8)

    def equation_1(w):
        gaps = differences @ w
        return w @ w / 2 + c * np.sum(np.maximum(0, 1 - gaps[~same]) ** 2) + c * np.sum(gaps[same] ** 2)

    ranking = RankSVM(differences, same, c)
    ours, theirs = ranking.minimise(), minimize(equation_1, np.zeros(8), jac="3-point", tol=1e-10)
    assert ranking.loss(ours) == pytest.approx(equation_1(ours))
    assert equation_1(ours) <= theirs.fun + 1e-9
    assert np.allclose(ours, theirs.x, atol=1e-3)


def test_optimum_without_same_pairs_matches_liblinear():
    differences, _ = problem(0, 600, 117)
    signs = np.resize([1, -1], 600)
    svm = LinearSVC(C=0.5, fit_intercept=False, dual=False, tol=1e-12).fit(differences * signs[:, None], signs)
    assert np.allclose(RankSVM(differences, np.zeros(600, bool), 0.5).minimise(), svm.coef_[0], atol=1e-5)
