import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from verimodal.models.aligned.ngrams import hash_ngrams, ngram_vector
from verimodal.models.aligned.probes import FOLDS, Labelled, Moments
from verimodal.models.aligned.regression import balanced


def test_sums_give_the_ridge_regression_of_the_other_folds():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(200, 6)).astype(np.float32)
    labelled = Labelled(chance.random(200) < 0.2, chance.random(200), np.arange(200) % FOLDS)
    moments = Moments(6)
    moments.add(vectors, labelled)
    probes, rest = moments.solve(), labelled[labelled.folds != 2]
    weights = balanced(rest.is_fake, rest.weights)
    ridge = Ridge(alpha=probes.strengths[0] * weights.sum())
    ridge.fit(vectors[labelled.folds != 2], np.where(rest.is_fake, 1, -1), weights)
    scores = vectors @ probes.slopes[2, :, 0] - probes.centres[2, 0]
    assert scores == pytest.approx(ridge.predict(vectors), abs=1e-5)


def test_ngram_hashes_are_fixed_since_saved_detectors_hold_them():
    assert hash_ngrams("谣").tolist() == [828776520, 2652216473, 2898005185, 3051533110, 3763133614]


def test_ngrams_ignore_case_width_spacing_and_links():
    assert list(hash_ngrams("ＦＡＫＥ  news http://t.co/x1")) == list(hash_ngrams("fake news"))
    assert list(hash_ngrams("fake news")) != list(hash_ngrams("news fake"))


@given(st.text(st.characters(), max_size=30), st.text(max_size=30))
def test_a_text_is_found_at_exactly_the_ngrams_that_it_shares(text, other):
    hashes, vocabulary = hash_ngrams(text), hash_ngrams(other)
    places, _ = ngram_vector(hashes, vocabulary)
    assert set(vocabulary[places]) == set(hashes) & set(vocabulary)


def test_scoring_loads_nothing_heavy():
    code = "import sys, verimodal.models.aligned.model; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "sklearn", "scipy"} & set(loaded)
