import re
import subprocess
import sys

from serving import HOAX, Client, jpeg, serving, table_of, wait_until
from typer.testing import CliRunner

from verimodal.cli.main import app
from verimodal.core.errors import InputError

POSTS = 30


def test_the_queue_and_its_decisions_survive_a_kill_and_no_post_is_logged(
    detector, detector_folder, archive, tmp_path
):
    log = tmp_path / "log"
    options = ["--detector", detector_folder, "--archive", archive.folder, "--screenshots"]
    command = [sys.executable, "-m", "verimodal", "serve", "--port", "0", *options]
    pictures = {f"secret-{seed}.jpg": jpeg(seed) for seed in range(POSTS)}
    rows = [(name, f"{HOAX} {name}", name) for name in pictures]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_until(lambda: "http://" in log.read_text() or server.poll() is not None, 180)
            with Client(re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0]) as client:
                client.send_job(pictures, table_of(*rows, ("last", HOAX, "secret-missing.jpg")))
                client.send_post(HOAX, b"not a picture")
                wait_until(lambda: client.claims(search="shark"))
                name, claim = client.claims().popitem()
                assert client.decide(claim, "fake", "A note").status_code == 200
        finally:
            server.kill()
    assert not re.search("shark|secret", log.read_text())

    with serving(detector, archive) as client:
        client.wait_for_jobs()
        claims = client.claims(limit=1000)
    assert claims.keys() == {*pictures, "last"}
    assert {claim["copies"] for claim in claims.values()} == {1}
    assert claims[name]["decision"] == {"label": "fake", "note": "A note"}
    assert archive.get(claim["id"]).label == "fake"


def test_an_open_address_is_refused_before_anything_listens(monkeypatch):
    monkeypatch.delenv("VERIMODAL_TOKEN", raising=False)
    monkeypatch.delattr("verimodal.server.running.listen")
    error = CliRunner().invoke(app, ["serve", "--host", "0.0.0.0"]).exception
    assert isinstance(error, InputError) and "other machines" in str(error)
