import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verimodal.data.splits import connect, deal, group_folds


def test_connect_follows_chains_and_leaves_keyless_rows_alone():
    assert connect([["a"], ["b"], [], ["c"], ["b", "a"], []]).tolist() == [0, 0, 1, 2, 0, 3]


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=1), st.integers(0, 9))
def test_no_group_is_parted(rows, seed):
    groups, is_fake = (np.array(column) for column in zip(*rows, strict=True))
    folds = group_folds(groups, is_fake, 4, seed)
    assert set(folds) <= {0, 1, 2, 3}
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) > 1 or len(set(groups)) == 1


@pytest.mark.parametrize("fake_share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("group_count", [300, 3000])
def test_each_part_gets_its_share_of_each_class(fake_share, group_count):
    random = np.random.default_rng(0)
    groups, is_fake = random.integers(group_count, size=5000), random.random(5000) < fake_share
    parts = deal(groups, is_fake, (0.7, 0.1, 0.2), seed=0)
    for members in (is_fake, ~is_fake):
        assert np.bincount(parts[members]) / members.sum() == pytest.approx(
            (0.7, 0.1, 0.2), abs=0.03
        )


def test_the_seed_decides_and_joining_two_groups_moves_few_rows():
    groups, is_fake = np.arange(1000), np.arange(1000) % 2 == 0
    folds = group_folds(groups, is_fake, 5, seed=0)
    assert np.mean(folds == group_folds(groups, is_fake, 5, seed=1)) < 0.3
    groups[500] = 2
    assert np.sum(folds != group_folds(groups, is_fake, 5, seed=0)) <= 6


def test_folds_of_seed_zero_never_change():
    """Published figures rest on them."""
    folds = group_folds(np.arange(400), np.arange(400) % 2 == 0, 5, seed=0)
    assert folds[:12].tolist() == [2, 1, 0, 0, 3, 4, 2, 3, 2, 4, 3, 0]
