"""VQA (Antol et al. 2015): the product of an LSTM's last state and the picture."""

import torch
from torch import nn

from verimodal.models.baselines.inputs import SUMMARY, OnWordsAndVgg
from verimodal.models.baselines.settings import WordsAndVggSettings
from verimodal.models.layers import Classifier, dense, last_state, run_recurrent
from verimodal.models.neural import Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output


class VqaHead(Head):
    def __init__(self, settings: WordsAndVggSettings, shapes: Shapes) -> None:
        super().__init__()
        width = settings.width
        self.lstm = nn.LSTM(shapes[TEXT][-1], width, batch_first=True)
        self.picture_layer = nn.Linear(shapes[SUMMARY][-1], width)
        self.classifier = nn.Sequential(
            nn.Dropout(settings.dropout), dense(width, width), Classifier(width)
        )

    def forward(self, batch: Batch) -> Output:
        states = run_recurrent(self.lstm, batch.tokens, batch.token_mask)
        text = last_state(states, batch.token_mask)[batch.pair_post]
        picture = self.picture_layer(batch.pictures[SUMMARY]).tanh()[batch.pair_picture]
        # A missing part is ones, so that the product keeps the other.
        text = torch.where(batch.pair_has_text[:, None], text, 1)
        picture = torch.where(batch.pair_has_picture[:, None], picture, 1)
        return Output(batch.mean_by_post(self.classifier(text * picture)))


class Vqa(OnWordsAndVgg[WordsAndVggSettings]):
    def build_head(self, shapes: Shapes) -> Head:
        return VqaHead(self.settings, shapes)
