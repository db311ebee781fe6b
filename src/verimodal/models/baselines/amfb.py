"""AMFB (Kumari and Ekbal 2021): attentive recurrent readers, and factorised bilinear pooling."""

from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.specs import Feature
from verimodal.models.baselines.inputs import OnWordVectors
from verimodal.models.baselines.settings import AmfbSettings
from verimodal.models.layers import Attention, Classifier, dense, run_recurrent
from verimodal.models.neural import REGIONS, Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output

_SMOOTHING = 1e-4
"""Keeps the square root's slope finite at zero."""


def bilinear_pooling(first: Tensor, second: Tensor, factors: int) -> Tensor:
    """Multiply two projections, sum each run of `factors`, take the signed root, and normalise."""
    summed = (first * second).float().unflatten(1, (-1, factors)).sum(dim=2)
    return functional.normalize(summed / (summed.abs() + _SMOOTHING).sqrt())


class AmfbHead(Head):
    def __init__(self, settings: AmfbSettings, shapes: Shapes) -> None:
        super().__init__()
        width, fused, self.factors = settings.width, settings.fused_width, settings.factors
        self.lstm = nn.LSTM(shapes[TEXT][-1], width, 2, batch_first=True, bidirectional=True)
        self.gru = nn.GRU(shapes[REGIONS][-1], width, batch_first=True, bidirectional=True)
        self.text_attention = Attention(2 * width, width)
        self.picture_attention = Attention(2 * width, width)
        self.text_projection = nn.Linear(2 * width, fused * self.factors)
        self.picture_projection = nn.Linear(2 * width, fused * self.factors)
        self.classifier = nn.Sequential(
            nn.Dropout(settings.dropout), dense(fused, width), Classifier(width)
        )

    def forward(self, batch: Batch) -> Output:
        mask = batch.token_mask
        states = run_recurrent(self.lstm, batch.tokens, mask)
        text = self.text_attention.pool(states, mask) * mask[:, :1]
        picture = self.picture_attention.pool(run_recurrent(self.gru, batch.pictures[REGIONS]))
        fused = bilinear_pooling(
            self.text_projection(text)[batch.pair_post],
            self.picture_projection(picture)[batch.pair_picture],
            self.factors,
        )
        return Output(batch.mean_by_post(self.classifier(fused)))


class Amfb(OnWordVectors[AmfbSettings]):
    def features(self) -> dict[str, Feature]:
        return {TEXT: self.settings.tokens("all"), REGIONS: self.settings.picture("regions")}

    def build_head(self, shapes: Shapes) -> Head:
        return AmfbHead(self.settings, shapes)
