"""Where the encoders run."""

import ctypes
import os
import sys
from typing import get_args

from verimodal.core.errors import InputError
from verimodal.features.specs import Device


def resolve_device(device: Device) -> Device:
    """The torch device's name. Importing torch is slow, so it is asked only when it may matter."""
    if device not in get_args(Device):
        raise InputError(f"Unknown device '{device}'. Choose from: {', '.join(get_args(Device))}.")
    if device == "cpu" or (device == "auto" and not _has_cuda_driver()):
        return "cpu"

    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if not getattr(torch, device).is_available():
        raise InputError(
            f"The device '{device}' is not available to this PyTorch ({torch.__version__}). "
            "Use --device cpu, or install a build of PyTorch that supports it."
        )
    return device


def usable_cores() -> int:
    """The cores that this process may use. OMP_NUM_THREADS lowers it, as it does for torch."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdecimal() else cores


def has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in bfloat16. Imitating it is slower than float32."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
