"""Handing jobs to Dask, which places them and starts them again if a worker dies."""

import asyncio
import contextlib
import importlib.metadata
import logging
import pickle
import secrets
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from wordbench.core.context import Context
from wordbench.core.errors import InputError
from wordbench.core.resources import format_size
from wordbench.runner import training
from wordbench.runner.cluster.code import SAME_CODE
from wordbench.runner.cluster.orders import Order, Packer
from wordbench.runner.cluster.parcels import Parcel, Piece
from wordbench.runner.cluster.worker import Allowance, Reply, work
from wordbench.runner.config import Config
from wordbench.runner.jobs import Failure, Job, JobResult, blamed_on_plugin
from wordbench.runner.source_code import wordbench_version

CONNECT_SECONDS = 5  # for the scheduler to answer, and again for its first worker to join
RETURN_SECONDS = 60  # for a worker to come back, when all have gone in the middle of a run
FETCH_SECONDS = 30
_MOST_RETRIES = 3  # as in Dask
log = logging.getLogger("wordbench")


def perform_on_cluster(jobs: Sequence[Job], config: Config, context: Context) -> Iterator[tuple[Job, JobResult]]:
    """Each job with its result, in the order in which they end."""
    with _connected(config.scheduler) as client:
        _require_same_version(client, _workers(client, CONNECT_SECONDS))
        packer, errands = Packer(context), []
        for job in jobs:
            failures: list[Failure] = []
            with blamed_on_plugin(failures, job.name):
                errands.append(_Errand(job, packer.order(job)))
            if failures:
                yield job, JobResult(failures=failures)
        yield from _Courier(client, config, context, packer.names).results(errands)


