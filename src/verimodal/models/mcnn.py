"""MCNN: text, visual meaning and tampering, their similarity, and attention over them all."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.specs import Feature
from verimodal.models.layers import Attention, BiGru, Classifier, mismatch_loss
from verimodal.models.neural import REGIONS, NeuralModel, Shapes
from verimodal.models.paper_settings import McnnSettings
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output, label_loss

ELA = "ela"


class McnnHead(Head):
    """Its branches are the paper's s^t (text), s^v (meaning), h^v (look) and h^ela (tampering)."""

    def __init__(self, settings: McnnSettings, shapes: Shapes) -> None:
        super().__init__()
        self.settings = settings
        visual, hidden = settings.visual_width, settings.hidden_width
        self.dropout = nn.Dropout(settings.dropout)
        self.text_gru = BiGru(shapes[TEXT][-1], hidden)
        if settings.visual:
            self.region_layer = nn.Linear(shapes[REGIONS][-1], visual)
            self.region_attention = Attention(visual, hidden)
            self.region_gru = BiGru(visual, hidden)
        if settings.tampering:
            self.ela_layer = nn.Linear(shapes[ELA][-1], visual)
        self.shared_layer = nn.Linear(2 * hidden, hidden)
        if settings.visual:
            self.look_projection = nn.Linear(visual, hidden)
        if settings.tampering:
            self.ela_projection = nn.Linear(visual, hidden)
        if settings.fusion == "attention":
            self.fusion_attention = Attention(hidden, hidden)
            self.classifier = Classifier(hidden)
        else:
            self.classifier = Classifier(hidden * (1 + 2 * settings.visual + settings.tampering))

    def forward(self, batch: Batch) -> Output:
        text_states = self.text_gru(batch.tokens, batch.token_mask)
        text = self.shared_layer(self.dropout(text_states))[batch.pair_post]
        picture = {
            name: vectors[batch.pair_picture]
            for name, vectors in self._picture_branches(batch.pictures).items()
        }
        similarity = None
        if self.settings.visual and self.settings.similarity_weight:
            cosine = functional.cosine_similarity(text, picture["picture_meaning"])
            similarity = batch.mean_by_post(torch.sigmoid(cosine))

        branches = torch.stack([text, *picture.values()], dim=1)
        present = torch.stack([batch.pair_has_text, *[batch.pair_has_picture] * len(picture)], 1)
        if self.settings.fusion != "attention":
            log_odds = self.classifier((present[:, :, None] * branches).flatten(1))
            return Output(batch.mean_by_post(log_odds), similarity)
        attention = self.fusion_attention(branches, present)
        log_odds = self.classifier((attention[:, :, None] * branches).sum(dim=1))
        shares = zip(["text", *picture], batch.mean_by_post(attention).T, strict=True)
        return Output(batch.mean_by_post(log_odds), similarity, dict(shares))

    def _picture_branches(self, pictures: dict[str, Tensor]) -> dict[str, Tensor]:
        branches = {}
        if self.settings.visual:
            regions = self.region_layer(pictures[REGIONS]).relu()
            # Scaled by their number, so that even attention leaves the regions as they are.
            weights = self.region_attention(regions) * regions.shape[1]
            states = self.region_gru(regions * weights[:, :, None])
            branches["picture_meaning"] = self.shared_layer(self.dropout(states))
            branches["picture_look"] = self.look_projection(regions.mean(dim=1))
        if self.settings.tampering:
            branches["tampering"] = self.ela_projection(self.ela_layer(pictures[ELA]).relu())
        return branches

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        """Eq. 18."""
        if output.similarity is None:
            return super().loss_terms(batch, output, is_fake)
        beta = self.settings.similarity_weight
        return {
            "label": (1 - beta) * label_loss(output.log_odds, is_fake),
            "similarity": beta * mismatch_loss(output.similarity, is_fake, batch.has_both),
        }


class Mcnn(NeuralModel[McnnSettings]):
    def features(self) -> dict[str, Feature]:
        settings = self.settings
        features: dict[str, Feature] = {TEXT: settings.tokens(settings.tune_text)}
        if settings.visual:
            features[REGIONS] = settings.picture("regions")
        if settings.tampering:
            features[ELA] = settings.picture("ela")
        return features

    def build_head(self, shapes: Shapes) -> Head:
        return McnnHead(self.settings, shapes)
