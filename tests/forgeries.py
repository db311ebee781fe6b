"""Make copy-move forgeries with a known answer, and picture files to examine."""

import io

from PIL import Image, ImageDraw, ImageOps

from verimodal.core.post import ImageRef

EDITS = {
    "moved": lambda patch: patch,
    "mirrored": ImageOps.mirror,
    "shrunk": lambda patch: ImageOps.scale(patch, 0.8),
    "enlarged": lambda patch: ImageOps.scale(patch, 1.25),
    "turned": lambda patch: patch.rotate(25, Image.Resampling.BICUBIC),
}
SOURCE, TARGET = (0.3, 0.6), (0.7, 0.45)


def clone(image, edit="moved"):
    """Copy a disc, a quarter of the shorter side across, from SOURCE to TARGET."""
    forged = image.convert("RGB")
    radius = min(image.size) // 8
    x, y = round(SOURCE[0] * image.width), round(SOURCE[1] * image.height)
    patch = EDITS[edit](forged.crop((x - radius, y - radius, x + radius, y + radius)))
    disc = Image.new("L", patch.size)
    ImageDraw.Draw(disc).ellipse((1, 1, patch.width - 2, patch.height - 2), 255)
    x, y = round(TARGET[0] * image.width), round(TARGET[1] * image.height)
    forged.paste(patch, (x - patch.width // 2, y - patch.height // 2), disc)
    return forged


def saved(image, kind="JPEG", **options):
    """The picture as a file's bytes."""
    content = io.BytesIO()
    image.save(content, kind, **options)
    return ImageRef("picture", content.getvalue())
