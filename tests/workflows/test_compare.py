import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from planted import picture, sentence, tiny_encoder_names, write_rows

import verimodal
from verimodal.core.post import ImageRef, Post
from verimodal.models.catalog import CATALOG
from verimodal.reports.tables import Table
from verimodal.workflows.compare import published, runs
from verimodal.workflows.compare.arena import one_picture_each
from verimodal.workflows.compare.suites import SUITES

OWN_MODELS = Path(__file__).parents[2] / "examples" / "own_model.py"


@pytest.fixture
def compare(encoders, tmp_path):
    def run(data, models=(), **options):
        usual = {
            "out": tmp_path / "out",
            "seeds": 1,
            "replace_encoders": tiny_encoder_names(encoders),
            "matching": {"picture_encoder": encoders["dinov2"]},
        }
        return verimodal.compare(data, models, **usual | options)

    return run


def lines(report):
    return {line.name: line for line in report.comparison.lines}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_it_ranks_models_and_writes_every_file(compare, table, tmp_path):
    models = ["bert+learning_rate=1e-9", "bert-cnn1+seeds=1", "liwc"]
    report = compare(table, models, folds=3, seeds=2, epochs=6, learning_rate=0.01, trees=10)
    found, out = lines(report), tmp_path / "out"
    assert report.comparison.best == "bert-cnn1"
    assert found["bert-cnn1"].headline.means["accuracy"] > 0.9
    assert found["bert+learning_rate=1e-9"].headline.p_value < 0.05
    assert [len(line.headline.by_seed) for line in found.values()] == [2, 1, 2, 1]
    assert found["bert-cnn1"].parameters == 33 * 64 + 65 * 2
    assert "epochs=6" in (out / "table.md").read_text()
    assert r"bert+learning\_rate=1e-9 &" in (out / "table.tex").read_text()
    seeds = [row["seed"] for row in rows_of(out / "table.csv") if row["model"] == "liwc"]
    assert seeds == ["mean", "0", "1"]
    assert {row["right"] for row in rows_of(out / "differences.csv")} >= {"bert-cnn1"}
    assert len(list(out.glob("plots/*.png"))) == 4
    assert json.loads((out / "comparison.json").read_text())["posts"] == 60


def test_a_stopped_run_continues_and_a_change_is_never_taken_for_it(compare, table, monkeypatch):
    fits, run = [], runs.Runner._run

    def counted(self, *arguments):
        fits.append(arguments[-1])
        if len(fits) == 3:
            raise KeyboardInterrupt
        return run(self, *arguments)

    monkeypatch.setattr(runs.Runner, "_run", counted)
    posts = verimodal.read(table)
    with pytest.raises(KeyboardInterrupt):
        compare(posts, ["liwc"], seeds=3, trees=5)
    first = compare(posts, ["liwc"], seeds=3, trees=5)
    assert compare(posts, ["liwc"], seeds=3, trees=5).comparison == first.comparison
    assert fits == [0, 1, 2, 2]
    compare(posts, ["liwc"], trees=6)
    compare([replace(posts[0], text="another text"), *posts[1:]], ["liwc"], trees=5)
    assert len(fits) == 6


def test_a_leaking_split_says_so_and_a_grouped_one_does_not_leak(compare, tmp_path):
    rows = []
    for number in range(120):
        label = ("fake", "real")[number % 24 % 2]
        picture(label, number % 24).save(tmp_path / f"{number % 24}.jpg")
        rows.append(
            {"text": sentence(label, number), "image": f"{number % 24}.jpg", "label": label}
        )
    table = write_rows(tmp_path / "posts.csv", rows)
    leaking = compare(table, ["liwc"], split="random", trees=5)
    assert lines(leaking)["picture lookup"].headline.means["accuracy"] == 1
    assert "(leaking)" in leaking.table.columns[1]
    assert leaking.comparison.warnings
    grouped = compare(table, ["liwc"], trees=5, posts_per_picture=2)
    assert not grouped.comparison.leaking
    assert "picture lookup" not in lines(grouped)
    split = rows_of(tmp_path / "out" / "splits" / "fold-1.csv")
    for row in split:
        same = [other["split"] for other in split if other["image"] == row["image"]]
        assert same == [row["split"]] * (5 if row["split"] == "test" else 2)


