"""A SigLIP model with random weights, small enough to make for every run. Similar pictures get similar vectors."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, PATCH, PATCHES, TOKENS = 48, 8, 16, 8
WORDS = ["<pad>", "<unk>", "red", "green", "blue", "a", "test"]


def write_tiny_model(folder, seed=0):
    rng, weights = np.random.default_rng(seed), {}

    def matrix(*shape, scale=1.0):
        return (scale * rng.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))).astype(np.float32)

    def linear(name):
        weights[f"{name}.weight"], weights[f"{name}.bias"] = matrix(WIDTH, WIDTH), matrix(1, WIDTH)[0]

    def norm(name):
        weights[f"{name}.weight"], weights[f"{name}.bias"] = 1 + matrix(1, WIDTH)[0], matrix(1, WIDTH)[0]

    for tower, length in (("vision_model", PATCHES), ("text_model", TOKENS)):
        weights[f"{tower}.embeddings.position_embedding.weight"] = matrix(length, WIDTH)
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(2)):
            for name in (*(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")), "mlp.fc1", "mlp.fc2"):
                linear(f"{layer}.{name}")
            norm(f"{layer}.layer_norm1")
            norm(f"{layer}.layer_norm2")
    head = "vision_model.head"
    for name in (f"{head}.attention.out_proj", f"{head}.mlp.fc1", f"{head}.mlp.fc2", "text_model.head"):
        linear(name)
    for name in ("vision_model.post_layernorm", f"{head}.layernorm", "text_model.final_layer_norm"):
        norm(name)
    weights |= {
        "vision_model.embeddings.patch_embedding.weight": matrix(WIDTH, 3, PATCH, PATCH),
        "vision_model.embeddings.patch_embedding.bias": matrix(1, WIDTH)[0],
        f"{head}.probe": matrix(1, 1, WIDTH),
        f"{head}.attention.in_proj_weight": matrix(3 * WIDTH, WIDTH),
        f"{head}.attention.in_proj_bias": matrix(1, 3 * WIDTH)[0],
        "text_model.embeddings.token_embedding.weight": matrix(len(WORDS), WIDTH, scale=8),
    }

    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    tower = {"num_hidden_layers": 2, "num_attention_heads": 2}
    config = {"model_type": "siglip", "vision_config": tower, "text_config": tower}
    (folder / "config.json").write_text(json.dumps(config))
    vocabulary = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "<unk>"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": vocabulary}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
