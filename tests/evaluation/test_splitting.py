from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from linked_posts import linked

from verimodal.core.errors import InputError
from verimodal.evaluation.groups import CONTENT, EVERYTHING, Ties
from verimodal.evaluation.splitting import choose_split, cross_validation

START = datetime(2020, 1, 1, tzinfo=UTC)


def own_pictures(count, **columns):
    """Posts of alternating class with a picture each. A column is a function of the row."""
    return [
        {"fake": row % 2 == 0, "pictures": [row]} | {k: v(row) for k, v in columns.items()}
        for row in range(count)
    ]


def assert_sound(posts, links, split, ties=EVERYTHING):
    shared = Ties(posts, links).shared
    assert not shared(split.test, np.r_[split.train, split.validation], ties).any()
    assert not shared(split.validation, split.train, ties).any()
    assert_both_classes(posts, split)


def assert_both_classes(posts, split):
    parts = (split.train, split.validation, split.test)
    assert len(np.unique(np.concatenate(parts))) == sum(map(len, parts))
    for part in parts:
        assert {posts[row].label for row in part} == {"fake", "real"}


@pytest.mark.parametrize("seed", range(3))
def test_pictures_texts_and_events_stay_on_one_side(seed):
    posts, links = linked(
        own_pictures(
            2000,
            pictures=lambda row: [row // 4],
            claim=lambda row: (row + 2) // 4 if row % 16 < 8 else -1,
            event=lambda row: f"e{row // 32}" if row < 640 else None,
        )
    )
    split = choose_split(posts, links, "auto", seed)
    assert_sound(posts, links, split)
    assert (split.kind, split.notes) == ("grouped", ())
    assert len(split.test) == pytest.approx(400, abs=60)
    assert set(split.groups[split.train]).isdisjoint(split.groups[split.validation])


@given(
    st.lists(st.tuples(st.booleans(), *[st.integers(0, 6)] * 3), max_size=40),
    st.sampled_from(["grouped", "random"]),
)
def test_any_table_with_three_posts_of_each_class_splits(rows, kind):
    rows = [*rows, *[(fake, 0, 0, 0) for fake in (True, False) * 3]]
    posts, links = linked(
        {"fake": fake, "pictures": [picture], "claim": claim - 1, "event": "e" * event or None}
        for fake, picture, claim, event in rows
    )
    split = choose_split(posts, links, kind)
    assert_both_classes(posts, split)
    leaks = Ties(posts, links).shared(split.test, split.train, EVERYTHING).any()
    assert kind == "random" or split.notes or not leaks


def test_a_dozen_posts_split_and_fewer_get_a_message():
    posts, links = linked(own_pictures(12))
    assert_sound(posts, links, choose_split(posts, links))
    with pytest.raises(InputError, match="3 fake and 2 real posts"):
        choose_split(*linked(own_pictures(5)))


def test_a_huge_event_stays_in_training():
    posts, links = linked(
        own_pictures(2400, event=lambda row: "storm" if row < 1800 else f"e{row // 20}")
    )
    split = choose_split(posts, links)
    assert_sound(posts, links, split)
    assert set(range(1800)) <= set(split.train)
    assert "'storm' holds 75%" in split.notes[0]


@pytest.mark.parametrize("event", [lambda row: "storm", lambda row: f"class {row % 2}"])
def test_events_that_cannot_be_held_out_are_shared_and_that_is_said(event):
    posts, links = linked(own_pictures(200, event=event, pictures=lambda row: [row % 100]))
    split = choose_split(posts, links)
    assert_sound(posts, links, split, CONTENT)
    assert "events that are also in training" in split.notes[0]


def test_of_two_events_one_is_the_test():
    posts, links = linked(own_pictures(200, event=lambda row: f"e{row // 100}"))
    split = choose_split(posts, links)
    assert len({posts[row].event for row in split.test}) == 1
    assert len(split.test) == 100
    assert_both_classes(posts, split)


def test_events_of_one_class_are_pointed_out():
    posts, links = linked(own_pictures(400, event=lambda row: f"e{row % 20}"))
    split = choose_split(posts, links)
    assert_sound(posts, links, split)
    assert "Every event is of one class" in split.notes[-1]


def test_a_placeholder_in_every_event_does_not_join_them_all():
    posts, links = linked(
        own_pictures(
            1000,
            event=lambda row: f"e{row // 50}",
            pictures=lambda row: [row if row % 50 else 0],
        )
    )
    split = choose_split(posts, links)
    assert_sound(posts, links, split)
    assert len(split.train) > 600
    assert "Left out of training: 16 posts" in split.notes[0]
    for fold in cross_validation(posts, links):
        assert_sound(posts, links, fold)


def test_one_text_on_every_post_still_keeps_pictures_apart():
    posts, links = linked(own_pictures(200, claim=lambda row: 0, pictures=lambda row: [row % 50]))
    split = choose_split(posts, links)
    assert_sound(posts, links, split, ("picture",))
    assert "share texts with training" in split.notes[0]


def test_an_event_with_nearly_all_fakes_does_not_make_the_folds_leak():
    posts, links = linked(
        own_pictures(400, event=lambda row: f"e{row // 40}")
        + [{"fake": True, "event": "video"}] * 3000
    )
    for fold in cross_validation(posts, links):
        assert not Ties(posts, links).shared(fold.test, fold.train, EVERYTHING).any()


def test_rare_fakes_reach_every_part():
    posts, links = linked(own_pictures(500, fake=lambda row: row % 50 == 0))
    assert_sound(posts, links, choose_split(posts, links))


def test_official_test_is_kept_and_validation_is_drawn_by_groups():
    posts, links = linked(
        own_pictures(
            400,
            pictures=lambda row: [row % 100],
            split=lambda row: "test" if row >= 300 else "train",
        )
    )
    split = choose_split(posts, links)
    assert (split.kind, split.test.tolist()) == ("official", list(range(300, 400)))
    assert not Ties(posts, links).shared(split.validation, split.train, CONTENT).any()
    assert_both_classes(posts, split)


@pytest.mark.parametrize(("repeats", "note"), [(10, "10 validation posts"), (100, "drawn anew")])
def test_official_validation_loses_what_it_shares_with_training(repeats, note):
    posts, links = linked(
        own_pictures(
            300,
            pictures=lambda row: [row - 100 if 100 <= row < 100 + repeats else row],
            split=lambda row: ("train", "validation", "test")[row // 100],
        )
    )
    split = choose_split(posts, links)
    assert_sound(posts, links, split)
    assert note in split.notes[0]
    assert len(split.train) + len(split.validation) == 200


def test_time_tests_on_the_latest_posts_and_never_parts_a_date():
    posts, links = linked(
        own_pictures(
            300,
            date=lambda row: START - timedelta(row // 7) if row < 290 else None,
            pictures=lambda row: [row % 100],
        )
    )
    split = choose_split(posts, links, "time")
    assert split.test.tolist() == list(range(63))
    assert not Ties(posts, links).shared(split.validation, split.train, CONTENT).any()
    assert "10 posts without a date" in split.notes[1]


def test_time_moves_its_cut_back_to_reach_both_classes():
    posts, links = linked(
        own_pictures(
            100, date=lambda row: START + timedelta(row), fake=lambda row: row % 2 == 0 or row > 75
        )
    )
    assert choose_split(posts, links, "time").test.min() == 70


def test_random_is_seven_one_two():
    split = choose_split(*linked(own_pictures(1000, pictures=lambda row: [0])), "random")
    assert [len(split.train), len(split.validation), len(split.test)] == [700, 100, 200]


@pytest.mark.parametrize(
    ("kind", "message"),
    [("official", "no split of its own"), ("time", "needs dates"), ("other", "Choose from")],
)
def test_a_split_that_the_data_cannot_give_is_refused(kind, message):
    with pytest.raises(InputError, match=message):
        choose_split(*linked(own_pictures(20)), kind)


@pytest.mark.parametrize(("events", "folds"), [(0, 5), (3, 3), (25, 5)])
def test_folds_test_each_post_once(events, folds):
    posts, links = linked(
        own_pictures(600, event=lambda row: f"e{row * events // 600}" if events else None)
    )
    splits = cross_validation(posts, links)
    assert len(splits) == folds
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(600))
    for split in splits:
        assert_sound(posts, links, split)
