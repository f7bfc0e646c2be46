"""Preparing many recordings at once: on this machine's cores, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager

from kwspot.errors import KwspotError, MissingExtraError
from kwspot.tasks.preparation import Job, Prepared, prepare
from kwspot.tasks.skips import Skip
from kwspot.terms import Progress

CONNECT_SECONDS = 10
WORKER_SECONDS = 120  # how long a cluster may be without workers

_WORTH_PROCESSES = 6 * 2**20  # bytes of media; less is done sooner than processes start

# Each job's number with its outcome, in the order in which they finish.
Outcomes = Iterator[tuple[int, Prepared]]


def run_locally(jobs: Sequence[Job], cores: int | None, progress: Progress) -> Outcomes:
    """Use `cores` processes, by default all, and none for a job too small to repay them."""
    if len(jobs) == 1:  # it may be hours long, so it reports its own progress
        yield 0, prepare(jobs[0], progress)
        return
    import joblib
    from joblib.externals.loky import get_reusable_executor

    sizes = [job.source.path.stat().st_size for job in jobs]
    if cores is None:
        heavy = sum(sizes) > _WORTH_PROCESSES or any(job.asr for job in jobs)
        cores = joblib.cpu_count() if heavy else 1
    # The longest go first, so that no core is left with one of them at the end.
    order = sorted(range(len(jobs)), key=lambda number: -sizes[number])
    # loky, unlike multiprocessing, does not import the caller's script again.
    with joblib.parallel_config("loky", initializer=_end_with_parent):
        pool = joblib.Parallel(min(cores, len(jobs)), return_as="generator_unordered")
    try:
        with _deaf_to_ctrl_c():
            outcomes = pool(joblib.delayed(_numbered)(number, jobs[number]) for number in order)
        with warnings.catch_warnings():
            # loky takes the word lists of a new language for a leak, and starts a fresh worker.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
            yield from outcomes
        if pool.n_jobs > 1:  # the workers' memory is free before the words are chosen
            get_reusable_executor(pool.n_jobs, reuse=True).shutdown()
    except BrokenExecutor as error:
        raise KwspotError(
            "A process was killed, perhaps for lack of memory. "
            "Run the same command with fewer --cores; finished recordings are kept."
        ) from error


def run_on_cluster(jobs: Sequence[Job], scheduler: str) -> Outcomes:
    """Use the Dask scheduler at that address. Its workers must see the media and the study."""
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise MissingExtraError("--scheduler", "cluster") from error
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KwspotError(
            f"No Dask scheduler answers at {scheduler}. Check the address."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            advice = f"Start some with: dask worker {scheduler}"
            raise KwspotError(f"The scheduler has no workers. {advice}") from error
        # The scheduler gives the work of a worker that dies to another.
        futures = client.map(prepare, jobs, pure=False)
        numbers = {future.key: number for number, future in enumerate(futures)}
        for future in distributed.as_completed(futures, loop=client.loop):
            number = numbers[future.key]
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                cause = "every worker that tried it died. Check the file, and their memory"
                outcome = Prepared(skipped=(Skip(jobs[number].source.path, cause),))
            except CancelledError as error:
                raise KwspotError(
                    f"The scheduler at {scheduler} went away. "
                    "Run the same command again; finished recordings are kept."
                ) from error
            future.release()
            if outcome.utterances and not jobs[number].folder.is_dir():
                raise KwspotError(
                    "The workers cannot see the study's folder. Use one that they share."
                )
            yield number, outcome


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started meanwhile ignore Ctrl-C, so they print no traceback; we stop them."""
    if threading.current_thread() is not threading.main_thread():  # no other may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _end_with_parent() -> None:
    """Stop this worker if the build is killed; else it would wait on it for ever."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _numbered(number: int, job: Job) -> tuple[int, Prepared]:
    return number, prepare(job)
