"""Loading a network as transformers defines it, from safetensors alone."""

import threading
from typing import Any

import torch
import transformers

from verimodal.features.architectures import Architecture
from verimodal.features.sources import WEIGHTS

_LOADING = threading.Lock()
"""transformers patches torch's globals while it loads, and imports its classes lazily."""


def load_network(architecture: Architecture) -> Any:
    source, model_type = architecture.source, architecture.model_type
    with _LOADING:
        loader: Any = transformers.AutoModel
        options: dict[str, Any] = {"trust_remote_code": False}
        if model_type == "siglip":
            text = architecture.reads_text
            loader = transformers.SiglipTextModel if text else transformers.SiglipVisionModel
            options = {}
        elif model_type == "idefics3":
            loader, options = transformers.Idefics3ForConditionalGeneration, {}
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            network, report = loader.from_pretrained(
                source.folder,
                local_files_only=True,
                use_safetensors=True,
                dtype=torch.float32,
                # Named here because config.json could otherwise name a kernel to download and run.
                attn_implementation="eager" if model_type in ("mpnet", "resnet") else "sdpa",
                output_loading_info=True,
                **options,
            )
        except Exception as error:  # safetensors, torch and transformers each raise their own
            raise source.damaged(WEIGHTS, str(error).partition("\n")[0]) from None
    # transformers fills missing weights with random numbers. BERT's pooler is never read.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise source.damaged(WEIGHTS, f"it has no '{missing[0]}'")
    return network.eval()
