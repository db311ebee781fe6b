from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from copies import EDITS, as_file, photograph

from verimodal.archive import index, search
from verimodal.archive.database import Database
from verimodal.archive.store import Archive
from verimodal.core.post import ImageRef, Post
from verimodal.matching.vectors import quantise

START = datetime(2012, 10, 29, tzinfo=UTC)


def with_picture(picture):
    return Post("query", images=(as_file(picture, 70),))


@pytest.fixture(scope="module")
def filled(tmp_path_factory, extractor, settings):
    archive = Archive(
        tmp_path_factory.mktemp("a"), create=True, extractor=extractor, settings=settings
    )
    archive.add(
        Post(str(n), "old", (as_file(photograph(n)),), "fake", date=START) for n in range(8)
    )
    archive.add(Post("shot", images=(as_file(EDITS["screenshot"](photograph(8))),)))
    return archive


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_is_found_and_a_stranger_is_not(filled, edit):
    [match] = filled.search(with_picture(EDITS[edit](photograph(3))))
    assert (match.id, match.kind, match.picture) == ("3", "picture", 0)
    assert (match.text, match.label, match.date) == ("old", "fake", START)
    assert filled.picture(match.archived_picture) == as_file(photograph(3)).content
    assert filled.search(with_picture(EDITS[edit](photograph(20)))) == []


def test_a_photograph_is_found_inside_an_archived_screenshot(filled):
    assert [match.id for match in filled.search(with_picture(photograph(8)))] == ["shot"]


def test_matches_name_the_picture_of_the_post_past_unreadable_ones(filled, tmp_path):
    broken = ImageRef("broken.jpg", b"nothing"), ImageRef.from_path(tmp_path / "absent.jpg")
    post = Post("", images=(*broken, as_file(photograph(2)), as_file(photograph(5))))
    assert [(m.id, m.picture, m.score) for m in filled.search(post)] == [("2", 2, 1), ("5", 3, 1)]


def test_a_viral_picture_gives_the_earliest_post_and_every_label(archive, monkeypatch):
    files = [as_file(photograph(0), quality) for quality in range(60, 95)]
    day = timedelta(days=1)
    archive.add(
        Post(str(n), "", (files[n % 35],), "fake", date=START + n * day) for n in range(1000)
    )
    oldest = as_file(EDITS["mirrored"](photograph(0)))
    archive.add(Post("origin", "", (oldest,), "real", date=START - 900 * day))
    archive.add(Post("doubt", "", (files[0],)), label="unclear")
    opened, compare = [], search.same_picture
    monkeypatch.setattr(search, "same_picture", lambda *two: opened.append(1) or compare(*two))
    found = {match.id for match in archive.search(with_picture(photograph(0)))}
    assert {"origin", "0", "doubt"} <= found
    assert len(found) == 5 and len(opened) <= 6


def test_a_repeated_search_sees_what_was_added_since(archive):
    query = with_picture(photograph(0))
    archive.add(with_picture(photograph(1)))
    assert archive.search(query) == []
    archive.add(Post("new", images=query.images))
    assert [match.id for match in archive.search(query)] == ["new"]


def test_a_retweet_is_a_text_match_and_a_short_text_is_none(archive):
    claim = "A shark is swimming on the flooded highway"
    archive.add([Post("a", claim), Post("b", "wow")])
    [match] = archive.search(Post("", f"RT @desk: {claim} http://t.co/x"))
    assert (match.id, match.kind, match.picture, match.score) == ("a", "text", None, 1)
    assert archive.search(Post("", "wow")) == []


def test_the_index_is_exact_across_blocks_appends_and_discards(archive):
    vectors = np.random.default_rng(0).normal(size=(700, 32)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with Database(archive.folder).writing() as db:
        for part in np.split(np.arange(700), [1, 300, 310]):
            index.append(db, "claims", dict(zip(part, quantise(vectors[part]), strict=True)))
        index.discard(db, "claims", [*range(256, 512), 3])
        found = index.nearest(db, "claims", vectors, 0.99, 5)
    kept = [row for row in range(700) if row != 3 and not 256 <= row < 512]
    assert [list(own) for own in found] == [[row] if row in kept else [] for row in range(700)]
