import io
import re

import numpy as np
import pytest
from PIL import Image, ImageOps

from verimodal.core import limits
from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import describe_picture, digest, open_picture

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 60, 3), dtype=np.uint8))


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return ImageRef("picture.jpg", file.getvalue())


def test_every_public_file_decodes_at_its_stated_upright_size(public_data):
    folder = public_data / "image-formats"
    listing = (folder / "SOURCES.md").read_text()
    sizes = {
        n: (int(w), int(h)) for n, w, h in re.findall(r"\| (\S+) \|.*?\| (\d+)x(\d+) ", listing)
    }
    files = list(folder.glob("*/*"))
    assert len(files) == 88
    for path in files:
        ref = ImageRef.from_path(path)
        image, info = open_picture(ref, at_least=100), describe_picture(ref)
        assert (image.mode, (info.width, info.height)) == ("RGB", sizes[path.name])
        assert image.width / image.height == pytest.approx(info.width / info.height, rel=0.02)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_once(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    ref = saved(NOISE, kind, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(ref.content)))
    assert np.array_equal(open_picture(ref), expected)
    assert (describe_picture(ref).width, describe_picture(ref).height) == expected.size


@pytest.mark.parametrize(
    ("image", "kind", "colour"),
    [
        (Image.new("I;16", (4, 4), 0x4040), "PNG", (64, 64, 64)),
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "PNG", (127, 127, 127)),
        (Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "TIFF", (255, 0, 0)),
    ],
)
def test_colours(image, kind, colour):
    assert open_picture(saved(image, kind)).getpixel((1, 1)) == colour


def test_a_crop_keeps_the_least_size_and_changes_the_digest():
    whole = saved(NOISE.resize((1600, 1200)), "JPEG")
    part = ImageRef(whole.name, whole.content, (0, 0, 0.5, 0.25))
    assert open_picture(part).size == (800, 300)
    assert 100 <= min(open_picture(part, at_least=100).size) < 200
    assert digest(part) != digest(whole)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(NOISE, "JPEG").content[:-400], "truncated"),
        (saved(NOISE).content[:20], "truncated"),
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>404</title>", "web page"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video"),
        (saved(NOISE, "EPS").content, "PostScript"),
    ],
    ids=range(6),
)
def test_a_bad_file_says_what_it_is(content, cause):
    with pytest.raises(PictureError, match=f"bad.jpg.*{cause}"):
        open_picture(ImageRef("bad.jpg", content))


@pytest.mark.parametrize("limit", ["MAX_PICTURE_PIXELS", "MAX_PICTURE_BYTES"])
def test_limits_are_refused_from_the_header(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(PictureError, match="over the limit"):
        describe_picture(saved(NOISE))
