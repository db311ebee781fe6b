"""An encoder as a stack of layers, cut in two: the bottom is cached, and the top can be tuned."""

import math
from collections.abc import Callable
from typing import Any, Self

import torch
from torch import Tensor, nn

from verimodal.features import vgg
from verimodal.features.architectures import Architecture
from verimodal.features.loading import load_network
from verimodal.features.sources import locate
from verimodal.features.specs import EncodedFeature


class _Call(nn.Module):
    """A module of transformers, made to take one tensor and give one."""

    def __init__(self, module: nn.Module, call: Callable[[Any, Tensor], Tensor]) -> None:
        super().__init__()
        self.module, self._call = module, call

    def forward(self, inputs: Tensor) -> Tensor:
        return self._call(self.module, inputs)


class _Positions(nn.Module):
    """From (pictures, width, rows, columns) to (pictures, positions, width)."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.flatten(2).transpose(1, 2)


class _GivenStates(nn.Module):
    """Stands in for the embeddings above a cut. Each family passes its arguments differently."""

    def forward(self, *ordered: Any, **named: Any) -> Tensor:
        given = (*ordered, *named.values())
        return next(one for one in given if isinstance(one, Tensor) and one.is_floating_point())


class _TextTop(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.network = _keeping(architecture, slice(-architecture.cut, None))
        self.network.embeddings = _GivenStates()
        if hasattr(self.network, "embeddings_project"):
            del self.network.embeddings_project

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # A post without text still needs one position to attend to.
        attended = torch.cat([torch.ones_like(mask[:, :1]), mask[:, 1:]], dim=1)
        output: Tensor = self.network(inputs_embeds=states, attention_mask=attended.long())[0]
        return output * mask[:, :, None]


class _PictureTop(nn.Module):
    def __init__(self, *layers: nn.Module, pooled: bool) -> None:
        super().__init__()
        self.layers, self.pooled = nn.Sequential(*layers).eval(), pooled

    def train(self, mode: bool = True) -> Self:
        """Batch normalisation keeps its pretrained statistics: a batch has too few pictures."""
        return self

    def forward(self, maps: Tensor) -> Tensor:
        regions: Tensor = self.layers(maps)
        return regions.mean(dim=1) if self.pooled else regions


def text_bottom(architecture: Architecture) -> nn.Module:
    network = _keeping(architecture, slice(architecture.layers - architecture.cut))
    return _Call(network, lambda module, ids: module(input_ids=ids)[0])


def picture_bottom(architecture: Architecture) -> nn.Module:
    stem, layers, end = _picture_layers(architecture)
    if architecture.cut:
        return nn.Sequential(stem, *layers[: -architecture.cut])
    return nn.Sequential(stem, *layers, end)


def top_above(feature: EncodedFeature) -> nn.Module:
    """The pretrained layers that turn a cut feature into what it would be without the cut."""
    architecture = Architecture.of(locate(feature.encoder, feature.revision), feature)
    if architecture.reads_text:
        return _TextTop(architecture)
    _, layers, end = _picture_layers(architecture)
    return _PictureTop(*layers[-architecture.cut :], end, pooled=feature.kind != "regions")


def _keeping(architecture: Architecture, layers: slice) -> Any:
    network = load_network(architecture)
    stack = network.transformer if architecture.model_type == "distilbert" else network.encoder
    stack.layer = stack.layer[layers]
    network.pooler = None
    return network


def _picture_layers(architecture: Architecture) -> tuple[nn.Module, list[nn.Module], nn.Module]:
    if architecture.model_type == "vgg":
        dense = architecture.config["dense"]
        return nn.Identity(), vgg.load_layers(architecture.source, dense=dense), _Positions()
    network = load_network(architecture)
    if architecture.model_type == "resnet":
        blocks = [block for stage in network.encoder.stages for block in stage.layers]
        return network.embedder, blocks, _Positions()
    layers: list[nn.Module] = []
    merging: nn.Module = nn.Identity()
    for stage in network.encoder.layers:
        for block in stage.blocks:
            layers.append(nn.Sequential(merging, _Call(block, lambda m, x: m(x, _grid(x))[0])))
            merging = nn.Identity()
        if stage.downsample:
            merging = _Call(stage.downsample, lambda m, x: m(x, _grid(x)))
    return _Call(network.embeddings, lambda m, x: m(x)[0]), layers, network.layernorm


def _grid(patches: Tensor) -> tuple[int, int]:
    side = math.isqrt(patches.shape[1])
    return side, side
