"""att-RNN (Jin et al. 2017): each word's LSTM state attends over the picture's units."""

import torch
from torch import nn

from verimodal.models.baselines.inputs import SUMMARY, OnWordsAndVgg
from verimodal.models.baselines.settings import AttRnnSettings
from verimodal.models.layers import Classifier, dense, mean_state, run_recurrent
from verimodal.models.neural import Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output


class AttRnnHead(Head):
    def __init__(self, settings: AttRnnSettings, shapes: Shapes) -> None:
        super().__init__()
        width, units = settings.width, settings.picture_width
        self.lstm = nn.LSTM(shapes[TEXT][-1], width, batch_first=True)
        self.picture_layers = dense(shapes[SUMMARY][-1], units, units)
        self.attention = nn.Sequential(dense(width, width), nn.Linear(width, units), nn.Softmax(2))
        self.classifier = nn.Sequential(nn.Dropout(settings.dropout), Classifier(width + units))

    def forward(self, batch: Batch) -> Output:
        mask = batch.token_mask
        states = run_recurrent(self.lstm, batch.tokens, mask)
        units = self.picture_layers(batch.pictures[SUMMARY])[batch.pair_picture]
        weights = mean_state(self.attention(states), mask)[batch.pair_post]
        # A post without text attends to all units alike.
        attended = units * torch.where(batch.pair_has_text[:, None], weights, 1 / units.shape[1])
        joined = torch.cat([mean_state(states, mask)[batch.pair_post], attended], dim=1)
        return Output(batch.mean_by_post(self.classifier(joined)))


class AttRnn(OnWordsAndVgg[AttRnnSettings]):
    def build_head(self, shapes: Shapes) -> Head:
        return AttRnnHead(self.settings, shapes)
