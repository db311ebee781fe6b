"""Whether a post holds anything to score, and what to warn of when it does."""

from collections.abc import Mapping

from verimodal.core import limits
from verimodal.core.post import Post
from verimodal.features.encoded import EncodedPosts
from verimodal.features.specs import Feature, TextFeature


def refusal(post: Post) -> str | None:
    """Why a post cannot even be encoded."""
    if len(post.text) > limits.MAX_TEXT_CHARACTERS:
        return (
            f"The text has {len(post.text):,} characters; "
            f"the limit is {limits.MAX_TEXT_CHARACTERS:,}."
        )
    if len(post.images) > limits.MAX_PICTURES_PER_POST:
        return (
            f"The post has {len(post.images):,} pictures; "
            f"the limit is {limits.MAX_PICTURES_PER_POST}."
        )
    return post.error


def text_features(features: Mapping[str, Feature]) -> dict[str, TextFeature]:
    return {name: one for name, one in features.items() if isinstance(one, TextFeature)}


def emptiness(posts: EncodedPosts, row: int) -> str | None:
    """Why an encoded post holds nothing to score."""
    if posts.has_text(row) or posts.picture_digests(row):
        return None
    if causes := [*posts.problems(row), *posts.posts[row].warnings]:
        return " ".join([*causes, "The post has nothing else to score."])
    if posts.posts[row].text.strip():
        return "The post has no picture, and its text is only links or punctuation."
    return "The post has neither text nor a picture."