def test_posts_that_one_model_cannot_read_stay_in_the_test_and_empty_ones_do_not(compare, table):
    posts = verimodal.read(table)
    posts[:6] = [replace(post, text="") for post in posts[:6]]
    posts[6] = replace(posts[6], text="", images=())
    report = compare(posts, ["liwc"], folds=2, trees=5)
    assert report.comparison.posts == 59
    assert "liwc: it reads nothing of 6 of the test posts" in report.table.markdown()


def test_a_users_own_models_join_in_and_an_edit_is_run_anew(compare, table, tmp_path):
    own = Path(shutil.copy(OWN_MODELS, tmp_path))
    found = lines(
        compare(table, [f"{own}:Ngrams+longest=3", f"{own}:MeanToken"], folds=3, learning_rate=0.02)
    )
    assert all(
        found[name].headline.means["auc"] > 0.8 for name in ("Ngrams+longest=3", "MeanToken")
    )
    own.write_text(own.read_text().replace("return self.pipeline", "return -self.pipeline"))
    edited = lines(compare(table, [f"{own}:Ngrams+longest=3"], folds=3))
    assert edited["Ngrams+longest=3"].headline.means["auc"] < 0.1


def test_a_detector_cannot_name_code_to_run(detector_folder, tmp_path):
    folder = shutil.copytree(detector_folder, tmp_path / "detector")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"model": f"{OWN_MODELS}:Ngrams"}))
    with pytest.raises(verimodal.InputError, match="Unknown model"):
        verimodal.load(folder)


def test_splits_go_out_and_predictions_come_in(compare, table, tmp_path):
    posts = [
        replace(post, id=f"00{number // 2}") for number, post in enumerate(verimodal.read(table))
    ]
    compare(posts, ["liwc"], folds=2, trees=5)
    folds = [verimodal.read(file) for file in sorted((tmp_path / "out" / "splits").iterdir())]
    tested = [post for fold in folds for post in fold if post.split == "test"]
    assert len({post.id for post in tested}) == 60
    scores = [{"ID": post.id, "p_fake": 0.9 if post.label == "fake" else 0.2} for post in tested]
    file = tmp_path / "scores.csv"

    def judged(rows):
        return compare(posts, folds=2, predictions={"theirs": write_rows(file, rows)})

    assert lines(judged(scores))["theirs"].headline.means["accuracy"] == 1
    for rows, message in (
        (scores[1:], "lacks 1 of the 60 test posts"),
        ([*scores, scores[0]], "scored twice"),
        ([{"ID": "x", "p_fake": 0}, *scores], "row 2: no post has the id 'x'"),
        ([{**row, "p_fake": "nan"} for row in scores], "a probability from 0 to 1"),
    ):
        with pytest.raises(verimodal.InputError, match=message):
            judged(rows)


