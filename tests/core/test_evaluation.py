import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from softness.core.labels.pairs import Answer, Pairs
from softness.core.measures.evaluation import evaluate, ndcg


def pairs(*rows):
    return Pairs.from_answers(np.array(rows)[:, :2], np.array(rows)[:, 2])


@given(st.integers(0, 10**6), st.sampled_from([1, 4, 1000]))
def test_ndcg_agrees_with_scikit_learn(seed, distinct_scores):
    random = np.random.default_rng(seed)
    grades, scores = np.r_[random.integers(0, 5, 14), 2.5], random.integers(0, distinct_scores, 15).astype(float)
    assert ndcg(grades, scores) == pytest.approx(ndcg_score([2**grades - 1], [scores]))


def test_figures_of_a_worked_example():
    softness = np.array([0.0, 0.1, 0.5, 1.0, 1.0])
    first = pairs((3, 0, Answer.A), (0, 2, Answer.B), (1, 2, Answer.A), (0, 1, Answer.SAME), (3, 4, Answer.SAME))
    result = evaluate([(first, softness), (pairs((3, 4, Answer.A)), softness)])
    ordered, same = np.array([1, 0.5, -0.4, 0]), np.array([0.1, 0])
    assert result.accuracy == pytest.approx((2 / 3 + 0.5) / 2)
    assert result.pair_accuracy == pytest.approx(2.5 / 4)
    assert (result.same_gap, result.ordered_gap) == pytest.approx((0.05, 0.275))
    assert result.welch_t == pytest.approx((0.05 - 0.275) / np.sqrt(same.var(ddof=1) / 2 + ordered.var(ddof=1) / 4))


def test_figures_that_the_labels_cannot_give_are_none():
    result = evaluate([(pairs((0, 1, Answer.SAME)), np.array([0.0, 1.0]))])
    assert (result.accuracy, result.welch_p, result.same_gap_std, result.same_gap) == (None, None, None, 1)
