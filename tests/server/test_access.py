import pytest
from serving import HOAX, jpeg, serving

from verimodal.core.errors import InputError
from verimodal.server import limits
from verimodal.server.access import require_safe_binding
from verimodal.server.running import listen

TOKEN = "a-token-for-these-tests"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_an_address_beyond_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="VERIMODAL_TOKEN"):
        require_safe_binding(host, None)
    with pytest.raises(InputError, match="fewer than 16"):
        require_safe_binding(host, "short")
    require_safe_binding(host, TOKEN)


def test_a_port_in_use_gives_one_message():
    with listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="another --port"):
        listen("127.0.0.1", taken.getsockname()[1])


def test_other_hosts_and_other_sites_are_refused(client):
    def status(headers, path="/v1/queue"):
        return client.get(path, headers=headers).status_code

    for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
        assert status({"Host": host}) == 200
    for host in ("site.example", "localhost.example:8000", "127.0.0.1.example", "[", ""):
        assert status({"Host": host}) == 403
    assert status({"Origin": client.address}) == 200
    for origin in ("https://site.example", "null", "http://127.0.0.1:1"):
        assert status({"Origin": origin}) == 403
    assert status({"Sec-Fetch-Site": "cross-site"}) == 403
    assert status({"Sec-Fetch-Site": "cross-site"}, "/") == 200


def test_a_token_guards_everything_but_the_health_check(detector, archive):
    with serving(detector, archive, TOKEN) as client:
        assert client.get("/healthz").status_code == 200
        for path in ("/", "/v1/queue", "/metrics", "/openapi.json", "/static/desk.css"):
            assert client.get(path).headers["WWW-Authenticate"].startswith("Basic")
            assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
        for wrong in (b"Bearer other", b"Bearer \xe9", b"Basic !", b"Basic \xe9", TOKEN.encode()):
            assert client.get("/v1/queue", headers={"Authorization": wrong}).status_code == 401
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "desk.example"}
        assert client.get("/v1/queue", headers=right).status_code == 200
        assert client.get("/v1/queue", headers=right | {"Origin": "null"}).status_code == 403


def test_every_answer_forbids_inline_code_and_caching(client):
    for path in ("/", "/v1/detector", "/missing", "/static/js/main.js"):
        headers = client.get(path).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert headers["Cache-Control"] == "no-store"


def test_uploads_over_the_limits_are_refused_with_or_without_a_length(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_POST_BYTES", 5000)
    assert client.send_post(HOAX, jpeg(1)).status_code == 413
    start = b'--x\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    chunked = client.post("/v1/check", content=iter([start, b"a" * 6000]), headers=form)
    assert chunked.status_code == 413

    monkeypatch.setattr(limits, "MAX_FILES_PER_JOB", 1)
    assert client.send_job({"a.jpg": b"a", "b.jpg": b"b"}).status_code == 400
    monkeypatch.setattr(limits, "MAX_BYTES_IN_FLIGHT", 5000)
    full = client.send_job({"a.jpg": jpeg(1)})
    assert (full.status_code, full.headers["Retry-After"]) == (503, "5")
    assert client.send_post(HOAX).status_code == 200


def test_a_file_name_never_becomes_a_path(client, archive, tmp_path):
    client.run_job({"../../../outside.jpg": jpeg(1), str(tmp_path / "absolute.jpg"): jpeg(2)})
    assert not list(tmp_path.rglob("*.jpg"))
    assert len(list((archive.folder / "desk" / "pictures").iterdir())) == 2
