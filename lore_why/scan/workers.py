"""Spreads a scan's work over the cores, when there is enough of it."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from lore_why.errors import LoreError
from lore_why.store.workspace import Workspace

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MAX_WORKERS = 8
_JOBS_AHEAD = 16  # for each worker; more would let results pile up in memory

_STARTED_AS_WORKER = threading.Event()

Job = TypeVar("Job")
Result = TypeVar("Result")


def worker_count() -> int:
    # Forking beside a server's threads is unsafe, and a server is in no hurry.
    if threading.current_thread() is not threading.main_thread():
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


def is_worker() -> bool:
    return _STARTED_AS_WORKER.is_set()


def run_jobs(
    workspace: Workspace,
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    heavy: bool,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Result]:
    """Results in the order of `jobs`. This may close `workspace.db`, which then opens again.

    `meanwhile` runs here once the workers are busy, if there are any.
    """
    count = min(worker_count(), len(jobs)) if heavy and workspace.parallel else 1
    if count <= 1:
        yield from map(work, jobs)
        return
    from concurrent.futures.process import BrokenProcessPool

    workspace.close()  # SQLite's locks go wrong in a child that inherits an open database
    pool = process_pool(count, may_fork=True)
    try:
        waiting = (pool.submit(work, job) for job in jobs)
        running = deque(islice(waiting, count * _JOBS_AHEAD))
        meanwhile()
        while running:
            running.extend(islice(waiting, 1))
            yield running.popleft().result()
    except BrokenProcessPool as error:
        raise LoreError(
            "A scan process was killed; nothing was lost, so scan again.", "environment"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def process_pool(count: int, *, may_fork: bool) -> "Executor":
    """Its processes end when this one does, however that comes."""
    import multiprocessing
    from concurrent.futures.process import ProcessPoolExecutor

    os.environ["PYTHONSAFEPATH"] = "1"  # or a spawned one imports from the working folder first
    method = "fork" if may_fork and sys.platform == "linux" else "spawn"
    return ProcessPoolExecutor(count, multiprocessing.get_context(method), _start_worker)


def _start_worker() -> None:
    import multiprocessing

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _STARTED_AS_WORKER.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)  # records and keys are many, and form few cycles
