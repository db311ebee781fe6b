from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERIMODAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The public data sets, which are not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are absent")
    return folder


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Folders of tiny random encoders: bert, resnet, swin, vgg, siglip, dinov2 and captioner."""
    from tiny_encoders import build_all

    return build_all(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """A CSV of 60 distinct posts, whose words and colours both follow the label."""
    from planted import write_table

    return write_table(tmp_path_factory.mktemp("posts"))


@pytest.fixture(scope="session")
def detector_folder(table, encoders, tmp_path_factory):
    """A detector of the default model on tiny encoders."""
    from planted import train_tiny

    folder = tmp_path_factory.mktemp("detectors") / "aligned"
    train_tiny(table, "aligned", encoders).save(folder)
    return folder
