import io
import json
import random
from datetime import UTC, datetime, timedelta
from functools import cache
from string import ascii_lowercase

import numpy as np
import pytest
from linked_posts import linked
from PIL import Image, ImageDraw

from verimodal.core.post import ImageRef
from verimodal.evaluation.audit import audit

START = datetime(2020, 1, 1, tzinfo=UTC)


def saved(picture, kind="JPEG", quality=85):
    file = io.BytesIO()
    picture.save(file, kind, quality=quality)
    return ImageRef(f"picture.{kind.lower()}", file.getvalue())


@cache
def noise(seed, size=(40, 30), kind="JPEG", quality=85):
    pixels = np.random.default_rng(seed).integers(256, size=(size[1], size[0], 3), dtype=np.uint8)
    return saved(Image.fromarray(pixels), kind, quality)


def notice():
    picture = Image.new("RGB", (161, 81), "#222")
    ImageDraw.Draw(picture).text((10, 30), "This image does not exist", "white")
    return saved(picture, "PNG")


def clean(count=120, seed=0):
    """Posts that vary in every fact, none of which follows the label."""
    draw = random.Random(seed)
    return [
        {
            "fake": row % 2 == 0,
            "text": "".join(draw.choices(ascii_lowercase + "    ", k=draw.randint(30, 120))),
            "claim": row,
            "pictures": [row],
            "images": (
                noise(
                    row,
                    draw.choice([(40, 30), (30, 40)]),
                    draw.choice(["JPEG", "JPEG", "PNG"]),
                    draw.choice([70, 90]),
                ),
            ),
            "date": START + timedelta(days=draw.randint(0, 300)),
            "source": draw.choice("abcde"),
        }
        for row in range(count)
    ]


def findings(rows):
    return {finding.name: finding for finding in audit(*linked(rows)).findings}


def repeat_picture(rows, original, copies):
    for row in copies:
        rows[row] |= {name: rows[original][name] for name in ("pictures", "images")}


@pytest.mark.parametrize("count", [0, 1, 12, 24, 60, 120])
def test_clean_data_raises_no_alarm(count):
    for seed in range(8):
        assert audit(*linked(clean(count, seed))).warnings() == []


def test_arbitrary_labels_on_repeated_pictures_are_not_taken_for_a_shortcut():
    rows = [row | {"claim": -1} for row in clean(30) * 20]
    assert list(findings(rows)) == ["repeated_pictures"]


PLANTED = {
    "picture_size": lambda row, fake: {"images": (noise(row, (40, 30) if fake else (30, 40)),)},
    "file_size": lambda row, fake: {"images": (noise(row, quality=95 if fake else 60),)},
    "format": lambda row, fake: {"images": (noise(row, kind="PNG" if fake else "JPEG"),)},
    "jpeg_table": lambda row, fake: {"images": (noise(row, quality=86 if fake else 85),)},
    "picture_count": lambda row, fake: (
        {"images": (noise(row), noise(row + 500)), "pictures": [row, row + 500]} if fake else {}
    ),
    "text_length": lambda row, fake: {"text": "a" * (row + 200 * fake + 1)},
    "source": lambda row, fake: {"source": f"site {row % 6}"},
    "date": lambda row, fake: {"date": START + timedelta(days=row + 200 * fake)},
}


@pytest.mark.parametrize("name", PLANTED)
def test_each_planted_shortcut_is_found(name):
    rows = [one | PLANTED[name](row, one["fake"]) for row, one in enumerate(clean())]
    result = audit(*linked(rows))
    shortcut = next(one for one in result.shortcuts if one.name == name)
    assert shortcut.flagged
    assert shortcut.auc > 0.95
    finding = next(one for one in result.findings if one.name == f"shortcut_{name}")
    assert [case.detail[:6] for case in finding.cases] == ["A fake"] * 3 + ["A real"] * 3


def test_repeats_and_conflicts_name_their_posts():
    rows = clean()
    repeat_picture(rows, 0, [1, 2])
    rows[12]["claim"] = 10
    rows[21]["claim"] = 20
    found = findings(rows)
    assert [case.posts for case in found["repeated_pictures"].cases] == [["p0", "p1", "p2"]]
    assert len(found["repeated_texts"].cases) == 2
    assert [(case.detail, case.posts) for case in found["conflicting_labels"].cases] == [
        ("One picture: 2 fake, 1 real", ["p0", "p1", "p2"]),
        ("One text: 1 fake, 1 real", ["p20", "p21"]),
    ]


