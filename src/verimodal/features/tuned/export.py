"""Turning an encoder's weights into the graph that the CPU runs. It takes a few seconds."""

import threading
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from verimodal.core.progress import log
from verimodal.features import tokens
from verimodal.features.architectures import Architecture
from verimodal.features.devices import usable_cores
from verimodal.features.pixels import Preprocessing
from verimodal.features.tuned import picture_graphs, samples, text_graphs
from verimodal.features.tuned.graph import Graph
from verimodal.features.tuned.plans import plan_for
from verimodal.features.tuned.quantisation import InputStatistics
from verimodal.features.tuned.sessions import feed, open_session
from verimodal.features.tuned.weights import Floats, Weights

LEAST_COSINE = 0.985
"""An encoder whose quantised output is further than this from float32 stays in float32."""

_TEXT_GRAPHS = {"bert": text_graphs.bert, "siglip": text_graphs.siglip_text}
_PICTURE_GRAPHS = {
    "dinov2": picture_graphs.dinov2,
    "resnet": picture_graphs.resnet,
    "siglip": picture_graphs.siglip_picture,
    "swin": picture_graphs.swin,
}
_ONE_AT_A_TIME = threading.Lock()
"""Calibration holds a whole encoder in float32."""


def export(architecture: Architecture, path: Path) -> None:
    name, subject = architecture.source.name, "text" if architecture.reads_text else "picture"
    with _ONE_AT_A_TIME:
        log.info("Preparing the %s encoder %s for this CPU, once.", subject, name)
        if plan_for(architecture).quantised:
            cosine = _write_quantised(architecture, path)
            if cosine >= LEAST_COSINE:
                return
            log.info("%s stays in float32: in 8 bits its cosine is only %.3f.", name, cosine)
        _write(architecture, path, {})


def _write_quantised(architecture: Architecture, path: Path) -> float:
    """Give the mean cosine between the quantised and the exact outputs for the samples."""
    feeds = _sample_feeds(architecture)
    layers = _write(architecture, path, {}, with_layer_inputs=True)
    exact, *layer_inputs = zip(*_run(path, feeds), strict=True)
    statistics = {
        layer: InputStatistics.of(np.concatenate(inputs))
        for layer, inputs in zip(layers, layer_inputs, strict=True)
    }
    del layer_inputs
    _write(architecture, path, statistics)
    cosines = [
        (wanted * found).sum() / (np.linalg.norm(wanted) * np.linalg.norm(found))
        for wanted, (found,) in zip(exact, _run(path, feeds), strict=True)
    ]
    return float(np.mean(cosines))


def _run(path: Path, feeds: list[dict[str, Floats]]) -> list[list[Floats]]:
    session = open_session(path, min(usable_cores(), 4))
    return [[array.copy() for array in session.run(None, inputs)] for inputs in feeds]


def _write(
    architecture: Architecture,
    path: Path,
    statistics: Mapping[str, InputStatistics],
    with_layer_inputs: bool = False,
) -> list[str]:
    """Write the graph, and give the names of the layers that can be quantised."""
    source, config = architecture.source, architecture.config
    if architecture.cut:
        config = config | {"num_hidden_layers": architecture.layers - architecture.cut}
    with path.with_suffix(".tensors").open("wb") as data:
        graph = Graph(Weights(source), data, statistics)
        try:
            if architecture.reads_text:
                output = _TEXT_GRAPHS[architecture.model_type](graph, config)
            else:
                side = Preprocessing.of(source).side
                output = _PICTURE_GRAPHS[architecture.model_type](graph, config, side)
        except KeyError as error:
            raise source.damaged("config.json", f"it has no {error}") from None
    outputs = [output, *graph.layer_inputs.values()] if with_layer_inputs else [output]
    path.with_suffix(".onnx").write_bytes(graph.serialise(outputs))
    return list(graph.layer_inputs)


def _sample_feeds(architecture: Architecture) -> list[dict[str, Floats]]:
    weights = Weights(architecture.source)
    if not architecture.reads_text:
        prepare = Preprocessing.of(architecture.source)
        pictures = samples.pictures(prepare.side)
        return [feed(architecture, weights, prepare(picture)[None]) for picture in pictures]
    tokenizer = tokens.load_tokenizer(architecture.source)
    texts = [text.lower() for text in samples.TEXTS]
    rows = tokens.to_ids(architecture, tokenizer, texts, min(64, architecture.longest_input))
    return [feed(architecture, weights, ids) for ids in rows]
