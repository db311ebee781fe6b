"""Turning any decoded picture into 8-bit sRGB, as a browser would show it on a white page."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_GREY_MODES = ("1", "L", "LA", "La")


def to_eight_bits(image: Image.Image) -> Image.Image:
    """Give the picture in mode L, LA, RGB, RGBA or CMYK, with its colour values unchanged."""
    if image.mode.startswith(("I", "F")):
        return _scale_deep_grey(image)
    if image.mode == "CMYK":
        return image
    mode = "L" if image.mode in _GREY_MODES else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the ICC profile to what `to_eight_bits` gave, and flatten it onto white."""
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha is not None:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is None:
        return image
    page = Image.new("RGB", image.size, "white")
    page.paste(image, mask=alpha)
    return page


def _scale_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    values = np.asarray(image)
    if values.dtype.itemsize == 2:
        scaled = values >> 8
    else:
        # 32-bit files do not state their range; take the usual one that holds the values.
        values = np.nan_to_num(values, posinf=0)
        brightest = float(values.max())
        white = next((top for top in (1, 255, 65535) if brightest <= top), brightest)
        scaled = np.rint(values.clip(0) * np.float32(255 / white))
    grey = Image.fromarray(scaled.astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do, or where a browser too would ignore the profile."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
