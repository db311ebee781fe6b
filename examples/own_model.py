"""Two models from outside the package. docs/compare.md shows how to compare them."""

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from verimodal.core.settings import Settings
from verimodal.features.specs import PlainText
from verimodal.models.base import Learner
from verimodal.models.layers import Classifier, mean_state
from verimodal.models.neural import NeuralModel
from verimodal.models.paper_settings import TunesText
from verimodal.training.head import Head, Output
from verimodal.training.job import Fit
from verimodal.training.schedule import Schedule


class NgramSettings(Settings):
    longest: int = 4


class Ngrams(Learner):
    """Any library will do: fit on the training posts, and give log-odds of being fake."""

    settings_class = NgramSettings

    def features(self):
        return {"text": PlainText()}

    def fit(self, job):
        train, validation = np.flatnonzero(~job.is_validation), np.flatnonzero(job.is_validation)
        counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, self.settings.longest))
        self.pipeline = make_pipeline(counts, LogisticRegression())
        self.pipeline.fit([job.posts.posts[row].text for row in train], job.is_fake[train])
        return Fit(validation, self.score(job.posts.subset(validation)))

    def score(self, posts):
        return self.pipeline.decision_function([post.text for post in posts.posts])


class MeanTokenSettings(TunesText, Schedule):
    learning_rate: float = 0.002


class MeanTokenHead(Head):
    def __init__(self, width):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Dropout(0.2), Classifier(width))

    def forward(self, batch):
        return Output(self.layers(mean_state(batch.tokens, batch.token_mask)))


class MeanToken(NeuralModel):
    """A neural model supplies a head. The cache, the loop and fine-tuning come with it."""

    settings_class = MeanTokenSettings

    def features(self):
        return {"text": self.settings.tokens(self.settings.tune_text)}

    def build_head(self, shapes):
        return MeanTokenHead(shapes["text"][-1])
