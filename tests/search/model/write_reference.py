"""Writes reference.npz with transformers, which the product does not use.

uv run --no-project --with torch --with transformers --with pillow python -m tests.search.model.write_reference
"""

from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.drawings import SUBJECTS, drawing

REFERENCE = Path(__file__).with_name("reference.npz")
MODEL, REVISION = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
TEXTS = ["a Red circle", "ein Hund im Schnee", "港の夕暮れ", "word " * 100]


def pictures():
    clouds = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
    shapes = [drawing(subject, size=(400, 300)) for subject in SUBJECTS]
    return [*shapes, Image.fromarray(clouds).resize((300, 500), Image.Resampling.BICUBIC)]


if __name__ == "__main__":
    import torch
    from transformers import AutoModel, AutoProcessor

    model, processor = (kind.from_pretrained(MODEL, revision=REVISION) for kind in (AutoModel, AutoProcessor))
    texts = [text.lower() for text in TEXTS]
    inputs = processor(
        text=texts, images=pictures(), padding="max_length", max_length=64, truncation=True, return_tensors="pt"
    )
    with torch.no_grad():
        output = model(**inputs)
    np.savez(REFERENCE, pictures=output.image_embeds.numpy(), texts=output.text_embeds.numpy())
