import threading
import time
from contextlib import closing

import pytest
from serving import wait_until

from verimodal.server.scheduler import Scheduler


@pytest.fixture
def blocked():
    """A scheduler that is busy until its event is set, and the sizes of its batches."""
    release, sizes = threading.Event(), []
    with closing(Scheduler(sizes.append)) as scheduler:
        wait_until(scheduler.submit(lambda _: [release.wait(60)], None).running)
        yield scheduler, release, sizes
        release.set()


def inverses(numbers):
    return [1 / number for number in numbers]


def test_a_batch_is_bounded_and_holds_one_kind_of_work(blocked):
    scheduler, release, sizes = blocked
    futures = [scheduler.submit(inverses, number) for number in range(1, 11)]
    other = scheduler.submit(sorted, "other")
    release.set()
    assert other.result(10) == "other"
    assert [future.result() for future in futures] == inverses(range(1, 11))
    assert sizes == [1, 8, 2, 1]


def test_one_failure_spares_the_rest_of_its_batch(blocked):
    scheduler, release, _ = blocked
    first, failing, last = (scheduler.submit(inverses, number) for number in (2, 0, 4))
    release.set()
    assert (first.result(10), last.result(10)) == (0.5, 0.25)
    assert isinstance(failing.exception(), ZeroDivisionError)


def test_background_work_gives_way_but_not_for_ever(blocked):
    scheduler, release, _ = blocked
    started = time.monotonic()
    scheduler.give_way(0.2)
    assert time.monotonic() - started >= 0.2
    release.set()
    scheduler.give_way(60)
    assert time.monotonic() - started < 30
