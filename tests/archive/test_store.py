import hashlib
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from copies import as_file, photograph

from verimodal.archive.indexing import Indexer
from verimodal.archive.store import Archive
from verimodal.core.errors import EncoderError, InputError, PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.data.reading import read
from verimodal.features.extractor import Extractor
from verimodal.matching.settings import MatchSettings

PICTURE = as_file(photograph(0))
DIGEST = hashlib.sha256(PICTURE.content).hexdigest()
SHARK = Post(
    "1",
    "A shark is swimming on the flooded highway",
    (PICTURE,),
    "fake",
    event="sandy",
    date=datetime(2012, 10, 29, 8, 30, tzinfo=UTC),
    source="desk",
)
OTHER = Post("2", "The council voted for the new budget", (as_file(photograph(1)),), "real")


def content_of(archive):
    return (archive.folder / "archive.sqlite").read_bytes()


def pictures_like(archive, post):
    return [match.id for match in archive.search(Post("", images=post.images))]


def test_a_post_outlives_its_files(archive, tmp_path, extractor):
    file = tmp_path / "shark.jpg"
    file.write_bytes(PICTURE.content)
    archive.add(replace(SHARK, images=(ImageRef.from_path(file),)), note="From a 2005 magazine")
    file.unlink()
    moved = Archive(shutil.move(archive.folder, tmp_path / "50% of #1?"), extractor=extractor)
    assert moved.get("1").model_dump() == {
        "id": "1",
        "text": SHARK.text,
        "label": "fake",
        "date": SHARK.date,
        "source": "desk",
        "event": "sandy",
        "note": "From a 2005 magazine",
        "pictures": [DIGEST],
    }
    assert moved.picture(DIGEST) == PICTURE.content
    assert pictures_like(moved, SHARK) == ["1"]


def test_adding_a_post_twice_changes_nothing(archive):
    assert archive.add([SHARK, OTHER, SHARK]).ids == ["1", "2", "1"]
    before = content_of(archive)
    again = archive.add([OTHER, replace(SHARK, label=None)])
    assert (again.added, again.updated, again.unchanged) == (0, 0, 2)
    assert content_of(archive) == before


def test_a_picture_of_many_posts_is_kept_once(archive):
    archive.add(SHARK)
    size = len(content_of(archive))
    archive.add(replace(SHARK, id=f"copy {number}") for number in range(20))
    assert len(archive) == 21
    assert len(content_of(archive)) < size + len(PICTURE.content)


def test_different_posts_with_one_id_are_both_kept(archive):
    namesake = replace(OTHER, id="1")
    first, second = archive.add([SHARK, namesake]).ids
    assert (archive.get(first).text, archive.get(second).text) == (SHARK.text, OTHER.text)
    archive.remove(first)
    assert archive.add(namesake).ids == [second]
    assert len(archive) == 1


def test_a_decision_can_be_recorded_changed_and_undone(archive):
    [name] = archive.add(SHARK, label="unclear", note="Asked the photographer").ids
    states = {archive.state}
    assert archive.add(SHARK).updated == 1
    assert (archive.get(name).label, archive.get(name).note) == ("fake", "Asked the photographer")
    states.add(archive.state)
    archive.decide(name, None)
    assert (archive.get(name).label, archive.get(name).note) == (None, None)
    assert archive.state not in states and len(states) == 2
    with pytest.raises(InputError, match="has no post 'absent'"):
        archive.decide("absent", "real")
    with pytest.raises(InputError, match="Unknown label 'maybe'"):
        archive.add(SHARK, label="maybe")


def test_removal_leaves_no_trace_but_keeps_what_others_share(archive):
    archive.add([SHARK, OTHER, replace(SHARK, id="3")])
    assert archive.remove(["1", "absent"]) == 1
    assert pictures_like(archive, SHARK) == ["3"]
    assert archive.search(Post("", SHARK.text))[0].id == "3"
    archive.remove("3")
    assert b"shark" not in content_of(archive)
    assert PICTURE.content[5000:5100] not in content_of(archive)
    assert pictures_like(archive, SHARK) == []
    assert pictures_like(archive, OTHER) == ["2"]
    with pytest.raises(PictureError, match="has no picture"):
        archive.picture(DIGEST)


def test_unusable_pictures_and_posts_are_reported(archive):
    cut = ImageRef("cut.jpg", PICTURE.content[:900])
    posts = [
        replace(SHARK, images=(cut, PICTURE)),
        Post("b", images=(cut,)),
        Post("c", error="Long."),
    ]
    outcome = archive.add(posts)
    assert (outcome.ids, outcome.skipped) == (["1", None, None], 2)
    assert "Post 1" in outcome.warnings[0] and "cut.jpg" in outcome.warnings[0]
    assert archive.get("1").pictures == [DIGEST]


