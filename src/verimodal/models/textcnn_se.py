"""Text-CNNs over BERT's tokens and Swin's regions, joined with the modified SE fusion."""

import torch
from torch import nn

from verimodal.features.specs import Feature
from verimodal.models.fusions import SeFusion, TransformerFusion
from verimodal.models.layers import Classifier, TextCnn
from verimodal.models.neural import REGIONS, NeuralModel, Shapes
from verimodal.models.paper_settings import TextCnnSeSettings
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output


class TextCnnSeHead(Head):
    def __init__(self, settings: TextCnnSeSettings, shapes: Shapes) -> None:
        super().__init__()
        self.text_cnn, self.image_cnn = (
            TextCnn(shapes[name][-1], settings.filters, settings.kernel_sizes)
            if settings.text_cnn and name in shapes
            else None
            for name in (TEXT, REGIONS)
        )
        self.fusion = _fusion(settings, shapes)
        read = [name for name in (TEXT, REGIONS) if name in shapes]
        self.pooled = [] if settings.text_cnn or self.fusion else read
        self.dropout = nn.Dropout(settings.dropout)
        convolved = settings.text_cnn * len(read) * settings.filters * len(settings.kernel_sizes)
        pooled = sum(shapes[name][-1] for name in self.pooled)
        self.classifier = Classifier(convolved + pooled + (self.fusion.width if self.fusion else 0))

    def forward(self, batch: Batch) -> Output:
        posts, pictures, tokens = batch.pair_post, batch.pair_picture, batch.tokens
        parts = []
        if self.text_cnn:
            parts.append(self.text_cnn(tokens, batch.token_mask)[posts])
        if self.image_cnn:
            parts.append(self.image_cnn(batch.pictures[REGIONS])[pictures])
        if self.fusion:
            regions = batch.pictures[REGIONS][pictures]
            parts.append(self.fusion(tokens[posts], batch.token_mask[posts], regions))
        if TEXT in self.pooled:
            parts.append(tokens[posts, 0])
        if REGIONS in self.pooled:
            parts.append(batch.pictures[REGIONS].mean(dim=1)[pictures])
        return Output(batch.mean_by_post(self.classifier(self.dropout(torch.cat(parts, dim=1)))))


def _fusion(settings: TextCnnSeSettings, shapes: Shapes) -> SeFusion | TransformerFusion | None:
    if settings.fusion == "none":
        return None
    (text_width,), (regions, region_width) = shapes[TEXT], shapes[REGIONS]
    if settings.fusion == "se":
        return SeFusion(settings.text_length, text_width, regions, region_width)
    return TransformerFusion(settings.fusion, text_width, region_width, settings.feed_forward)


class TextCnnSe(NeuralModel[TextCnnSeSettings]):
    def features(self) -> dict[str, Feature]:
        settings = self.settings
        features: dict[str, Feature] = {}
        if settings.reads != "picture":
            features[TEXT] = settings.tokens(settings.tune_text)
        if settings.reads != "text":
            features[REGIONS] = settings.picture("regions")
        return features

    def build_head(self, shapes: Shapes) -> Head:
        return TextCnnSeHead(self.settings, shapes)
