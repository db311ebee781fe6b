from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from verimodal.cli import options
from verimodal.cli.outputs import check_output
from verimodal.cli.printing import print_field, print_json

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor
    from verimodal.workflows.train import TrainedDetector

_MODEL = "Model"


@options.with_extractor
@options.with_reading
def train(
    data: options.Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The detector folder to write.")],
    reading: "ReadOptions",
    extractor: "Extractor",
    model: Annotated[
        str, typer.Option(help="See `verimodal models`.", rich_help_panel=_MODEL)
    ] = "aligned",
    text_encoder: options.Encoder = None,
    image_encoder: options.Encoder = None,
    epochs: options.Epochs = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Any setting of the model.", rich_help_panel=_MODEL
        ),
    ] = None,
    ray: options.Ray = None,
    match_encoder: options.MatchEncoder = None,
    split: Annotated[
        Literal["auto", "official", "grouped", "time", "random"],
        typer.Option(help="How test posts are chosen. `random` leaks."),
    ] = "auto",
    folds: Annotated[
        int | None, typer.Option(help="Report grouped cross-validation, then train on all posts.")
    ] = None,
    time_split: Annotated[
        bool, typer.Option(help="Where posts have dates, also report on the latest ones.")
    ] = True,
    seed: Annotated[int, typer.Option(help="Fixes the split and the training.")] = 0,
    precision: options.VerdictPrecision = None,
    prevalence: options.Prevalence = None,
    budget: options.Budget = 0.05,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Train a detector on labelled posts, and test it on posts that it has not seen."""
    from verimodal.data.reading import read
    from verimodal.detection.bundle import check_target
    from verimodal.models import catalog
    from verimodal.workflows import train as workflow

    named = {"text_encoder": text_encoder, "image_encoder": image_encoder, "epochs": epochs}
    settings = options.pairs(setting, "--set") | options.given(named)
    catalog.find(model).settings(settings)
    chosen = {
        "split": split,
        "folds": folds,
        "time_split": time_split,
        "seed": seed,
        "precision": precision,
        "prevalence": prevalence,
        "budget": budget,
        "data_name": data.resolve().name,
        "matching": options.given({"picture_encoder": match_encoder}),
    }
    train_options = workflow.TrainOptions.parse(options.given(chosen))
    check_target(out)
    check_output(report, ".html", inputs=[data])

    posts = read(data, reading, labels="required")
    with options.on_cluster(ray, extractor):
        detector = workflow.train(posts, model, settings, train_options, extractor)
    detector.save(out)
    _print(detector, out, as_json)
    if report:
        _write_report(detector, report)


def _print(detector: "TrainedDetector", out: Path, as_json: bool) -> None:
    from verimodal.cli.figures import print_evaluation
    from verimodal.core.progress import log
    from verimodal.detection.verdicts import NO_BETTER_THAN_CHANCE

    manifest, by_time = detector.manifest, detector.time_evaluation
    if as_json:
        for warning in detector.evaluation.warnings:
            log.warning("%s", warning)
        print_json(
            {
                **detector.evaluation.model_dump(mode="json"),
                "time_split": by_time and by_time.model_dump(mode="json"),
                "audit": detector.audit.warnings(),
                "detector": str(out),
                "model": manifest.model,
                "training": manifest.training.model_dump(mode="json"),
                "calibration": manifest.calibration.model_dump(mode="json"),
            }
        )
    else:
        print_evaluation(detector.evaluation)
        if by_time:
            typer.echo()
            print_evaluation(by_time, "Time split")
        assumed = f"p_fake assumes {manifest.calibration.prevalence:.0%} fakes; see --prevalence."
        print_field("Detector", [f"{manifest.model}, saved in {out}", assumed])
    if not manifest.beats_chance:
        log.warning("%s", NO_BETTER_THAN_CHANCE)


def _write_report(detector: "TrainedDetector", report: Path) -> None:
    from verimodal.reports.evaluation import evaluation_page
    from verimodal.reports.pages import write_page

    training, by_time = detector.manifest.training, detector.time_evaluation
    page = evaluation_page(
        detector.evaluation,
        title=f"{detector.manifest.model} trained on {training.data}",
        history=training.history,
        audit=detector.audit,
        others={"Time split": by_time} if by_time else {},
    )
    write_page(page, report)
