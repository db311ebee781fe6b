from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verimodal.cli import options
from verimodal.cli.outputs import check_output
from verimodal.cli.printing import plain, print_field, print_json, print_matches, quoted
from verimodal.core.errors import InputError

if TYPE_CHECKING:
    from verimodal.core.result import Region, Result, Signal
    from verimodal.features.extractor import Extractor

_COLOURS = {"likely_fake": "red", "likely_real": "green", "uncertain": "yellow"}
_READ_FROM_FILE = ("metadata", "content_credentials")
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@options.with_extractor
def check(
    extractor: "Extractor",
    text: Annotated[str | None, typer.Option(help="The post's text.")] = None,
    image: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A picture. Repeat for several.")
    ] = None,
    folder: options.DetectorFolder = None,
    archive_folder: options.ArchiveFolder = None,
    screenshots: options.Screenshots = None,
    precision: options.VerdictPrecision = None,
    prevalence: options.Prevalence = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Check one post, and show the evidence."""
    from verimodal.core.progress import log
    from verimodal.detection.detector import Detector, single_post

    check_output(report, ".html", inputs=image or [])
    post = single_post(text, image)
    extractor = extractor.without_cache()
    detector = Detector.load(folder, extractor).adjusted(
        prevalence=prevalence, precision=precision, screenshots=screenshots
    )
    archive = options.open_archive(archive_folder, extractor)
    inspection = detector.inspect(post, archive=archive)
    result = inspection.result
    if result.error:
        raise InputError(result.error)
    for warning in result.warnings:
        log.warning("%s", warning)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        _print(result, several=len(post.images) > 1)
        print_field("Limits", detector.describe()["limits"][:1])
    if report:
        from verimodal.reports.check import check_page
        from verimodal.reports.pages import write_page

        write_page(check_page(inspection, detector.describe(), archive=archive), report)


def _print(result: "Result", several: bool) -> None:
    def subject(picture: int | None) -> str:
        if picture is None:
            return "The text"
        return f"Picture {picture + 1}" if several else "The picture"

    def of(picture: int) -> str:
        return f" of picture {picture + 1}" if several else ""

    verdict = str(result.verdict)
    headline = typer.style(verdict.replace("_", " ").capitalize(), fg=_COLOURS[verdict], bold=True)
    typer.echo(f"{headline}, p_fake {result.p_fake:.2f}\n{result.reason}\n")
    print_field("Text read", [quoted(one.text) for one in result.screenshots or [] if one.text])
    if result.consistency is not None:
        fit = "fits" if result.consistency >= 0.5 else "does not seem to describe"
        line = f"{result.consistency:.2f}: the text {fit} the picture. That alone proves nothing."
        print_field("Consistency", [line])
    if result.similarity is not None:
        print_field("Similarity", [f"{result.similarity:.2f}, trained to be low for fakes"])
    attention = (result.attention or {}).items()
    _print_list("Attention", [f"{name.replace('_', ' ')} {share:.0%}" for name, share in attention])
    concepts = result.concepts or []
    print_field(
        "Concepts", [f"{subject(c.picture)} {c.description} ({c.weight:+.2f})" for c in concepts]
    )
    _print_list("Words", [f"{plain(w.word)[:40]} ({w.weight:+.2f})" for w in result.words or []])
    _print_list(
        "Regions", [f"{_place(r)}{of(r.picture)} ({r.weight:+.2f})" for r in result.regions or []]
    )
    if result.words or result.regions or result.concepts:
        print_field("", ["(+ moves the score towards fake, - towards real)"])
    print_field("Signals", _signal_lines(result.signals or [], several))
    if result.matches is not None:
        print_matches(result.matches, result.searched or 0)


def _print_list(label: str, items: Sequence[str]) -> None:
    print_field(label, ["; ".join(items)])


def _place(region: "Region") -> str:
    left, top, right, bottom = region.box
    return _PLACES[int(1.5 * (top + bottom))][int(1.5 * (left + right))]


def _signal_lines(signals: Sequence["Signal"], several: bool) -> list[str]:
    """What was flagged or read from the file in full, and the rest by name."""
    lines, clear = [], set()
    for signal in signals:
        name = signal.name.replace("_", "-")
        if signal.flagged or (signal.flagged is not None and signal.name in _READ_FROM_FILE):
            picture = f" (picture {signal.picture + 1})" if several else ""
            lines.append(f"{'FLAGGED ' if signal.flagged else ''}{name}{picture}: {signal.detail}")
        elif signal.flagged is False:
            clear.add(name)
    if signals:
        unflagged = f"Not flagged: {', '.join(sorted(clear))}. " if clear else ""
        lines.append(f"{unflagged}--report shows every signal, with its picture.")
    return lines
