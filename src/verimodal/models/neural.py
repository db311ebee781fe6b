"""What all neural models have in common: frozen encoders below one trained head."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from verimodal.core.post import Post
from verimodal.core.result import Region
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Feature, PictureFeature, TextFeature
from verimodal.models.base import Explanation, Model, ModelState
from verimodal.models.occlusion import GRID, strongest_regions, word_weights
from verimodal.models.paper_settings import NeuralSettings
from verimodal.training.batches import TEXT, Batcher, Example
from verimodal.training.head import Head, Output
from verimodal.training.job import Fit, TrainingJob
from verimodal.training.loop import fit_head, score_posts

REGIONS = "regions"

SettingsT = TypeVar("SettingsT", bound=NeuralSettings)


class NeuralModel(Model[SettingsT]):
    head: Head
    batcher: Batcher

    @abstractmethod
    def build_head(self, shapes: dict[str, tuple[int, ...]]) -> Head: ...

    def features(self) -> dict[str, Feature]:
        settings = self.settings
        return {
            TEXT: TextFeature(
                kind="tokens",
                encoder=settings.text_encoder,
                length=settings.text_length,
                cleaning=settings.cleaning,
            ),
            REGIONS: PictureFeature(kind="regions", encoder=settings.image_encoder),
        }

    def fit(self, job: TrainingJob) -> Fit:
        shapes = {name: _shape(feature, job) for name, feature in self.pinned.items()}
        self.batcher = Batcher(shapes, job.extractor.device)
        with torch.random.fork_rng():
            torch.manual_seed(job.seed)
            self.head = self.build_head(shapes).to(self.batcher.device)
            return fit_head(self.head, self.batcher, job, self.settings)

    def score(self, posts: EncodedPosts) -> NDArray[np.float64]:
        return score_posts(self.head, self.batcher, posts)

    def explain(self, post: EncodedPosts, extractor: Extractor) -> Explanation:
        example = self.batcher.example(post, 0)
        output = self._run([example])

        def score_texts(texts: list[str]) -> NDArray[np.float32]:
            variants = [Post("", text) for text in texts]
            encoded = extractor.without_cache().encode(variants, {TEXT: self.pinned[TEXT]})
            examples = [replace(example, tokens=encoded.text(TEXT, at)) for at in range(len(texts))]
            return self._run(examples).log_odds.cpu().numpy()

        has_both = example.tokens is not None and bool(example.pictures)
        return Explanation(
            similarity=output.similarity.item()
            if output.similarity is not None and has_both
            else None,
            attention={name: weight.item() for name, weight in output.attention.items()} or None,
            words=None if example.tokens is None else word_weights(post.posts[0].text, score_texts),
            regions=self._regions(post, example, output) if example.pictures else None,
        )

    def _regions(self, post: EncodedPosts, example: Example, output: Output) -> list[Region]:
        """Blank each cell of each picture's feature map in turn."""
        side = math.isqrt(self.batcher.shapes[REGIONS][0])
        bands = ((np.arange(side) + 0.5) * GRID / side).astype(int)
        cell_of_region = (bands[:, None] * GRID + bands).reshape(-1, 1)
        hidden = np.arange(GRID * GRID)[:, None, None] == cell_of_region
        regions = []
        for index, key in zip(post.picture_indexes(0), post.picture_digests(0), strict=True):
            picture = example.pictures[key]
            others = {other: kept for other, kept in example.pictures.items() if other != key}
            variants = [
                replace(example, pictures={**others, str(cell): {**picture, REGIONS: blanked}})
                for cell, blanked in enumerate(picture[REGIONS] * ~hidden)
            ]
            lost = output.log_odds - self._run(variants).log_odds
            regions += strongest_regions(index, lost.tolist())
        return regions

    @torch.inference_mode()
    def _run(self, examples: Sequence[Example]) -> Output:
        output: Output = self.head.eval()(self.batcher.collate(examples))
        return output

    def state(self) -> ModelState:
        arrays = {name: weights.cpu().numpy() for name, weights in self.head.state_dict().items()}
        return ModelState(arrays, {"shapes": self.batcher.shapes})

    def restore(self, state: ModelState) -> None:
        shapes = {name: tuple(shape) for name, shape in state.values["shapes"].items()}
        # The encoders do nearly all the work of scoring, so a loaded head stays on the CPU.
        self.batcher = Batcher(shapes, "cpu")
        self.head = self.build_head(shapes)
        self.head.load_state_dict({name: torch.tensor(a) for name, a in state.arrays.items()})


def _shape(feature: Feature, job: TrainingJob) -> tuple[int, ...]:
    if isinstance(feature, TextFeature):
        return (job.extractor.width(feature),)
    blank = Image.new("RGB", (224, 224))
    return tuple(job.extractor.embed_images(feature, [blank])[0].shape)
