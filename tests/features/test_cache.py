import json
import logging
import os
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from typer.testing import CliRunner

from verimodal.cli.cache import app
from verimodal.core import storage
from verimodal.core.post import Post
from verimodal.core.storage import CacheError
from verimodal.features import encoders, extractor
from verimodal.features.cache import DiskStore
from verimodal.features.extractor import Extractor

KEY = "a" * 32


def everything(encoded):
    rows = range(len(encoded))
    arrays = [encoded.text("tokens", r) for r in rows] + [
        encoded.pictures("resnet", r) for r in rows
    ]
    return np.concatenate([np.ravel(array) for array in arrays])


def test_a_second_run_encodes_nothing_and_says_so(posts, pair, encoded_items, caplog):
    caplog.set_level(logging.INFO, "verimodal")
    first = everything(Extractor().encode(posts, pair))
    assert caplog.text.count("4 to encode, 0 cached") == 2
    encoded_items.clear()
    np.testing.assert_array_equal(everything(Extractor().encode(posts, pair)), first)
    assert not encoded_items
    assert caplog.text.count("0 to encode, 4 cached") == 2


def test_long_work_is_estimated_first(posts, pair, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "verimodal")
    monkeypatch.setattr(extractor, "_MULTIPLY_ADDS_PER_CORE_SECOND", 1e3)
    Extractor("cpu").encode(posts, pair)
    assert "Encoding will take about" in caplog.text


def test_an_interrupted_run_continues(pair, encoded_items, monkeypatch):
    posts = [Post(str(count), "dog " * count) for count in range(1, 17)]
    put = DiskStore.put

    def interrupt(self, arrays):
        if len(encoded_items) > 8:
            raise KeyboardInterrupt
        put(self, arrays)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(DiskStore, "put", interrupt)
        Extractor().encode(posts, pair)
    encoded_items.clear()
    Extractor().encode(posts, pair)
    assert 0 < sum(encoded_items) < 16


@pytest.mark.parametrize(
    "change", [{"length": 21}, {"cleaning": "links"}, {"kind": "sentence"}, "version", "precision"]
)
def test_a_changed_setting_misses(change, posts, features, encoded_items, monkeypatch):
    feature, second = features["tokens"], Extractor()
    Extractor().encode(posts, {"text": feature})
    encoded_items.clear()
    if change == "version":
        monkeypatch.setattr(encoders, "FEATURE_VERSION", 0)
    elif change == "precision":
        second._network(feature).arithmetic = "int8"
    else:
        feature = feature.model_copy(update=change)
    second.encode(posts, {"text": feature})
    assert sum(encoded_items) == len(posts)


@pytest.mark.parametrize("file", [None, "model.safetensors", "preprocessor_config.json"])
def test_an_encoder_is_known_by_its_files_not_its_place(file, posts, pair, tmp_path, encoded_items):
    before = Extractor().encode(posts, pair).pictures("resnet", 0)
    folder = shutil.copytree(pair["resnet"].encoder, tmp_path / "moved")
    if file == "model.safetensors":
        tensors = load_file(folder / file)
        tensors["embedder.embedder.convolution.weight"] *= -1
        save_file(tensors, folder / file)
    elif file:
        (folder / file).write_text((folder / file).read_text().replace("0.5", "0.3"))
    encoded_items.clear()
    moved = pair["resnet"].model_copy(update={"encoder": str(folder)})
    after = Extractor().encode(posts, {"resnet": moved}).pictures("resnet", 0)
    assert sum(encoded_items) == (len(posts) if file else 0)
    assert np.array_equal(before, after) == (file is None)


def test_a_cropped_picture_is_another_picture(picture, pair):
    refs = (picture(0), replace(picture(0), crop=(0, 0, 0.5, 0.5)))
    whole, part = Extractor().encode([Post("1", images=refs)], pair).pictures("resnet", 0)
    assert not np.allclose(whole, part)


