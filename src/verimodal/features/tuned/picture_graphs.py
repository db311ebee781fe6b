"""Picture encoders as graphs, from one picture (1, 3, side, side) to (1, positions, width)."""

import numpy as np
from numpy.typing import NDArray

from verimodal.features.tuned.graph import Graph, integers
from verimodal.features.tuned.text_graphs import Config, query_key_value, siglip_layer
from verimodal.features.tuned.weights import Floats


def siglip_picture(graph: Graph, config: Config, side: int) -> str:
    length = (side // config["patch_size"]) ** 2
    x = _patches(graph, "vision_model.embeddings.patch_embedding", side, config["patch_size"])
    x = graph.op("Add", x, graph.weights["vision_model.embeddings.position_embedding.weight"])
    for index in range(config["num_hidden_layers"]):
        x = siglip_layer(graph, config, x, f"vision_model.encoder.layers.{index}", length)
    x = graph.norm(x, "vision_model.post_layernorm", config["layer_norm_eps"])
    return _siglip_pooling(graph, config, x)


def _siglip_pooling(graph: Graph, config: Config, patches: str) -> str:
    """The probe is fixed, so it is folded into the keys, and values are projected once pooled."""
    head, width, heads = "vision_model.head", config["hidden_size"], config["num_attention_heads"]
    queries, keys, values = np.split(graph.weights[f"{head}.attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(graph.weights[f"{head}.attention.in_proj_bias"], 3)
    probe = (queries @ graph.weights[f"{head}.probe"].ravel() + query_bias).reshape(heads, -1)
    scorer = np.einsum("hd,hdw->hw", probe, keys.reshape(heads, -1, width)) / probe.shape[1] ** 0.5
    scores = graph.reshape(graph.op("Gemm", scorer, patches, transB=1), heads, 1, -1)
    pooled = graph.op("MatMul", graph.op("Softmax", scores), patches)
    x = graph.op("MatMul", pooled, values.reshape(heads, -1, width).transpose(0, 2, 1))
    x = graph.op(
        "Add", graph.reshape(graph.op("Transpose", x, perm=[1, 0, 2]), -1, width), value_bias
    )
    x = graph.exact_linear(x, f"{head}.attention.out_proj")
    normed = graph.norm(x, f"{head}.layernorm", config["layer_norm_eps"])
    inner = graph.gelu(graph.exact_linear(normed, f"{head}.mlp.fc1"), config["hidden_act"])
    x = graph.op("Add", x, graph.exact_linear(inner, f"{head}.mlp.fc2"))
    return graph.reshape(x, 1, -1, width)


def swin(graph: Graph, config: Config, side: int) -> str:
    width, cells = config["embed_dim"], side // config["patch_size"]
    x = _patches(graph, "embeddings.patch_embeddings.projection", side, config["patch_size"])
    x = graph.norm(x, "embeddings.norm", 1e-5)
    for stage, depth in enumerate(config["depths"]):
        # The first stages have thousands of short tokens, none of them huge.
        graph.scale_per_picture = stage < 2
        if stage:
            merging = f"encoder.layers.{stage - 1}.downsample"
            grid = np.arange(cells**2).reshape(cells // 2, 2, cells // 2, 2)
            x = graph.reshape(
                graph.op("Gather", x, grid.transpose(0, 2, 3, 1).ravel()), -1, 4 * width
            )
            x = graph.linear(graph.norm(x, f"{merging}.norm", 1e-5), f"{merging}.reduction")
            width, cells = 2 * width, cells // 2
        for index in range(depth):
            shift = config["window_size"] // 2 if index % 2 and cells > config["window_size"] else 0
            x = _swin_block(graph, config, x, stage, index, cells, shift)
    return graph.reshape(graph.norm(x, "layernorm", config["layer_norm_eps"]), 1, -1, width)


def _swin_block(
    graph: Graph, config: Config, x: str, stage: int, index: int, cells: int, shift: int
) -> str:
    block, window = f"encoder.layers.{stage}.blocks.{index}", config["window_size"]
    width, epsilon = config["embed_dim"] * 2**stage, config["layer_norm_eps"]
    # Shifting the grid and cutting it into windows is one fixed reordering of the tokens.
    order = _windows(np.roll(np.arange(cells**2).reshape(cells, cells), -shift, (0, 1)), window)
    table = graph.weights[f"{block}.attention.self.relative_position_bias_table"]
    normed = graph.norm(graph.op("Gather", x, order.ravel()), f"{block}.layernorm_before", epsilon)
    packed = graph.linear(normed, *query_key_value(f"{block}.attention.self"))
    parts = graph.split(graph.reshape(packed, -1, window**2, 3 * width), 3)
    bias = _window_bias(table, cells, window, shift)
    mixed = graph.attend(parts, config["num_heads"][stage], width, bias)
    change = graph.linear(mixed, f"{block}.attention.output.dense")
    x = graph.op("Add", x, graph.op("Gather", change, np.argsort(order.ravel())))
    normed = graph.norm(x, f"{block}.layernorm_after", epsilon)
    change = graph.mlp(
        normed, f"{block}.intermediate.dense", f"{block}.output.dense", config["hidden_act"]
    )
    return graph.op("Add", x, change)


def _windows(grid: NDArray[np.int64], window: int) -> NDArray[np.int64]:
    across = len(grid) // window
    return grid.reshape(across, window, across, window).transpose(0, 2, 1, 3).reshape(-1, window**2)


def _window_bias(table: Floats, cells: int, window: int, shift: int) -> Floats:
    """Relative positions, and a wall between the opposite edges that a shift brings together."""
    rows, columns = np.divmod(np.arange(window**2), window)
    offsets = (rows[:, None] - rows + window - 1) * (2 * window - 1)
    bias = table[offsets + columns[:, None] - columns + window - 1].transpose(2, 0, 1)[None]
    if not shift:
        return np.asarray(bias)
    wrapped = (np.arange(cells) >= cells - shift).astype(np.int64)
    zones = _windows(2 * wrapped[:, None] + wrapped, window)
    return np.asarray(bias - 100 * (zones[:, None, :, None] != zones[:, None, None]), np.float32)


def dinov2(graph: Graph, config: Config, side: int) -> str:
    width, epsilon = config["hidden_size"], config["layer_norm_eps"]
    cells, places = side // config["patch_size"], graph.weights["embeddings.position_embeddings"][0]
    trained = round((len(places) - 1) ** 0.5)
    grid = places[1:].T.reshape(1, width, trained, trained)
    resized = graph.op("Resize", grid, "", "", integers(1, width, cells, cells), mode="cubic")
    x = _patches(graph, "embeddings.patch_embeddings.projection", side, config["patch_size"])
    x = graph.op("Add", x, graph.op("Transpose", graph.reshape(resized, width, -1)))
    x = graph.op("Concat", graph.weights["embeddings.cls_token"][0] + places[:1], x, axis=0)
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        scales = [graph.weights[f"{layer}.layer_scale{number}.lambda1"] for number in (1, 2)]
        normed = graph.norm(x, f"{layer}.norm1", epsilon)
        packed = graph.linear(normed, *query_key_value(f"{layer}.attention.attention"))
        parts = graph.split(graph.reshape(packed, 1, -1, 3 * width), 3)
        if index == config["num_hidden_layers"] - 1:  # only the class token is read
            parts[0] = graph.op("Gather", parts[0], integers(0), axis=1)
            x = graph.op("Gather", x, integers(0))
        mixed = graph.attend(parts, config["num_attention_heads"], width)
        change = graph.linear(mixed, f"{layer}.attention.output.dense")
        x = graph.op("Add", x, graph.op("Mul", change, scales[0]))
        normed = graph.norm(x, f"{layer}.norm2", epsilon)
        change = graph.mlp(normed, f"{layer}.mlp.fc1", f"{layer}.mlp.fc2", config["hidden_act"])
        x = graph.op("Add", x, graph.op("Mul", change, scales[1]))
    return graph.reshape(graph.norm(x, "layernorm", epsilon), 1, 1, width)


def resnet(graph: Graph, config: Config, side: int) -> str:
    x = _convolution(graph, graph.input("input", 1, 3, side, side), "embedder.embedder", 2)
    x = graph.op("MaxPool", graph.op("Relu", x), kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(config["depths"]):
        for index in range(depth):
            block = f"encoder.stages.{stage}.layers.{index}"
            stride, shortcut = 2 if stage and not index else 1, x
            if f"{block}.shortcut.convolution.weight" in graph.weights:
                shortcut = _convolution(graph, x, f"{block}.shortcut", stride)
            x = graph.op("Relu", _convolution(graph, x, f"{block}.layer.0", 1))
            x = graph.op("Relu", _convolution(graph, x, f"{block}.layer.1", stride))
            x = _convolution(graph, x, f"{block}.layer.2", 1)
            x = graph.op("Relu", graph.op("Add", x, shortcut))
    return graph.op("Transpose", graph.reshape(x, 0, 0, -1), perm=[0, 2, 1])


def _convolution(graph: Graph, x: str, name: str, stride: int) -> str:
    """With its batch normalisation folded in."""
    gain, shift, mean, variance = (
        graph.weights[f"{name}.normalization.{part}"]
        for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain / np.sqrt(variance + 1e-5)
    kernel = graph.weights[f"{name}.convolution.weight"] * gain[:, None, None, None]
    padding = [kernel.shape[-1] // 2] * 4
    return graph.op("Conv", x, kernel, shift - mean * gain, strides=[stride] * 2, pads=padding)


def _patches(graph: Graph, name: str, side: int, patch: int) -> str:
    cells = side // patch
    x = graph.reshape(graph.input("input", 1, 3, side, side), 3, cells, patch, cells, patch)
    x = graph.reshape(graph.op("Transpose", x, perm=[1, 3, 0, 2, 4]), cells**2, -1)
    return graph.exact_linear(x, name)
