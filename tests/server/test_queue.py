import io
import threading
import zipfile

import pytest
from copies import EDITS
from serving import DEBUNK, HOAX, jpeg, serving, table_of, wait_until

import verimodal
from verimodal.core.errors import EncoderError, InputError
from verimodal.core.post import ImageRef
from verimodal.data.options import ReadOptions
from verimodal.server import limits
from verimodal.server.queue.intake import posts_of_table

PICTURES = {"shark.jpg": jpeg(1), "small.jpg": jpeg(1, EDITS["resized"]), "cat.jpg": jpeg(2)}
TABLE = table_of(
    ("hoax", HOAX, "shark.jpg"),
    ("cat", "=A cat asleep on the sofa", "cat.jpg"),
    ("retweet", f"RT @someone: {HOAX}", "small.jpg"),
    ("debunk", DEBUNK, "small.jpg"),
    ("words", "ÉTÉ: a post of words alone", ""),
)


@pytest.fixture
def claims(client):
    client.run_job(PICTURES, TABLE)
    return client.claims()


def test_a_picture_is_folded_but_a_hoax_and_its_debunking_stay_apart(client, claims):
    folds = client.folds()
    members = sorted(sorted(claim["post_id"] for claim in fold["claims"]) for fold in folds)
    assert members == [["cat"], ["debunk", "hoax"], ["words"]]
    assert (claims["hoax"]["copies"], claims["debunk"]["copies"]) == (2, 1)
    risks = [[claim["p_fake"] for claim in fold["claims"]] for fold in folds]
    assert risks == sorted((sorted(own, reverse=True) for own in risks), reverse=True)

    client.decide(claims["hoax"], "fake")
    assert client.claims(status="open").keys() == {"cat", "debunk", "words"}


def test_a_job_gives_the_results_of_single_checks_in_the_order_sent(client):
    job = client.run_job(PICTURES, TABLE)
    results = client.get(f"/v1/jobs/{job['id']}/results").json()
    assert [result["id"] for result in results] == ["hoax", "cat", "retweet", "debunk", "words"]
    alone = client.send_post(DEBUNK, PICTURES["small.jpg"]).json()
    assert results[3]["p_fake"] == pytest.approx(alone["p_fake"], abs=1e-3)


def test_in_a_pile_edited_copies_share_a_fold_and_a_bad_file_fails_alone(client):
    job = client.run_job(PICTURES | {"again.jpg": jpeg(1), "page.jpg": b"<html>Gone</html>"})
    assert (job["total"], job["failed"]) == (5, 1)
    assert sorted(fold["total"] for fold in client.folds()) == [1, 1, 2]
    [failed] = client.folds()[-1]["claims"]
    assert "Cannot read the picture page.jpg" in failed["error"]
    assert [client.decide(failed, label).status_code for label in ("fake", "unclear")] == [409, 200]


def test_filters_and_pages(client, claims):
    client.decide(claims["cat"], "real", "Our own photo")
    assert client.claims(search="été").keys() == {"words"}
    assert (
        client.claims(search="OWN PHOTO").keys() == client.claims(status="real").keys() == {"cat"}
    )
    assert not client.claims(search="%") and not client.claims(only="failed")
    assert client.folds(offset=1, limit=1) == client.folds()[1:2]
    [shark] = [fold for fold in client.folds(per_fold=1) if fold["total"] == 2]
    assert len(shark["claims"]) == 1
    assert client.claims(fold=shark["id"]).keys() == {"hoax", "debunk"}


def test_a_decision_is_recognised_in_the_next_copy_until_it_is_taken_back(client, claims):
    def sightings():
        result = client.send_post("", jpeg(1, EDITS["mirrored"])).json()
        return [(match["text"], match["label"], match["note"]) for match in result["matches"]]

    client.decide(claims["hoax"], "fake", "From 2011")
    assert sightings() == [(HOAX, "fake", "From 2011")]
    assert "Seen before" not in client.get(f"/desk/evidence/{claims['hoax']['id']}").text
    assert "Judged fake" in client.get(f"/v1/queue/{claims['debunk']['id']}/report").text
    client.decide(claims["hoax"], "unclear")
    assert sightings() == [(HOAX, "unclear", None)]
    client.run_job({"grey.jpg": jpeg(1, EDITS["grey"])})
    assert client.claims(only="seen_before").keys() == {"grey.jpg"}
    client.delete(f"/v1/decisions/{claims['hoax']['id']}")
    assert sightings() == []


