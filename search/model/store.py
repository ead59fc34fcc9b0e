"""Finds a model's files, on the hub or in a folder, and keeps one open encoder for each."""

import functools
import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from cbvir import environment
from cbvir.errors import Invalid, Unavailable

if TYPE_CHECKING:
    from search.model.encoder import Encoder

DEFAULT_MODEL = "google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
DEFAULT_VERSION = "4ce28899ebeb173c-1"  # what `version_of` gives for it, known before it is downloaded

# Part of every version: raise it when the towers built from the same weights give other numbers.
GRAPH_VERSION = 1
FILES = ("config.json", "tokenizer.json", "model.safetensors")


class NotDownloaded(Unavailable):
    pass


def open_encoder(name: str = DEFAULT_MODEL, version: str = DEFAULT_VERSION, *, download: bool = True) -> "Encoder":
    """`name` is an absolute folder or `owner/model@revision`. Raises `Unavailable` with what to do."""
    if version not in _open:
        folder = locate(name, download=download)
        if version_of(folder) != version:
            raise Unavailable(f"The model in {folder} has changed. Run `cbvir model use` on it to index with it.")
        from search.model.encoder import Encoder

        _open.setdefault(version, Encoder(folder, environment.folder("CBVIR_CACHE") / "models" / version))
    return _open[version]


_open: dict[str, "Encoder"] = {}


def locate(name: str, *, download: bool) -> Path:
    folder = Path(name) if Path(name).is_absolute() else _from_hub(name, download=download)
    if lacking := [file for file in FILES if not (folder / file).is_file()]:
        raise Unavailable(
            f"The model folder {folder} has no {lacking[0]}. Put it back, or name another with `cbvir model use`."
        )
    return folder


def version_of(folder: Path) -> str:
    """Tells models apart by samples of their weights, wherever they are kept, without reading gigabytes."""
    weights, digest = folder / "model.safetensors", hashlib.sha256()
    size = weights.stat().st_size
    with weights.open("rb") as file:
        for part in range(256):
            file.seek(size * part // 256)
            digest.update(file.read(1024))
    return f"{digest.hexdigest()[:16]}-{GRAPH_VERSION}"


def check_supported(folder: Path) -> None:
    try:
        kind = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (ValueError, KeyError, TypeError) as error:
        raise Invalid(f"{folder / 'config.json'} is not a model's configuration.") from error
    if kind != "siglip":
        raise Invalid(f"That model is of the type {kind!r}. cbvir runs fixed-resolution SigLIP and SigLIP 2 models.")


def _from_hub(name: str, *, download: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    fetch = functools.partial(hf_hub_download, repository, revision=revision or None, local_files_only=not download)
    try:
        return [Path(fetch(file)) for file in FILES][-1].parent
    except Exception as error:  # the client raises its own, its HTTP library's and the system's
        if not download:
            raise NotDownloaded("The model has not been downloaded yet.") from error
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise Unavailable(
            f"The model {repository} could not be downloaded from huggingface.co ({cause}). Check the connection, or "
            f"copy its {', '.join(FILES)} into a folder and run `cbvir model use FOLDER`. Indexing then resumes."
        ) from error
