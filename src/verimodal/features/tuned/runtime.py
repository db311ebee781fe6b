"""Running an exported encoder."""

import threading
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verimodal.features.architectures import Architecture
from verimodal.features.devices import usable_cores
from verimodal.features.tuned.prepared import prepared
from verimodal.features.tuned.sessions import feed, open_session
from verimodal.features.tuned.weights import Floats, Weights

_MOST_THREADS_FOR_ONE_ITEM = 8
_ALL_CORES = threading.Lock()


class OnnxRuntime:
    """Many batches run side by side on a core each, which wastes least. One takes them all."""

    def __init__(self, architecture: Architecture) -> None:
        self._architecture, self._weights = architecture, Weights(architecture.source)
        self._sessions: dict[int, Any] = {}
        self._opening = threading.Lock()

    def run(self, batch: NDArray[Any], alone: bool) -> Floats:
        threads = min(usable_cores(), _MOST_THREADS_FOR_ONE_ITEM) if alone else 1
        session = self._session(threads)
        parts = [batch] if self._architecture.reads_text else np.split(batch, len(batch))
        feeds = [feed(self._architecture, self._weights, part) for part in parts]
        with _ALL_CORES if threads > 1 else nullcontext():
            return np.concatenate([session.run(None, inputs)[0] for inputs in feeds])

    def _session(self, threads: int) -> Any:
        with self._opening:
            if threads not in self._sessions:
                part = f"{self._architecture.part} graph"
                with prepared(self._architecture.source, part, self._export) as path:
                    self._sessions[threads] = open_session(path, threads)
            return self._sessions[threads]

    def _export(self, path: Path) -> None:
        from verimodal.features.tuned.export import export

        export(self._architecture, path)
