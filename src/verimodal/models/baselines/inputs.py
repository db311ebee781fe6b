"""What most baselines read: word vectors without context, and VGG's view of a picture."""

from typing import TypeVar

from verimodal.features.specs import Feature
from verimodal.models.baselines.settings import WordsAndVggSettings
from verimodal.models.neural import NeuralModel, SettingsT
from verimodal.training.batches import TEXT

SUMMARY = "summary"

_S = TypeVar("_S", bound=WordsAndVggSettings)


class OnWordVectors(NeuralModel[SettingsT]):
    """The text is cut below the encoder's first layer, and its layers are left out."""

    def tunes(self, name: str) -> bool:
        return name != TEXT


class OnWordsAndVgg(OnWordVectors[_S]):
    def features(self) -> dict[str, Feature]:
        return {TEXT: self.settings.tokens("all"), SUMMARY: self.settings.picture("summary")}
