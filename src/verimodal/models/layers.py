"""Layers that the neural heads share."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class TextCnn(nn.Module):
    """Convolutions of several widths along a sequence, each max-pooled over its positions."""

    def __init__(self, width: int, filters: int, kernel_sizes: Sequence[int]) -> None:
        super().__init__()
        self.kernel_sizes = list(kernel_sizes)
        self.convolutions = nn.ModuleList(nn.Conv1d(width, filters, size) for size in kernel_sizes)

    def forward(self, sequence: Tensor, mask: Tensor | None = None) -> Tensor:
        """Windows that run past a text's end are left out, but for the first of a short text."""
        shortfall = max(0, max(self.kernel_sizes) - sequence.shape[1])
        padded = functional.pad(sequence, (0, 0, 0, shortfall)) if shortfall else sequence
        # One product with all the kernels' columns is twice as fast on a CPU as Conv1d itself.
        convolutions = cast("Sequence[nn.Conv1d]", self.convolutions)
        columns = torch.cat([one.weight.permute(2, 0, 1) for one in convolutions])
        products = iter((padded @ columns.flatten(0, 1).T).split(columns.shape[1], dim=2))
        pooled = []
        for size, convolution in zip(self.kernel_sizes, convolutions, strict=True):
            count = padded.shape[1] - size + 1
            shifted = [next(products)[:, offset : offset + count] for offset in range(size)]
            windows = sum(shifted, start=cast(Tensor, convolution.bias)).relu()
            if mask is not None:
                lengths = mask.sum(dim=1, keepdim=True)
                starts = torch.arange(count, device=mask.device)
                inside = (starts <= (lengths - size).clamp(min=0)) & (lengths > 0)
                windows = windows * inside[:, :, None]
            pooled.append(windows.max(dim=1).values)
        return torch.cat(pooled, dim=1)


class Attention(nn.Module):
    """Weights over a set of vectors: softmax(U tanh(W h + b))."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        scores = self.score(self.project(vectors).tanh()).squeeze(-1)
        if mask is not None:
            scores = scores.masked_fill(~mask, torch.finfo(scores.dtype).min)
        return torch.softmax(scores, dim=-1)

    def pool(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        return (self.forward(vectors, mask)[:, :, None] * vectors).sum(dim=1)


def run_recurrent(network: nn.RNNBase, sequence: Tensor, mask: Tensor | None = None) -> Tensor:
    """A recurrent network's state at each position, and zeros past a text's end."""
    if mask is None:
        states: Tensor = network(sequence)[0]
        return states
    lengths = mask.sum(dim=1).clamp(min=1).cpu()
    packed = pack_padded_sequence(sequence, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(network(packed)[0], batch_first=True)[0]


def mean_state(states: Tensor, mask: Tensor) -> Tensor:
    """Zeros for a post without text."""
    return (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)


def last_state(states: Tensor, mask: Tensor) -> Tensor:
    """Zeros for a post without text."""
    ends = (mask.sum(dim=1) - 1).clamp(min=0)
    return states[torch.arange(len(states), device=ends.device), ends] * mask[:, :1]


def dense(*widths: int) -> nn.Sequential:
    """Linear layers, each followed by a ReLU."""
    pairs = ((nn.Linear(before, after), nn.ReLU()) for before, after in pairwise(widths))
    return nn.Sequential(*chain.from_iterable(pairs))


def mismatch_loss(similarity: Tensor, is_fake: Tensor, has_both: Tensor) -> Tensor:
    """A fake post should have a low similarity, where it has two parts to compare."""
    return functional.binary_cross_entropy(similarity, 1 - is_fake, reduction="none") * has_both


class BiGru(nn.Module):
    """The mean of a bidirectional GRU's states over a sequence."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, batch_first=True, bidirectional=True)

    def forward(self, sequence: Tensor, mask: Tensor | None = None) -> Tensor:
        states = run_recurrent(self.gru, sequence, mask)
        if mask is None:
            return states.mean(dim=1)
        return states.sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)


class Classifier(nn.Linear):
    """The papers' two-way softmax layer, read as the log-odds of its second class, fake."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 2)

    def forward(self, input: Tensor) -> Tensor:
        logits = super().forward(input)
        return logits[:, 1] - logits[:, 0]
