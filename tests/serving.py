"""A real server on loopback, and a client with the steps that many tests share."""

import csv
import io
import threading
import time
from contextlib import contextmanager

import httpx
from copies import as_file, photograph

from verimodal.server.app import create_app
from verimodal.server.desk import open_desk
from verimodal.server.running import address_of, http_server, listen

HOAX = "A shark is swimming on the flooded highway right now"
DEBUNK = "No, a shark is not swimming on the flooded highway right now"
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>'


def jpeg(seed, edit=lambda picture: picture):
    return as_file(edit(photograph(seed))).content


def table_of(*rows, header=("id", "text", "image")):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


class Client(httpx.Client):
    def __init__(self, address, desk=None):
        super().__init__(base_url=address, trust_env=False, timeout=120)
        self.address, self.desk = address, desk

    def send_post(self, text="", *pictures, to="/v1/check", **fields):
        files = [("image", (f"{n}.jpg", content)) for n, content in enumerate(pictures, 1)]
        return self.post(to, data={"text": text, **fields}, files=[*files, ("unused", (None, ""))])

    def send_job(self, pictures, table=None, **fields):
        files = [("image", named) for named in pictures.items()]
        files += [("table", ("posts.csv", table))] if table else []
        return self.post("/v1/jobs", data=fields, files=files)

    def run_job(self, pictures, table=None, **fields):
        answer = self.send_job(pictures, table, **fields)
        assert answer.status_code == 202, answer.text
        self.wait_for_jobs()
        return self.get(f"/v1/jobs/{answer.json()['id']}").json()

    def wait_for_jobs(self):
        wait_until(
            lambda: all(j["done"] == j["total"] for j in self.get("/v1/jobs").json()["jobs"])
        )

    def folds(self, **filters):
        return self.get("/v1/queue", params={"status": "all", **filters}).json()["folds"]

    def claims(self, **filters):
        """By the id of the post that is shown."""
        return {claim["post_id"]: claim for f in self.folds(**filters) for claim in f["claims"]}

    def decide(self, claim, label, note=""):
        return self.put(f"/v1/decisions/{claim['id']}", json={"label": label, "note": note})


@contextmanager
def serving(detector, archive, token=None):
    with listen("127.0.0.1", 0) as listener, open_desk(detector, archive) as desk:
        server, address = http_server(create_app(desk, token)), address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with Client(address, desk) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()
