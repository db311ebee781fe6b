"""Running an encoder as transformers defines it: on a GPU, or on a CPU in floating point."""

import threading
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from verimodal.core.errors import EncoderError
from verimodal.features.architectures import Architecture
from verimodal.features.sources import WEIGHTS

_LOADING = threading.Lock()
"""transformers patches torch's globals while it loads, and imports its classes lazily."""


class TorchRuntime:
    def __init__(self, architecture: Architecture, device: str, half: bool) -> None:
        self._architecture, self._device = architecture, device
        self._dtype = torch.float16 if half else torch.float32
        with _LOADING:
            self._network = _load(architecture).to(device, self._dtype).eval()
        if architecture.model_type == "resnet":
            self._network.to(memory_format=torch.channels_last)
        # torch spreads one batch over all cores, so other threads decode meanwhile.
        self._running = threading.Lock()

    def run(self, batch: NDArray[Any], alone: bool) -> NDArray[np.float32]:
        with self._running, torch.inference_mode():
            try:
                return np.asarray(self._forward(batch).float().cpu().numpy())
            except torch.OutOfMemoryError:
                raise EncoderError(
                    f"The device '{self._device}' has too little free memory for the encoder "
                    f"'{self._architecture.source.name}'. Free some, or use --device cpu."
                ) from None

    def _forward(self, batch: NDArray[Any]) -> Any:
        model_type, inputs = self._architecture.model_type, torch.from_numpy(batch).to(self._device)
        if self._architecture.reads_text:
            output = self._network(input_ids=inputs)
            return output.pooler_output[:, None] if model_type == "siglip" else output[0]
        output = self._network(pixel_values=inputs.to(self._dtype))
        if model_type == "resnet":
            return output.last_hidden_state.flatten(2).transpose(1, 2)
        return output.last_hidden_state if model_type == "swin" else output.pooler_output[:, None]


def _load(architecture: Architecture) -> Any:
    source = architecture.source
    loader: Any = transformers.AutoModel
    options: dict[str, Any] = {"trust_remote_code": False}
    if architecture.model_type == "siglip":
        text = architecture.reads_text
        loader, options = (
            transformers.SiglipTextModel if text else transformers.SiglipVisionModel,
            {},
        )
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network, report = loader.from_pretrained(
            source.folder,
            local_files_only=True,
            use_safetensors=True,
            dtype=torch.float32,
            # Named here because config.json could otherwise name a kernel to download and run.
            attn_implementation="eager"
            if architecture.model_type in ("mpnet", "resnet")
            else "sdpa",
            output_loading_info=True,
            **options,
        )
    except Exception as error:  # safetensors, torch and transformers each raise their own
        raise source.damaged(WEIGHTS, str(error).partition("\n")[0]) from None
    # transformers fills missing weights with random numbers. BERT's pooler is never read.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise source.damaged(WEIGHTS, f"it has no '{missing[0]}'")
    return network
