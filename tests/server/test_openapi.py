import subprocess
import sys

from serving import HOAX, jpeg, table_of


def test_schemathesis_finds_no_server_error(client, tmp_path):
    client.run_job({"a.jpg": jpeg(1)}, table_of(("1", HOAX, "a.jpg")))
    # With a real id, generated requests get past the 404.
    parameters = f'[parameters]\nclaim_id = "{client.claims()["1"]["id"]}"\n'
    (tmp_path / "schemathesis.toml").write_text(parameters)
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{client.address}/openapi.json"),
            *("--checks", checks, "--phases", "fuzzing", "--max-examples", "5", "--seed", "1"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert 'status="500"' not in client.get("/metrics").text
