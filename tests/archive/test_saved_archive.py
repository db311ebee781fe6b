"""An archive of format 1, as users have them on disk. Never write this fixture again."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from copies import EDITS, as_file, photograph

from verimodal.archive.store import Archive
from verimodal.core.post import Post

FIXTURE = Path(__file__).parents[1] / "fixtures" / "archive-v1"


@pytest.fixture
def saved(tmp_path, extractor):
    return Archive(shutil.copytree(FIXTURE, tmp_path / "copy"), extractor=extractor)


def found(archive, text=""):
    post = Post("", text, (as_file(EDITS["mirrored and cropped"](photograph(0))),))
    return [(match.id, match.kind) for match in archive.search(post)]


def test_it_opens_whole(saved, tmp_path):
    first, second, third = saved.list()
    assert first.model_dump(exclude={"pictures"}) == {
        "id": "1",
        "text": "A shark is swimming on the flooded highway",
        "label": "fake",
        "date": datetime(2012, 10, 29, 8, 30, tzinfo=UTC),
        "source": "example",
        "event": "storm",
        "note": "A montage",
    }
    assert (second.label, second.pictures[:1]) == ("unclear", first.pictures)
    assert (third.text, third.label, third.pictures) == ("市议会今天通过了新的预算", None, [])
    assert [saved.picture(digest)[:2] for digest in second.pictures] == [b"\xff\xd8"] * 2
    assert saved.settings.picture_encoder == "facebook/dinov2-small"
    assert saved.add(saved.export(tmp_path / "out").table).unchanged == 1


def test_it_moves_to_other_encoders(saved, settings):
    saved.reindex(settings)
    assert found(saved) == [("1", "picture"), ("2", "picture")]


@pytest.mark.real_encoders
def test_its_index_finds_a_copy_and_a_translation(saved):
    matches = found(saved, "Un tiburón nada por la autopista inundada")
    assert matches == [("1", "picture"), ("2", "picture"), ("1", "text")]
    assert saved.search(Post("", "The highway is closed until Friday")) == []
