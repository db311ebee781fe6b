"""Writing an ONNX graph. Tensors go straight to a file, so the encoder is never all in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from verimodal.features.tuned.quantisation import InputStatistics, quantise
from verimodal.features.tuned.weights import Floats, Weights

Value = str | NDArray[Any] | np.generic
"""The name of a tensor in the graph, or a constant."""

_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "MatMulIntegerToFloat", "MultiHeadAttention"}
_LARGEST_INLINE_BYTES = 2**16
_PAGE = 4096


def integers(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


class Graph:
    """Token tensors are (tokens, width), with the tokens of a batch's items one after another.

    A linear layer is quantised when `statistics` describes its input, and is float32 otherwise.
    """

    def __init__(
        self, weights: Weights, data: BinaryIO, statistics: Mapping[str, InputStatistics]
    ) -> None:
        self.weights = weights
        self.layer_inputs: dict[str, str] = {}
        """For each layer that could be quantised, the tensor that it reads."""
        self.scale_per_picture = False
        """Cheaper than a scale per token. Only for graphs that take one picture at a time."""
        self._data, self._statistics = data, statistics
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []

    def input(self, name: str, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def op(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, attributes)[0]

    def reshape(self, x: Value, *shape: int) -> str:
        return self.op("Reshape", x, integers(*shape))

    def norm(self, x: str, name: str, epsilon: float) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def exact_linear(self, x: str, *names: str) -> str:
        return self.op("Gemm", x, *self._joined(names))

    def linear(self, x: str, *names: str, after_gelu: bool = False) -> str:
        """One product for all the named layers, with their outputs side by side."""
        self.layer_inputs[names[0]] = x
        inputs = self._statistics.get(names[0])
        if inputs is None:
            return self.exact_linear(x, *names)
        if self.scale_per_picture:
            layer = quantise(*self._joined(names), inputs, centred=False, smoothing=0)
            return self.op("DynamicQuantizeMatMul", x, layer.weights, layer.scales, "", layer.bias)
        # GELU's output is mostly zero and never far below it, so it keeps its zero, low down.
        smoothing, zero = (0.25, 32) if after_gelu else (0.5, 128)
        layer = quantise(*self._joined(names), inputs, centred=not after_gelu, smoothing=smoothing)
        centred = x if after_gelu else self.op("Sub", x, layer.centre)
        x, scales = self._quantise_tokens(self.op("Mul", centred, layer.evening), zero)
        one = np.float32(1)
        x = self.op("MatMulIntegerToFloat", x, layer.weights, one, layer.scales, np.uint8(zero))
        return self.op("Add", self.op("Mul", x, scales), layer.bias)

    def gelu(self, x: str, activation: str) -> str:
        # The tanh form is quicker, and its error is far below that of 8-bit rounding.
        exact = activation == "gelu" and not self._statistics
        return self.op("Gelu", x, approximate="none" if exact else "tanh")

    def mlp(self, x: str, first: str, second: str, activation: str) -> str:
        return self.linear(self.gelu(self.linear(x, first), activation), second, after_gelu=True)

    def split(self, x: str, parts: int) -> list[str]:
        return self._node("Split", [x], parts, {"axis": -1, "num_outputs": parts})

    def attend(self, parts: Sequence[str], heads: int, width: int, bias: Value = "") -> str:
        """Attention over queries, keys and values of shape (items, tokens, width)."""
        mixed = self.op("MultiHeadAttention", *parts, "", "", bias, num_heads=heads)
        return self.reshape(mixed, -1, width)

    def serialise(self, outputs: Sequence[str]) -> bytes:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, results, self._constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=versions)
        return bytes(model.SerializeToString())

    def _quantise_tokens(self, x: str, zero: int) -> tuple[str, str]:
        """A scale for each token: huge tokens spoil no others, nor do an item's batch-mates."""
        highest = self.op("Mul", self.op("ReduceMax", x, integers(1)), np.float32(1 / (255 - zero)))
        lowest = self.op("Mul", self.op("ReduceMin", x, integers(1)), np.float32(-1 / zero))
        scales = self.op("Max", highest, lowest, np.float32(1e-12))
        flat = self.reshape(scales, -1)
        zeros = self.op("Expand", np.uint8(zero), self.op("Shape", flat))
        return self.op("QuantizeLinear", x, flat, zeros, axis=0), scales

    def _joined(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """Weights as (inputs, outputs), and biases. A patch convolution is a linear layer too."""
        matrices = [self.weights[f"{name}.weight"] for name in names]
        biases = [
            self.weights[f"{name}.bias"]
            if f"{name}.bias" in self.weights
            else np.zeros(len(matrix), np.float32)
            for name, matrix in zip(names, matrices, strict=True)
        ]
        joined = np.concatenate(matrices)
        return joined.reshape(len(joined), -1).T, np.concatenate(biases)

    def _node(
        self, operator: str, inputs: Sequence[Value], count: int, attributes: dict[str, Any]
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{index}" for index in range(count)]
        domain = "com.microsoft" if operator in _RUNTIME_OPERATORS else None
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def _constant(self, value: NDArray[Any] | np.generic) -> str:
        name, array = f"constant{len(self._constants)}", np.asarray(value)
        if array.nbytes <= _LARGEST_INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _PAGE))
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": Path(self._data.name).name, "offset": self._data.tell()}
        for key, entry in (place | {"length": array.nbytes}).items():
            tensor.external_data.add(key=key, value=str(entry))
        self._data.write(np.ascontiguousarray(array).data)
        self._constants.append(tensor)
        return name
