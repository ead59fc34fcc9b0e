"""Builds SigLIP's two towers as ONNX graphs from its weights, so that PyTorch is not needed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from search.regions import windows

Weights = Callable[[str], NDArray[np.float32]]
CONTRIB = "com.microsoft"
OPERATORS = [helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)]


@dataclass(frozen=True)
class Tower:
    """The part of a transformers config that the weights' shapes do not give, with its defaults."""

    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-6


class Graph:
    """Collects nodes. Each method takes and returns the names of values."""

    def __init__(self, weights: Weights, tower: Tower) -> None:
        self.weights, self.tower = weights, tower
        self.quantise = False
        self.nodes: list[onnx.NodeProto] = []
        self.model = helper.make_model(onnx.GraphProto(name="tower"), opset_imports=OPERATORS, ir_version=9)
        self.block_inputs: list[str] = []  # normalised

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        """Straight into the model, since each copy of the weights is hundreds of megabytes."""
        name = f"constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def layer(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=self.tower.layer_norm_eps)

    def linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def bulk_linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """A layer that runs on every token, in 8 bits if the graph is quantised.

        x86 processors without VNNI add each two neighbouring products in 16 bits, and clip the sum. Two weights that
        come to 128 at most cannot overflow it, so every processor gives the same numbers with its fastest kernel.
        """
        if not self.quantise:
            return self.linear(x, weight, bias)
        reach = np.abs(np.hstack([weight, weight[:, ::2] + weight[:, 1::2]])).max(axis=1)
        scale = np.maximum(reach, 1e-12) / np.float32(127)
        levels = np.rint(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, levels, scale, "", bias, domain=CONTRIB)

    def spiky_linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """As `bulk_linear`, for inputs in which a few tokens are a thousand times larger than the rest.

        One 8-bit scale for all tokens would round the rest to zero, so each is scaled by its own peak.
        """
        if not self.quantise:
            return self.linear(x, weight, bias)
        peak = self.op("Max", self.op("ReduceMax", x, np.array([-1])), np.array(1, np.float32))
        product = self.bulk_linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peak), bias)

    def attend(self, *query_key_value: str) -> str:
        return self.op("MultiHeadAttention", *query_key_value, num_heads=self.tower.num_attention_heads, domain=CONTRIB)

    def gelu(self, x: str) -> str:
        return self.op("FastGelu", x, domain=CONTRIB)

    def encoder(self, x: str, prefix: str, *, quantise: bool) -> str:
        for number in range(self.tower.num_hidden_layers):
            # Rounding in the first block alone does as much harm as in all the others together.
            self.quantise = quantise and number > 0
            name = f"{prefix}.encoder.layers.{number}"
            normal = self.norm(x, f"{name}.layer_norm1")
            self.block_inputs.append(normal)
            mixed = self.attend(*(self.bulk_linear(normal, *self.layer(f"{name}.self_attn.{p}_proj")) for p in "qkv"))
            x = self.op("Add", x, self.bulk_linear(mixed, *self.layer(f"{name}.self_attn.out_proj")))
            wide = self.gelu(self.bulk_linear(self.norm(x, f"{name}.layer_norm2"), *self.layer(f"{name}.mlp.fc1")))
            x = self.op("Add", x, self.spiky_linear(wide, *self.layer(f"{name}.mlp.fc2")))
        return x

    def finish(self, shape: list[int], output: str) -> onnx.ModelProto:
        graph = self.model.graph
        graph.node.extend(self.nodes)
        graph.input.append(helper.make_tensor_value_info("input", TensorProto.FLOAT, shape))
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        return self.model


def image_tower(weights: Weights, tower: Tower, *, quantise: bool) -> onnx.ModelProto:
    """One picture, (1, 3, side, side) in [-1, 1], to its vector."""
    graph = Graph(weights, tower)
    tokens, side = _patch_tokens(graph, quantise=quantise)
    return graph.finish([1, 3, side, side], _pooled(graph, tokens))