@pytest.mark.parametrize("damage", ["entry", "overwritten", "truncated"])
def test_damage_is_computed_again(damage, posts, pair, empty_cache):
    expected = everything(Extractor().encode(posts, pair))
    for file in empty_cache.glob("features/*/arrays.sqlite"):
        database = sqlite3.connect(file, isolation_level=None)
        if damage == "entry":
            database.execute("UPDATE arrays SET data = zeroblob(length(data))")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        database.close()
        if damage != "entry":
            file.write_bytes(
                b"rubbish" * 999 if damage == "overwritten" else file.read_bytes()[:5000]
            )
    np.testing.assert_allclose(everything(Extractor().encode(posts, pair)), expected, atol=2e-3)


def test_no_damaged_byte_gives_a_wrong_array_or_an_error(empty_cache):
    arrays = {str(number): np.full((3, 40), number, np.float16) for number in range(12)}
    DiskStore(KEY, "test").put(arrays)
    file = empty_cache / "features" / KEY / "arrays.sqlite"
    whole, random = file.read_bytes(), np.random.default_rng(0)
    used = np.flatnonzero(np.frombuffer(whole, np.uint8))
    for place in [*used[:30], *random.choice(used[30:200], 20), *random.choice(used, 20)]:
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x91]) + whole[place + 1 :])
        store = DiskStore(KEY, "test")
        store.missing(arrays)
        for digest, array in arrays.items():
            found = store.get(digest)
            assert found is None or np.array_equal(found, array)
        store.put({"new": arrays["1"]})
        del store


def test_processes_share_a_store():
    script = (
        "import sys, numpy; from verimodal.features.cache import DiskStore\n"
        f"store = DiskStore('{KEY}', 'test')\n"
        "for n in range(200):\n"
        "  store.put({k: numpy.full(900, n) for k in (str(n), f'{sys.argv[1]}{n}')})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    store = DiskStore(KEY, "test")
    assert all(store.get(f"{name}{n}")[0] == n for name in ("", "a", "b") for n in range(200))


def test_work_that_the_disk_cannot_hold_is_refused(posts, pair, encoded_items, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(CacheError, match=r"needs about.*VERIMODAL_CACHE"):
        Extractor().encode(posts, pair)
    assert not encoded_items


def test_a_disk_that_fills_up_keeps_what_was_stored():
    store = DiskStore(KEY, "test")
    store.put({"small": np.ones(3, np.float16)})
    store._connection.execute("PRAGMA max_page_count = 5")
    with pytest.raises(CacheError, match=r"disk is full.*cache prune"):
        store.put({"large": np.ones(99_999, np.float16)})
    assert store.missing(["small", "large"]) == ["large"]


def test_a_cache_folder_that_cannot_be_made_is_named(posts, pair, empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(CacheError, match="VERIMODAL_CACHE"):
        Extractor().encode(posts, pair)


def test_without_the_cache_nothing_is_written(posts, features, empty_cache):
    Extractor(cache=False).encode(posts, features)
    assert not empty_cache.exists()


def test_features_outlive_the_clearing_of_the_cache(posts, pair):
    encoded = Extractor().encode(posts, pair)
    expected = everything(encoded)
    storage.prune(days=0)
    np.testing.assert_allclose(everything(encoded), expected, atol=2e-3)


def test_info_prune_and_clear(posts, features, empty_cache):
    def run(*arguments):
        result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0
        return result.stdout

    assert "empty" in run("info")
    Extractor().encode(posts, {name: features[name] for name in ("tokens", "swin", "ela")})
    (empty_cache / "features" / "mine.txt").write_text("not the product's")
    newest, middle, oldest = storage.list_items()
    os.utime(oldest.folder / "about.txt", (0, 0))
    run("prune")
    assert [item.folder for item in storage.list_items()] == [newest.folder, middle.folder]
    run("prune", "--max-gb", str((newest.size + 1) / 1e9))
    (item,) = json.loads(run("info", "--json"))["items"]
    assert (item["description"], item["bytes"]) == (newest.description, newest.size)
    run("clear")
    assert [path.name for path in empty_cache.rglob("*") if path.is_file()] == ["mine.txt"]
