"""Finding a thing inside images, even where it is small."""