def test_it_replaces_only_its_own_files(compare, table, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(verimodal.InputError, match="is not a comparison"):
        compare(table, ["liwc"], out=tmp_path)
    with pytest.raises(verimodal.InputError, match="lies inside the data"):
        compare(table.parent, ["liwc"], out=table.parent / "out")
    compare(table, ["liwc"], folds=3, trees=5)
    splits = tmp_path / "out" / "splits"
    with pytest.raises(verimodal.InputError, match="would be overwritten"):
        compare(splits / "fold-1.csv", ["liwc"])
    (splits / "mine.csv").write_text("mine")
    compare(table, ["liwc"], trees=5)
    assert {file.name for file in splits.iterdir()} == {"fold-1.csv", "mine.csv"}


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ([], {}, "Name the models"),
        (["liwc", "liwc"], {}, "Two models are named"),
        (["liwc"], {"epoch": 1}, "None of these models has the setting 'epoch'"),
        (["liwc+epochs=1"], {}, "Unknown setting 'epochs'"),
        (["absent.py:Mine"], {}, "There is no file absent.py"),
        (["json:JSONDecoder"], {}, "is not a model"),
        (["liwc"], {"differences": ("liwc", "bert")}, "'bert' is not among"),
        ([], {"suite": "table2"}, "Unknown suite 'table2'. Choose from: mcnn-table1"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(
    models, options, message, compare, table, tmp_path
):
    with pytest.raises(verimodal.InputError, match=message):
        compare(table, models, **options)
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def ti_cnn(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("ti-cnn"), []
    for number in range(1, 31):
        label = ("fake", "real")[number % 2]
        if number > 2:
            picture(label, number).save(folder / f"{number}.jpg")
        text = sentence(label, number)
        rows.append({"title": "", "text": text, "main_img_url": "lost", "type": label})
    write_rows(folder / "all_data.csv", rows)
    return folder


def test_a_suite_applies_its_protocol_and_prints_the_published_figure(compare, ti_cnn):
    report = compare(ti_cnn, suite="mcnn-table3", epochs=1, visual_width=8, hidden_width=8)
    column = report.table.columns.index("Published accuracy")
    assert [row[column] for row in report.table.rows[:4]] == ["0.948", "0.950", "0.958", "0.963"]
    assert "That makes 28 posts of the data's 30." in report.table.notes
    assert "The split is random" in report.table.markdown()


@pytest.mark.parametrize("name", [name for name, suite in SUITES.items() if suite.facts])
def test_the_suites_that_train_nothing(name, compare, ti_cnn, tmp_path):
    table = compare(ti_cnn, suite=name).table
    expected = {
        "mcnn-table1": ["Fake posts", "14", "11,941"],
        "textcnn-se-table1": ["Picture files", "28", "–"],
        "textcnn-se-table2": ["text_length", "33", "33", "95", "95"],
        "textcnn-se-table5": ["textcnn-se", "0.70M", "0.70M"],
        "textcnn-se-fig9": ["Under 4", "0", "0.0%", "–"],
    }
    assert expected.get(name, ["Example 1", "4", "fake"]) in table.rows
    assert any((tmp_path / "out").glob("plots/*")) == ("fig" in name)


def test_suites_name_catalog_rows_and_the_papers_figures_are_consistent():
    for suite in SUITES.values():
        assert {*suite.models, *(n for rows in suite.figures.values() for n in rows)} <= set(
            CATALOG
        )
    for table in (published.MCNN_TABLE_2, published.MCNN_TABLE_3):
        for figures in (one for rows in table.values() for one in rows.values()):
            precision, recall = figures["fake_precision"], figures["fake_recall"]
            assert figures["fake_f1"] == pytest.approx(2 / (1 / precision + 1 / recall), abs=0.006)


def test_the_second_papers_filter(tmp_path):
    kinds = {"a.jpg": "RGB", "b.png": "RGB", "grey.jpg": "L", "moving.gif": "P"}
    for name, mode in kinds.items():
        picture("fake", 0).convert(mode).save(tmp_path / name)
    refs = tuple(ImageRef.from_path(tmp_path / name) for name in [*kinds, "absent.jpg"])
    kept = one_picture_each([Post("1", "text", refs), Post("2", "", refs), Post("3", "text")])
    assert [(post.id, post.images) for post in kept] == [("1", refs[:1]), ("1", refs[1:2])]


def test_users_text_stays_text_in_every_kind_of_table():
    table = Table("<b>", ["Model"], [["=a|b\n<i>\\input{x}%"]])
    assert r"| =a\|b \<i>\\input{x}% |" in table.markdown()
    assert r"=a\textbar{}b $<$i$>$\textbackslash{}input\{x\}\% \\" in table.latex()
    assert b"\"'=a|b" in table.csv()
