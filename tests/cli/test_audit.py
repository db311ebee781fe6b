import json

import pytest
import typer
from copies import EDITS, photograph
from typer.testing import CliRunner

from verimodal.cli.audit import audit


@pytest.fixture(scope="module")
def run(tmp_path_factory, encoders):
    """Audits a table with a mirrored copy under the other label, and a missing picture."""
    folder = tmp_path_factory.mktemp("audit")
    photograph(0).save(folder / "a.jpg")
    EDITS["mirrored"](photograph(0)).save(folder / "b.jpg")
    photograph(1).save(folder / "c.jpg")
    table = folder / "posts.csv"
    table.write_text(
        "id,text,image,label\n"
        "a,Shark,a.jpg,fake\nb,Flood,b.jpg,real\nc,Fire,c.jpg,real\nd,Snow,gone.jpg,fake\n"
    )
    app = typer.Typer()
    app.command()(audit)
    arguments = [str(table), "--match-encoder", encoders["dinov2"]]
    return lambda *more: CliRunner().invoke(app, [*arguments, *more], catch_exceptions=False)


def test_json_lists_the_rows_and_the_report_is_written(run, tmp_path):
    result = run("--json", "--report", str(tmp_path / "audit.html"))
    found = {one["name"]: one["cases"][0]["posts"] for one in json.loads(result.stdout)["findings"]}
    assert found == {
        "missing_pictures": ["d"],
        "conflicting_labels": ["a", "b"],
        "repeated_pictures": ["a", "b"],
    }
    assert "Audit of posts.csv" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_findings_are_printed_and_are_no_failure(run):
    result = run()
    assert result.exit_code == 0
    assert "gone.jpg" in result.stdout
    assert "Warnings     3" in result.stdout
