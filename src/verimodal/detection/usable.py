"""Whether a post holds anything to score."""

from collections.abc import Mapping

from verimodal.features.encoded import EncodedPosts
from verimodal.features.specs import Feature, TextFeature


def text_features(features: Mapping[str, Feature]) -> dict[str, TextFeature]:
    return {name: one for name, one in features.items() if isinstance(one, TextFeature)}


def emptiness(posts: EncodedPosts, row: int) -> str | None:
    """Why an encoded post holds nothing to score."""
    if error := posts.posts[row].error:
        return error
    if posts.has_text(row) or posts.picture_digests(row):
        return None
    if causes := [*posts.problems(row), *posts.posts[row].warnings]:
        return " ".join([*causes, "The post has nothing else to score."])
    has_text = bool(posts.posts[row].text.strip())
    if has_text and not posts.reads_text:
        return "The post has no picture, and this model reads no text."
    if posts.posts[row].images:
        return "The post has no words, and this model reads no pictures."
    if has_text:
        return "The post has no picture, and its text is only links or punctuation."
    return "The post has neither text nor a picture."
