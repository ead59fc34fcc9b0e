import subprocess
import sys

SLOW = {"scipy", "sklearn", "skimage", "faiss", "networkx", "onnx", "onnxruntime", "rdflib", "openpyxl"}


def test_a_command_starts_without_the_libraries_that_are_slow_to_import():
    code = "import sys; from cbvir.cli import set_up_django; set_up_django(); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "django.db" in imported
    assert not SLOW.intersection(imported)
