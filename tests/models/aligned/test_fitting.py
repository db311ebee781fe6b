import json
import logging

import numpy as np
import pytest
from embedded_posts import EVENT, SIGNAL, SUSPICIOUS, Made, encoded, fitted, labels, noise
from planted import sentence

from verimodal.core.metrics import auc
from verimodal.models.aligned import fitting, mixing, probes
from verimodal.models.aligned.content import Content
from verimodal.models.aligned.model import Aligned
from verimodal.models.aligned.settings import AlignedSettings
from verimodal.models.base import ModelState


def planted(where, count=300, first=0, every=2):
    """Noise, with the label planted in one kind of evidence."""
    made = []
    for row in range(first, first + count):
        fake, text, picture = row % every == 0, noise([row, 0]), noise([row, 1])
        sign = 1 if fake else -1
        one = Made(fake, text, picture)
        if where == "text":
            one.windows = text + 0.25 * sign * SIGNAL
        elif where == "picture":
            one.pictures = picture + 0.25 * sign * SIGNAL
        elif where == "concepts":
            one.pictures = picture + 0.02 * sign * SUSPICIOUS
        elif where == "agreement" and not fake:
            one.windows = (text + picture) * 0.5**0.5
        elif where == "wording":
            one.text = sentence("fake" if fake else "real", row)
        made.append(one)
    return made


def new_auc(model, made):
    return auc(labels(made), model.score(encoded(made)))


@pytest.mark.parametrize("where", ["text", "picture", "concepts", "agreement", "wording"])
def test_learns_each_kind_of_evidence_from_100_posts(where):
    model, _ = fitted(planted(where, 100))
    assert new_auc(model, planted(where, first=1000)) > 0.9


def test_held_out_scores_of_noise_are_at_chance():
    made = planted("nowhere", 400)
    _, fit = fitted(made)
    assert list(fit.held_out_rows) == list(range(400))
    assert 0.4 < auc(labels(made), fit.held_out_scores) < 0.6


def test_two_percent_of_fakes_are_enough():
    model, _ = fitted(planted("picture", 1000, every=50))
    new = planted("picture", first=2000)
    assert new_auc(model, new) > 0.93
    assert np.mean((model.score(encoded(new)) > 0) == labels(new)) > 0.75


def test_the_concepts_hold_where_probes_only_recognise_events():
    def events(numbers):
        made = []
        for event in numbers:
            look = 0.6 * noise([event, 9])
            look[:, 2] = 0
            for one in planted("concepts", 60, first=event * 60)[event % 2 :: 2]:
                one.pictures, one.windows, one.group = (
                    one.pictures + look,
                    one.windows + look,
                    event,
                )
                made.append(one)
        return made

    made = events(range(8))
    model, fit = fitted(made)
    assert auc(labels(made), fit.held_out_scores) > 0.9
    assert new_auc(model, events(range(8, 28))) > 0.9


def test_data_can_overrule_the_concepts():
    def reversed_concepts(first):
        made = planted("picture", 400, first)
        for row, one in enumerate(made):
            one.pictures = one.pictures + 0.06 * np.sin(row * 1.7) * SUSPICIOUS
        return made

    model, fit = fitted(reversed_concepts(0))
    assert fit.chosen["picture_concepts_log_odds"] < fit.chosen["picture_probe_log_odds"] / 4
    assert new_auc(model, reversed_concepts(1000)) > 0.95


def test_two_events_of_one_class_each_leave_the_prior_alone():
    made = planted("concepts")
    for one in made:
        one.group, one.pictures = int(one.fake), one.pictures + one.fake * EVENT
    model, fit = fitted(made)
    assert fit.chosen["picture_probe_log_odds"] == 0
    assert new_auc(model, planted("concepts", first=1000)) > 0.9


def test_a_single_group_is_validated_within_itself_and_says_so(caplog):
    made = planted("text")
    for one in made:
        one.group = 7
    with caplog.at_level(logging.WARNING):
        model, _ = fitted(made)
    assert "one event or group" in caplog.text
    assert new_auc(model, planted("text", first=1000)) > 0.9


def test_a_viral_picture_counts_once():
    made = planted("picture", 200)
    viral = noise(5) - 0.5 * SIGNAL
    made += [Made(True, noise([6, n]), viral, group=1, weight=1 / 600) for n in range(600)]
    assert new_auc(fitted(made)[0], planted("picture", first=1000)) > 0.95


@pytest.mark.parametrize(("of_fakes", "of_reals"), [(4, 1), (1, 0), (0, 3)])
def test_the_number_of_pictures_is_no_shortcut(of_fakes, of_reals):
    def posts(first):
        made = planted("nowhere", 600, first)
        for row, one in enumerate(made):
            count = of_fakes if one.fake else of_reals
            one.pictures = noise([first + row, 2], count) + 0.3 * EVENT if count else None
        return made

    assert 0.4 < new_auc(fitted(posts(0))[0], posts(1000)) < 0.6


@pytest.mark.parametrize(("where", "missing"), [("text", "pictures"), ("picture", "windows")])
@pytest.mark.parametrize("also_in_training", [False, True])
def test_scores_a_post_that_lacks_a_part(where, missing, also_in_training):
    made, new = planted(where), planted(where, first=1000)
    for one in new + made * also_in_training:
        setattr(one, missing, None)
    model, _ = fitted(made)
    assert np.mean((model.score(encoded(new)) > 0) == labels(new)) > 0.85


def test_the_end_of_a_long_article_counts():
    def articles(first):
        made = planted("text", first=first)
        for row, one in enumerate(made):
            one.windows = np.concatenate([noise([first + row, 3], 2), one.windows])
        return made

    assert new_auc(fitted(articles(0))[0], articles(1000)) > 0.8


def test_batches_do_not_change_the_fit_and_a_sample_of_the_ngrams_is_enough(monkeypatch):
    made = planted("wording")
    whole = fitted(made)[1].held_out_scores
    monkeypatch.setattr(fitting, "_POSTS_AT_ONCE", 7)
    assert fitted(made)[1].held_out_scores == pytest.approx(whole, abs=1e-3)
    monkeypatch.setattr(probes, "_MOST_NGRAMS_HELD", 5000)
    assert auc(labels(made), fitted(made)[1].held_out_scores) > 0.95


def test_a_restored_model_scores_alike_alone_or_in_a_batch_and_holds_no_text():
    made = planted("wording", 100)
    model, _ = fitted(made)
    state, restored = model.state(), Aligned(AlignedSettings())
    values = json.dumps(state.values)
    restored.restore(ModelState(state.arrays, json.loads(values)))
    alone = [restored.score(encoded([one]))[0] for one in made]
    assert alone == list(model.score(encoded(made)))
    assert "shark" not in values
    assert all(array.dtype.kind in "fu" for array in state.arrays.values())


@pytest.mark.parametrize("with_pictures", [True, False])
def test_consistency_tells_a_texts_own_picture_from_another(with_pictures):
    made = planted("agreement")
    for one in [] if with_pictures else made:
        one.pictures = None
    model, _ = fitted(made)
    new = planted("agreement", first=1000)
    values = np.array([model.consistency(Content("", one.windows, one.pictures)) for one in new])
    assert values[~labels(new)].mean() > 0.9 > 0.5 > values[labels(new)].mean()
    assert model.consistency(Content("", None, new[0].pictures)) is None


def test_the_mix_from_a_sample_of_groups_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr(mixing, "_MOST_GROUPS", 100)
    model, _ = fitted(planted("picture", 1000, every=50))
    assert new_auc(model, planted("picture", first=2000)) > 0.93
