"""On a real local Ray, which listens on loopback alone."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from planted import sentence, tiny_settings, write_rows

import verimodal
from verimodal.cli.options import with_ray_address

pytest.importorskip("ray")


def start(*arguments, **options):
    command = [sys.executable, "-m", "verimodal", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen(command, **pipes, **options)


def workers_of(process):
    return [one for one in process.children(recursive=True) if "MapWorker" in title_of(one)]


def title_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def test_predict_loses_no_row_when_a_worker_is_killed(detector_folder, table, tmp_path):
    rows = [
        {"id": str(n), "text": sentence("fake", n), "image": table.parent / f"{n % 61}.jpg"}
        for n in range(1500)
    ]
    data, out = write_rows(tmp_path / "posts.csv", rows), tmp_path / "scores.jsonl"
    process = start("predict", data, "--ray", "--out", out, "--detector", detector_folder)
    journal = tmp_path / ".scores.jsonl.journal"
    while not (journal.exists() and journal.stat().st_size > 20_000):
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    workers = workers_of(process)
    assert len(workers) >= 2
    assert not any("dashboard.py" in title_of(one) for one in process.children(recursive=True))
    workers[0].kill()
    assert journal.read_bytes().count(b"\n") < len(rows) / 2

    _, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    written = [json.loads(line) for line in out.open()]
    local = verimodal.load(detector_folder).predict(data)
    assert [row["id"] for row in written] == [row["id"] for row in rows]
    assert [row["warnings"] for row in written] == [one.warnings for one in local]
    assert [row["p_fake"] for row in written] == pytest.approx([r.p_fake for r in local], abs=1e-3)


def test_train_on_ray_gives_the_local_detector(table, encoders, detector_folder, tmp_path):
    options = [f"--set={k}={v}" for k, v in tiny_settings("aligned", encoders).items()]
    options += ["--match-encoder", encoders["dinov2"], "--out", tmp_path / "detector", "--ray"]
    empty_cache = os.environ | {"VERIMODAL_CACHE": str(tmp_path / "cache")}
    process = start("train", table.name, *options, env=empty_cache, cwd=table.parent)
    _, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    remote, local = (
        [result.p_fake for result in verimodal.load(folder).predict(table)]
        for folder in (tmp_path / "detector", detector_folder)
    )
    assert remote == pytest.approx(local, abs=1e-3)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--ray", "--ray=local"),
        ("--ray posts.csv", "--ray=local posts.csv"),
        ("--ray --out x", "--ray=local --out x"),
        ("--ray auto", "--ray auto"),
        ("--ray head:6379", "--ray head:6379"),
    ],
)
def test_the_address_may_be_left_out(typed, meant):
    assert with_ray_address(typed.split()) == meant.split()
