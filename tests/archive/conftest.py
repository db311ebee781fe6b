import pytest

from verimodal.archive.store import Archive
from verimodal.features.extractor import Extractor
from verimodal.matching.settings import MatchSettings


@pytest.fixture(scope="session")
def extractor():
    return Extractor(precision="float32")


@pytest.fixture(scope="session")
def settings(encoders):
    return MatchSettings(picture_encoder=encoders["dinov2"], claim_encoder=encoders["bert"])


@pytest.fixture
def archive(tmp_path, extractor, settings):
    return Archive(tmp_path / "archive", create=True, extractor=extractor, settings=settings)
