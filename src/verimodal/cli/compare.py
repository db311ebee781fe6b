import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from verimodal.cli import options
from verimodal.cli.printing import print_json

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor

_MODELS = "Models"


@options.with_extractor
@options.with_reading
def compare(
    data: options.Data,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go. A stopped run continues there.")
    ],
    reading: "ReadOptions",
    extractor: "Extractor",
    models: Annotated[
        str,
        typer.Option(
            metavar="A,B,...",
            help="Names from `verimodal models`, or FILE.py:CLASS. Each may be followed by "
            "+NAME=VALUE for a setting of its own, or by +seeds=N.",
            show_default=False,
            rich_help_panel=_MODELS,
        ),
    ] = "",
    suite: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A paper's table or figure, such as mcnn-table2. See `verimodal models --suites`.",
            rich_help_panel=_MODELS,
        ),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="A table of id and p_fake, from a model that was trained elsewhere on DIR/splits.",
            rich_help_panel=_MODELS,
        ),
    ] = None,
    text_encoder: options.Encoder = None,
    image_encoder: options.Encoder = None,
    epochs: options.Epochs = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A setting, for each model that has it.",
            rich_help_panel=_MODELS,
        ),
    ] = None,
    replace_encoder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OLD=NEW",
            help="Use NEW wherever a model names OLD.",
            rich_help_panel="Encoders",
        ),
    ] = None,
    ray: options.Ray = None,
    match_encoder: options.MatchEncoder = None,
    split: Annotated[
        Literal["auto", "official", "grouped", "time", "random"] | None,
        typer.Option(
            help="How test posts are chosen. `random` leaks. Default: auto, or the suite's."
        ),
    ] = None,
    folds: Annotated[int | None, typer.Option(help="Pool so many grouped folds.")] = None,
    split_seed: Annotated[int, typer.Option(help="Fixes the splits.")] = 0,
    seeds: Annotated[
        int | None,
        typer.Option(help="How often each model is trained. Default: 3, or the suite's."),
    ] = None,
    posts_per_picture: Annotated[
        int | None, typer.Option(help="Train on at most so many posts of one picture.")
    ] = None,
    metric: Annotated[
        Literal[
            "accuracy", "macro_f1", "auc", "average_precision", "picture_accuracy", "picture_auc"
        ]
        | None,
        typer.Option(
            metavar="NAME",
            help="What ranks the models: accuracy, macro_f1, auc, average_precision, "
            "picture_accuracy or picture_auc. Default: what suits the data.",
        ),
    ] = None,
    differences: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="List where these two differ. Default: the best two."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Train several models on the same splits, or reproduce a paper's table or figure."""
    from verimodal.core.progress import log
    from verimodal.workflows.compare import comparing
    from verimodal.workflows.compare.options import CompareOptions

    named = options.given(
        {"text_encoder": text_encoder, "image_encoder": image_encoder, "epochs": epochs}
    )
    chosen = {
        "split": split,
        "folds": folds,
        "split_seed": split_seed,
        "seeds": seeds,
        "posts_per_picture": posts_per_picture,
        "metric": metric,
        "settings": options.pairs(setting, "--set") | named,
        "replace_encoders": options.pairs(replace_encoder, "--replace-encoder"),
        "predictions": options.pairs(predictions, "--predictions"),
        "differences": _names(differences) if differences else None,
        "matching": options.given({"picture_encoder": match_encoder}),
    }
    how = CompareOptions.parse(options.given(chosen))
    with options.on_cluster(ray, extractor):
        report = comparing.compare(data, _names(models), suite, out, how, reading, extractor)
    if as_json:
        print_json(report.as_json())
    else:
        typer.echo(report)
    log.info("The tables, the plots and report.html are in %s.", out)


def _names(listed: str) -> list[str]:
    """A comma before a lone number belongs to a setting, as in kernel_sizes=1,2."""
    return [name.strip() for name in re.split(r",(?!\d+(?:[,+]|$))", listed) if name.strip()]
