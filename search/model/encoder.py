"""Turns pictures and words into unit vectors with a SigLIP model."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from filelock import FileLock
from PIL import Image
from safetensors import safe_open
from tokenizers import Padding, Tokenizer, Truncation

from search.model.runtime import CPU, open_session, picture_provider
from search.regions import windows
from search.space import Vectors, unit

Part = Literal["vision", "text", "patches", "windows"]


class Encoder:
    """`folder` is a model in the transformers layout. Its towers are built on first use and kept in `cache`."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._folder, self._cache = folder, cache
        self._weights = safe_open(folder / "model.safetensors", "np")
        self._sessions: dict[str, Any] = {}
        self._locks = {part: threading.Lock() for part in get_args(Part)}
        self._tokenizer: Any = None

    def open_for_pictures(self) -> None:
        """Raises `Unavailable` if the provider cannot be had."""
        self._session("vision")

    def pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        """One row for each picture. They run one by one, so that a vector never depends on its batch."""
        return _each(lambda picture: unit(self._seen("vision", picture).ravel()), pictures)

    def windows(self, pictures: Sequence[Image.Image]) -> Vectors:
        """(pictures, 2, windows, d) for one pass each: what every window shows, and how it looks."""

        def pool(picture: Image.Image) -> Vectors:
            last, earlier = self._seen("patches", picture)
            (shown,) = self._session("windows").run(None, {"input": last[None]})[0]
            return unit(np.stack([shown, windows.coverage(round(len(last) ** 0.5)) @ unit(earlier)]))

        return _each(pool, pictures)

    def _seen(self, part: Part, picture: Image.Image) -> Vectors:
        session = self._session(part)
        side = session.get_inputs()[0].shape[-1]
        square = picture.convert("RGB").resize((side, side), Image.Resampling.BILINEAR)
        pixels = np.asarray(square, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1
        return session.run(None, {"input": np.ascontiguousarray(pixels)})[0]

    def text(self, words: str) -> Vectors:
        session = self._session("text")
        with self._locks["text"]:
            self._tokenizer = self._tokenizer or self._load_tokenizer(session.get_inputs()[0].shape[1])
        table = self._weights.get_slice("text_model.embeddings.token_embedding.weight")
        rows = np.concatenate([table[token : token + 1] for token in self._tokenizer.encode(words.lower()).ids])
        return unit(session.run(None, {"input": rows[None].astype(np.float32)})[0].ravel())

    def _load_tokenizer(self, length: int) -> Any:
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        # The model reads a text's meaning at the last position, so every text has the full length.
        tokenizer.padding = Padding(length=length, pad_id=tokenizer.padding.pad_id if tokenizer.padding else 0)
        tokenizer.truncation = Truncation(max_length=length)
        return tokenizer.compile()

    def _session(self, part: Part) -> Any:
        with self._locks[part]:
            if part not in self._sessions:
                provider = picture_provider() if part in ("vision", "patches") else CPU
                precision = "int8" if provider == CPU else "float32"  # the 8-bit kernels are the processor's
                name = part if part == "windows" else f"{part}-{precision}"
                threads = min(4, os.cpu_count() or 1) if part == "text" else 1
                self._sessions[part] = open_session(self.graph_file(name), provider, threads)
            return self._sessions[part]

    def graph_file(self, name: str) -> Path:
        path = self._cache / f"{name}.onnx"
        self._cache.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                from search.model import graph  # onnx takes a while to import, and only building needs it

                graph.write(name, self._folder, path)
        return path


def _each(compute: Callable[[Image.Image], Vectors], pictures: Sequence[Image.Image]) -> Vectors:
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return np.stack(list(threads.map(compute, pictures)))
