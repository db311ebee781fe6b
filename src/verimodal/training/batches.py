"""Turning cached features into the tensors that a neural head reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verimodal.features.encoded import EncodedPosts

TEXT = "text"
"""The name under which a neural model declares its token feature. Its others are pictures'."""

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Example:
    """One post's features."""

    tokens: Array | None
    pictures: dict[str, dict[str, Array]]
    """Each picture's features by name, under a key that equal pictures share."""


@dataclass(frozen=True)
class Batch:
    """Posts as pairs of a text and one picture. What a post lacks is zeros, and masked."""

    tokens: Tensor
    """(posts, longest text, width)"""
    token_mask: Tensor
    pictures: dict[str, Tensor]
    """(distinct pictures, ...), so that a head runs its picture branch once for each."""
    pair_post: Tensor
    pair_picture: Tensor
    pair_has_picture: Tensor
    rows: Tensor | None = None
    """In training, where each post stands in the job."""

    @property
    def pair_has_text(self) -> Tensor:
        return self.token_mask[:, 0][self.pair_post]

    @property
    def has_both(self) -> Tensor:
        """1 for each post with a text and a picture, else 0."""
        return self.mean_by_post((self.pair_has_text & self.pair_has_picture).float())

    def without_channels(self, share: float) -> "Batch":
        """Hide the same channels at all positions of a text or picture."""

        def hidden(values: Tensor) -> Tensor:
            if values.ndim != 3 or not share:
                return values
            return values * torch.dropout(torch.ones_like(values[:, :1]), share, train=True)

        tokens = hidden(self.tokens)
        pictures = {name: hidden(values) for name, values in self.pictures.items()}
        return replace(self, tokens=tokens, pictures=pictures)

    def mean_by_post(self, pair_values: Tensor) -> Tensor:
        """Average over each post's pictures."""
        posts = torch.arange(len(self.tokens), device=pair_values.device)
        members = (posts[:, None] == self.pair_post).float()
        with torch.autocast(members.device.type, enabled=False):
            return (members / members.sum(dim=1, keepdim=True)) @ pair_values.float()


@dataclass(frozen=True)
class Batcher:
    shapes: dict[str, tuple[int, ...]]
    """The shape of one token under TEXT, and of each picture feature."""
    device: str

    @property
    def picture_names(self) -> list[str]:
        return [name for name in self.shapes if name != TEXT]

    def example(self, posts: EncodedPosts, row: int, *, text_alone: bool = False) -> Example:
        tokens = posts.text(TEXT, row) if TEXT in self.shapes else None
        if not self.picture_names or (text_alone and tokens is not None):
            return Example(tokens, {})
        arrays = {name: posts.pictures(name, row) for name in self.picture_names}
        pictures = {
            digest: {name: arrays[name][place] for name in arrays}
            for place, digest in enumerate(posts.picture_digests(row))
        }
        return Example(tokens, pictures)

    def collate(self, examples: Sequence[Example]) -> Batch:
        lengths = np.array([0 if one.tokens is None else len(one.tokens) for one in examples])
        longest = max(1, int(lengths.max()))
        tokens = np.zeros((len(examples), longest, *self.shapes.get(TEXT, (1,))), np.float32)
        blank = {"": {name: np.zeros(self.shapes[name], np.float32) for name in self.picture_names}}
        distinct: dict[str, dict[str, Array]] = {}
        pairs: list[tuple[int, str]] = []
        for post, example in enumerate(examples):
            if example.tokens is not None:
                tokens[post, : len(example.tokens)] = example.tokens
            distinct.update(example.pictures or blank)
            pairs.extend((post, key) for key in example.pictures or blank)
        places = {key: place for place, key in enumerate(distinct)}

        def tensor(values: object) -> Tensor:
            return torch.as_tensor(values, device=self.device)

        return Batch(
            tokens=tensor(tokens),
            token_mask=tensor(np.arange(longest) < lengths[:, None]),
            pictures={
                name: tensor(np.stack([picture[name] for picture in distinct.values()]))
                for name in self.picture_names
            },
            pair_post=tensor([post for post, _ in pairs]),
            pair_picture=tensor([places[key] for _, key in pairs]),
            pair_has_picture=tensor([key not in blank for _, key in pairs]),
        )
