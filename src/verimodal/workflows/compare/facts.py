"""The suites that train nothing: counts, settings, parameters, word lengths and error levels."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from PIL import Image

from verimodal.core.errors import InputError, PictureError
from verimodal.core.post import Post
from verimodal.data.images import open_picture
from verimodal.features.cleaning import clean
from verimodal.features.words import split_words
from verimodal.forensics.ela import error_levels
from verimodal.forensics.ela_series import svd_series
from verimodal.forensics.exhibit import shrink
from verimodal.models import catalog
from verimodal.reports.comparison import describe_count
from verimodal.reports.comparison_plots import count_plot
from verimodal.reports.pages import data_uri
from verimodal.reports.plots import Plot
from verimodal.reports.tables import Table
from verimodal.workflows.compare import published
from verimodal.workflows.compare.suites import Suite

_LONGEST_WORD = 8
_EXAMPLES = 2
_PANEL_SIDE = 384
_PAPERS_SHAPES = {"text": (768,), "regions": (49, 768)}


def facts(
    suite: Suite, title: str, posts: Sequence[Post], data_set: str
) -> tuple[Table, list[Plot]]:
    if suite.facts == "counts":
        return _counts(suite, title, posts, data_set), []
    if suite.facts == "settings":
        return _settings(title), []
    if suite.facts == "parameters":
        return _parameters(title), []
    if suite.facts == "word_lengths":
        return _word_lengths(title, posts, data_set)
    return _error_levels(title, posts, rounds=3 if suite.facts == "ela_series" else 1)


def _counts(suite: Suite, title: str, posts: Sequence[Post], data_set: str) -> Table:
    by_split = suite.protocol.one_picture_each
    counts = Counter((by_split and post.split == "test", post.label) for post in posts)
    parts = {"training posts": False, "test posts": True} if by_split else {"posts": False}
    found = {
        f"{label.capitalize()} {part}": counts[is_test, label]
        for part, is_test in parts.items()
        for label in ("fake", "real")
    }
    found["Picture files"] = len({ref for post in posts for ref in post.images})
    printed = (published.SE_COUNTS if by_split else published.MCNN_COUNTS).get(data_set)
    rows = [
        [name, f"{count:,}", f"{printed[at]:,}" if printed else "–"]
        for at, (name, count) in enumerate(found.items())
    ]
    return Table(title, ["Count", "Measured", "Published"], rows, [suite.protocol.note])


def _settings(title: str) -> Table:
    ours = [catalog.find(name).settings() for name in ("textcnn-se", "textcnn-se-weibo")]
    rows = [
        [name, *(f"{value:g}" for at in (0, 1) for value in (getattr(ours[at], name), printed[at]))]
        for name, printed in published.SE_SETTINGS.items()
    ]
    columns = ["Setting", "textcnn-se", "Published for Twitter", "textcnn-se-weibo"]
    return Table(title, [*columns, "Published for Weibo"], rows)


def _parameters(title: str) -> Table:
    from verimodal.models.paper_settings import TextCnnSeSettings
    from verimodal.models.textcnn_se import TextCnnSeHead

    rows = []
    for name, printed in published.SE_PARAMETERS.items():
        settings = TextCnnSeSettings.parse({**catalog.find(name).options, "text_length": 95})
        count = sum(
            one.numel() for one in TextCnnSeHead(settings, dict(_PAPERS_SHAPES)).parameters()
        )
        rows.append([name, describe_count(count), describe_count(printed)])
    note = "Without the encoders, for 95 tokens and 49 regions of width 768."
    return Table(title, ["Model", "Parameters", "Published"], rows, [note])


def _word_lengths(title: str, posts: Sequence[Post], data_set: str) -> tuple[Table, list[Plot]]:
    tested = [post for post in posts if post.split == "test"]
    words = (word for post in tested or posts for word in split_words(clean(post.text, "paper")))
    lengths = Counter(min(len(word), _LONGEST_WORD) for word in words)
    if not lengths:
        raise InputError("These posts have no words to count.")
    counts = {
        f"{length}{'+' * (length == _LONGEST_WORD)}": lengths[length]
        for length in range(1, _LONGEST_WORD + 1)
    }
    short = {"Under 4": sum(lengths[length] for length in (1, 2, 3))}
    printed = {"Under 4": f"{published.SE_SHORT_WORDS:.0%}"} if data_set == "Weibo" else {}
    rows = [
        [name, f"{count:,}", f"{count / lengths.total():.1%}", printed.get(name, "–")]
        for name, count in (counts | short).items()
    ]
    note = f"In {len(tested or posts):,} {'test ' * bool(tested)}posts. Chinese is cut by jieba."
    shares = {name: count / lengths.total() for name, count in counts.items()}
    return (
        Table(title, ["Characters", "Words", "Share", "Published"], rows, [note]),
        [count_plot("Word lengths", "Characters in a word", shares)],
    )


def _error_levels(title: str, posts: Sequence[Post], rounds: int) -> tuple[Table, list[Plot]]:
    caption = (
        f"The picture, its error levels, and those after each of {rounds} SVD compressions. "
        "Compression alone changes them, so they are no proof of editing."
    )
    plots: list[Plot] = []
    rows = []
    for label in ("fake", "real"):
        for post, picture in islice(_pictures([p for p in posts if p.label == label]), _EXAMPLES):
            panels = [picture, *map(error_levels, [picture, *svd_series(picture, rounds)])]
            sheet, drawn = (
                Image.new("RGB", (len(panels) * picture.width, picture.height)),
                io.BytesIO(),
            )
            for place, panel in enumerate(panels):
                sheet.paste(panel, (place * picture.width, 0))
            sheet.save(drawn, "png")
            name = f"Example {len(plots) + 1}"
            plots.append(Plot(name, caption, data_uri(drawn.getvalue(), "image/png")))
            rows.append([name, post.id, label])
    return Table(title, ["Picture", "Post", "Label"], rows, [caption]), plots


def _pictures(posts: Sequence[Post]) -> Iterator[tuple[Post, Image.Image]]:
    for ref, post in {post.images[0]: post for post in posts if post.images}.items():
        with suppress(PictureError):
            yield post, shrink(open_picture(ref), _PANEL_SIDE)
