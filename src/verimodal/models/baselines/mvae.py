"""MVAE (Khattar et al. 2019): a classifier on a variational autoencoder of text and picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.models.baselines.inputs import SUMMARY, OnWordsAndVgg
from verimodal.models.baselines.settings import MvaeSettings
from verimodal.models.layers import Classifier, dense, mean_state, run_recurrent
from verimodal.models.neural import Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output


class MvaeHead(Head):
    def __init__(self, settings: MvaeSettings, shapes: Shapes) -> None:
        super().__init__()
        width, wide, latent = settings.width, settings.picture_width, settings.latent_width
        self.autoencoder_weight = settings.autoencoder_weight
        self.words = nn.Linear(shapes[TEXT][-1], width, bias=False)
        self.text_lstm = nn.LSTM(width, width, 2, batch_first=True, bidirectional=True)
        self.text_layer = dense(2 * width, width)
        self.picture_layers = dense(shapes[SUMMARY][-1], wide, width)
        self.posterior = nn.Sequential(dense(2 * width, latent), nn.Linear(latent, 2 * latent))
        self.text_seed = dense(latent, width)
        self.text_decoder = nn.LSTM(width, width, 2, batch_first=True)
        self.picture_decoder = nn.Sequential(
            dense(latent, width, wide), nn.Linear(wide, shapes[SUMMARY][-1])
        )
        self.classifier = nn.Sequential(
            dense(latent, 2 * width, width), nn.Dropout(settings.dropout), Classifier(width)
        )

    def forward(self, batch: Batch) -> Output:
        words, mask = self.words(batch.tokens), batch.token_mask
        text = self.text_layer(mean_state(run_recurrent(self.text_lstm, words, mask), mask))
        picture = self.picture_layers(batch.pictures[SUMMARY])
        joined = torch.cat([text[batch.pair_post], picture[batch.pair_picture]], dim=1)
        mean, log_variance = self.posterior(joined).float().chunk(2, dim=1)
        if not self.training:
            return Output(batch.mean_by_post(self.classifier(mean)))

        latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        target = batch.pictures[SUMMARY][batch.pair_picture].detach()
        picture_error = (self.picture_decoder(latent) - target).square().mean(dim=1)
        divergence = (mean.square() + log_variance.exp() - 1 - log_variance).mean(dim=1) / 2
        losses = {
            "text": self._text_loss(batch.mean_by_post(latent), words.detach(), mask),
            "picture": batch.mean_by_post(picture_error * batch.pair_has_picture),
            "divergence": batch.mean_by_post(divergence),
        }
        return Output(batch.mean_by_post(self.classifier(latent)), extras=losses)

    def _text_loss(self, latent: Tensor, words: Tensor, mask: Tensor) -> Tensor:
        """The decoder picks each word out of the batch's words, so no vocabulary is stored."""
        seeds = self.text_seed(latent)[:, None].expand(-1, words.shape[1], -1)
        scores = (self.text_decoder(seeds)[0][mask] @ words[mask].T).float()
        own = torch.arange(len(scores), device=scores.device)
        losses = scores.new_zeros(mask.shape)
        losses[mask] = functional.cross_entropy(scores, own, reduction="none")
        return torch.sum(losses, dim=1) / mask.sum(dim=1).clamp(min=1)

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        rest = {name: self.autoencoder_weight * loss for name, loss in output.extras.items()}
        return super().loss_terms(batch, output, is_fake) | rest


class Mvae(OnWordsAndVgg[MvaeSettings]):
    def build_head(self, shapes: Shapes) -> Head:
        return MvaeHead(self.settings, shapes)