def test_list_gives_pages_in_the_order_of_adding(archive):
    archive.add(Post(name, "hi") for name in "dcba")
    assert [entry.id for entry in archive.list()] == list("dcba")
    assert [entry.id for entry in archive.list(offset=1, limit=2)] == list("cb")


def test_an_export_reads_back_as_the_same_posts(archive, tmp_path):
    tricky = replace(
        OTHER, id="1", text='=SUM(A1), "quoted"\n第二行', images=(*OTHER.images, PICTURE)
    )
    archive.add([SHARK, tricky])
    archive.add(Post("3", "Nobody knows who took this"), label="unclear")
    done = archive.export(tmp_path / "out")
    posts = read(done.table, labels="required")
    assert [(p.text, p.label, p.date, p.event) for p in posts] == [
        (p.text, p.label, p.date, p.event) for p in (SHARK, tricky)
    ]
    assert archive.add(done.table).unchanged == 2
    assert "Nobody knows" in (tmp_path / "out" / "posts-undecided.csv").read_text()
    with pytest.raises(InputError, match="exists already"):
        archive.export(tmp_path / "out")


def test_reindex_moves_to_another_encoder_with_posts_added_meanwhile(
    archive, settings, tmp_path, monkeypatch
):
    archive.add(SHARK)
    assert archive.encoders.picture.revision
    other = str(shutil.copytree(settings.picture_encoder, tmp_path / "other"))
    encode = Indexer.encode_claims

    def add_in_between(self, claims):
        monkeypatch.undo()
        archive.add(OTHER)
        encode(self, claims)

    monkeypatch.setattr(Indexer, "encode_claims", add_in_between)
    archive.reindex(settings.model_copy(update={"picture_encoder": other}))
    assert archive.settings.picture_encoder == other
    assert (pictures_like(archive, SHARK), pictures_like(archive, OTHER)) == (["1"], ["2"])
    assert archive.search(Post("", OTHER.text))[0].id == "2"


def test_a_failed_reindex_changes_nothing(archive):
    archive.add(SHARK)
    before = content_of(archive)
    with pytest.raises(EncoderError):
        archive.reindex(archive.settings.model_copy(update={"claim_encoder": "no such encoder"}))
    assert content_of(archive) == before


def test_only_the_encoders_that_are_needed_are_loaded(tmp_path, settings):
    absent = MatchSettings(picture_encoder="no such encoder", claim_encoder="no such encoder")
    empty = Archive(tmp_path / "empty", create=True, extractor=Extractor(), settings=absent)
    assert (empty.search(SHARK), len(empty)) == ([], 0)
    half = absent.model_copy(update={"picture_encoder": settings.picture_encoder})
    pictures = Archive(
        tmp_path / "half", create=True, extractor=Extractor("cpu", "float32"), settings=half
    )
    pictures.add(replace(SHARK, text=""))
    assert [match.id for match in pictures.search(SHARK)] == ["1"]


def test_a_missing_archive_is_an_error_and_is_not_made(tmp_path):
    with pytest.raises(InputError, match="no archive at"):
        Archive(tmp_path / "absent")
    assert not list(tmp_path.iterdir())


def test_other_files_are_never_written_among(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="not an archive"):
        Archive(tmp_path, create=True)
    with pytest.raises(InputError, match="Cannot make an archive"):
        Archive(tmp_path / "thesis.txt", create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", r"format 2.*Upgrade"),
        ("PRAGMA application_id = 0", "damaged"),
        ("DROP TABLE about", "damaged"),
        ("UPDATE about SET encoders = '{'", "damaged"),
    ],
)
def test_newer_and_altered_archives_are_refused(archive, change, message):
    with closing(sqlite3.connect(archive.folder / "archive.sqlite", isolation_level=None)) as db:
        db.execute(change)
    with pytest.raises(InputError, match=message):
        Archive(archive.folder, create=True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"not a database" * 100,
        lambda content: content.replace(PICTURE.content[-200:-190], bytes(10)),
    ],
)
def test_a_damaged_file_is_reported(archive, spoil):
    archive.add(SHARK)
    (archive.folder / "archive.sqlite").write_bytes(spoil(content_of(archive)))
    with pytest.raises(InputError, match=r"damaged.*backup"):
        Archive(archive.folder).picture(DIGEST)
