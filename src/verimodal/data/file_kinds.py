"""Telling pictures from other files, by name before reading and by content after a failure."""

import re

PICTURE_SUFFIXES = frozenset({
    ".avif", ".avifs", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg",
    ".mpo", ".png", ".tif", ".tiff", ".webp",
})  # fmt: skip
VIDEO_SUFFIXES = frozenset({".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".webm"})

_SAVE_AS = "Save it as JPEG or PNG"
# The first match wins: HEIC and AVIF share their container with MP4, and SVG is markup too.
_SIGNATURES = (
    (rb"\Z", "the file is empty. Download or copy it again"),
    (
        rb"\xff\xd8|\x89PNG|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(hei|hev|mif1|msf1|avi)",
        "the file is truncated or damaged. Download or copy it again",
    ),
    (
        rb"....(ftyp|moov|mdat)|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01|\0\0\x01[\xba\xb3]|OggS",
        "it is a video, not a picture. Save a frame of it as JPEG or PNG",
    ),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg",
        f"it is an SVG drawing, which is not read. {_SAVE_AS}",
    ),
    (
        rb"(?i)(\xef\xbb\xbf)?\s*(<[a-z!?]|\{\s*\")",
        "it is a web page, probably an error page that was saved in the picture's place. "
        "Download the picture again",
    ),
    (rb"%PDF|%!PS", f"it is a PDF or PostScript document. {_SAVE_AS}"),
    (rb"version https://git-lfs", "it is a Git LFS pointer. Run git lfs pull"),
)


def describe_non_picture(content: bytes) -> str:
    """What a file that no decoder took seems to be, and what to do about it."""
    for signature, description in _SIGNATURES:
        if re.match(signature, content[:1024], re.DOTALL):
            return description
    return f"it is not a JPEG, PNG, GIF, WebP, BMP, TIFF, AVIF or HEIC file. {_SAVE_AS}"