def patch_tower(weights: Weights, tower: Tower, *, quantise: bool) -> onnx.ModelProto:
    """One picture to its patches' tokens, (2, patches, width): the last, and those from two thirds of the way.

    The last say what a thing is. The earlier ones have seen less of the rest, and say how this very thing looks.
    """
    graph = Graph(weights, tower)
    tokens, side = _patch_tokens(graph, quantise=quantise)
    earlier = graph.block_inputs[2 * tower.num_hidden_layers // 3]
    return graph.finish([1, 3, side, side], graph.op("Concat", tokens, earlier, axis=0))


def window_head(weights: Weights, tower: Tower) -> onnx.ModelProto:
    """The tower's own pooling of the last tokens, (1, patches, width), within each window: (1, windows, width)."""
    graph = Graph(weights, tower)
    shape = weights("vision_model.embeddings.position_embedding.weight").shape
    return graph.finish([1, *shape], _pooled(graph, "input", windows.coverage(round(shape[0] ** 0.5))))


def _patch_tokens(graph: Graph, *, quantise: bool) -> tuple[str, int]:
    """With the side of the picture that they take."""
    kernel, bias = graph.layer("vision_model.embeddings.patch_embedding")
    positions = graph.weights("vision_model.embeddings.position_embedding.weight")
    patch = kernel.shape[-1]
    grid = graph.op("Conv", "input", kernel, bias, strides=[patch, patch])
    tokens = graph.op("Transpose", graph.op("Reshape", grid, np.array([0, 0, -1])), perm=[0, 2, 1])
    tokens = graph.encoder(graph.op("Add", tokens, positions), "vision_model", quantise=quantise)
    return graph.norm(tokens, "vision_model.post_layernorm"), patch * round(len(positions) ** 0.5)


def _pooled(graph: Graph, tokens: str, coverage: NDArray[np.float32] | None = None) -> str:
    """Over all tokens, or once for each row of `coverage`, (windows, patches), which scales their attention.

    There is one fixed query, so the keys' weights are applied to it, and the values' to the mix of tokens.
    """
    weights, head, heads = graph.weights, "vision_model.head", graph.tower.num_attention_heads
    to_query, to_key, to_value = np.split(weights(f"{head}.attention.in_proj_weight"), 3)
    query_bias, _, value_bias = np.split(weights(f"{head}.attention.in_proj_bias"), 3)
    width = len(value_bias)
    query = (weights(f"{head}.probe") @ to_query.T + query_bias).reshape(heads, 1, -1) / (width / heads) ** 0.5
    scores = graph.op("MatMul", query @ to_key.reshape(heads, -1, width), graph.op("Transpose", tokens, perm=[0, 2, 1]))
    if coverage is not None:
        scores = graph.op("Add", scores, np.where(coverage > 0, np.log(coverage + 1e-30), np.float32(-1e4)))
    mixed = graph.op("MatMul", graph.op("Softmax", scores), tokens)
    values = graph.op("MatMul", mixed, to_value.reshape(heads, -1, width).transpose(0, 2, 1))
    values = graph.op("Reshape", graph.op("Transpose", values, perm=[1, 0, 2]), np.array([1, -1, width]))
    pooled = graph.op("Add", values, value_bias)
    pooled = graph.linear(pooled, *graph.layer(f"{head}.attention.out_proj"))
    wide = graph.gelu(graph.linear(graph.norm(pooled, f"{head}.layernorm"), *graph.layer(f"{head}.mlp.fc1")))
    return graph.op("Add", pooled, graph.linear(wide, *graph.layer(f"{head}.mlp.fc2")))


def text_tower(weights: Weights, tower: Tower) -> onnx.ModelProto:
    """One text's rows of the token table, (1, tokens, width), to its vector. The table stays on disk."""
    graph = Graph(weights, tower)
    positions = weights("text_model.embeddings.position_embedding.weight")
    tokens = graph.encoder(graph.op("Add", "input", positions), "text_model", quantise=True)
    last = graph.norm(graph.op("Gather", tokens, np.array([-1]), axis=1), "text_model.final_layer_norm")
    return graph.finish([1, *positions.shape], graph.linear(last, *graph.layer("text_model.head")))


# By the name of the graph's file in the cache. A builder that changes needs a new one.
BUILDERS: dict[str, Callable[[Weights, Tower], onnx.ModelProto]] = {
    "vision-int8": partial(image_tower, quantise=True),
    "vision-float32": partial(image_tower, quantise=False),
    "patches-int8": partial(patch_tower, quantise=True),
    "patches-float32": partial(patch_tower, quantise=False),
    "text-int8": text_tower,
    "windows": window_head,
}


def write(name: str, folder: Path, file: Path) -> None:
    """One graph of the model in `folder`. Its weights lie beside it, which onnxruntime loads with no copy to spare."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    stated = config.get("text_config" if name.startswith("text") else "vision_config", {})
    tower = Tower(**{field.name: stated[field.name] for field in fields(Tower) if field.name in stated})
    with safe_open(folder / "model.safetensors", "np") as tensors:
        built = BUILDERS[name](lambda key: np.asarray(tensors.get_tensor(key), np.float32), tower)
    (weights := file.with_suffix(".weights")).unlink(missing_ok=True)  # onnx would append
    unfinished = file.with_suffix(".partial")
    onnx.save(built, unfinished, format="protobuf", save_as_external_data=True, location=weights.name)
    unfinished.replace(file)
