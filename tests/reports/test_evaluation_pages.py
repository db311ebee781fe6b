import re

import pytest
from copies import as_file, photograph
from linked_posts import evaluated, linked

from verimodal.core.errors import InputError
from verimodal.evaluation.audit import audit
from verimodal.reports.audit import audit_page
from verimodal.reports.evaluation import evaluation_page
from verimodal.reports.pages import write_page

MARKUP = '"><script>alert(1)</script>'
HISTORY = [
    {"epoch": epoch}
    | {
        f"{part}_{name}": 1 / epoch
        for part in ("train", "validation")
        for name in ("loss", "accuracy")
    }
    for epoch in (1, 2, 3)
]


@pytest.fixture(scope="module")
def rows():
    """The first picture is on three fakes that are taken for real, and on one real post."""
    picture = as_file(photograph(0), name=MARKUP)
    return [
        {
            "fake": row % 2 == 0,
            "p": 0.8 if row % 2 == 0 and row > 4 else 0.2,
            "pictures": [0 if row in (1, 2, 4) else row],
            "images": (picture,),
            "text": f"{MARKUP} {row}",
            "event": MARKUP,
        }
        for row in range(40)
    ]


def assert_self_contained_and_escaped(page):
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )


def test_the_evaluation_page_has_every_plot_and_each_mistake_once(rows):
    evaluation = evaluated(rows, notes=[MARKUP])
    page = evaluation_page(
        evaluation, title=MARKUP, history=HISTORY, others={"By time": evaluation}
    )
    assert_self_contained_and_escaped(page)
    assert re.findall(r'image/png[^>]*alt="(.*?)"', page) == [
        "ROC curve",
        "Precision and recall",
        "Reliability",
        "Accuracy against coverage",
        "Loss by epoch",
        "Accuracy by epoch",
    ]
    assert "Confusion matrix" in page
    assert "<h2>By time</h2>" in page
    assert f"{evaluation.accuracy:.3f}" in page
    assert page.count("data:image/jpeg") == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seen": "picture"}, "There is no headline figure"),
        ({"fake": True}, "there is only an accuracy"),
        ({"p": None}, "no labelled post could be scored"),
    ],
)
def test_a_page_without_figures_says_why(rows, change, words):
    page = evaluation_page(evaluated(row | change for row in rows))
    assert words in page
    assert "None" not in re.sub(r'src="data:.*?"', "", page)


def test_the_audit_page_gives_summary_rows_and_pictures(rows):
    result = audit(*linked({k: v for k, v in row.items() if k != "p"} for row in rows))
    page = audit_page(result)
    assert_self_contained_and_escaped(page)
    assert page.index("Labelled both") < page.index("p0, p1, p2, p4") < page.index("image/jpeg")
    assert "Labelled both" in evaluation_page(evaluated(rows), audit=result)


def test_a_page_that_cannot_be_written_is_the_users_to_mend(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write the report"):
        write_page("", tmp_path / "file" / "report.html")
