"""FakeNewsNet (Shu et al.): its index files, and the articles that its crawler has saved."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from verimodal.core.errors import InputError
from verimodal.core.post import Label, Post
from verimodal.core.progress import log
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import as_optional, as_text
from verimodal.data.readers.datasets.common import DataSet, PictureIndex, at_row, table_rows
from verimodal.data.readers.dates import parse_date

_SITES = ("politifact", "gossipcop")
_LABELS: tuple[Label, ...] = ("fake", "real")


def _indexes(folder: Path) -> list[tuple[Path, str, Label]]:
    return [
        (path, site, label)
        for site in _SITES
        for label in _LABELS
        for parent in (folder, folder / "dataset")
        if (path := parent / f"{site}_{label}.csv").is_file()
    ]


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    indexes = _indexes(folder)
    edition = options.edition or indexes[0][1]
    if all(site != edition for _, site, _ in indexes):
        raise InputError(f"{folder} has no {edition}_fake.csv. Download it, or change --edition.")
    log.info("Reading FakeNewsNet %s.%s", edition, "" if options.edition else " See --edition.")
    pictures = PictureIndex("FakeNewsNet", [options.image_root or folder])
    crawls = (folder, folder / "fakenewsnet_dataset", folder / "code" / "fakenewsnet_dataset")
    uncrawled = 0
    for path, site, label in (one for one in indexes if one[1] == edition):
        for row in table_rows(path, options, ("id", "news_url", "title")):
            with at_row(path, row.number):
                name = as_text(row.cells.get("id"))
                article = _article([crawl / site / label / name for crawl in crawls])
                uncrawled += not article
                has_picture = article.get("top_img") or name in pictures.paths
                images, warnings, urls = pictures.look_up_or_fetch(
                    {name: article.get("top_img")} if has_picture else {}, options
                )
                parts = (row.cells.get("title") or article.get("title"), article.get("text"))
                yield Post(
                    id=name,
                    text="\n\n".join(filter(None, map(as_text, parts))),
                    images=images,
                    label=label,
                    date=parse_date(article.get("publish_date")),
                    source=as_optional(row.cells.get("news_url")),
                    warnings=warnings if article else ("No crawled article: the title alone.",),
                    urls=urls,
                )
    if uncrawled:
        log.warning(
            "FakeNewsNet: %s posts have no crawled article, only a title.", f"{uncrawled:,}"
        )
    pictures.report()


def _article(folders: list[Path]) -> dict[str, Any]:
    """Empty where the crawl failed or was cut short."""
    for folder in folders:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((folder / "news content.json").read_bytes()))
    return {}


FAKENEWSNET = DataSet("FakeNewsNet", lambda folder: bool(_indexes(folder)), _read, _SITES)
