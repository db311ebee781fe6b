"""Every request here goes to a server that the test starts on loopback."""

import csv
import io
import json
import ssl
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from copies import photograph
from planted import write_rows

import verimodal
from verimodal.core import limits
from verimodal.data import downloads, fetching
from verimodal.data.images import read_bytes

FETCH = {"download_images": True, "allow_private_addresses": True}


def jpeg(seed):
    file = io.BytesIO()
    photograph(seed).save(file, "JPEG")
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests[self.path] += 1
        _, kind, *rest = self.path.split("/")
        first_time = self.server.requests[self.path] == 1
        with suppress(OSError):
            if kind == "moved":
                self.answer(302, Location=self.server.moved_to)
            elif kind == "loop":
                self.answer(302, Location="/loop")
            elif kind == "gone" or (kind == "busy" and first_time):
                self.answer(404 if kind == "gone" else 503)
            elif kind == "page":
                self.answer(200, b"<html>Not found</html>")
            elif kind == "cut" and first_time:
                self.answer(200, jpeg(1)[:500], **{"Content-Length": len(jpeg(1))})
            elif kind == "trickle":
                for byte in b"HTTP/1.1 200 OK\r\nSlow: " + b"x" * 200:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.02)
            else:
                self.answer(200, jpeg(int(rest[0]) if rest and rest[0].isdecimal() else 1))

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.url = Counter(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("VERIMODAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(fetching, "_FIRST_PAUSE_SECONDS", 0)
    with serving() as server:
        yield server


def table_of(tmp_path, *cells):
    rows = [{"id": f"p{at}", "text": "words", "image": cell} for at, cell in enumerate(cells)]
    return write_rows(tmp_path / "posts.csv", rows)


def test_nothing_is_fetched_without_both_options(server, tmp_path):
    table = table_of(tmp_path, f"{server.url}/picture/1")
    (plain,) = verimodal.read(table, allow_private_addresses=True)
    (guarded,) = verimodal.read(table, download_images=True)
    assert not server.requests
    assert plain.images == guarded.images == ()
    assert "--download-images" in plain.warnings[0]
    assert "--allow-private-addresses" in guarded.warnings[0]


def test_pictures_come_in_order_and_each_url_is_fetched_once(server, tmp_path):
    cells = [f"{server.url}/picture/{n % 3}" for n in range(9)]
    table = table_of(tmp_path, *cells, "|".join(cells[:2]), f"{server.url}/图 片?a=b")
    for _ in range(2):
        posts = verimodal.read(table, **FETCH)
        assert [list(map(read_bytes, post.images)) for post in posts] == [
            *([jpeg(n % 3)] for n in range(9)),
            [jpeg(0), jpeg(1)],
            [jpeg(1)],
        ]
    assert list(server.requests.values()) == [1] * 4


def test_a_passing_fault_is_tried_again_and_a_lasting_one_is_listed(server, tmp_path, caplog):
    server.moved_to = "/picture/2"
    kinds = ("busy", "cut", "moved", "gone", "page", "loop")
    table = table_of(tmp_path, *(f"{server.url}/{kind}" for kind in kinds), "s3://bucket/a.jpg")
    posts = verimodal.read(table, **FETCH)
    assert [len(post.images) for post in posts] == [1, 1, 1, 0, 0, 0, 0]
    assert (server.requests["/busy"], server.requests["/gone"]) == (2, 1)
    (listing,) = (tmp_path / "cache").rglob("failures-*.csv")
    assert str(listing) in caplog.text
    with listing.open(encoding="utf-8-sig") as file:
        assert {row["id"]: row["cause"] for row in csv.DictReader(file)} == {
            "p3": "the server answered 404",
            "p4": "what came is not a readable picture",
            "p5": "it redirects more than 5 times",
            "p6": "only http and https are fetched",
        }


def test_a_redirect_cannot_lead_to_a_private_address_or_a_file(server, tmp_path, monkeypatch):
    table = table_of(tmp_path, f"{server.url}/moved")
    with serving() as private:
        # Both servers are on loopback, so the first address that is checked plays the public one.
        verdicts = iter([True, False, True])
        monkeypatch.setattr(fetching, "is_public", lambda address: next(verdicts))
        for server.moved_to, cause in (
            (f"{private.url}/picture", "private address"),
            (table.as_uri(), "only http and https"),
        ):
            (post,) = verimodal.read(table, download_images=True)
            assert cause in post.warnings[0]
    assert server.requests["/moved"] == 2
    assert not private.requests


def test_which_addresses_are_public():
    private = "127.0.0.1 10.1.2.3 192.168.0.9 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1"
    wrapped = "fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert not any(map(fetching.is_public, [*private.split(), *wrapped.split()]))
    assert all(map(fetching.is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.1.2.3"]))


def test_limits_on_time_and_size(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_SECONDS", 0.2)
    with pytest.raises(fetching.FetchError, match=r"took over 0\.2 s"):
        fetching.fetch(f"{server.url}/trickle", allow_private=True)
    assert server.requests["/trickle"] == fetching.ATTEMPTS
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_SECONDS", 30)
    monkeypatch.setattr(limits, "MAX_PICTURE_BYTES", 1000)
    for kind in ("cut", "picture"):  # the first states its length, and the second does not
        with pytest.raises(fetching.FetchError, match="over the limit"):
            fetching.fetch(f"{server.url}/{kind}", allow_private=True)


def test_https_needs_a_trusted_certificate_for_the_hosts_own_name(monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    trusting = ssl.create_default_context()
    authority.configure_trust(trusting)
    with serving(tls) as server:

        def fetch(host):
            url = f"https://{host}:{server.server_port}/picture/2"
            return fetching.fetch(url, allow_private=True)

        with pytest.raises(fetching.FetchError, match="not trusted"):
            fetch("localhost")
        monkeypatch.setattr(fetching, "_tls", lambda: trusting)
        assert fetch("localhost") == jpeg(2)
        with pytest.raises(fetching.FetchError, match="mismatch"):
            fetch("127.0.0.1")


def test_a_run_in_which_nothing_downloads_stops_early(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "_FAILURES_TO_GIVE_UP", 3)
    table = table_of(tmp_path, *(f"{server.url}/picture/{n}" for n in range(5)))
    with pytest.raises(verimodal.InputError, match=r"None of the first 3.*--allow-private"):
        verimodal.read(table, download_images=True)


def write_ti_cnn(folder, url):
    write_rows(
        folder / "all.csv", [{"title": "a", "text": "b", "main_img_url": url, "type": "fake"}]
    )


def write_fakeddit(folder, url):
    header = "id\tclean_title\tcreated_utc\thasImage\timage_url\t2_way_label\n"
    (folder / "multimodal_train.tsv").write_text(f"{header}abc\ta\t1551641244\tTrue\t{url}\t0\n")


def write_fakenewsnet(folder, url):
    write_rows(folder / "politifact_fake.csv", [{"id": "p1", "news_url": "", "title": "a"}])
    (crawl := folder / "politifact" / "fake" / "p1").mkdir(parents=True)
    (crawl / "news content.json").write_text(json.dumps({"text": "b", "top_img": url}))


@pytest.mark.parametrize("write", [write_ti_cnn, write_fakeddit, write_fakenewsnet])
def test_a_data_sets_urls_are_fetched_on_request(write, server, tmp_path, caplog):
    (folder := tmp_path / "data").mkdir()
    write(folder, f"{server.url}/picture/4")
    assert verimodal.read(folder)[0].images == ()
    assert "--download-images" in caplog.text
    assert not server.requests
    (post,) = verimodal.read(folder, pictures_only=True, **FETCH)
    assert (read_bytes(post.images[0]), post.warnings) == (jpeg(4), ())
