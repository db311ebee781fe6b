import csv
import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from planted import sentence, tiny_settings, write_rows

import verimodal
from verimodal.cli.main import main
from verimodal.models.catalog import CATALOG


@pytest.fixture
def run(capsys, monkeypatch):
    log = logging.getLogger("verimodal")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["verimodal", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    return run


def command(*arguments):
    return [sys.executable, "-m", "verimodal", *map(str, arguments)]


def test_a_detector_trains_evaluates_and_checks_in_a_new_process(run, table, encoders, tmp_path):
    settings = [f"--set={name}={value}" for name, value in tiny_settings("mcnn", encoders).items()]
    out, report = tmp_path / "detector", tmp_path / "report.html"
    options = ["--model=mcnn", *settings, "--match-encoder", encoders["dinov2"], "--json"]
    trained = run("train", table, "--out", out, "--report", report, *options)
    figures = json.loads(trained.out)
    assert "Epoch 1" in trained.err
    assert "data:image" in report.read_text() or "<svg" in report.read_text()

    evaluated = json.loads(run("evaluate", table, "--detector", out, "--json").out)
    for name in ("accuracy", "macro_f1", "auc", "average_precision", "posts"):
        assert evaluated[name] == figures[name] is not None

    image = table.parent / "0.jpg"
    check = command("check", "--text", "shark", "--image", image, "--detector", out, "--json")
    printed = json.loads(subprocess.run(check, capture_output=True, check=True).stdout)
    assert printed == verimodal.load(out).check("shark", image).model_dump(mode="json")


def test_check_prints_users_text_as_text_and_writes_a_report(run, detector_folder, table, tmp_path):
    text, report = "[red]shark\x1b[2J <script>hoax</script>", tmp_path / "post.html"
    post = ["--text", text, "--image", table.parent / "0.jpg"]
    done = run("check", *post, "--detector", detector_folder, "--report", report)
    assert done.code == 0
    assert "p_fake" in done.out
    assert "\x1b" not in done.out
    assert "<script>hoax" not in report.read_text()


def test_predict_counts_failed_rows_and_exits_0(run, detector_folder, tmp_path):
    rows = [{"id": "007", "text": "shark hoax"}, {"id": "=1+1", "text": ""}]
    data, out = write_rows(tmp_path / "posts.csv", rows), tmp_path / "scores.csv"
    done = run("predict", data, "--out", out, "--detector", detector_folder)
    assert (done.code, "1 scored, 1 failed" in done.out) == (0, True)
    first, second = csv.DictReader(out.open(encoding="utf-8-sig"))
    assert (first["id"], second["p_fake"]) == ("007", "")
    assert not second["id"].startswith("=")


def test_predict_continues_after_a_kill(run, detector_folder, tmp_path):
    rows = [{"id": str(number), "text": sentence("fake", number)} for number in range(3000)]
    data, out = write_rows(tmp_path / "posts.csv", rows), tmp_path / "out" / "scores.jsonl"
    arguments = ["predict", data, "--out", out, "--detector", detector_folder]
    with subprocess.Popen(command(*arguments)) as process:
        while process.poll() is None and not any(
            f.stat().st_size > 9999 for f in out.parent.glob("*")
        ):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "Continuing after" in run(*arguments).err
    assert [json.loads(line)["id"] for line in out.open()] == [row["id"] for row in rows]


def test_no_command_overwrites_its_input(run, detector_folder, table, tmp_path):
    data = shutil.copy(table, tmp_path)
    (link := tmp_path / "link.csv").symlink_to(data)
    for source, out in ((data, data), (data, link), (tmp_path, data)):
        done = run("predict", source, "--out", out, "--detector", detector_folder)
        assert (done.code, "part of the input" in done.err) == (2, True)
    assert run("train", data, "--out", tmp_path).code == 2
    assert link.read_bytes() == table.read_bytes()


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (None, [], "does not exist"),
        ("fake real", ["--column", "text=title"], "title"),
        ("fake real", ["--model", "bertie"], "Choose from: aligned"),
        ("fake real", ["--set", "colour=red"], "Unknown setting"),
        ("fake real", ["--prevalence", "2"], "prevalence"),
        ("fake real", ["--report", "report.pdf"], ".html"),
        ("fake real", ["--model", "mcnn", "--text-encoder", "./absent"], "absent"),
        ("fake fake", [], "0 real"),
        ("0 1", [], "--fake-label"),
    ],
)
def test_bad_input_gives_one_message(run, tmp_path, labels, options, message):
    data = tmp_path / "posts.csv"
    if labels:
        write_rows(data, [{"text": "a post", "label": label} for label in labels.split() * 5])
    done = run("train", data, "--out", tmp_path / "detector", *options)
    assert (done.code, done.out) == (2, "")
    assert done.err.count("Error: ") == 1
    assert message in done.err
    assert not (tmp_path / "detector").exists()


def test_models_lists_the_catalog(run):
    assert [row["name"] for row in json.loads(run("models", "--json").out)] == list(CATALOG)


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["models"]])
def test_light_commands_load_no_torch(arguments):
    python, *rest = command(*arguments)
    done = subprocess.run([python, "-X", "importtime", *rest], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in loaded
    assert loaded.isdisjoint({"torch", "transformers", "numpy"})


def test_compare_prints_its_table_in_any_encoding(table, encoders, tmp_path):
    command = [sys.executable, "-m", "verimodal", "compare", table, "--out", tmp_path / "比较"]
    models = [
        "--models",
        "liwc+trees=5, bert-cnn1+kernel_sizes=1,2",
        "--epochs",
        "1",
        "--seeds",
        "2",
    ]
    named = ["--text-encoder", encoders["bert"], "--match-encoder", encoders["dinov2"]]
    narrow = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*command, *models, *named], env=narrow, capture_output=True, check=True)
    rows = [line.split("|")[1].strip() for line in done.stdout.decode("latin-1").splitlines()[4:7]]
    assert rows == ["liwc+trees=5", "bert-cnn1+kernel_sizes=1,2", "(majority class)"]
