"""Taking the post out of a screenshot: its photograph, and its words if no text was given."""

from collections.abc import Sequence
from dataclasses import replace

from verimodal.core.errors import MissingExtraError
from verimodal.core.post import ImageRef, Post
from verimodal.core.result import Screenshot
from verimodal.data.images import open_picture
from verimodal.features.extractor import Extractor
from verimodal.forensics.ocr import read_words
from verimodal.forensics.screenshot import Layout
from verimodal.matching.layouts import glance_at

_PICTURES_SAMPLED = 200
_COMMON_SHARE = 0.05


def unwrap(posts: Sequence[Post], extractor: Extractor) -> list[tuple[Post, list[Screenshot]]]:
    """Each post as it should be scored, and what was taken from which picture."""
    refs = {ref for post in posts for ref in post.images}
    layouts = {one.ref: one.layout for one in glance_at(refs, extractor)}
    return [_unwrap(post, layouts) for post in posts]


def are_common(posts: Sequence[Post], extractor: Extractor) -> bool:
    """Whether a model of these posts has learned from screenshots as they are."""
    refs = list(dict.fromkeys(ref for post in posts for ref in post.images))
    sample = refs[:: 1 + len(refs) // _PICTURES_SAMPLED]
    framed = sum(bool(layout and layout.photograph) for *_, layout in glance_at(sample, extractor))
    return framed > _COMMON_SHARE * len(sample)


def _unwrap(post: Post, layouts: dict[ImageRef, Layout | None]) -> tuple[Post, list[Screenshot]]:
    images, warnings, found = list(post.images), list(post.warnings), []
    for index, ref in enumerate(post.images):
        if (layout := layouts.get(ref)) is None:
            continue
        words = None
        if not post.text.strip():
            try:
                words = read_words(open_picture(ref), layout.photograph) or None
            except MissingExtraError as error:
                warnings.append(f"{ref.name}: {error}")
        if layout.photograph:
            images[index] = replace(ref, crop=layout.photograph)
            warnings.append(f"{ref.name} looks like a screenshot: its photograph was scored.")
        if words:
            warnings.append(f"The text was read from the screenshot {ref.name}.")
        if layout.photograph or words:
            found.append(Screenshot(picture=index, crop=layout.photograph, text=words))
    text = "\n".join(one.text for one in found if one.text) or post.text
    return replace(post, text=text, images=tuple(images), warnings=tuple(warnings)), found