def test_overlap_between_the_splits_is_counted_by_kind():
    rows = [one | {"split": "test" if row >= 100 else "train"} for row, one in enumerate(clean())]
    assert findings(rows) == {}
    repeat_picture(rows, 0, [100, 102])
    rows[104]["claim"] = 4
    rows[6]["event"] = rows[106]["event"] = "storm"
    summary = findings(rows)["test_overlap"].summary
    assert "4 of the 20 test posts" in summary
    assert "2 by picture, 1 by text, 1 by event" in summary


def test_a_picture_that_dominates_only_the_test_is_found():
    rows = [one | {"split": "test" if row < 30 else "train"} for row, one in enumerate(clean(300))]
    repeat_picture(rows, 0, range(2, 24, 2))
    (case,) = findings(rows)["dominant_pictures"].cases
    assert case.detail == "40% of the test posts (12 fake)"


def test_missing_unreadable_and_unusable_are_told_apart(tmp_path):
    rows = clean()
    rows[3] |= {"images": (ImageRef.from_path(tmp_path / "gone.jpg"),), "pictures": []}
    rows[5] |= {"images": (ImageRef("cut.jpg", noise(5).content[:900]),), "pictures": []}
    rows[7] |= {"images": (), "pictures": [], "text": " "}
    found = findings(rows)
    assert {name: finding.cases[0].posts for name, finding in found.items()} == {
        "missing_pictures": ["p3"],
        "unreadable_pictures": ["p5"],
        "unusable_posts": ["p7"],
    }
    assert "cut.jpg" in found["unreadable_pictures"].cases[0].detail


def test_placeholders_are_found_and_not_counted_as_conflicts():
    rows = clean()
    rows[0]["images"] = (notice(),)
    repeat_picture(rows, 0, [1, 2])
    rows[10]["images"] = (saved(Image.new("RGB", (600, 400), "white")),)
    rows[11]["images"] = (noise(0, (1, 1)),)
    found = findings(rows)
    assert list(found) == ["placeholder_pictures"]
    assert [case.posts for case in found["placeholder_pictures"].cases] == [
        ["p0", "p1", "p2"],
        ["p10"],
        ["p11"],
    ]


def test_a_plain_graphic_under_related_texts_is_no_placeholder():
    rows = clean()
    rows[0]["images"] = (notice(),)
    repeat_picture(rows, 0, [2, 4])
    for row in (0, 2, 4):
        rows[row]["text"] = f"The mayor's notice closes the harbour {rows[row]['text'][:20]}"
    assert "placeholder_pictures" not in findings(rows)


def test_a_repeated_photograph_of_fog_is_no_placeholder():
    rows = clean()
    fog = np.broadcast_to(np.linspace(120, 140, 200).astype(np.uint8), (150, 200))
    rows[0]["images"] = (saved(Image.fromarray(fog)),)
    repeat_picture(rows, 0, [2, 4])
    assert list(findings(rows)) == ["repeated_pictures"]


def test_what_the_reader_passed_over_is_listed():
    rows = clean()
    rows[3]["warnings"] = rows[8]["warnings"] = ("No picture file for clip_1.",)
    (case,) = findings(rows)["reading_warnings"].cases
    assert (case.detail, case.posts) == ("No picture file for clip_1.", ["p3", "p8"])


def test_it_works_without_labels():
    rows = [row | {"fake": None} for row in clean()]
    repeat_picture(rows, 0, range(1, 20))
    result = audit(*linked(rows))
    assert [one.name for one in result.findings] == ["dominant_pictures", "repeated_pictures"]
    assert (result.shortcuts, result.distinct_pictures, result.groups) == ([], 101, 101)
    assert json.loads(result.model_dump_json())["findings"][0]["cases"][0]["posts"][1] == "p1"


def test_uneven_events_and_a_rare_class_are_notes():
    rows = [
        one | {"fake": row < 5, "event": "hoax" if row < 5 else "storm"}
        for row, one in enumerate(clean())
    ]
    assert {name: finding.level for name, finding in findings(rows).items()} == {
        "uneven_events": "note",
        "rare_class": "note",
    }
