import io

import numpy as np
import pytest
from PIL import Image

from verimodal.core.post import ImageRef, Post
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.features.torch_runtime import TorchRuntime

TEXTS = ["shark on the street", "a dog in blue water", "breaking news", "the flood is a hoax " * 30]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VERIMODAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def picture():
    def make(seed, size=(120, 90), kind="JPEG"):
        cells = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
        file = io.BytesIO()
        Image.fromarray(cells).resize(size).save(file, kind)
        return ImageRef(f"picture-{seed}", file.getvalue())

    return make


@pytest.fixture
def posts(picture):
    return [Post(str(row), text, (picture(row),)) for row, text in enumerate(TEXTS)]


@pytest.fixture(scope="session")
def features(encoders):
    return {
        "tokens": TextFeature(kind="tokens", encoder=encoders["bert"], length=20, cleaning="paper"),
        "sentence": TextFeature(kind="sentence", encoder=encoders["bert"], length=20),
        "windows": TextFeature(kind="aligned", encoder=encoders["siglip"], length=256),
        "swin": PictureFeature(kind="regions", encoder=encoders["swin"]),
        "resnet": PictureFeature(kind="regions", encoder=encoders["resnet"]),
        "ela": PictureFeature(kind="ela", encoder=encoders["resnet"]),
        "instance": PictureFeature(kind="instance", encoder=encoders["dinov2"]),
        "aligned": PictureFeature(kind="aligned", encoder=encoders["siglip"]),
    }


@pytest.fixture
def pair(features):
    return {name: features[name] for name in ("tokens", "resnet")}


@pytest.fixture
def encoded_items(monkeypatch):
    """The size of every batch that an encoder runs on from here on."""
    sizes, run = [], TorchRuntime.run

    def counting(self, batch, *others, **options):
        sizes.append(len(batch))
        return run(self, batch, *others, **options)

    monkeypatch.setattr(TorchRuntime, "run", counting)
    return sizes
