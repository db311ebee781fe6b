import json
import shutil
import subprocess
import sys

import pytest
from copies import EDITS, as_file, photograph
from typer.testing import CliRunner

from verimodal.cli.archive import app
from verimodal.core.errors import EncoderError, InputError, PictureError


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shark.jpg").write_bytes(as_file(photograph(0)).content)
    (tmp_path / "copy.jpg").write_bytes(as_file(EDITS["cropped"](photograph(0))).content)
    (tmp_path / "other.jpg").write_bytes(as_file(photograph(1)).content)
    (tmp_path / "posts.csv").write_text(
        "id,text,image,label,date\n"
        "a,A shark swims on the flooded highway,shark.jpg,fake,2012-10-29\n"
        "b,The council voted for the new budget,,real,2013-01-05\n"
    )

    def invoke(*arguments):
        given = [*arguments, "--archive", "seen"]
        return CliRunner().invoke(app, given, catch_exceptions=False).stdout

    return invoke


@pytest.fixture
def added(run, encoders):
    names = ["--picture-encoder", encoders["dinov2"], "--claim-encoder", encoders["bert"]]
    return json.loads(run("add", "posts.csv", "--float32", "--json", *names))


def test_the_commands_together(run, added):
    assert (added["ids"], added["posts"]) == (["a", "b"], 2)
    assert "Added 0, updated 0, already there 2" in run("add", "posts.csv", "--float32")
    assert "as a, 2012-10-29, fake" in run("search", "--image", "copy.jpg", "--float32")
    assert "searched 2 local posts, not the web" in run(
        "search", "--image", "other.jpg", "--float32"
    )
    assert "Reindexed 2 posts" in run("reindex", "--float32")
    found = json.loads(run("search", "--image", "copy.jpg", "--float32", "--json"))
    assert ([match["id"] for match in found["matches"]], found["searched"]) == (["a"], 2)
    assert json.loads(run("export", "--out", "out.csv", "--json"))["posts"] == 2
    assert "Removed 1 post." in run("remove", "a")
    assert [entry["id"] for entry in json.loads(run("list", "--json"))] == ["b"]
    assert "The council voted" in run("list")


def test_mistakes_change_nothing(run, added, encoders):
    with pytest.raises(InputError, match="no post 'z'"):
        run("remove", "a", "z")
    with pytest.raises(InputError, match="nothing to search for"):
        run("search")
    with pytest.raises(PictureError, match=r"absent\.jpg"):
        run("search", "--image", "absent.jpg")
    with pytest.raises(InputError, match="archive reindex"):
        run("add", "posts.csv", "--claim-encoder", str(shutil.copytree(encoders["bert"], "copy")))
    assert "2 of 2 posts" in run("list")


def test_a_command_that_fails_makes_no_archive(run, tmp_path):
    with pytest.raises(InputError, match="no archive at"):
        run("search", "--text", "A shark swims on the flooded highway")
    with pytest.raises(InputError, match="does not exist"):
        run("add", "absent.csv")
    with pytest.raises(EncoderError):
        run("add", "posts.csv", "--picture-encoder", "no such encoder")
    assert not (tmp_path / "seen").exists()


def test_listing_loads_no_heavy_library(added):
    program = (
        "import sys; from verimodal.archive.store import Archive; Archive('seen').list();"
        "print(*{'cv2', 'torch', 'scipy', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
