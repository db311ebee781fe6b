"""Error level analysis: how much each pixel changes when the picture is saved as JPEG again."""

import io

from PIL import Image, ImageChops, ImageOps, JpegImagePlugin

from verimodal.forensics.exhibit import OVERLAY_SIDE, Exhibit, shrink
from verimodal.forensics.finding import Finding

NAME = "ela"
QUALITY = 90

# Errors at quality 90 are mostly under 16 of 255. A fixed gain, unlike stretching each map to its
# own maximum, keeps levels comparable between pictures and unmoved by one stray pixel.
GAIN = 16
_LONGEST_JPEG_SIDE = 65_500


def recompress(image: Image.Image, quality: int) -> JpegImagePlugin.JpegImageFile:
    """The picture as it looks after being saved as a JPEG of this quality."""
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality, comment=b"")
    saved.seek(0)
    return JpegImagePlugin.JpegImageFile(saved)


def error_levels(image: Image.Image, quality: int = QUALITY) -> Image.Image:
    """The amplified difference between a picture and its recompression: RGB, of the same size."""
    image = image if image.mode == "RGB" else image.convert("RGB")
    if max(image.size) > _LONGEST_JPEG_SIDE:
        return _in_halves(image, quality)
    difference = ImageChops.difference(image, recompress(image, quality))
    return difference.point([min(255, level * GAIN) for level in range(256)] * 3)


def _in_halves(image: Image.Image, quality: int) -> Image.Image:
    width, height = image.size
    # The cut falls between JPEG's 16-pixel blocks.
    x, y = (width // 32 * 16, 0) if width > height else (0, height // 32 * 16)
    levels = Image.new("RGB", image.size)
    for box in ((0, 0, x or width, y or height), (x, y, width, height)):
        levels.paste(error_levels(image.crop(box), quality), box)
    return levels


def examine(exhibit: Exhibit) -> Finding:
    levels = shrink(error_levels(exhibit.original), OVERLAY_SIDE)
    return exhibit.finding(
        NAME,
        "Bright parts change most when the picture is saved again, so a patch unlike similar "
        "surfaces around it may have another history. Edges and fine texture are always bright, "
        "and the map alone does not show editing.",
        facts={"quality": QUALITY},
        overlay=ImageOps.autocontrast(levels, cutoff=(0, 0.5), preserve_tone=True),
    )
