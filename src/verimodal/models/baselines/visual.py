"""Visual: one small dense layer on VGG."""

from torch import nn

from verimodal.features.specs import Feature
from verimodal.models.baselines.inputs import SUMMARY
from verimodal.models.baselines.settings import VisualSettings
from verimodal.models.layers import Classifier, dense
from verimodal.models.neural import NeuralModel, Shapes
from verimodal.training.batches import Batch
from verimodal.training.head import Head, Output


class VisualHead(Head):
    def __init__(self, settings: VisualSettings, shapes: Shapes) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout(settings.dropout),
            dense(shapes[SUMMARY][-1], settings.width),
            Classifier(settings.width),
        )

    def forward(self, batch: Batch) -> Output:
        return Output(batch.mean_by_post(self.layers(batch.pictures[SUMMARY])[batch.pair_picture]))


class Visual(NeuralModel[VisualSettings]):
    def features(self) -> dict[str, Feature]:
        return {SUMMARY: self.settings.picture("summary")}

    def build_head(self, shapes: Shapes) -> Head:
        return VisualHead(self.settings, shapes)
