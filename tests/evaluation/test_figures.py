import json

import numpy as np
import pytest
from linked_posts import evaluated, linked

from verimodal.core.errors import InputError
from verimodal.evaluation.figures import measure
from verimodal.evaluation.findings import Shortcut
from verimodal.evaluation.groups import fake_labels
from verimodal.evaluation.headline import overlap_in_splits
from verimodal.evaluation.splitting import choose_split, cross_validation


def scored(count, right=0.8, start=0, **columns):
    """Posts of alternating class, of which the first `right` share is called correctly."""
    return [
        {
            "fake": row % 2 == 0,
            "p": 0.9 if (row % 2 == 0) == (row < right * count) else 0.1,
            "pictures": [start + row],
        }
        | {name: value(row) if callable(value) else value for name, value in columns.items()}
        for row in range(count)
    ]


def said(evaluation, words):
    return any(words in warning for warning in evaluation.warnings)


def test_the_headline_leaves_out_what_overlaps_training_and_counts_it():
    result = evaluated(
        scored(100)
        + scored(60, 1, 100, seen="picture text")
        + scored(30, 1, 200, seen="text")
        + scored(10, 1, 300, seen="event")
    )
    assert (result.basis, result.posts, result.accuracy, result.warnings) == ("new", 100, 0.8, [])
    assert dict(result.left_out) == {"total": 100, "picture": 60, "text": 30, "event": 10}
    assert (result.all_posts.posts, result.all_posts.accuracy) == (200, 0.9)
    assert "leaking" in result.all_posts.description
    assert (result.seen_pictures.posts, result.new_pictures.posts) == (60, 140)
    assert result.baselines.picture_lookup.accuracy == 0.5
    assert result.all_posts.baselines.picture_lookup.accuracy == 0.65


def test_with_nothing_new_there_is_no_headline():
    result = evaluated(scored(40, 1, seen="picture"))
    assert (result.accuracy, result.auc, result.all_posts.accuracy) == (None, None, 1)
    assert said(result, "There is no headline figure")


def test_known_events_are_headlined_as_such_when_no_event_is_new():
    result = evaluated(
        scored(50, event="storm", seen="event") + scored(50, 1, 50, seen="picture event")
    )
    assert (result.basis, result.accuracy, result.left_out.total) == ("known_events", 0.8, 50)
    assert said(result, "for known events")
    assert said(result, "too few to resample")


@pytest.mark.parametrize(
    ("claim", "basis"), [(lambda row: 0, "stock_content"), (lambda row: row % 2, "none")]
)
def test_a_text_on_both_classes_is_no_leak_but_a_text_for_each_class_is(claim, basis):
    result = evaluated(scored(40, claim=claim, seen="text"))
    assert result.basis == basis
    assert (result.intervals.accuracy is None) == (basis == "none")


@pytest.mark.parametrize(
    ("kind", "low", "high", "leaks"), [("auto", 0.35, 0.65, False), ("random", 0.98, 1, True)]
)
def test_remembering_pictures_pays_only_under_a_random_split(kind, low, high, leaks):
    posts, links = linked({"fake": row % 100 < 50, "pictures": [row % 100]} for row in range(1000))
    split = choose_split(posts, links, kind)
    memory = {links.pictures[row]: float(posts[row].label == "fake") for row in split.train}
    result = measure(
        [posts[row] for row in split.test],
        [memory.get(links.pictures[row], 0.5) for row in split.test],
        [None] * len(split.test),
        links.subset(split.test),
        overlap_in_splits(posts, links, [split]).subset(split.test),
        training_fake_share=0.5,
        leaking_headline=kind == "random",
    )
    assert low <= result.accuracy <= high
    assert low <= result.baselines.picture_lookup.accuracy <= high
    assert result.inflated == said(result, "This figure leaks") == leaks


def test_a_random_split_that_does_not_leak_has_no_warning():
    assert evaluated(scored(100), leaking_headline=True).warnings == []


def test_folds_pool_into_one_figure():
    posts, links = linked({"fake": row % 2 == 0, "pictures": [row % 50]} for row in range(200))
    overlap = overlap_in_splits(posts, links, cross_validation(posts, links))
    result = measure(
        posts, fake_labels(posts) * 1.0, [None] * 200, links, overlap, training_fake_share=0.5
    )
    assert (result.posts, result.groups, result.accuracy) == (200, 50, 1)


