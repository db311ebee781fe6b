"""SAFE (Zhou et al. 2020): Text-CNNs on the text and on a caption of the picture, compared."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.specs import Feature, PictureFeature
from verimodal.models.baselines.inputs import OnWordVectors
from verimodal.models.baselines.settings import SafeSettings
from verimodal.models.layers import Classifier, TextCnn, mismatch_loss
from verimodal.models.neural import Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output, label_loss

CAPTION = "caption"
_KERNEL_SIZES = (3, 4)


class _Reader(nn.Module):
    def __init__(self, width: int, settings: SafeSettings) -> None:
        super().__init__()
        self.text_cnn = TextCnn(width, settings.filters, _KERNEL_SIZES)
        self.dropout = nn.Dropout(settings.dropout)
        self.layer = nn.Linear(settings.filters * len(_KERNEL_SIZES), settings.width)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        vector: Tensor = self.layer(self.dropout(self.text_cnn(words, mask)))
        return vector


class SafeHead(Head):
    def __init__(self, settings: SafeSettings, shapes: Shapes) -> None:
        super().__init__()
        self.similarity_weight = settings.similarity_weight
        self.text_reader = _Reader(shapes[TEXT][-1], settings)
        self.caption_reader = _Reader(shapes[CAPTION][-1], settings)
        self.classifier = Classifier(2 * settings.width)

    def forward(self, batch: Batch) -> Output:
        words = batch.pictures[CAPTION]
        text = self.text_reader(batch.tokens, batch.token_mask)[batch.pair_post]
        caption = self.caption_reader(words, words.any(dim=2))[batch.pair_picture]
        cosine = functional.cosine_similarity(text.float(), caption.float())
        log_odds = self.classifier(torch.cat([text, caption], dim=1))
        similarity = batch.mean_by_post((1 + cosine) / 2).clamp(0, 1)
        return Output(batch.mean_by_post(log_odds), similarity)

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        assert output.similarity is not None
        weight = self.similarity_weight
        return {
            "label": (1 - weight) * label_loss(output.log_odds, is_fake),
            "similarity": weight * mismatch_loss(output.similarity, is_fake, batch.has_both),
        }


class Safe(OnWordVectors[SafeSettings]):
    def features(self) -> dict[str, Feature]:
        caption = PictureFeature(kind="caption", encoder=self.settings.captioner)
        return {TEXT: self.settings.tokens("all"), CAPTION: caption}

    def build_head(self, shapes: Shapes) -> Head:
        return SafeHead(self.settings, shapes)
