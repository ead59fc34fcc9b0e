"""Opens ONNX graphs, on the processor or on the provider that CBVIR_PROVIDER names."""

import os
from pathlib import Path

# onnxruntime reports to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from cbvir import environment
from cbvir.errors import Unavailable

CPU = "CPUExecutionProvider"


def picture_provider() -> str:
    provider, available = environment.value("CBVIR_PROVIDER"), onnxruntime.get_available_providers()
    if provider not in available:
        raise Unavailable(
            f"CBVIR_PROVIDER is {provider!r}, but this onnxruntime has only {', '.join(available)}. "
            "Install a build that has it, such as onnxruntime-gpu, or unset CBVIR_PROVIDER."
        )
    return provider


def open_session(graph: Path, provider: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(str(graph), options, providers=[provider])
    if provider not in session.get_providers():  # onnxruntime would go on with the processor
        raise Unavailable(f"{provider} could not start. Check its driver and libraries, or unset CBVIR_PROVIDER.")
    return session
