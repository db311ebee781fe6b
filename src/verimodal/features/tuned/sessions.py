"""Opening a graph in ONNX Runtime, and what it is fed."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from verimodal.features.architectures import Architecture
from verimodal.features.tuned.plans import plan_for
from verimodal.features.tuned.weights import Floats, Weights


def open_session(path: Path, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # A plan of buffers is kept for each shape, and texts come in very many shapes.
    options.enable_mem_pattern = False
    # Threads that spin between runs would take the cores from decoding and training.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    graph = str(path.with_suffix(".onnx"))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def feed(architecture: Architecture, weights: Weights, batch: NDArray[Any]) -> dict[str, Floats]:
    if architecture.reads_text:
        return {"input": weights.rows(plan_for(architecture).marker, batch)}
    return {"input": batch}
