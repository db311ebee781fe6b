"""Crashes and rivals, with real processes. Short texts need no encoder, which keeps them quick."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from copies import as_file, photograph

from verimodal.archive.store import Archive
from verimodal.core.post import Post

WRITER = """
import sys
from verimodal.archive.store import Archive
from verimodal.core.post import Post

archive = Archive(sys.argv[1], create=True)
for number in range(40):
    print(*archive.add(Post(str(number), sys.argv[2])).ids, flush=True)
"""

STALLS_IN_A_WRITE = """
import sys, time
from verimodal.archive import adding
from verimodal.archive.store import Archive
from verimodal.core.post import Post

def write_and_stall(db, draft, *rest):
    write(db, draft, *rest)
    db.execute("DELETE FROM vectors")
    # More than SQLite's cache holds, so that the file itself is half rewritten.
    db.execute("INSERT INTO pictures VALUES ('large', randomblob(8000000))")
    print("writing", flush=True)
    time.sleep(60)

archive = Archive(sys.argv[1])
archive.add(Post("acknowledged", "hi"))
write, adding._write_post = adding._write_post, write_and_stall
archive.add(Post("interrupted", "hi"))
"""


def start(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_two_processes_that_create_and_write_at_once_lose_nothing(tmp_path):
    writers = {name: start(WRITER, tmp_path / "new", name) for name in ("one", "two")}
    acknowledged = {
        id: name for name, writer in writers.items() for id in writer.communicate()[0].split()
    }
    assert len(acknowledged) == 80
    assert {entry.id: entry.text for entry in Archive(tmp_path / "new").list()} == acknowledged


def test_a_kill_in_the_middle_of_a_write_loses_nothing_acknowledged(archive):
    post = Post("before", images=(as_file(photograph(0)),))
    archive.add(post)
    with start(STALLS_IN_A_WRITE, archive.folder) as writer:
        assert writer.stdout.readline() == "writing\n"
        writer.kill()
    assert (archive.folder / "archive.sqlite").stat().st_size > 2_000_000
    assert [entry.id for entry in archive.list()] == ["before", "acknowledged"]
    assert [match.id for match in archive.search(post)] == ["before"]
    assert archive.add(Post("interrupted", "hi")).added == 1


def test_threads_share_one_archive(archive):
    def use(number):
        post = Post(
            str(number), f"The claim with number {number}", (as_file(photograph(number % 3)),)
        )
        archive.add(post)
        found = {match.id for match in archive.search(Post("", images=post.images))}
        if number % 2:
            archive.remove(post.id)
        return post.id in found

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(12)))
    assert {entry.id for entry in archive.list()} == {str(n) for n in range(0, 12, 2)}