def test_fake_and_real_decisions_export_as_a_table_that_training_reads(client, claims, tmp_path):
    for name, label in {
        "hoax": "fake",
        "cat": "real",
        "words": "real",
        "debunk": "unclear",
    }.items():
        client.decide(claims[name], label)
    zipfile.ZipFile(io.BytesIO(client.get("/v1/decisions/export").content)).extractall(tmp_path)
    table = tmp_path / "decisions.csv"
    assert {
        (post.text, post.label, *(ref.content.read_bytes() for ref in post.images))
        for post in verimodal.read(table)
    } == {
        (HOAX, "fake", jpeg(1)),
        ("=A cat asleep on the sofa", "real", jpeg(2)),
        ("ÉTÉ: a post of words alone", "real"),
    }
    assert b",=A cat" not in table.read_bytes()


def test_a_correction_is_scored_again_and_reaches_the_archive(client, claims, archive):
    cat = claims["cat"]
    client.decide(cat, "real")
    correction = {"text": "A dog, in fact", "crops": {"0": [0, 0, 0.5, 0.5]}}
    client.put(f"/v1/queue/{cat['id']}/correction", json=correction)
    client.wait_for_jobs()
    alone = client.send_post("A dog, in fact", jpeg(2), crop="0,0,0.5,0.5").json()
    assert client.claims(status="real")["cat"]["p_fake"] == pytest.approx(alone["p_fake"], abs=1e-3)
    assert [entry.text for entry in archive.list()] == ["A dog, in fact"]


def test_a_table_cannot_name_a_file_or_an_address(client, tmp_path):
    (tmp_path / "private.jpg").write_bytes(jpeg(3))
    cells = (tmp_path / "private.jpg", "../../../private.jpg", f"{client.address}/v1/limits")
    rows = [(f"named {number}", "", cell) for number, cell in enumerate(cells)]
    job = client.run_job(PICTURES, table_of(*rows, *[("cat", "A cat", "cat.jpg")] * 3))
    assert job["failed"] == 3
    assert "upload_limits" not in client.get("/metrics").text
    assert "no row names them: shark.jpg and 1 more" in job["warnings"][-1]


def test_a_refused_job_leaves_nothing_behind(client, archive, monkeypatch):
    table = table_of(("1", HOAX, "cat.jpg"), header=("id", "was", "wo"))
    assert "--column" in client.send_job(PICTURES, table).json()["detail"]
    monkeypatch.setattr(limits, "MAX_POSTS_PER_JOB", 2)
    assert "over 2 posts" in client.send_job(PICTURES).json()["detail"]
    assert not client.get("/v1/jobs").json()["jobs"]
    assert not list((archive.folder / "desk" / "pictures").iterdir())
    assert client.run_job(PICTURES, table, column=["text=was", "image=wo"])["done"] == 1


def test_removing_a_job_keeps_decisions_and_the_copies_in_other_jobs(client, claims, archive):
    [first] = client.get("/v1/jobs").json()["jobs"]
    client.run_job({"small.jpg": PICTURES["small.jpg"]}, table_of(("later", HOAX, "small.jpg")))
    client.decide(claims["cat"], "real")
    client.delete(f"/v1/jobs/{first['id']}")
    assert client.claims().keys() == {"cat", "later"}
    kept = {path.read_bytes() for path in (archive.folder / "desk" / "pictures").iterdir()}
    assert kept == {PICTURES["cat.jpg"], PICTURES["small.jpg"]}
    client.run_job({"grey.jpg": jpeg(1, EDITS["grey"])})
    assert sorted(fold["total"] for fold in client.folds()) == [1, 2]


def test_a_job_in_mid_step_holds_up_no_check(client, detector, monkeypatch):
    score, inside, release = detector.score, threading.Event(), threading.Event()

    def slow_for_jobs(posts, *, evidence=False, archive):
        if not evidence:
            inside.set()
            release.wait(60)
        return score(posts, evidence=evidence, archive=archive)

    monkeypatch.setattr(detector, "score", slow_for_jobs)
    monkeypatch.setattr(limits, "MAX_UNSCORED_POSTS", 3)
    job = client.send_job(PICTURES).json()
    assert inside.wait(60)
    assert client.send_post(HOAX, jpeg(5)).status_code == 200
    assert client.get(f"/v1/jobs/{job['id']}/results").json() == [None] * 3
    assert client.send_job(PICTURES).headers["Retry-After"] == "5"
    release.set()


