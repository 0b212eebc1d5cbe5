"""BallastClassifier, by scikit-learn's own checks and on a graph."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from ballast import BallastClassifier, BallastWarning

pytestmark = pytest.mark.filterwarnings("ignore::ballast.BallastWarning")

MANUAL = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
CANNOT_APPLY = dict(re.findall(r"^\| `(check_\w+)` \| (.*) \|$", MANUAL, re.MULTILINE))


def communities(seed, size=1200):
    """Returns weak features, the truth, the labels of a third of the nodes, and edges that mostly join a class."""
    random = np.random.default_rng(seed)
    truth = random.integers(2, size=size)
    X = random.normal(size=(size, 3))
    X[:, 1] += 0.8 * truth
    ends = np.unique(random.integers(size, size=(2, 8 * size)), axis=1)
    return X, truth, np.where(random.random(size) < 1 / 3, truth, -1), ends[:, (truth[ends[0]] == truth[ends[1]]) | (ends[0] % 10 == 0)]


X, TRUTH, Y, EDGES = communities(1)
HIDDEN = Y == -1


@pytest.fixture(scope="module")
def fitted():
    return BallastClassifier().fit(X, Y, edges=EDGES)


@parametrize_with_checks([BallastClassifier()], expected_failed_checks=lambda _: CANNOT_APPLY, xfail_strict=True)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_edges_help(fitted):
    predicted = fitted.predict(X, edges=EDGES)
    alone = BallastClassifier().fit(X, Y).predict(X)
    assert (predicted == TRUTH)[HIDDEN].mean() > 0.9 > 0.75 > (alone == TRUTH)[HIDDEN].mean()
    assert fitted.score(X, TRUTH, edges=EDGES) == (predicted == TRUTH)[HIDDEN].mean()
    assert fitted.score(X, TRUTH, edges=EDGES[:, 9:]) == (fitted.predict(X, edges=EDGES[:, 9:]) == TRUTH)[HIDDEN].mean()
    assert fitted.feature_importances_.sum() == pytest.approx(1) and fitted.feature_importances_[1] > 0.8


def test_each_form_gives_the_same_model(fitted):
    expected = fitted.predict_proba(X, edges=EDGES)
    adjacency = sparse.csr_array((np.ones(EDGES.shape[1]), EDGES), shape=(len(X), len(X))) > 0
    names = np.array(["no", "yes", -1], dtype=object)[Y]
    for features, labels, edges in (sparse.csr_array(X), Y, adjacency), (X.tolist(), names, EDGES.tolist()):
        again = pickle.loads(pickle.dumps(clone(fitted).fit(features, labels, edges=edges)))
        np.testing.assert_allclose(again.predict_proba(features, edges=edges), expected, atol=1e-5)
    assert list(again.classes_) == ["no", "yes"]


def test_in_a_pipeline():
    pipeline = make_pipeline(PCA(3), BallastClassifier()).fit(X, Y, ballastclassifier__edges=EDGES)
    assert (pipeline.predict(X, edges=EDGES) == TRUTH)[HIDDEN].mean() > 0.9


def test_the_labels_of_fit_reach_its_own_graph_alone():
    fitted = BallastClassifier(tune=False, options={"folds": 2}).fit(X, Y, edges=EDGES)

    def is_fixed(*given, **keywords):
        return (fitted.predict_proba(*given, **keywords)[: len(X)][~HIDDEN].max(axis=1) == 1).all()

    other, _, _, edges = communities(2)
    assert is_fixed(X, EDGES)
    assert is_fixed(np.vstack([X, other]), np.hstack([EDGES, edges + len(X), [[0], [len(X)]]]))
    assert not is_fixed(other, EDGES) and not is_fixed(X, edges) and not is_fixed(X[::-1], EDGES)
    assert is_fixed(other, edges, y=Y)
    amounts = np.c_[X, 1e9 + 1e6 * other[:, 0]]  # which must not hide a change in the other columns
    fitted = clone(fitted).fit(amounts, Y, edges=EDGES)
    assert is_fixed(amounts, EDGES) and not is_fixed(np.c_[other, amounts[:, 3]], EDGES)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_frame_keeps_its_categories(kind):
    colours = np.where((TRUTH == 1) ^ (np.arange(len(X)) % 10 == 0), "red", "blue")
    frame = kind({"label": X[:, 0], "split": colours.tolist()})
    fitted = BallastClassifier().fit(frame, Y)
    assert list(fitted.feature_names_in_) == ["label", "split"] and fitted.feature_importances_[1] > 0.9
    assert fitted.score(frame, TRUTH) > 0.85


def test_minus_one_without_a_graph_may_be_a_class():
    with pytest.warns(BallastWarning) as caught:
        BallastClassifier(tune=False).fit(X, Y)
    assert any("if -1 is a class" in str(warning.message) for warning in caught)


def test_wide_sparse_features_are_counts():
    words = sparse.random_array((len(X), 400), density=0.02, rng=1).tolil()
    words[:, [7]] = TRUTH[:, None]
    fitted = BallastClassifier().fit(words, Y)
    assert fitted.feature_importances_.argmax() == 7
    np.testing.assert_allclose(fitted.predict_proba(words), fitted.predict_proba(words.toarray()))


@pytest.mark.parametrize(
    ("edges", "message"),
    [(None, "fitted with edges"), (EDGES.T, "transpose it"), (EDGES + 1, "from 0 to 1199"), (sparse.eye_array(5), "each of 1200 nodes")],
)
def test_edges_that_will_not_do(fitted, edges, message):
    with pytest.raises(ValueError, match=message):
        fitted.predict(X, edges=edges)
