"""MCNN: text, visual meaning and tampering, their similarity, and attention over them all."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.specs import Feature, PictureFeature
from verimodal.models.layers import Attention, BiGru, Classifier
from verimodal.models.neural import REGIONS, NeuralModel
from verimodal.models.paper_settings import McnnSettings
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output, label_loss

ELA = "ela"
BRANCHES = ("text", "picture_meaning", "picture_look", "tampering")
"""The paper's s^t, s^v, h^v and h^ela."""


class McnnHead(Head):
    def __init__(self, settings: McnnSettings, shapes: dict[str, tuple[int, ...]]) -> None:
        super().__init__()
        visual, hidden = settings.visual_width, settings.hidden_width
        self.similarity_weight = settings.similarity_weight
        self.dropout = nn.Dropout(settings.dropout)
        self.text_gru = BiGru(shapes[TEXT][-1], hidden)
        self.region_layer = nn.Linear(shapes[REGIONS][-1], visual)
        self.region_attention = Attention(visual, hidden)
        self.region_gru = BiGru(visual, hidden)
        self.ela_layer = nn.Linear(shapes[ELA][-1], visual)
        self.shared_layer = nn.Linear(2 * hidden, hidden)
        self.look_projection = nn.Linear(visual, hidden)
        self.ela_projection = nn.Linear(visual, hidden)
        self.fusion_attention = Attention(hidden, hidden)
        self.classifier = Classifier(hidden)

    def forward(self, batch: Batch) -> Output:
        text_states = self.text_gru(batch.tokens, batch.token_mask)
        text = self.shared_layer(self.dropout(text_states))[batch.pair_post]
        picture = self._picture_branches(batch.pictures)[batch.pair_picture]
        similarity = torch.sigmoid(functional.cosine_similarity(text, picture[:, 0]))

        branches = torch.cat([text[:, None], picture], dim=1)
        present = torch.stack([batch.pair_has_text, *[batch.pair_has_picture] * 3], dim=1)
        attention = self.fusion_attention(branches, present)
        log_odds = self.classifier((attention[:, :, None] * branches).sum(dim=1))
        return Output(
            log_odds=batch.mean_by_post(log_odds),
            similarity=batch.mean_by_post(similarity),
            attention=dict(zip(BRANCHES, batch.mean_by_post(attention).T, strict=True)),
        )

    def _picture_branches(self, pictures: dict[str, Tensor]) -> Tensor:
        regions = self.region_layer(pictures[REGIONS]).relu()
        # Scaled by their number, so that even attention leaves the regions as they are.
        weights = self.region_attention(regions) * regions.shape[1]
        meaning = self.shared_layer(self.dropout(self.region_gru(regions * weights[:, :, None])))
        look = self.look_projection(regions.mean(dim=1))
        tampering = self.ela_projection(self.ela_layer(pictures[ELA]).relu())
        return torch.stack([meaning, look, tampering], dim=1)

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        """Eq. 18. A fake post should have a low similarity, where it has two parts to compare."""
        assert output.similarity is not None
        has_both = batch.mean_by_post((batch.pair_has_text & batch.pair_has_picture).float())
        mismatch = functional.binary_cross_entropy(output.similarity, 1 - is_fake, reduction="none")
        return {
            "label": (1 - self.similarity_weight) * label_loss(output.log_odds, is_fake),
            "similarity": self.similarity_weight * mismatch * has_both,
        }


class Mcnn(NeuralModel[McnnSettings]):
    def features(self) -> dict[str, Feature]:
        ela = PictureFeature(kind="ela", encoder=self.settings.image_encoder)
        return {**super().features(), ELA: ela}

    def build_head(self, shapes: dict[str, tuple[int, ...]]) -> Head:
        return McnnHead(self.settings, shapes)
