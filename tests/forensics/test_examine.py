import json

import pytest
from forgeries import saved
from PIL import Image
from screenshots import textured_picture

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import describe_picture
from verimodal.forensics import exhibit, noise
from verimodal.forensics.examine import SIGNALS, examine

PICTURE = textured_picture(size=(240, 160))


def by_name(ref, index=0):
    return {finding.signal.name: finding for finding in examine(ref, index)}


def test_only_measured_signals_set_flagged():
    findings = by_name(saved(PICTURE), 3)
    assert list(findings) == [signal.NAME for signal in SIGNALS]
    assert {finding.signal.picture for finding in findings.values()} == {3}
    flags = {name: finding.signal.flagged for name, finding in findings.items()}
    assert flags == dict.fromkeys(flags) | {"copy_move": False}


def test_overlays_are_upright_and_cover_the_whole_picture_despite_a_crop():
    exif = Image.Exif()
    exif[274] = 6
    ref = ImageRef("picture", saved(PICTURE, exif=exif).content, crop=(0, 0, 1, 0.5))
    overlays = [finding.overlay for finding in examine(ref, 0) if finding.overlay]
    assert [(each.mode, each.height / each.width) for each in overlays] == [("RGB", 1.5)] * 4


def test_a_failing_signal_loses_no_other(monkeypatch, caplog):
    monkeypatch.setattr(noise, "noise_levels", lambda exhibit: 1 / 0)
    findings = by_name(saved(PICTURE))
    assert findings["noise"].signal.flagged is None
    assert "failed" in findings["noise"].signal.detail
    assert "noise signal failed on picture" in caplog.text
    assert findings["ela"].overlay


def test_an_unreadable_file_is_an_error():
    with pytest.raises(PictureError, match=r"notes\.jpg"):
        examine(ImageRef("notes.jpg", b"not a picture"), 0)


def test_a_picture_too_large_to_hold_skips_only_the_signals_that_need_every_pixel(monkeypatch):
    monkeypatch.setattr(exhibit, "MOST_PIXELS", 10_000)
    findings = by_name(saved(PICTURE))
    skipped = [name for name, each in findings.items() if "megapixels" in each.signal.detail]
    assert skipped == ["ela", "jpeg_ghosts", "noise"]
    assert findings["copy_move"].signal.flagged is False


@pytest.mark.parametrize("size", [(1, 1), (64, 64), (3, 900), (70_000, 64), (64, 9000)])
def test_odd_shapes_fail_no_signal(size):
    findings = examine(saved(Image.new("RGB", size, "teal"), "PNG"), 0)
    assert not [each.signal for each in findings if each.signal.facts.get("error")]
    assert not any(each.signal.flagged for each in findings)


def test_small_files_of_every_format_fail_no_signal(public_data):
    refs = map(ImageRef.from_path, sorted(public_data.glob("image-formats/*/*")))
    small = [ref for ref in refs if describe_picture(ref).width <= 400]
    assert len(small) > 50
    for ref in small:
        for finding in examine(ref, 0):
            assert "error" not in finding.signal.facts, ref.name
            json.dumps(finding.signal.model_dump(), allow_nan=False)
