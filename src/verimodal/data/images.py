"""The one place where pictures are opened: upright, in sRGB, whatever the extension says."""

import hashlib
import io
import math
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from verimodal.core import limits
from verimodal.core.errors import PictureError
from verimodal.core.post import Box, ImageRef
from verimodal.data.colours import to_eight_bits, to_srgb
from verimodal.data.file_kinds import describe_non_picture

# Pillow can open much else, and some of it (EPS) by running another program.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow's own limit would refuse a 200-megapixel phone photograph.
Image.MAX_IMAGE_PIXELS = limits.MAX_PICTURE_PIXELS
# Its warnings, about size and odd metadata, name no file; what matters becomes a PictureError.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True, slots=True)
class PictureInfo:
    """`width` and `height` are those of the whole upright picture."""

    format: str
    width: int
    height: int
    file_bytes: int
    jpeg_tables: tuple[tuple[int, ...], ...] | None
    """The quantisation tables, luminance first; None for other formats."""


def read_bytes(ref: ImageRef) -> bytes:
    if isinstance(ref.content, bytes):
        _check_file_size(ref, len(ref.content))
        return ref.content
    try:
        status = ref.content.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
            raise _unreadable(ref, f"it is {kind}. Give a picture file")
        _check_file_size(ref, status.st_size)
        return ref.content.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise _unreadable(ref, "the file does not exist. Check the path") from None
    except OSError as error:
        raise _unreadable(ref, str(error.strerror).lower()) from None


def digest(ref: ImageRef) -> str:
    """SHA-256 of the file; of the file and the box when only a part of it is meant."""
    hashed = hashlib.sha256(read_bytes(ref))
    if ref.crop is not None:
        hashed.update(repr([float(side) for side in ref.crop]).encode())
    return hashed.hexdigest()


def open_raw(ref: ImageRef) -> Image.Image:
    """The file as stored, with its metadata and not yet decoded. It holds no open handle."""
    return _open(ref, read_bytes(ref))


def describe_picture(ref: ImageRef) -> PictureInfo:
    content = read_bytes(ref)
    image = _open(ref, content)
    width, height = image.size
    # Pillow already gives a TIFF's upright size.
    if image.format != "TIFF" and _orientation(image) >= 5:
        width, height = height, width
    tables = getattr(image, "quantization", None)
    return PictureInfo(
        format=str(image.format),
        width=width,
        height=height,
        file_bytes=len(content),
        jpeg_tables=tuple(tuple(tables[key]) for key in sorted(tables)) if tables else None,
    )


def open_picture(ref: ImageRef, *, at_least: int | None = None) -> Image.Image:
    """Decode to upright sRGB; an animation gives its first frame.

    With `at_least`, a large picture comes back smaller, with neither side below that.
    """
    image = open_raw(ref)
    left, top, right, bottom = ref.crop or (0, 0, 1, 1)
    side = math.ceil(at_least / max(min(right - left, bottom - top), 1e-6)) if at_least else None
    with _decoding(ref):
        if side and image.format in ("JPEG", "MPO"):
            image.draft(None, (side, side))
        image.load()
        turn, profile = _TURNS.get(_orientation(image)), image.info.get("icc_profile")
        image = to_eight_bits(image)
        if side and (factor := min(image.size) // side) > 1:
            image = image.reduce(factor)
        image = to_srgb(image, profile)
    if turn is not None:
        image = image.transpose(turn)
    image = image.crop(_pixel_box(ref.crop or (0, 0, 1, 1), image.size))
    # Left in place, the orientation and profile would be applied again by whoever saves it.
    image.info = {}
    return image


def _open(ref: ImageRef, content: bytes) -> Image.Image:
    with _decoding(ref):
        try:
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
        except UnidentifiedImageError:
            raise _unreadable(ref, describe_non_picture(content)) from None
        if image.width * image.height > limits.MAX_PICTURE_PIXELS:
            raise Image.DecompressionBombError
    return image


@contextmanager
def _decoding(ref: ImageRef) -> Iterator[None]:
    try:
        yield
    except PictureError:
        raise
    except Image.DecompressionBombError:
        megapixels = limits.MAX_PICTURE_PIXELS / 1e6
        raise _unreadable(
            ref, f"it is over the limit of {megapixels:.0f} megapixels. Scale it down"
        ) from None
    except MemoryError:
        raise _unreadable(ref, "there is not enough memory to decode it. Scale it down") from None
    except Exception as error:  # Decoders raise a dozen types for a damaged file.
        detail = " ".join(str(error).split()).rstrip(".")
        raise _unreadable(
            ref, f"the file is truncated or damaged ({detail}). Download or copy it again"
        ) from None


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation still to be applied. The HEIF decoder turns, and resets it to 1."""
    try:
        # The base method, because PNG's own decodes the whole picture to look for more chunks.
        value = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except Exception:  # Damaged metadata is no reason to refuse the picture.
        return 1
    return int(value) if value in _TURNS else 1


def _pixel_box(box: Box, size: tuple[int, int]) -> tuple[int, int, int, int]:
    width, height = size
    left, top = min(round(box[0] * width), width - 1), min(round(box[1] * height), height - 1)
    return left, top, max(round(box[2] * width), left + 1), max(round(box[3] * height), top + 1)


def _check_file_size(ref: ImageRef, size: int) -> None:
    if size > limits.MAX_PICTURE_BYTES:
        raise _unreadable(
            ref,
            f"the file has {size / 2**20:,.0f} MiB, over the limit of "
            f"{limits.MAX_PICTURE_BYTES / 2**20:,.0f} MiB. Save a smaller copy",
        )


def _unreadable(ref: ImageRef, why: str) -> PictureError:
    return PictureError(f"Cannot read the picture {ref.name}: {why}.")
