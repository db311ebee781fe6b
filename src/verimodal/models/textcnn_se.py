"""Text-CNNs over BERT's tokens and Swin's regions, joined with the modified SE fusion."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.models.layers import Classifier, TextCnn
from verimodal.models.neural import REGIONS, NeuralModel
from verimodal.models.paper_settings import TextCnnSeSettings
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output


class SeFusion(nn.Module):
    """Eq. 12-17: each modality scores the other's positions, and so weighs its vectors."""

    def __init__(self, text_length: int, text_width: int, regions: int, region_width: int) -> None:
        super().__init__()
        self.text_length = text_length
        self.score_text = nn.Linear(region_width, text_length)
        self.score_image = nn.Linear(text_width, regions)

    def forward(self, tokens: Tensor, mask: Tensor, regions: Tensor) -> Tensor:
        # The tokens beyond the batch's longest text are zeros, so their scores are not needed.
        longest = tokens.shape[1]
        text = (self.score_text(regions)[:, :, :longest] @ tokens).relu().mean(dim=2)
        image = (self.score_image(tokens) @ regions).relu().mean(dim=2) * mask
        return torch.cat([text, functional.pad(image, (0, self.text_length - longest))], dim=1)


class TextCnnSeHead(Head):
    def __init__(self, settings: TextCnnSeSettings, shapes: dict[str, tuple[int, ...]]) -> None:
        super().__init__()
        (text_width,), (regions, region_width) = shapes[TEXT], shapes[REGIONS]
        self.text_cnn = TextCnn(text_width, settings.filters, settings.kernel_sizes)
        self.image_cnn = TextCnn(region_width, settings.filters, settings.kernel_sizes)
        self.fusion = SeFusion(settings.text_length, text_width, regions, region_width)
        self.dropout = nn.Dropout(settings.dropout)
        convolved = 2 * settings.filters * len(settings.kernel_sizes)
        self.classifier = Classifier(convolved + settings.text_length + regions)

    def forward(self, batch: Batch) -> Output:
        posts, pictures, regions = batch.pair_post, batch.pair_picture, batch.pictures[REGIONS]
        joined = torch.cat(
            [
                self.text_cnn(batch.tokens, batch.token_mask)[posts],
                self.image_cnn(regions)[pictures],
                self.fusion(batch.tokens[posts], batch.token_mask[posts], regions[pictures]),
            ],
            dim=1,
        )
        return Output(batch.mean_by_post(self.classifier(self.dropout(joined))))


class TextCnnSe(NeuralModel[TextCnnSeSettings]):
    def build_head(self, shapes: dict[str, tuple[int, ...]]) -> Head:
        return TextCnnSeHead(self.settings, shapes)
