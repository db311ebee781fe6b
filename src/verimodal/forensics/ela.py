"""Error level analysis: how much each pixel changes when the picture is saved as JPEG again."""

import io

from PIL import Image, ImageChops

# Errors at quality 90 are mostly under 16 of 255. A fixed gain, unlike stretching each map to its
# own maximum, keeps levels comparable between pictures and unmoved by one stray pixel.
GAIN = 16


def recompress(image: Image.Image, quality: int) -> Image.Image:
    """The picture as it looks after being saved as a JPEG of this quality."""
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality, comment=b"")
    return Image.open(saved)


def error_levels(image: Image.Image, quality: int = 90) -> Image.Image:
    """The amplified difference between a picture and its recompression: RGB, of the same size."""
    image = image if image.mode == "RGB" else image.convert("RGB")
    difference = ImageChops.difference(image, recompress(image, quality))
    return difference.point([min(255, level * GAIN) for level in range(256)] * 3)