@contextlib.contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Run: pip install 'wordbench[dask]'") from error
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise InputError(f"The Dask Client is {scheduler.status}. Connect a new one.")
        yield scheduler
        return
    try:
        if not hasattr(scheduler, "scheduler_address"):  # else it is one of Dask's clusters
            with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already has an event loop
                thread.submit(asyncio.run, _greet(str(scheduler))).result()
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({str(error) or 'timed out'}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    theirs = logging.getLogger("distributed.client")
    theirs.disabled = True  # it logs tracebacks when the scheduler dies
    try:
        with client:
            yield client
    finally:
        theirs.disabled = False


async def _greet(address: str) -> None:
    """A Client hangs on a malformed address, and on a port that is open but silent, whatever its timeout."""
    from distributed import Security, comm

    security = Security().get_connection_args("client")
    connection = await asyncio.wait_for(comm.connect(address, **security), CONNECT_SECONDS)
    await connection.close()


def _workers(client: Any, patience: float) -> list[str]:
    """The workers' addresses, as soon as there is one."""
    deadline = time.monotonic() + patience
    while not (workers := list(client.nthreads())):
        if time.monotonic() > deadline:
            raise InputError(
                f"The scheduler has had no workers for {patience} seconds. Start some with `dask worker "
                f"{client.scheduler.address}`, or wait for them with client.wait_for_workers(1), and run again."
            )
        time.sleep(0.2)
    return workers


def _require_same_version(client: Any, workers: list[str]) -> None:
    """Asked without any of our code, which such a worker might not be able to load."""
    versions = client.run(importlib.metadata.version, "wordbench", workers=workers, on_error="return")
    for worker, version in versions.items():
        if isinstance(version, str | ImportError) and version != wordbench_version():
            found = f"wordbench {version}" if isinstance(version, str) else "no wordbench"
            raise InputError(f"The worker {worker} has {found}, and this is {wordbench_version()}. {SAME_CODE}")


@dataclass(eq=False)
class _Errand:
    job: Job
    order: Order
    future: Any = None
    workers: Sequence[str] = ()  # those that Dask may run it on
    losses: int = 0  # how often all of those have died
    deliveries: Counter[str] = field(default_factory=Counter)


class _Courier:
    """Submits orders, and sends a worker the parcels that it turns out to lack."""

    def __init__(self, client: Any, config: Config, context: Context, names: dict[Parcel, str]) -> None:
        self._client, self._context, self._names = client, context, names
        self._address = client.scheduler.address
        self._threads = config.settings.threads
        self._memory = None if config.settings.memory is None else context.memory
        self._workers: list[str] = []
        self._said: set[str] = set()

    def results(self, errands: Sequence[_Errand]) -> Iterator[tuple[Job, JobResult]]:
        from distributed import wait

        waiting, running = deque(errands), list[_Errand]()
        try:
            while waiting or running:
                with self._scheduler_errors():
                    self._workers = _workers(self._client, RETURN_SECONDS)
                    # Dask would start a job for each thread of a worker, and each job wants them all.
                    while waiting and len(running) < len(self._workers):
                        running.append(waiting.popleft())
                        self._submit(running[-1], self._workers)
                    with contextlib.suppress(TimeoutError), self._client.as_current():
                        wait([errand.future for errand in running], timeout=1, return_when="FIRST_COMPLETED")
                for errand in list(running):
                    with self._scheduler_errors():
                        result = self._collect(errand) if errand.future.done() else self._rescue(errand)
                    if result is not None:
                        running.remove(errand)
                        errand.future.release()
                        yield errand.job, result
        finally:
            for errand in running:
                if errand.future:
                    errand.future.release()

    @contextlib.contextmanager
    def _scheduler_errors(self) -> Iterator[None]:
        from distributed.comm import CommClosedError

        try:
            yield
        except InputError:
            raise
        except Exception as error:
            if self._client.status != "running" or isinstance(error, CommClosedError | CancelledError):
                raise InputError(
                    f"The scheduler at {self._address} has gone. Run again: the jobs that ended are kept."
                ) from error
            raise

    def _submit(self, errand: _Errand, workers: list[str]) -> None:
        """Given a list of workers, Dask picks the least busy one. Otherwise, in a large cluster, they take turns."""
        from distributed.comm import get_address_host

        hosts = Counter(map(get_address_host, self._workers))
        sharing = {worker: hosts[get_address_host(worker)] for worker in self._workers}
        pickled = pickle.dumps((errand.order, Allowance(self._threads, self._memory, sharing)))
        key = f"wordbench-{secrets.token_hex(16)}"
        if errand.future:
            errand.future.release()
        errand.future = self._client.submit(work, pickled, errand.job.name, key, key=key, workers=workers)
        errand.workers = workers

    def _rescue(self, errand: _Errand) -> JobResult | None:
        """Offer a job to the present workers if all that it was offered to have gone."""
        if set(errand.workers).isdisjoint(self._workers):
            errand.losses += 1
            if errand.losses > _MOST_RETRIES:
                return _died(errand.job)
            self._submit(errand, self._workers)
        return None

    def _collect(self, errand: _Errand) -> JobResult | None:
        """None if the job is not finished after all."""
        from distributed import KilledWorker

        job = errand.job
        try:
            error = errand.future.exception(FETCH_SECONDS)
            reply: Reply = errand.future.result(FETCH_SECONDS) if error is None else Reply("")
        except TimeoutError:  # its worker died with the result
            return None
        if isinstance(error, KilledWorker):
            return _died(job)
        if error is not None:
            cure = "" if isinstance(error, OSError) else f" {SAME_CODE}"
            raise InputError(f"The cluster cannot run {job.name}: {type(error).__name__}: {error}.{cure}")
        for warning in reply.warnings:
            if warning not in self._said:
                self._said.add(warning)
                log.warning(f"On the worker {reply.worker}: {warning}")
        if reply.refusal:
            raise InputError(f"On the worker {reply.worker}: {reply.refusal}")
        if not reply.lacking:
            return _as_planned(job, reply.result)
        errand.deliveries[reply.worker] += 1
        if errand.deliveries[reply.worker] > _MOST_RETRIES:
            raise InputError(f"The worker {reply.worker} loses what it is sent. Raise its WORDBENCH_CACHE_LIMIT.")
        self._deliver(reply.lacking, reply.worker)
        self._workers = _workers(self._client, RETURN_SECONDS)
        self._submit(errand, [reply.worker] if reply.worker in self._workers else self._workers)
        return None

    def _deliver(self, parcels: list[Parcel], worker: str) -> None:
        """Gives up quietly if the worker dies. The one that takes over will ask for them."""

        def call(*function_and_arguments: Any) -> Any:
            answer = self._client.run(*function_and_arguments, workers=[worker], on_error="return")[worker]
            if isinstance(answer, InputError):
                raise answer
            return answer

        for parcel in parcels:
            if worker in self._client.nthreads() and call(Parcel.is_here, parcel) is False:
                size, name = parcel.path.stat().st_size, self._names[parcel]
                log.info(f"Sending {name} ({format_size(size)}) to {worker}.")
                with self._context.progress(f"Sending {name}", size) as advance:
                    for piece in parcel.pieces():
                        if call(Piece.receive, piece) is not None:
                            return
                        advance(len(piece.data))


def _died(job: Job) -> JobResult:
    cause = "each worker that took it died. It may crash, or need more memory than they have"
    return JobResult(failures=[Failure(job.name, cause)])


def _as_planned(job: Job, result: JobResult) -> JobResult:
    """The records under this machine's paths and keys, in place of the worker's."""
    for at, record in enumerate(result.records):
        cache_key = record.embedder.cache_key and training.embedding_key(job.model, job.seed)
        embedder = structs.replace(
            training.renamed(record.embedder, job.model),
            version=job.model.source.version,
            key=job.model.key,
            cache_key=cache_key,
        )
        result.records[at] = structs.replace(record, embedder=embedder)
    return result
