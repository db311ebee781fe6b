"""What all neural models have in common: cached features below one trained head."""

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
from verimodal.features.architectures import CAPTION_TOKENS
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import (
    EncodedFeature,
    Feature,
    PictureFeature,
    PlainText,
    TextFeature,
)
from verimodal.models.base import Explanation, Model, ModelState
from verimodal.models.occlusion import GRID, strongest_regions, word_weights
from verimodal.training.batches import TEXT, Batch, Batcher, Example
from verimodal.training.head import Head, Output
from verimodal.training.job import Fit, TrainingJob
from verimodal.training.loop import fit_head, score_posts
from verimodal.training.schedule import Schedule

REGIONS = "regions"
"""The name of the picture feature whose positions are shown as evidence."""

Shapes = dict[str, tuple[int, ...]]
SettingsT = TypeVar("SettingsT", bound=Schedule)


class NeuralModel(Model[SettingsT]):
    settings_class = Schedule
    head: Head
    batcher: Batcher

    @abstractmethod
    def build_head(self, shapes: Shapes) -> Head:
        """`shapes` has that of one token under TEXT, and that of each picture feature."""

    def prepare(self, job: TrainingJob) -> None:
        """Give the new head what it must know of the training posts."""

    def fit(self, job: TrainingJob) -> Fit:
        shapes = {name: _shape(feature, job) for name, feature in self.pinned.items()}
        with torch.random.fork_rng():
            torch.manual_seed(job.seed)
            self._assemble(shapes, job.extractor.device)
            self.prepare(job)
            return fit_head(self.head, self.batcher, job, self.settings)

    def _assemble(self, shapes: Shapes, device: str) -> None:
        tuned = Head()
        for name, feature in self.pinned.items():
            if isinstance(feature, EncodedFeature) and feature.cut and self.tunes(name):
                from verimodal.features.stacks import top_above  # transformers is slow to import

                tuned.tuned[name] = top_above(feature)
        with torch.no_grad():
            blank = tuned.eval().lift(Batcher(shapes, "cpu").collate([Example(None, {})]))
        lifted = {name: tuple(values.shape[1:]) for name, values in blank.pictures.items()}
        self.head = self.build_head(shapes | lifted)
        self.head.tuned = tuned.tuned
        self.head.to(device)
        self.batcher = Batcher(shapes, device)

    def tunes(self, name: str) -> bool:
        """Whether the layers above this feature's cut are trained, rather than left out."""
        return True

    def parameters(self) -> int:
        return sum(weights.numel() for weights in self.head.parameters())

    def score(self, posts: EncodedPosts) -> NDArray[np.float64]:
        return score_posts(self.head, self.batcher, posts)

    @torch.inference_mode()
    def explain(self, post: EncodedPosts, extractor: Extractor) -> Explanation:
        example = self.batcher.example(post, 0)
        batch = self._lifted([example])
        output: Output = self.head(batch)

        def score_texts(texts: list[str]) -> NDArray[np.float32]:
            variants = [Post("", text) for text in texts]
            wanted = {TEXT: self.pinned[TEXT]}
            encoded = extractor.without_cache().encode(variants, wanted, announce=False)
            examples = [replace(example, tokens=encoded.text(TEXT, at)) for at in range(len(texts))]
            return np.asarray(self.head(self._lifted(examples)).log_odds.cpu())

        has_both = example.tokens is not None and bool(example.pictures)
        has_regions = bool(example.pictures) and REGIONS in batch.pictures
        return Explanation(
            similarity=output.similarity.item()
            if output.similarity is not None and has_both
            else None,
            attention={name: weight.item() for name, weight in output.attention.items()} or None,
            words=None if example.tokens is None else word_weights(post.posts[0].text, score_texts),
            regions=self._regions(post, batch, output) if has_regions else None,
        )

    def _regions(self, post: EncodedPosts, batch: Batch, output: Output) -> list[Region]:
        """Blank each cell of each picture's feature map in turn."""
        maps = batch.pictures[REGIONS]
        side = math.isqrt(maps.shape[1])
        bands = ((torch.arange(side, device=maps.device) + 0.5) * GRID / side).long()
        cell_of_region = (bands[:, None] * GRID + bands).flatten()
        places = list(dict.fromkeys(post.picture_digests(0)))
        regions = []
        for index, digest in zip(post.picture_indexes(0), post.picture_digests(0), strict=True):
            lost = []
            for cell in range(GRID * GRID):
                blanked = maps.clone()
                blanked[places.index(digest), cell_of_region == cell] = 0
                variant = replace(batch, pictures={**batch.pictures, REGIONS: blanked})
                lost.append((output.log_odds - self.head(variant).log_odds).item())
            regions += strongest_regions(index, lost)
        return regions

    def _lifted(self, examples: Sequence[Example]) -> Batch:
        return self.head.eval().lift(self.batcher.collate(examples))

    def state(self) -> ModelState:
        arrays = {name: weights.cpu().numpy() for name, weights in self.head.state_dict().items()}
        return ModelState(arrays, {"shapes": self.batcher.shapes})

    def restore(self, state: ModelState) -> None:
        # The encoders do nearly all the work of scoring, so a loaded head stays on the CPU.
        self._assemble({name: tuple(one) for name, one in state.values["shapes"].items()}, "cpu")
        self.head.load_state_dict({name: torch.tensor(a) for name, a in state.arrays.items()})


def _shape(feature: Feature, job: TrainingJob) -> tuple[int, ...]:
    if isinstance(feature, PlainText):
        raise TypeError("A neural head reads tokens, not plain text.")
    if isinstance(feature, TextFeature):
        return (job.extractor.width(feature),)
    if isinstance(feature, PictureFeature) and feature.kind == "caption":
        return (CAPTION_TOKENS, job.extractor.width(feature))
    return tuple(job.extractor.embed_images(feature, [Image.new("RGB", (224, 224))])[0].shape)
