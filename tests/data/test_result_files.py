import csv
import errno
import json

import pyarrow.parquet as pq
import pytest

from verimodal.core.errors import InputError
from verimodal.core.result import Result, Word
from verimodal.data.result_files import ResultFile

RESULTS = [
    Result(id="007", p_fake=0.25, words=[Word(word="é", start=0, end=1, weight=1)]),
    Result(id="b", error="Unreadable.", warnings=["One.", "Two."]),
    Result(id="c", p_fake=0.5),
]


def rows_of(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return list(csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines))


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize("torn_bytes", [1, 20])
def test_a_killed_run_continues_and_leaves_the_earlier_output_whole(tmp_path, suffix, torn_bytes):
    (path := tmp_path / f"out{suffix}").write_text("earlier")
    ResultFile(path, job_key="job", evidence=True).append(RESULTS)
    [journal] = tmp_path.glob(".*")
    journal.write_bytes(journal.read_bytes()[:-torn_bytes])
    file = ResultFile(path, job_key="job", evidence=True)
    assert (file.done, path.read_text()) == (2, "earlier")
    file.append(RESULTS[2:])
    assert file.finish() == (3, 1)
    rows = rows_of(path)
    assert [row["id"] for row in rows] == ["007", "b", "c"]
    assert float(rows[0]["p_fake"]) == 0.25
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_loses_and_doubles_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = ResultFile(tmp_path / "out.csv", job_key="job", evidence=False)
    file.append(RESULTS[:1])
    monkeypatch.setattr("os.fsync", full)
    for step in (lambda: file.append(RESULTS[1:]), file.finish):
        with pytest.raises(InputError, match="No space"):
            step()
    assert ResultFile(file.path, job_key="job", evidence=False).done == 1
    assert ResultFile(file.path, job_key="another", evidence=False).done == 0


def test_an_unknown_suffix_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match=r"\.parquet"):
        ResultFile(tmp_path / "out.txt", job_key="job", evidence=False)
