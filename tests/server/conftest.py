import pytest
from serving import serving

from verimodal.archive.store import Archive
from verimodal.detection.detector import Detector
from verimodal.features.extractor import Extractor
from verimodal.matching.settings import MatchSettings


@pytest.fixture(scope="session")
def detector(detector_folder):
    return Detector.load(detector_folder, Extractor(cache=False)).adjusted(screenshots=True)


@pytest.fixture
def archive(detector, encoders, tmp_path):
    settings = MatchSettings(picture_encoder=encoders["dinov2"], claim_encoder=encoders["bert"])
    folder = tmp_path / "archive"
    return Archive(folder, create=True, extractor=detector.extractor, settings=settings)


@pytest.fixture
def client(detector, archive):
    with serving(detector, archive) as started:
        yield started
