"""EANN (Wang et al. 2018): a Text-CNN and VGG, trained so that they do not tell the event."""

from collections import Counter

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from verimodal.models.baselines.inputs import SUMMARY, OnWordsAndVgg
from verimodal.models.baselines.settings import EannSettings
from verimodal.models.layers import Classifier, TextCnn, dense
from verimodal.models.neural import Shapes
from verimodal.training.batches import TEXT, Batch
from verimodal.training.head import Head, Output
from verimodal.training.job import TrainingJob

UNKNOWN = -1
_KERNEL_SIZES = (1, 2, 3, 4)


def reverse_gradient(values: Tensor) -> Tensor:
    return 2 * values.detach() - values


class EannHead(Head):
    event_of_row: Tensor

    def __init__(self, settings: EannSettings, shapes: Shapes) -> None:
        super().__init__()
        width = settings.width
        self.words = nn.Linear(shapes[TEXT][-1], width, bias=False)
        self.text_cnn = TextCnn(width, settings.filters, _KERNEL_SIZES)
        self.text_layer = dense(settings.filters * len(_KERNEL_SIZES), width)
        self.picture_layer = dense(shapes[SUMMARY][-1], width)
        self.classifier = nn.Sequential(nn.Dropout(settings.dropout), Classifier(2 * width))
        self.event_classifier = (
            nn.Sequential(dense(2 * width, width), nn.Linear(width, settings.events))
            if settings.event_classifier
            else None
        )

    def forward(self, batch: Batch) -> Output:
        text = self.text_layer(self.text_cnn(self.words(batch.tokens), batch.token_mask))
        picture = self.picture_layer(batch.pictures[SUMMARY])
        joined = torch.cat([text[batch.pair_post], picture[batch.pair_picture]], dim=1)
        log_odds = batch.mean_by_post(self.classifier(joined))
        return Output(log_odds, extras={"joined": batch.mean_by_post(joined)})

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        terms = super().loss_terms(batch, output, is_fake)
        if self.event_classifier is not None:
            guesses = self.event_classifier(reverse_gradient(output.extras["joined"]))
            terms["event"] = functional.cross_entropy(
                guesses, self.event_of_row[batch.rows], ignore_index=UNKNOWN, reduction="none"
            )
        return terms


class Eann(OnWordsAndVgg[EannSettings]):
    def build_head(self, shapes: Shapes) -> Head:
        return EannHead(self.settings, shapes)

    def prepare(self, job: TrainingJob) -> None:
        if self.settings.event_classifier:
            events = number_events(job, self.settings.events)
            self.head.event_of_row = torch.as_tensor(events, device=self.batcher.device)


def number_events(job: TrainingJob, most: int) -> NDArray[np.int64]:
    """The training posts' largest events; where none are named, clusters of their texts."""
    posts, training = job.posts.posts, np.flatnonzero(~job.is_validation).tolist()
    sizes = Counter(posts[row].event for row in training if posts[row].event)
    if len(sizes) > 1:
        numbers = {event: number for number, (event, _) in enumerate(sizes.most_common(most))}
        return np.array([numbers.get(post.event, UNKNOWN) for post in posts], np.int64)

    from sklearn.cluster import MiniBatchKMeans

    events = np.full(len(posts), UNKNOWN, np.int64)
    texts = ((row, job.posts.text(TEXT, row)) for row in training)
    means = {row: words.mean(axis=0) for row, words in texts if words is not None}
    if len(means) >= most:
        clustering = MiniBatchKMeans(most, random_state=job.seed)
        events[list(means)] = clustering.fit_predict(np.stack(list(means.values())))
    return events
