from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from verimodal.cli import options
from verimodal.cli.printing import plain, print_json, print_matches, quoted
from verimodal.core.errors import InputError

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor
    from verimodal.features.specs import EncodedFeature
    from verimodal.matching.settings import MatchSettings

app = typer.Typer(help="Keep posts, and find a picture or claim again.", no_args_is_help=True)

Folder = Annotated[Path, typer.Option("--archive", metavar="DIR", help="The archive's folder.")]
PictureEncoder = Annotated[
    str | None, typer.Option(metavar="NAME", help="A DINOv2 encoder, to shortlist pictures.")
]
ClaimEncoder = Annotated[
    str | None, typer.Option(metavar="NAME", help="A sentence encoder, to compare claims.")
]

_WARNINGS_SHOWN = 10


@app.command()
@options.with_reading
@options.with_extractor
def add(
    data: options.Data,
    folder: Folder,
    reading: "ReadOptions",
    extractor: "Extractor",
    label: Annotated[
        Literal["fake", "real", "unclear"] | None,
        typer.Option(help="Give every post this label, in place of its own."),
    ] = None,
    note: Annotated[str | None, typer.Option(help="Keep this note with every post.")] = None,
    picture_encoder: PictureEncoder = None,
    claim_encoder: ClaimEncoder = None,
    as_json: options.Json = False,
) -> None:
    """Add posts. A missing or empty folder becomes a new archive."""
    from verimodal.archive.store import Archive
    from verimodal.core.progress import log
    from verimodal.data.reading import stream
    from verimodal.matching.settings import MatchSettings

    posts = stream(data, reading, labels="ignored" if label else "optional")
    settings = _with_encoders(MatchSettings(), extractor, picture_encoder, claim_encoder)
    archive = Archive(folder, create=True, extractor=extractor, settings=settings)
    own = archive.settings
    if _with_encoders(own, extractor, picture_encoder, claim_encoder) != own:
        raise InputError(
            f"The archive {folder} uses {own.picture_encoder} and {own.claim_encoder}. Leave out "
            "the encoder options, or change its encoders with 'verimodal archive reindex'."
        )
    outcome = archive.add(posts, label=label, note=note)
    for warning in outcome.warnings[:_WARNINGS_SHOWN]:
        log.warning("%s", warning)
    if (more := len(outcome.warnings) - _WARNINGS_SHOWN) > 0:
        log.warning("%s more like these. --json lists them all.", f"{more:,}")
    if outcome.skipped and not any(outcome.ids):
        raise InputError(f"No post of {data} could be archived. See the warnings above.")
    if as_json:
        print_json(outcome.model_dump() | {"posts": len(archive)})
    else:
        typer.echo(
            f"Added {outcome.added:,}, updated {outcome.updated:,}, already there "
            f"{outcome.unchanged:,}, skipped {outcome.skipped:,}. "
            f"{folder} holds {_posts(len(archive))}."
        )


@app.command()
@options.with_extractor
def search(
    folder: Folder,
    extractor: "Extractor",
    text: Annotated[str, typer.Option(help="A claim to look for.")] = "",
    image: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A picture. Repeat for several.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find earlier posts with the same picture or claim."""
    from verimodal.archive.store import Archive
    from verimodal.core.post import ImageRef, Post
    from verimodal.core.progress import log
    from verimodal.features.pixels import open_for_encoding
    from verimodal.matching.texts import claim_of

    if not text.strip() and not image:
        raise InputError("There is nothing to search for. Give --text, --image or both.")
    archive = Archive(folder, extractor=extractor)
    post = Post("search", text, tuple(map(ImageRef.from_path, image or [])))
    for ref in post.images:
        open_for_encoding(ref)  # An unreadable picture must not pass for one without a match.
    if text.strip() and not claim_of(text):
        log.warning("The text is too short to identify a claim, so it was not searched for.")
    matches, searched = archive.search(post), len(archive)
    if as_json:
        print_json({"matches": [m.model_dump(mode="json") for m in matches], "searched": searched})
    else:
        print_matches(matches, searched)


@app.command("list")
def list_posts(
    folder: Folder,
    offset: Annotated[int, typer.Option(min=0, max=2**62, help="Skip this many posts.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=0, max=2**62, help="Show at most this many.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the posts, in the order in which they were added."""
    from verimodal.archive.store import Archive

    archive = Archive(folder)
    entries = archive.list(offset=offset, limit=limit)
    if as_json:
        print_json([entry.model_dump(mode="json") for entry in entries])
        return
    for entry in entries:
        date, label = str(entry.date.date()) if entry.date else "undated", entry.label or "-"
        pictures = f"{len(entry.pictures)} picture{'' if len(entry.pictures) == 1 else 's'}"
        typer.echo(f"{plain(entry.id)}  {date:10}  {label:7}  {pictures:10}  {quoted(entry.text)}")
    typer.echo(f"{len(entries):,} of {_posts(len(archive))}.")


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As 'list' shows them.")],
    folder: Folder,
    as_json: options.Json = False,
) -> None:
    """Erase posts, and the pictures that no other post has."""
    from verimodal.archive.store import Archive

    archive = Archive(folder)
    for one in ids:
        if archive.get(one) is None:
            raise archive.no_such_post(one)
    removed = archive.remove(ids)
    if as_json:
        print_json({"removed": removed, "posts": len(archive)})
    else:
        typer.echo(f"Removed {_posts(removed)}. {folder} holds {_posts(len(archive))}.")


@app.command()
def export(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="DIR|FILE.csv", help="Where to write the table.")],
    as_json: options.Json = False,
) -> None:
    """Write the posts as a table that 'train' reads, with their pictures."""
    from verimodal.archive.store import Archive

    done = Archive(folder).export(out)
    if as_json:
        print_json(done.model_dump())
        return
    typer.echo(f"Wrote {_posts(done.posts)} labelled fake or real to {done.table}.")
    if done.undecided:
        typer.echo(f"Wrote {done.undecided:,} unclear or unlabelled to {done.undecided_table}.")


@app.command()
@options.with_extractor
def reindex(
    folder: Folder,
    extractor: "Extractor",
    picture_encoder: PictureEncoder = None,
    claim_encoder: ClaimEncoder = None,
    as_json: options.Json = False,
) -> None:
    """Encode the archived pictures and texts again, with the same encoders or others."""
    from verimodal.archive.store import Archive

    archive = Archive(folder, extractor=extractor)
    settings = _with_encoders(archive.settings, extractor, picture_encoder, claim_encoder)
    archive.reindex(settings)
    if as_json:
        print_json({"posts": len(archive), "encoders": archive.encoders.model_dump()})
    else:
        encoders = f"{settings.picture_encoder} and {settings.claim_encoder}"
        typer.echo(f"Reindexed {_posts(len(archive))} with {encoders}.")


def _with_encoders(
    settings: "MatchSettings", extractor: "Extractor", picture: str | None, claim: str | None
) -> "MatchSettings":
    """The encoders that were given are checked now, before an archive records their names."""
    from verimodal.matching.settings import MatchSettings

    def checked(feature: "EncodedFeature") -> str:
        extractor.width(feature)
        return extractor.pin(feature).encoder

    names = settings.model_dump()
    if picture:
        names["picture_encoder"] = checked(MatchSettings(picture_encoder=picture).picture_feature)
    if claim:
        names["claim_encoder"] = checked(MatchSettings(claim_encoder=claim).claim_feature)
    return MatchSettings(**names)


def _posts(count: int) -> str:
    return f"{count:,} post{'' if count == 1 else 's'}"
