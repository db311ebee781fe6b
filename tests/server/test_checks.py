import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from serving import HOAX, jpeg, wait_until
from typer.testing import CliRunner

from verimodal.cli.main import app
from verimodal.core.limits import MAX_TEXT_CHARACTERS
from verimodal.server import limits


def test_http_the_command_line_and_python_give_the_same_result(
    client, detector, detector_folder, archive, tmp_path
):
    picture = tmp_path / "1.jpg"
    picture.write_bytes(jpeg(1))
    client.send_post("An earlier post", jpeg(1), to="/v1/archive", label="fake", date="2012-10-29")

    over_http = client.send_post(HOAX, jpeg(1)).json()
    in_python = detector.check(HOAX, picture, archive=archive).model_dump(mode="json")
    options = ["--detector", detector_folder, "--archive", archive.folder, "--image", picture]
    printed = CliRunner().invoke(app, ["check", "--text", HOAX, "--json", *map(str, options)])

    assert over_http == in_python == json.loads(printed.stdout)
    assert over_http["signals"] and over_http["matches"][0]["date"] == "2012-10-29T00:00:00Z"


def test_a_checked_post_leaves_nothing_on_disk(client, archive):
    def files():
        folders = (Path(os.environ["VERIMODAL_CACHE"]), archive.folder)
        found = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return {path: path.stat().st_size for path in found}

    client.send_post("The first check may export the encoders", jpeg(1))
    before = files()
    for endpoint in ("/v1/check", "/v1/report", "/desk/evidence", "/v1/archive/search"):
        assert client.send_post(HOAX, jpeg(2), to=endpoint).status_code == 200
    assert files() == before


@pytest.mark.parametrize(
    ("text", "pictures", "fields", "said"),
    [
        (HOAX, [b"<html>Not found</html>"], {}, "Cannot read the picture 1.jpg"),
        (HOAX, [jpeg(1), jpeg(2)[:900]], {}, "Cannot read the picture 2.jpg"),
        (" ", [], {}, "nothing to check"),
        ("", [jpeg(1)] * 51, {}, "the limit of 50"),
        ("é" * (MAX_TEXT_CHARACTERS + 1), [], {}, "the limit of 1,000,000"),
        (HOAX, [jpeg(1)], {"crop": "0.5,0,0.2,1"}, "Cannot use the crop"),
        (HOAX, [jpeg(1)], {"crop": "nan,0,1,1"}, "Cannot use the crop"),
        (HOAX, [jpeg(1), jpeg(2)], {"crop": "auto"}, "one for each"),
    ],
    ids=["page", "cut", "empty", "pictures", "text", "crop", "nan", "crops"],
)
def test_an_unusable_post_is_refused_with_its_cause(client, text, pictures, fields, said):
    answer = client.send_post(text, *pictures, **fields)
    assert answer.status_code == 422 and said in answer.json()["detail"]


def test_a_path_or_an_address_in_place_of_a_picture_is_refused(client, tmp_path):
    (tmp_path / "private.jpg").write_bytes(jpeg(1))
    for value in (str(tmp_path / "private.jpg"), f"{client.address}/static/icon.svg"):
        assert client.post("/v1/check", data={"image": value}).status_code == 422
    assert 'operation="other"' not in client.get("/metrics").text


def test_json_in_place_of_a_form_is_told_so(client):
    assert "multipart" in client.post("/v1/check", json={"text": HOAX}).json()["detail"]


def test_a_crop_is_what_gets_scored(client):
    whole, part = (
        client.send_post(HOAX, jpeg(1), crop=box).json() for box in ("auto", "0,0,.3,.3")
    )
    assert whole["p_fake"] != part["p_fake"]
    assert all(max(region["box"]) <= 0.3 + 1e-9 for region in part["regions"])


def test_every_picture_format_gets_a_preview_that_browsers_show(client, public_data):
    files = sorted((public_data / "image-formats").glob("*/*"))
    assert len(files) == 88
    for file in files:
        answer = client.post("/desk/preview", files={"image": (file.name, file.read_bytes())})
        assert answer.content.startswith(b"\xff\xd8"), file.name


def test_waiting_checks_share_a_batch_and_one_too_many_is_told_to_retry(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WAITING_CHECKS", 3)
    scheduler, release = client.desk.scheduler, threading.Event()
    alone = [client.send_post(f"{HOAX} {seed}", jpeg(seed)).json() for seed in range(3)]
    blocker = scheduler.submit(lambda _: [release.wait(60)], None)
    wait_until(blocker.running)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(client.send_post, f"{HOAX} {seed}", jpeg(seed)) for seed in range(3)]
        wait_until(lambda: scheduler.waiting == 3)
        refused, health = client.send_post(HOAX), client.get("/healthz")
        release.set()

    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert health.json() == {"status": "ok"}
    together = [call.result().json()["p_fake"] for call in calls]
    assert together == pytest.approx([result["p_fake"] for result in alone], abs=1e-3)
    metrics = client.get("/metrics").text
    assert "verimodal_batch_size_count 5.0" in metrics and "verimodal_batch_size_sum 7.0" in metrics
    assert 'verimodal_requests_total{operation="check",status="503"} 1.0' in metrics


def test_a_check_whose_client_has_left_is_not_run(client):
    scheduler, release = client.desk.scheduler, threading.Event()
    wait_until(scheduler.submit(lambda _: [release.wait(60)], None).running)
    with pytest.raises(httpx.ReadTimeout):
        client.post("/v1/check", data={"text": HOAX}, timeout=0.5)
    wait_until(lambda: scheduler.waiting == 0, seconds=10)
    release.set()
    scheduler.give_way(10)
    assert "verimodal_batch_size_count 1.0" in client.get("/metrics").text


def test_the_archive_can_be_added_to_searched_listed_and_emptied(client):
    fields = {"id": "tweets/7", "label": "unclear", "note": "Asked the author"}
    assert client.send_post(HOAX, jpeg(1), to="/v1/archive", **fields).json()["added"] == 1
    [match] = client.send_post("", jpeg(1), to="/v1/archive/search").json()["matches"]
    assert fields.items() <= match.items()
    assert client.get(f"/v1/archive/pictures/{match['archived_picture']}").status_code == 200
    assert client.get("/v1/archive").json()["entries"][0]["text"] == HOAX
    assert [client.delete("/v1/archive/posts/tweets/7").status_code for _ in "12"] == [204, 404]
