"""VGG, which transformers lacks, read from a checkpoint in timm's layout."""

import re

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from verimodal.features.sources import WEIGHTS, Source


class _Convolution(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, *, pools: bool, padding: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(weight.float()), nn.Parameter(bias.float())
        self.pools, self.padding = pools, padding

    def forward(self, maps: Tensor) -> Tensor:
        if maps.shape[2:] == self.weight.shape[2:] and not self.padding:
            # A dense layer, stored as a convolution over the whole map.
            flat = functional.linear(maps.flatten(1), self.weight.flatten(1), self.bias)
            return flat.relu()[:, :, None, None]
        maps = functional.conv2d(maps, self.weight, self.bias, padding=self.padding).relu()
        return functional.max_pool2d(maps, 2) if self.pools else maps


def load_layers(source: Source, *, dense: bool) -> list[nn.Module]:
    """The convolutions, each with its pooling; with `dense`, also the two 4096-wide layers."""
    try:
        tensors = load_file(source.folder / WEIGHTS)
        found = (re.fullmatch(r"features\.(\d+)\.weight", name) for name in tensors)
        places = sorted(int(match[1]) for match in found if match)
        # A ReLU takes the place after each convolution, so a wider gap holds a pooling.
        layers = [(f"features.{at}", at + 2 not in places, 1) for at in places]
        layers += [(f"pre_logits.fc{number}", False, 0) for number in (1, 2) if dense]
        return [
            _Convolution(tensors[f"{name}.weight"], tensors[f"{name}.bias"], pools=pools, padding=p)
            for name, pools, p in layers
        ]
    except (KeyError, OSError, SafetensorError) as error:
        raise source.damaged(WEIGHTS, repr(error)) from None
