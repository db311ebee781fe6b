"""Text encoders as graphs, from looked-up tokens (items, tokens, width) to their output."""

from typing import Any

from verimodal.features.tuned.graph import Graph, integers

Config = dict[str, Any]


def bert(graph: Graph, config: Config) -> str:
    width, epsilon = config["hidden_size"], config.get("layer_norm_eps", 1e-12)
    tokens = graph.input("input", "items", "tokens", width)
    shape, items_and_tokens = graph.op("Shape", tokens), graph.op("Shape", tokens, end=2)
    packed_shape = graph.op("Concat", items_and_tokens, integers(3 * width), axis=0)
    places = graph.weights["embeddings.position_embeddings.weight"]
    places = places + graph.weights["embeddings.token_type_embeddings.weight"][0]
    used = graph.op("Slice", places, integers(0), graph.op("Shape", tokens, start=1, end=2))
    x = graph.reshape(graph.op("Add", tokens, used), -1, width)
    x = graph.norm(x, "embeddings.LayerNorm", epsilon)
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        packed = graph.linear(x, *query_key_value(f"{layer}.attention.self"))
        parts = graph.split(graph.op("Reshape", packed, packed_shape), 3)
        mixed = graph.attend(parts, config["num_attention_heads"], width)
        x = graph.op("Add", x, graph.linear(mixed, f"{layer}.attention.output.dense"))
        x = graph.norm(x, f"{layer}.attention.output.LayerNorm", epsilon)
        change = graph.mlp(
            x, f"{layer}.intermediate.dense", f"{layer}.output.dense", config["hidden_act"]
        )
        x = graph.norm(graph.op("Add", x, change), f"{layer}.output.LayerNorm", epsilon)
    return graph.op("Reshape", x, shape)


def siglip_text(graph: Graph, config: Config) -> str:
    width, length = config["hidden_size"], config["max_position_embeddings"]
    places = graph.weights["text_model.embeddings.position_embedding.weight"]
    x = graph.op("Add", graph.input("input", "items", length, width), places)
    x = graph.reshape(x, -1, width)
    for index in range(config["num_hidden_layers"]):
        last = index == config["num_hidden_layers"] - 1
        x = siglip_layer(graph, config, x, f"text_model.encoder.layers.{index}", length, last)
    x = graph.norm(x, "text_model.final_layer_norm", config["layer_norm_eps"])
    return graph.reshape(graph.exact_linear(x, "text_model.head"), 0, 1, -1)


def siglip_layer(
    graph: Graph, config: Config, x: str, layer: str, length: int, last_token_only: bool = False
) -> str:
    """The text tower pools its last token, so its last layer computes no other."""
    width, epsilon = config["hidden_size"], config["layer_norm_eps"]
    normed = graph.norm(x, f"{layer}.layer_norm1", epsilon)
    packed = graph.linear(normed, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
    parts = graph.split(graph.reshape(packed, -1, length, 3 * width), 3)
    if last_token_only:
        parts[0] = graph.op("Gather", parts[0], integers(length - 1), axis=1)
        x = graph.op("Gather", graph.reshape(x, -1, length, width), integers(length - 1), axis=1)
        x = graph.reshape(x, -1, width)
    mixed = graph.attend(parts, config["num_attention_heads"], width)
    x = graph.op("Add", x, graph.linear(mixed, f"{layer}.self_attn.out_proj"))
    normed = graph.norm(x, f"{layer}.layer_norm2", epsilon)
    change = graph.mlp(normed, f"{layer}.mlp.fc1", f"{layer}.mlp.fc2", config["hidden_act"])
    return graph.op("Add", x, change)


def query_key_value(attention: str) -> list[str]:
    return [f"{attention}.{part}" for part in ("query", "key", "value")]
