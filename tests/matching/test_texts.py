import random

import numpy as np
import pytest

from verimodal.matching import texts

CLAIM = "A shark is swimming on the flooded highway in New Jersey after the storm"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CLAIM, f"RT @someone: {CLAIM} http://t.co/abc123"),
        (CLAIM, f"{CLAIM.upper()}!!! via @desk"),
        (CLAIM, f"Wow. {CLAIM} #sandy"),
        (CLAIM, CLAIM[:-6] + "…"),
        ("Fish &amp; chips cause the floods, they say", "Fish & chips cause the floods, they say"),
        (
            "台风过后有人在高速公路上看到了鲨鱼，请大家转发",
            "//@小明：台风过后有人在高速公路上看到了鲨鱼请大家转发！",
        ),
        ("Акула плывёт по затопленному шоссе", "АКУЛА плывёт по затопленному шоссе!"),
        ("तूफ़ान के बाद सड़क पर शार्क", "RT @desk: तूफ़ान के बाद सड़क पर शार्क"),
    ],
)
def test_near_identical_texts_share_a_cluster(first, second):
    clusters = texts.cluster_texts([first, "The council voted for the new budget", second])
    assert clusters[0] == clusters[2] != clusters[1]
    assert clusters.min() >= 0


def test_words_after_a_link_or_mention_are_kept_in_scripts_without_spaces():
    assert texts.claim_of("http://t.cn/a1台风过后有人看到了鲨鱼") == "台风过后有人看到了鲨鱼"
    assert texts.claim_of("@bbc台风过后有人看到了鲨鱼") == "台风过后有人看到了鲨鱼"


def test_short_generic_texts_link_nothing():
    short = [
        "",
        "wow",
        "wow",
        "So sad #Sandy",
        "So sad #Sandy",
        "http://t.co/abcdefghijklmnopqrstu",
    ]
    assert texts.cluster_texts(short).tolist() == [-1] * 6
    assert not texts.find_known(short, texts.sign(short)[1]).any()


def test_texts_on_one_subject_stay_apart():
    clusters = texts.cluster_texts(
        [CLAIM, "The flooded highway in New Jersey is closed until noon"]
    )
    assert clusters[0] != clusters[1]


def test_copies_are_found_among_many_texts_whatever_their_order():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(2000)]
    originals = [" ".join(chance.choices(words, k=16)) for _ in range(2000)]
    copies = [f"{text} omg" for text in originals]
    clusters = texts.cluster_texts(originals + copies)
    assert np.array_equal(clusters[:2000], clusters[2000:])
    assert len(set(clusters)) == 2000
    assert np.array_equal(texts.cluster_texts((originals + copies)[::-1])[::-1], clusters)
    known = texts.find_known(copies, texts.sign(originals[:1000])[1])
    assert known.tolist() == [True] * 1000 + [False] * 1000


def test_signatures_stay_what_saved_detectors_hold():
    assert texts.sign([CLAIM])[1][0, :8].tobytes().hex() == "534509335c5c7620"


def test_versions_of_one_story_are_retold_but_not_identical():
    story = "a child was taken from the market on Friday and the police want every parent warned"
    posts = [
        f"Please pass this on at once to all your friends: {story}",
        f"{story}, my neighbour told me so and she would never make up such a thing",
        "The council has approved next year's budget for libraries, parks and road repairs",
    ]
    assert len(set(texts.cluster_texts(posts))) == 3
    first, second, other = texts.cluster_texts(posts, retold=True)
    assert first == second != other
