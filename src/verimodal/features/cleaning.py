"""What is taken out of a text before it is encoded."""

import re
import unicodedata

from verimodal.features.specs import Cleaning

# Only ASCII belongs to a link: Chinese text follows one without a space.
_LINK = re.compile(r"(?:https?:|\bwww\.|\bpic\.twitter\.com/)[!-~]+", re.IGNORECASE)
# Faces whose letter would outlive the punctuation, and Weibo's bracketed ones.
_EMOTICON = re.compile(r"(?<!\w)[:;=]-?[DPpOo](?!\w)|\[[\u4e00-\u9fff]{1,4}\]")
_EMOJI_PARTS = "\u200d\u20e3\ufe0e\ufe0f"


def clean(text: str, cleaning: Cleaning) -> str:
    """The text as an encoder reads it, with single spaces. It is empty when nothing is left."""
    if cleaning != "none":
        text = _LINK.sub(" ", text)
    if cleaning == "paper":
        text = _EMOTICON.sub(" ", text)
        text = text.translate({ord(sign): " " for sign in set(text) if _is_sign(sign)})
    # Half an emoji, left by a platform that cut the post short, is not valid Unicode.
    return " ".join(text.encode(errors="ignore").decode().split())


def _is_sign(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS" or character in _EMOJI_PARTS
