"""Ways to fuse a text's tokens with a picture's regions: SE, and the six it is compared with."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from verimodal.models.layers import mean_state

_HEADS = 8
_DEPTH = 2
_DROPOUT = 0.1


class SeFusion(nn.Module):
    """Eq. 12-17: each modality scores the other's positions, and so weighs its vectors."""

    def __init__(self, text_length: int, text_width: int, regions: int, region_width: int) -> None:
        super().__init__()
        self.text_length, self.width = text_length, text_length + regions
        self.score_text = nn.Linear(region_width, text_length)
        self.score_image = nn.Linear(text_width, regions)

    def forward(self, tokens: Tensor, mask: Tensor, regions: Tensor) -> Tensor:
        # The tokens beyond the batch's longest text are zeros, so their scores are not needed.
        longest = tokens.shape[1]
        text = (self.score_text(regions)[:, :, :longest] @ tokens).relu().mean(dim=2)
        image = (self.score_image(tokens) @ regions).relu().mean(dim=2) * mask
        return torch.cat([text, functional.pad(image, (0, self.text_length - longest))], dim=1)


class _Layer(nn.Module):
    """A transformer layer whose queries may come from another sequence than its keys."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, _HEADS, batch_first=True)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width), nn.Dropout(_DROPOUT)
        )
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, queries: Tensor, keys: Tensor, key_mask: Tensor) -> Tensor:
        ignored = ~key_mask
        ignored[:, 0] = False  # a post without text still needs one position to attend to
        found = self.attention(queries, keys, keys, ignored, need_weights=False)[0]
        mixed = self.first_norm(queries + found)
        output: Tensor = self.second_norm(mixed + self.feed_forward(mixed))
        return output


class _Stack(nn.ModuleList):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__(_Layer(width, inner) for _ in range(_DEPTH))

    def forward(self, sequence: Tensor, mask: Tensor) -> Tensor:
        for layer in self:
            sequence = layer(sequence, sequence, mask)
        return sequence


class TransformerFusion(nn.Module):
    """It gives the mean of the one stream that it ends with, or those of both streams."""

    def __init__(self, kind: str, width: int, region_width: int, inner: int) -> None:
        super().__init__()
        self.kind = kind
        self.width = 2 * width if kind in ("o-to-m", "cross-a") else width
        self.widen = nn.Identity() if width == region_width else nn.Linear(region_width, width)
        if kind in ("m-to-o", "o-to-m"):
            self.text_stream, self.picture_stream = _Stack(width, inner), _Stack(width, inner)
        if kind in ("cross-a", "cross-a-c"):
            self.text_asks, self.picture_asks = _Layer(width, inner), _Layer(width, inner)
        if kind != "cross-a":
            self.one_stream = _Stack(width, inner)

    def forward(self, tokens: Tensor, mask: Tensor, regions: Tensor) -> Tensor:
        regions, longest = self.widen(regions), tokens.shape[1]
        whole = mask.new_ones(regions.shape[:2])
        if self.kind == "e-sum":
            length = max(longest, regions.shape[1])
            summed = (_padded(tokens, length) + _padded(regions, length)) / 2
            mask = _padded(mask, length) | _padded(whole, length)
            return mean_state(self.one_stream(summed, mask), mask)
        if self.kind == "m-to-o":
            tokens, regions = self.text_stream(tokens, mask), self.picture_stream(regions, whole)
        if self.kind in ("cross-a", "cross-a-c"):
            asked = self.text_asks(tokens, regions, whole)
            tokens, regions = asked, self.picture_asks(regions, tokens, mask)
        if self.kind != "cross-a":
            # The regions come first, since the first position is always attended to.
            joined_mask = torch.cat([whole, mask], dim=1)
            joined = self.one_stream(torch.cat([regions, tokens], dim=1), joined_mask)
            if self.kind != "o-to-m":
                return mean_state(joined, joined_mask)
            tokens = self.text_stream(joined[:, -longest:], mask)
            regions = self.picture_stream(joined[:, :-longest], whole)
        return torch.cat([mean_state(tokens, mask), regions.mean(dim=1)], dim=1)


def _padded(sequence: Tensor, length: int) -> Tensor:
    return functional.pad(sequence, (0, 0) * (sequence.ndim - 2) + (0, length - sequence.shape[1]))
