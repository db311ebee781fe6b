import errno
import json
import shutil

import pytest

import verimodal
from verimodal.detection import bundle


@pytest.fixture
def folder(detector_folder, tmp_path):
    return shutil.copytree(detector_folder, tmp_path / "detector")


def edit_manifest(folder, **changes):
    file = folder / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def changed(folder):
    """A detector whose every file but one differs from the folder's."""
    detector = verimodal.load(folder).adjusted(prevalence=0.1)
    detector.held_out = type(detector.held_out)(*(a[1:] for a in vars(detector.held_out).values()))
    return detector


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_is_not_a_detector_is_left_alone(folder, tmp_path, name):
    (other := tmp_path / "other").mkdir()
    (other / name).write_text('{"name": "mine"}')
    for target in (other, other / name, other / name / "below"):
        with pytest.raises(verimodal.InputError, match=r"not a detector|is a file"):
            verimodal.load(folder).save(target)
    assert [file.read_text() for file in other.iterdir()] == ['{"name": "mine"}']


def test_replacing_a_detector_keeps_the_users_files_and_none_of_the_old_arrays(folder):
    (folder / "notes.txt").write_text("mine")
    changed(folder).save(folder)
    assert verimodal.load(folder).manifest.calibration.prevalence == 0.1
    assert (folder / "notes.txt").read_text() == "mine"
    assert len(list(folder.glob("*.safetensors"))) == 3


@pytest.mark.parametrize("failing_write", range(4))
def test_a_full_disk_leaves_the_earlier_detector_whole(folder, monkeypatch, failing_write):
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    write, count = bundle._write_file, iter(range(9))

    def fill_disk(target, content):
        if next(count) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(target, content)

    monkeypatch.setattr(bundle, "_write_file", fill_disk)
    with pytest.raises(verimodal.InputError, match="No space"):
        changed(folder).save(folder)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no detector folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "missing or damaged"),
        (lambda folder: next(folder.glob("weights.*")).unlink(), "is missing"),
        (lambda folder: next(folder.glob("weights.*")).write_bytes(b"x"), "checksum"),
        (lambda folder: edit_manifest(folder, format_version=2, new=1), "Upgrade verimodal"),
        (lambda folder: edit_manifest(folder, calibration={}), "calibration"),
        (lambda folder: edit_manifest(folder, files={"weights": "../../x"}), "files.weights"),
        (lambda folder: edit_manifest(folder, model="os:system"), "Unknown model"),
        (lambda folder: edit_manifest(folder, features={}), "damaged"),
        (lambda folder: edit_manifest(folder, model="mcnn", settings={}), "damaged"),
    ],
)
def test_a_damaged_or_newer_detector_gives_a_clear_message(folder, damage, message):
    damage(folder)
    with pytest.raises(verimodal.InputError, match=message):
        verimodal.load(folder)
