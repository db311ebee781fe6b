"""Detect misinformation in posts made of text and pictures."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verimodal.archive.store import Archive
    from verimodal.core.errors import InputError, VerimodalError
    from verimodal.core.post import ImageRef, Post
    from verimodal.core.result import Result
    from verimodal.detection.detector import Detector
    from verimodal.workflows.api import audit, compare, evaluate, load, read, train

__all__ = [
    "Archive",
    "Detector",
    "ImageRef",
    "InputError",
    "Post",
    "Result",
    "VerimodalError",
    "audit",
    "compare",
    "evaluate",
    "load",
    "read",
    "train",
]

# ONNX Runtime, which the encoders and OCR load, reports usage unless told not to beforehand.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "Archive": "archive.store",
    "Detector": "detection.detector",
    "ImageRef": "core.post",
    "InputError": "core.errors",
    "Post": "core.post",
    "Result": "core.result",
    "VerimodalError": "core.errors",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `import verimodal` and `--help` stay quick."""
    if name not in __all__:
        raise AttributeError(f"module 'verimodal' has no attribute '{name}'")
    return getattr(import_module(f"verimodal.{_HOMES.get(name, 'workflows.api')}"), name)
