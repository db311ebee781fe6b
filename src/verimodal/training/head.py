"""What the training loop needs from a neural head."""

from dataclasses import dataclass, field

from torch import Tensor, nn
from torch.nn import functional

from verimodal.training.batches import Batch


@dataclass
class Output:
    log_odds: Tensor
    """Of being fake, for each post."""
    similarity: Tensor | None = None
    """For each post; it means something only where the post has both text and picture."""
    attention: dict[str, Tensor] = field(default_factory=dict)


class Head(nn.Module):
    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def loss_terms(self, batch: Batch, output: Output, is_fake: Tensor) -> dict[str, Tensor]:
        """Each post's loss, as named terms that add up."""
        return {"label": label_loss(output.log_odds, is_fake)}


def label_loss(log_odds: Tensor, is_fake: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(log_odds, is_fake, reduction="none")
