"""On simulated data: how often the audit flags a shortcut that is not there, and how often a
95% interval holds the true accuracy.

    python benchmarks/audit_false_alarms.py
"""

from datetime import UTC, datetime, timedelta

import numpy as np

from verimodal.core.post import Post
from verimodal.evaluation.intervals import Scorer
from verimodal.evaluation.inventory import Inventory
from verimodal.evaluation.shortcuts import find_shortcuts
from verimodal.matching.links import Links

TRIALS = 200
TRUE_ACCURACY = 0.75


def repeated(random, groups):
    """The group of each post. A few groups are far larger than the rest, as with reposts."""
    return np.repeat(np.arange(groups), random.geometric(0.25, groups))


def false_alarms(random, groups, fake_share):
    """Every fact is the same within a group, and has nothing to do with the group's label."""
    originals = [
        Post(
            str(number),
            text="a" * random.integers(20, 200),
            label="fake" if random.random() < fake_share else "real",
            source=str(random.integers(6)),
            date=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(int(random.integers(300))),
        )
        for number in range(groups)
    ]
    group = repeated(random, groups)
    links = Links([()] * len(group), [()] * len(group), group)
    found = find_shortcuts(Inventory([originals[number] for number in group], links))
    return [shortcut.flagged for shortcut, _ in found]


def interval_holds(random, groups):
    group = repeated(random, groups)
    is_fake, right = random.random(groups) < 0.5, random.random(groups) < TRUE_ACCURACY
    scorer = Scorer(is_fake[group], (is_fake == right)[group] * 1.0)
    low, high = scorer.estimate(group, seed=0).intervals.accuracy
    return low <= TRUE_ACCURACY <= high


if __name__ == "__main__":
    random = np.random.default_rng(0)
    for groups, fake_share in ((30, 0.5), (100, 0.5), (300, 0.05)):
        flags = [flag for _ in range(TRIALS) for flag in false_alarms(random, groups, fake_share)]
        print(f"{groups} groups, {fake_share:.0%} fake: {sum(flags)} of {len(flags)} facts flagged")
    for groups in (10, 100):
        held = np.mean([interval_holds(random, groups) for _ in range(TRIALS // 2)])
        print(f"{groups} groups: the interval holds the true accuracy {held:.0%} of the time")
