"""A detector's description of itself, stored as manifest.json."""

from typing import Annotated, Any

from pydantic import Field

from verimodal.core.settings import Settings
from verimodal.features.specs import Feature
from verimodal.training.calibration import Calibration

FORMAT = "verimodal-detector"
FORMAT_VERSION = 1

Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class TrainingSummary(Settings):
    data: str
    """What the posts were, in words."""
    posts: int
    fakes: int
    with_text: int
    with_picture: int
    distinct_pictures: int
    groups: int
    split: str
    seed: int
    chosen: dict[str, float]
    history: list[dict[str, float]]
    warnings: list[str]


class Figure(Settings):
    """A figure measured on posts that the detector did not learn from."""

    name: str
    value: float
    interval: tuple[float, float] | None = None


class Manifest(Settings):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    made_with: str
    model: str
    settings: dict[str, Any]
    features: dict[str, Feature]
    """With each encoder's revision."""
    calibration: Calibration
    training: TrainingSummary
    figures: list[Figure] = []
    figures_method: str = ""
    """Which posts the figures were measured on."""
    failed_its_test: bool = False
    """Whether the test posts failed to show it better than chance, whatever validation said."""
    limits: list[str] = []
    says_real: bool = True
    """False where a post without warning signs may still be fake, so none is `likely_real`."""
    reads_screenshots: bool = False
    state: dict[str, Any] = {}
    files: dict[str, Sha256] = {}
    """The checksum of each file of arrays."""

    @property
    def beats_chance(self) -> bool:
        return self.calibration.beats_chance and not self.failed_its_test
