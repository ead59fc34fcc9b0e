"""Pictures with a plain subject, drawn for the test."""

import numpy as np
from PIL import Image, ImageDraw

SUBJECTS = {
    "red circle": ("ellipse", (220, 20, 20)),
    "blue square": ("rectangle", (20, 40, 220)),
    "green triangle": ("triangle", (20, 160, 40)),
}


def drawing(subject, seed=0, size=(224, 224)):
    (shape, colour), rng = SUBJECTS[subject], np.random.default_rng(seed)
    picture = Image.new("RGB", size, tuple(rng.integers(235, 256, 3).tolist()))
    (x, y), radius = (np.array(size) * rng.uniform(0.46, 0.54, 2)).tolist(), min(size) * rng.uniform(0.34, 0.42)
    pen = ImageDraw.Draw(picture)
    if shape == "triangle":
        pen.regular_polygon((x, y, radius * 1.2), 3, fill=colour)
    else:
        getattr(pen, shape)((x - radius, y - radius, x + radius, y + radius), fill=colour)
    return picture


def draw_folder(folder, each):
    """File names say nothing of the subject. Returns each path's subject."""
    folder.mkdir(parents=True, exist_ok=True)
    subjects = {f"{n:03}.png": list(SUBJECTS)[n % len(SUBJECTS)] for n in range(each * len(SUBJECTS))}
    for seed, (name, subject) in enumerate(subjects.items()):
        drawing(subject, seed).save(folder / name)
    return subjects