def test_copies_neither_narrow_the_interval_nor_move_the_per_picture_score():
    once = evaluated(scored(100))
    assert once.intervals.accuracy == pytest.approx((0.72, 0.88), abs=0.015)
    assert evaluated(scored(100) * 10).intervals.auc == pytest.approx(once.intervals.auc)
    viral = evaluated(scored(100) + scored(100)[:1] * 400)
    assert (viral.accuracy, viral.per_picture.accuracy) == pytest.approx((0.96, 0.8))


def test_intervals_resample_events_where_there_are_enough():
    result = evaluated(scored(400, event=lambda row: f"e{row // 40}"))
    assert (result.resampled, result.groups) == ("events", 10)
    assert result.intervals.accuracy[0] <= 0.6


def test_few_groups_give_no_interval_and_no_mistakes_give_no_certainty():
    few = evaluated(scored(100, pictures=lambda row: [row % 4]))
    assert few.intervals.accuracy is None
    assert said(few, "There are no intervals")
    assert evaluated(scored(10, right=1)).intervals.accuracy == pytest.approx((0.69, 1), abs=0.01)


def test_auc_within_events_sees_through_recognising_the_event():
    result = evaluated(
        {"fake": (row % 10 == 0) == (row < 100), "p": 0.1 if row < 100 else 0.9, "event": event}
        for row, event in enumerate(["calm"] * 100 + ["wild"] * 100)
    )
    assert (result.auc, result.within_event_auc) == pytest.approx((0.9, 0.5))
    assert [(one.event, one.fakes) for one in result.events] == [("calm", 10), ("wild", 90)]


def test_calling_everything_real_among_rare_fakes_is_useless():
    result = evaluated(
        ({"fake": row < 20, "p": 0.02} for row in range(1000)), training_fake_share=0.02
    )
    assert result.accuracy == result.baselines.majority_class.accuracy == 0.98
    assert (result.average_precision, result.review.precision) == pytest.approx((0.02, 0.02))
    assert result.useless
    assert said(result, "Useless: no better than calling everything real")


def test_a_good_ranking_below_the_threshold_is_told_apart():
    result = evaluated({"fake": row < 20, "p": 0.3 if row < 20 else 0.01} for row in range(1000))
    assert (result.review.posts, result.review.precision, result.review.recall) == (50, 0.4, 1)
    assert said(result, "Its ranking does help")


def test_a_flawless_ranking_of_four_fakes_is_rough_but_not_useless():
    result = evaluated({"fake": row < 4, "p": 0.9 if row < 4 else 0.1} for row in range(200))
    assert not result.useless
    assert result.intervals.auc == pytest.approx((0.7, 1), abs=0.01)
    assert said(result, "only 4 fake posts")


def test_guessing_is_no_better_than_chance():
    random = np.random.default_rng(0)
    result = evaluated(scored(200, p=lambda row: random.random()))
    assert result.useless
    assert said(result, "no better than chance")


@pytest.mark.parametrize(
    ("auc", "flagged", "inflated"), [(0.99, True, True), (0.66, True, False), (0.9, False, False)]
)
def test_a_shortcut_as_good_as_the_detector_discredits_its_figure(auc, flagged, inflated):
    table = Shortcut(name="jpeg_table", description="JPEG", auc=auc, coverage=1, flagged=flagged)
    result = evaluated(scored(100), shortcuts=[table])
    assert result.inflated == said(result, "Do not trust this figure") == inflated


def test_verdicts_are_judged_where_they_are_given():
    result = evaluated(scored(100, verdict=lambda row: "likely_fake" if row < 20 else "uncertain"))
    assert result.verdicts.coverage == 0.2
    assert dict(result.verdicts.likely_fake) == {"posts": 20, "precision": 0.5, "recall": 0.2}
    assert result.verdicts.likely_real.precision is None


@pytest.mark.parametrize(
    ("rows", "posts", "unscored"),
    [
        ([], 0, 0),
        (scored(4, p=None), 0, 4),
        (scored(20, fake=True), 20, 0),
        (scored(1), 1, 0),
        (scored(20) + scored(3, p=None) + scored(2, fake=None), 20, 3),
    ],
)
def test_odd_inputs_give_nulls_and_plain_json(rows, posts, unscored):
    result = evaluated(rows)
    assert (result.posts, result.unscored) == (posts, unscored)
    assert result.warnings
    json.dumps(result.model_dump(), allow_nan=False)


def test_the_budget_is_a_share():
    with pytest.raises(InputError, match="review budget"):
        evaluated(scored(10), budget=5)
