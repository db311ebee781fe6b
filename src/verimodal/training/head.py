"""What the training loop needs from a neural head."""

from dataclasses import dataclass, field, replace

from torch import Tensor, nn
from torch.nn import functional

from verimodal.training.batches import TEXT, Batch


@dataclass
class Output:
    log_odds: Tensor
    """Of being fake, for each post."""
    similarity: Tensor | None = None
    """For each post; it means something only where the post has both text and picture."""
    attention: dict[str, Tensor] = field(default_factory=dict)
    extras: dict[str, Tensor] = field(default_factory=dict)
    """What the head's own `loss_terms` reads."""


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tuned = nn.ModuleDict()
        """The encoders' top layers that are trained with the head, by feature name."""

    def lift(self, batch: Batch) -> Batch:
        """Run features that were cut at a layer through the tuned layers above it."""
        tokens, pictures = batch.tokens, dict(batch.pictures)
        for name, top in self.tuned.items():
            if name == TEXT:
                tokens = top(tokens, batch.token_mask)
                continue
            lifted = top(pictures[name])
            # A missing picture stays zeros.
            present = batch.pair_has_picture.new_zeros(len(lifted))
            present[batch.pair_picture] = batch.pair_has_picture
            pictures[name] = lifted * present.reshape(-1, *[1] * (lifted.ndim - 1))
        return replace(batch, tokens=tokens, pictures=pictures)

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        """Each post's loss, as named terms that add up."""
        return {"label": label_loss(output.log_odds, is_fake)}


def label_loss(log_odds: Tensor, is_fake: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(log_odds.float(), is_fake, reduction="none")
