"""Synthetic pictures as files, and the ways in which copies of them are altered."""

import io

from PIL import ImageDraw, ImageFont, ImageOps
from screenshots import make_screenshot, textured_picture

from verimodal.core.post import ImageRef


def photograph(seed):
    return textured_picture(seed, (320, 240))


def as_file(picture, quality=90, name="picture.jpg"):
    saved = io.BytesIO()
    picture.save(saved, "JPEG", quality=quality)
    return ImageRef(name, saved.getvalue())


def captioned(picture, words="YOU WILL NOT BELIEVE\nWHAT HAPPENED NEXT"):
    framed = ImageOps.expand(picture, (0, picture.height // 2, 0, 0), "white")
    ImageDraw.Draw(framed).text((8, 20), words, "black", ImageFont.load_default(28))
    return framed


EDITS = {
    "resized": lambda picture: ImageOps.scale(picture, 0.5),
    "cropped": lambda picture: picture.crop((70, 20, 300, 190)),
    "mirrored": ImageOps.mirror,
    "mirrored and cropped": lambda picture: ImageOps.mirror(picture).crop((20, 40, 270, 240)),
    "grey": lambda picture: picture.convert("L"),
    "captioned": captioned,
    "turned": lambda picture: picture.rotate(7),
    "screenshot": lambda picture: make_screenshot(picture, scale=1).image,
}
