from typing import TYPE_CHECKING, Annotated

import typer

from verimodal.cli import options
from verimodal.cli.outputs import check_output
from verimodal.cli.printing import print_json

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor


@options.with_extractor
@options.with_reading
def evaluate(
    data: options.Data,
    reading: "ReadOptions",
    extractor: "Extractor",
    folder: options.DetectorFolder = None,
    all_splits: Annotated[
        bool, typer.Option("--all-splits", help="Take all posts, not only the data's own test.")
    ] = False,
    precision: options.VerdictPrecision = None,
    prevalence: options.Prevalence = None,
    budget: options.Budget = 0.05,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Measure a detector on labelled posts, leaving out those that overlap its training."""
    from verimodal.cli.figures import print_evaluation
    from verimodal.core.progress import log
    from verimodal.data.reading import read
    from verimodal.detection.detector import Detector
    from verimodal.workflows import evaluate as workflow

    check_output(report, ".html", inputs=[data])
    detector = Detector.load(folder, extractor).adjusted(prevalence=prevalence, precision=precision)
    posts = read(data, reading, labels="required", needs_dates=False)
    evaluation = workflow.evaluate(detector, posts, whole=all_splits, budget=budget)
    if as_json:
        for warning in evaluation.warnings:
            log.warning("%s", warning)
        print_json(evaluation.model_dump(mode="json"))
    else:
        print_evaluation(evaluation)
    if report:
        from verimodal.reports.evaluation import evaluation_page
        from verimodal.reports.pages import write_page

        title = f"{detector.manifest.model} on {data.resolve().name}"
        history = detector.manifest.training.history
        write_page(evaluation_page(evaluation, title=title, history=history), report)
