"""BERT+MVNN: BERT judges the text, MVNN (Qi et al. 2019) the picture, and their odds are joined."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.specs import Feature, PlainPicture
from verimodal.models.baselines.settings import BertMvnnSettings
from verimodal.models.layers import Attention, Classifier, dense
from verimodal.models.neural import NeuralModel, Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output, label_loss

PIXELS, FREQUENCIES = "pixels", "frequencies"
_FREQUENCY_FILTERS = (32, 64, 128)
_PIXEL_FILTERS = (32, 64, 64, 128)
_TAPPED_SIDE = 4


class Mvnn(nn.Module):
    def __init__(self, settings: BertMvnnSettings, spectra: tuple[int, ...]) -> None:
        super().__init__()
        width, self.side = settings.width, settings.pixel_side
        convolutions = (
            nn.Sequential(nn.Conv1d(*pair, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2))
            for pair in pairwise((spectra[0], *_FREQUENCY_FILTERS))
        )
        flat = _FREQUENCY_FILTERS[-1] * (spectra[1] // 2 ** len(_FREQUENCY_FILTERS))
        self.frequency_branch = nn.Sequential(*convolutions, nn.Flatten(), dense(flat, width))
        self.blocks = nn.ModuleList(_block(*pair) for pair in pairwise((3, *_PIXEL_FILTERS)))
        self.taps = nn.ModuleList(
            nn.Sequential(
                nn.AdaptiveAvgPool2d(_TAPPED_SIDE),
                nn.Flatten(),
                dense(filters * _TAPPED_SIDE**2, width),
            )
            for filters in _PIXEL_FILTERS
        )
        self.gru = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.attention = Attention(width, width // 2)
        self.classifier = nn.Sequential(nn.Dropout(settings.dropout), Classifier(width))

    def forward(self, pixels: Tensor, spectra: Tensor) -> Tensor:
        maps = functional.interpolate(pixels, self.side, mode="area")
        maps, tapped = maps.contiguous(memory_format=torch.channels_last), []
        for block, tap in zip(self.blocks, self.taps, strict=True):
            maps = block(maps)
            tapped.append(tap(maps))
        levels = self.gru(torch.stack(tapped, dim=1).float())[0]
        vectors = torch.cat([self.frequency_branch(spectra)[:, None], levels], dim=1)
        log_odds: Tensor = self.classifier(self.attention.pool(vectors))
        return log_odds


def _block(before: int, after: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, 3, padding=1, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
        nn.Conv2d(after, after, 1),
        nn.MaxPool2d(2),
        nn.ReLU(),
    )


class BertMvnnHead(Head):
    def __init__(self, settings: BertMvnnSettings, shapes: Shapes) -> None:
        super().__init__()
        self.bert = nn.Sequential(nn.Dropout(settings.dropout), Classifier(shapes[TEXT][-1]))
        self.mvnn = Mvnn(settings, shapes[FREQUENCIES])

    def forward(self, batch: Batch) -> Output:
        pictures = self.mvnn(batch.pictures[PIXELS], batch.pictures[FREQUENCIES])
        parts = {
            "text": self.bert(batch.tokens[:, 0]).float(),
            "picture": batch.mean_by_post(pictures[batch.pair_picture]),
        }
        present = _present(batch)
        total = torch.stack([parts[name] * present[name] for name in parts]).sum(dim=0)
        return Output(total / (present["text"] + present["picture"]).clamp(min=1), extras=parts)

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        """Each learns by itself, as late fusion asks."""
        present = _present(batch)
        return {
            name: label_loss(log_odds, is_fake) * present[name]
            for name, log_odds in output.extras.items()
        }


def _present(batch: Batch) -> dict[str, Tensor]:
    has_picture = batch.mean_by_post(batch.pair_has_picture)
    return {"text": batch.token_mask[:, 0].float(), "picture": has_picture}


class BertMvnn(NeuralModel[BertMvnnSettings]):
    def features(self) -> dict[str, Feature]:
        return {
            TEXT: self.settings.tokens(self.settings.tune_text),
            PIXELS: PlainPicture(kind="pixels"),
            FREQUENCIES: PlainPicture(kind="frequencies"),
        }

    def build_head(self, shapes: Shapes) -> Head:
        return BertMvnnHead(self.settings, shapes)
