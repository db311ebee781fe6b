"""Layers that the neural heads share."""

from collections.abc import Sequence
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


class BiGru(nn.Module):
    """The mean of a bidirectional GRU's states over a sequence."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, hidden, batch_first=True, bidirectional=True)

    def forward(self, sequence: Tensor, mask: Tensor | None = None) -> Tensor:
        if mask is None:
            return torch.mean(self.gru(sequence)[0], dim=1)
        lengths = mask.sum(dim=1).clamp(min=1)
        packed = pack_padded_sequence(
            sequence, lengths.cpu(), batch_first=True, enforce_sorted=False
        )
        states, _ = pad_packed_sequence(self.gru(packed)[0], batch_first=True)
        return states.sum(dim=1) / lengths[:, None]


class Classifier(nn.Linear):
    """The papers' two-way softmax layer, read as the log-odds of its second class, fake."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 2)

    def forward(self, input: Tensor) -> Tensor:
        logits = super().forward(input)
        return logits[:, 1] - logits[:, 0]