def test_a_missing_encoder_pauses_a_job_and_a_fault_costs_one_post(client, detector, monkeypatch):
    score, offline = detector.score, [True]

    def unreliable(posts, **options):
        if offline:
            raise EncoderError("No network.")
        if any(post.id == "cat.jpg" for post in posts):
            raise RuntimeError
        return score(posts, **options)

    monkeypatch.setattr(detector, "score", unreliable)
    client.send_job(PICTURES)
    wait_until(lambda: client.get("/v1/jobs").json()["paused"] == "No network.")
    offline.clear()
    client.run_job({"other.jpg": jpeg(4)})
    assert client.claims(only="failed").keys() == {"cat.jpg"} and len(client.claims()) == 4


def test_a_decision_that_the_archive_refuses_is_not_kept(client, claims, archive, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    client.decide(claims["hoax"], "real")
    add = archive.add
    monkeypatch.setattr(
        archive,
        "add",
        lambda posts, **how: (full_disk if how["label"] == "fake" else add)(posts, **how),
    )
    assert client.decide(claims["hoax"], "fake").status_code == 503
    assert client.claims()["hoax"]["decision"]["label"] == "real"
    assert [entry.label for entry in archive.list()] == ["real"]


def test_a_restart_finishes_a_half_made_decision_and_rescores_for_a_new_detector(detector, archive):
    with serving(detector, archive) as client:
        client.run_job(PICTURES, TABLE)
        before = client.claims()
        with pytest.raises(InputError, match="Another verimodal serve"), serving(detector, archive):
            pass
        # What a kill leaves when it falls between the queue's write and the archive's.
        half_made = "UPDATE claims SET label = 'fake', archive_is_behind = 1 WHERE id = ?"
        client.desk.database.rows(half_made, before["hoax"]["id"])
    with serving(detector.adjusted(prevalence=0.02), archive) as client:
        assert [(entry.text, entry.label) for entry in archive.list()] == [(HOAX, "fake")]
        client.wait_for_jobs()
        assert client.claims(status="fake")["hoax"]["p_fake"] < before["hoax"]["p_fake"]
        assert client.claims().keys() == before.keys()


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("t.jsonl", b'{"id": "\\ud83d", "text": "half \\ud83d an emoji and a \\u0000 byte"}', {}),
        ("t.csv", b"text\nwords", {"encoding": "no such"}),
        ("t.csv", b"text\nwords", {"encoding": "hex"}),
        ("t.csv", b"text\nwords", {"column": "nonsense"}),
        ("t.csv", b"", {}),
        ("t.xlsx", b"PK\x03\x04 cut short", {}),
        ("t.parquet", jpeg(1), {}),
        ("t.json", b"[" * 100_000, {}),
    ],
    ids=["surrogate", "encoding", "codec", "column", "empty", "xlsx", "parquet", "nested"],
)
def test_an_odd_table_is_worked_through_or_refused_with_a_cause(client, name, content, fields):
    answer = client.post("/v1/jobs", data=fields, files={"table": (name, content)})
    assert answer.status_code == (202 if name == "t.jsonl" else 422), answer.text
    client.wait_for_jobs()
    for claim in client.claims().values():
        assert claim["error"] is None and client.decide(claim, "fake").status_code == 200
        assert "emoji" in client.get(f"/v1/queue/{claim['id']}/report").text


@pytest.mark.parametrize(
    ("table_path", "uploads", "cells"),
    [
        ("set/t.csv", ["set/img/1.jpg", "set/img/2.jpg"], ["img/1.jpg", "C:\\img\\2.jpg"]),
        ("set/t.csv", ["set/img/a/1.jpg", "set/img/b/1.jpg"], ["img/a/1.jpg", "img/b/1.jpg"]),
        ("t.csv", ["img/a/1.jpg", "img/b/1.jpg"], ["a/1.jpg", "img/b/1.jpg"]),
        ("t.csv", ["img/1.jpg", "img/2.jpg"], ["1.jpg", "2.jpg"]),
    ],
)
def test_cells_find_their_pictures_in_a_dropped_folder(table_path, uploads, cells):
    refs = [ImageRef(path, path.encode()) for path in uploads]
    content = table_of(*((number, "Words", cell) for number, cell in enumerate(cells)))
    posts = posts_of_table(table_path, content, ReadOptions(), refs)
    assert [ref for post in posts for ref in post.images] == refs
