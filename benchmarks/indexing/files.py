"""Any number of distinct JPEG files from a few, each as large and as hard to decode as its source."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageChops, JpegImagePlugin


def make(photos: Path, folder: Path, count: int) -> None:
    if not (sources := sorted(file for file in photos.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))):
        raise SystemExit(f"There is no JPEG file in {photos}.")
    folder.mkdir(parents=True, exist_ok=True)

    def make_one(number: int) -> None:
        if (file := folder / f"{number:06}.jpg").exists():
            return
        if len(sources) >= count:
            shutil.copyfile(sources[number], file)
        else:
            _shift(sources[number % len(sources)], file, np.random.default_rng(number))

    with ThreadPoolExecutor() as threads:
        list(threads.map(make_one, range(count)))


def _shift(source: Path, file: Path, rng: np.random.Generator) -> None:
    """What leaves at one edge comes back at the other."""
    with Image.open(source) as picture:
        (exif := picture.getexif()).pop(ExifTags.Base.Orientation, None)
        coding = {
            "qtables": getattr(picture, "quantization", None),
            "subsampling": JpegImagePlugin.get_sampling(picture),
        }
        ImageChops.offset(picture, *rng.integers(picture.size).tolist()).save(file, "JPEG", exif=exif, **coding)
