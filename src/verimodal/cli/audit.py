"""`verimodal audit`: what in the data would mislead a detector or its figure."""

from typing import TYPE_CHECKING

import typer

from verimodal.cli import options
from verimodal.cli.outputs import check_output
from verimodal.cli.printing import print_field, print_json, quoted

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.evaluation.findings import Audit, Case
    from verimodal.features.extractor import Extractor

_SHOWN = 3


@options.with_extractor
@options.with_reading
def audit(
    data: options.Data,
    reading: "ReadOptions",
    extractor: "Extractor",
    match_encoder: options.MatchEncoder = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Find duplicates, leaks, conflicting labels, broken pictures and shortcuts in data."""
    from verimodal.data.reading import read
    from verimodal.evaluation.audit import audit as run_audit
    from verimodal.matching.matcher import Matcher, MatchSettings

    check_output(report, ".html", inputs=[data])
    settings = MatchSettings.parse(options.given({"picture_encoder": match_encoder}))
    posts = read(data, reading)
    result = run_audit(posts, Matcher(extractor, settings).link(posts))
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        print_audit(result)
    if report:
        from verimodal.reports.audit import audit_page
        from verimodal.reports.pages import write_page

        write_page(audit_page(result, title=f"Audit of {data.resolve().name}"), report)


def print_audit(result: "Audit") -> None:
    print_field(
        "Data",
        [
            f"Posts {result.posts:,} (fake {result.fakes:,}, real {result.reals:,}), "
            f"distinct pictures {result.distinct_pictures:,}, events {result.events:,}, "
            f"independent groups {result.groups:,}"
        ],
    )
    for finding in result.findings:
        typer.echo()
        print_field(finding.level.capitalize(), [f"{finding.summary} {finding.advice}"])
        print_field("", [f"- {_describe(case)}" for case in finding.cases[:_SHOWN]])
        if (more := len(finding.cases) - _SHOWN) > 0:
            print_field("", [f"- and {more:,} more, which --report and --json list"])
    typer.echo()
    tried = ", ".join(f"{one.description} {one.auc:.2f}" for one in result.shortcuts)
    print_field(
        "Shortcuts",
        [f"AUC from one fact alone: {tried}" if tried else "Not tried: too few labelled posts."],
    )
    print_field("Warnings", [str(len(result.warnings()) or "None.")])


def _describe(case: "Case") -> str:
    ids = ", ".join(case.posts[:_SHOWN]) + (", …" if len(case.posts) > _SHOWN else "")
    subject = case.file_name or (quoted(case.text) if case.text else "")
    named = "" if subject in case.detail else f" {subject}"
    return f"{case.detail.rstrip('.')}.{named} (id {ids})"
