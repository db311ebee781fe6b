"""The line in which checks wait for the detector."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from verimodal.server import limits
from verimodal.server.errors import BusyError

In = TypeVar("In")
Out = TypeVar("Out")

_LARGEST_BATCH = 8


@dataclass
class _Task:
    work: Callable[[list[Any]], Sequence[Any]]
    item: Any
    future: Future[Any]


class Scheduler:
    """One thread runs all interactive work, so memory does not grow with the number of clients.

    Nothing waits for a batch to fill: a batch is whatever arrived during the one before.
    """

    def __init__(self, on_batch: Callable[[int], None]) -> None:
        self._on_batch = on_batch
        self._tasks: deque[_Task] = deque()
        self._changed = threading.Condition()
        self._working = False
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="checks", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[list[In]], Sequence[Out]], item: In) -> Future[Out]:
        """Items that wait side by side for equal `work` are passed to it together."""
        task = _Task(work, item, Future())
        with self._changed:
            if len(self._tasks) >= limits.MAX_WAITING_CHECKS:
                raise BusyError(f"{len(self._tasks)} checks are waiting already. Try again soon.")
            self._tasks.append(task)
            self._changed.notify_all()
        task.future.add_done_callback(self._drop_cancelled)
        return task.future

    def _drop_cancelled(self, future: Future[Any]) -> None:
        if future.cancelled():
            with self._changed:
                self._tasks = deque(task for task in self._tasks if task.future is not future)

    @property
    def waiting(self) -> int:
        return len(self._tasks)

    def give_way(self, seconds: float) -> None:
        """Block while checks are running or waiting, but no longer than `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._tasks or self._working), seconds)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _serve(self) -> None:
        while not self._closed:
            self._run(self._take_batch())

    def _take_batch(self) -> list[_Task]:
        with self._changed:
            self._working = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._tasks or self._closed)
            self._working = not self._closed
            batch: list[_Task] = []
            while self._tasks and len(batch) < _LARGEST_BATCH:
                if batch and self._tasks[0].work != batch[0].work:
                    break
                task = self._tasks.popleft()
                if task.future.set_running_or_notify_cancel():
                    batch.append(task)
            return batch

    def _run(self, batch: list[_Task]) -> None:
        if not batch:
            return
        self._on_batch(len(batch))
        try:
            answers = batch[0].work([task.item for task in batch])
        except Exception as error:
            if len(batch) == 1:
                return batch[0].future.set_exception(error)
            # One client's post must not fail the others'.
            for task in batch:
                self._run([task])
        else:
            for task, answer in zip(batch, answers, strict=True):
                task.future.set_result(answer)
