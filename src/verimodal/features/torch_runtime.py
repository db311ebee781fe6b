"""Running an encoder in PyTorch: on a GPU, or on a CPU in floating point."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verimodal.core.errors import EncoderError
from verimodal.features import stacks
from verimodal.features.architectures import Architecture
from verimodal.features.captions import Captioner
from verimodal.features.loading import load_network


class TorchRuntime:
    def __init__(self, architecture: Architecture, device: str, arithmetic: str) -> None:
        self._architecture, self._device = architecture, device
        network, self._forward = _build(architecture, bfloat16=arithmetic == "bfloat16")
        self._dtype = torch.float16 if arithmetic == "float16" else torch.float32
        network.to(device, self._dtype if arithmetic == "float16" else None).eval()
        if architecture.model_type == "resnet":
            network.to(memory_format=torch.channels_last)
        # torch spreads one batch over all cores, so other threads decode meanwhile.
        self._running = threading.Lock()

    def run(self, batch: NDArray[Any], alone: bool) -> NDArray[np.float32]:
        with self._running, torch.inference_mode():
            try:
                inputs = torch.from_numpy(batch).to(self._device)
                if not self._architecture.reads_text:
                    inputs = inputs.to(self._dtype)
                if self._architecture.model_type == "vgg":
                    inputs = inputs.contiguous(memory_format=torch.channels_last)
                return np.asarray(self._forward(inputs).float().cpu().numpy())
            except torch.OutOfMemoryError:
                raise EncoderError(
                    f"The device '{self._device}' has too little free memory for the encoder "
                    f"'{self._architecture.source.name}'. Free some, or use --device cpu."
                ) from None


def _build(architecture: Architecture, bfloat16: bool) -> tuple[Any, Callable[[Tensor], Tensor]]:
    """The network, and how it is called."""
    network: Any
    if architecture.model_type in ("siglip", "dinov2"):
        network = load_network(architecture)
        return network, lambda inputs: network(inputs).pooler_output[:, None]
    if architecture.model_type == "idefics3":
        network = Captioner(architecture, bfloat16)
    elif architecture.reads_text:
        network = stacks.text_bottom(architecture)
    else:
        network = stacks.picture_bottom(architecture)
    return network, network
