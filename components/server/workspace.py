"""The only door from callbacks and routes to stored data. Each method checks the present request's rights.

A `ref` is what a page's address holds: the id of one of the visitor's own analyses, or a share token.
Every refusal is an `InputError` whose message can be shown as it is.
"""

import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO
from urllib.parse import quote, urlencode

from ...engine.analysis import Analysis, new_analysis, next_k_values
from ...engine.analysis.rows import Prediction, predict
from ...engine.errors import Cancelled, InputError
from ...engine.evidence.likelihood_ratio import DEFAULT_DRAWS
from ...engine.evidence.stability import ResamplingSettings
from ...engine.jobs.queue import Jobs
from ...engine.jobs.requests import Request
from ...engine.jobs.status import Status
from ...engine.mixture.model import Candidate
from ...engine.mixture.runner import Runner, ThreadRunner
from ...engine.mixture.settings import MAX_K, SearchSettings
from ...engine.mixture.warmup import kernels_ready
from ...engine.store.bundle import read_bundle
from ...engine.store.home import Quota
from ...engine.store.store import Record, Store
from ...engine.tables import Selection, Table
from .rights import Access, Rights
from .settings import ServerSettings
from .sharing import Sharing
from .uploading import Uploading
from .visitors import AccessError, Visitors

LIVE_FIT_WAIT_SECONDS = 3
PRIVATE_FAILURE = "This did not finish. The owner of the analysis can see why."


class BusyError(InputError):
    """The server has no room for this just now; asking again shortly will do."""


@dataclass(frozen=True)
class Entry:
    """A line of "My analyses"."""

    id: str
    name: str
    created: float
    updated: float
    rows: int
    columns: int
    winner: str  # the selected candidate; empty until there is one
    bytes: int
    shares: int
    state: str  # "running", "done", "stopped" or "failed"


class Workspace:
    def __init__(self, settings: ServerSettings, paused: bool = False) -> None:
        """If `paused`, nothing is compiled or fitted until `start_jobs`."""
        self.settings, limits = settings, settings.limits
        each_gb = limits.visitor_disk_gb if settings.is_shared else float("inf")
        each_jobs = limits.visitor_waiting_jobs if settings.is_shared else limits.waiting_jobs
        self._store = Store(
            settings.data_dir, Quota(limits.disk_gb * 1e9, each_gb * 1e9, limits.cache_mb * 10**6)
        )
        try:
            self.visitors = Visitors(self._store, settings)
            self._jobs = Jobs(self._store, settings.cluster, limits.waiting_jobs, each_jobs)
        except BaseException:
            self._store.close()
            raise
        self._rights = Rights(self._store, self.visitors)
        self.uploads = Uploading(self._store, limits.upload_mb, self.visitors, self._rights)
        self.sharing = Sharing(self._store.shares, settings, self.visitors, self._rights)
        self.data_dir, self.scratch = self._store.home.path, self._store.home.scratch
        self._live_fits = threading.Semaphore(limits.live_fits)
        self.foreground = self._jobs.foreground
        if not paused:
            self.start_jobs()

    def start_jobs(self) -> None:
        self._jobs.start()

    def compiling(self) -> bool:
        """Whether the fitting code is still being compiled or loaded, on its own thread."""
        return not self._jobs.kernels_ready.is_set()

    def close(self) -> None:
        self._jobs.close()
        self._store.close()

    def check_health(self) -> None:
        """Raise unless the index answers and the data folder takes a write."""
        self._store.index.rows("SELECT 1 FROM analyses LIMIT 1")
        with self._store.home.draft() as folder:
            (folder / "probe").write_text("ok")

    def kernels_ready(self) -> bool:
        """False while the fitting code is being compiled. Jobs wait for it by themselves."""
        return self._jobs.kernels_ready.is_set() or kernels_ready()

    def admitted(self) -> bool:
        """Whether the visitor may upload and fit."""
        return self.visitors.admitted()

    # Making analyses

    def start(
        self,
        upload_id: str,
        selection: Selection | None = None,
        search: SearchSettings | None = None,
        resampling: ResamplingSettings | None = None,
        name: str | None = None,
    ) -> str:
        """Check the input, save the analysis and queue its search. Resampling follows by itself."""
        owner = self._may_fit()
        table, folder, origin = self._store.uploads.saved_table(str(upload_id), owner)
        analysis = new_analysis(table, selection, search, resampling)
        return self._searching(self._store.create(analysis, owner, name or table.name, origin, folder))

    def start_table(
        self,
        table: Table,
        selection: Selection | None = None,
        search: SearchSettings | None = None,
        resampling: ResamplingSettings | None = None,
        name: str | None = None,
    ) -> str:
        """The same for a table made on the server: an example or a simulation."""
        owner = self._may_fit()
        analysis = new_analysis(table, selection, search, resampling)
        return self._searching(self._store.create(analysis, owner, name or table.name))

    def copy(self, ref: str) -> str:
        """Duplicate one's own analysis, or make one's own copy of a shared one."""
        record, home = self._rights.with_rows(ref), self._store.home
        # A share link is enough to copy, but its holders must not be able to fill the server.
        if not self.admitted() and home.used_bytes() + record.bytes > home.quota.total_bytes / 2:
            raise AccessError("This server is short of space, so a copy needs its access link. Ask for it.")
        if not record.searched:
            raise InputError("There are no results to copy yet. Wait for the search to finish.")
        return self._store.duplicate(record.id, self.visitors.ensure_owner(), f"{record.name} (copy)")

    def open_bundle(self, stream: IO[bytes], size: int) -> str:
        owner, home = self.visitors.require_admitted(), self._store.home
        self.uploads.check_size(size)
        home.check_room(owner, size)
        with home.draft() as folder:
            with (folder / "bundle").open("wb") as file:
                shutil.copyfileobj(stream, file)
            with home.turn_to_read(folder / "bundle"):
                analysis, name = read_bundle(folder / "bundle", folder)
                return self._store.create(analysis, owner, name)

    # Reading them

    def listing(self) -> list[Entry]:
        """The visitor's own analyses, newest first."""
        return [
            Entry(
                *(each.id, each.name, each.created, each.updated, each.rows, each.columns, each.winner),
                bytes=each.bytes,
                shares=len(self._store.shares.of(each.id)),
                state=self._status(each).state,
            )
            for each in self._store.records(self.visitors.owner())
        ]

    def access(self, ref: str) -> Access:
        return self._rights.resolve(ref)[1]

    def analysis(self, ref: str) -> Analysis:
        """From memory or disk, never refitted. Refused for a summary-only link."""
        return self._store.load(self._rights.with_rows(ref).id)

    def analysis_for_summary(self, ref: str) -> Analysis:
        """For a summary-only link too, which gets `as_summary_only()`: read its views, never its fields."""
        record, access = self._rights.resolve(ref)
        analysis = self._store.load(record.id)
        return analysis.as_summary_only() if access.summary_only else analysis

    def status(self, ref: str) -> Status:
        """Cheap enough to poll."""
        record, access = self._rights.resolve(ref)
        status = self._status(record)
        if not access.summary_only:
            return status
        # An error may quote a cell, and a provisional fit may sit on a single row.
        jobs = (
            replace(job, message=PRIVATE_FAILURE) if job.state == "failed" else job for job in status.jobs
        )
        return replace(status, jobs=tuple(replace(job, partial=None) for job in jobs))

    def score(self, ref: str, upload_id: str, candidate: Candidate | None = None) -> Prediction:
        """Score one of the visitor's uploads."""
        return predict(self.analysis(ref), self.uploads.table(upload_id), candidate)

    def download_url(
        self,
        ref: str,
        file: str,
        candidate: Candidate | None = None,
        summary_only: bool = False,
        upload_id: str | None = None,
    ) -> str:
        """A link for one of `downloads.FILES`. Rights are checked when it is followed."""
        chosen = candidate and f"{candidate.family},{candidate.k}"
        options = {"candidate": chosen, "summary": int(summary_only), "upload": upload_id}
        query = urlencode({key: value for key, value in options.items() if value})
        return f"{self.settings.path_prefix}download/{quote(ref, safe='')}/{file}" + (query and f"?{query}")

    # Changing them: for the owner only

    def edit(self, ref: str, change: Callable[[Analysis], Analysis]) -> Analysis:
        """Save a quick change, such as `choose` or `name_clusters`. A running job does not undo it."""
        return self._store.update(self._rights.owned(ref).id, change)

    def rename(self, ref: str, name: str) -> None:
        if not name.strip():
            raise InputError("The name is empty. Type one.")
        self._store.rename(self._rights.owned(ref).id, name)

    def delete(self, ref: str) -> None:
        analysis_id = self._rights.owned(ref).id
        self._jobs.cancel(analysis_id)
        self._store.delete(analysis_id)

    def cancel(self, ref: str, job_id: int | None = None) -> None:
        """Cancel one job, or all that the analysis has."""
        self._jobs.cancel(self._rights.owned(ref).id, job_id)

    def resume(self, ref: str) -> None:
        """Run a search again that was cancelled or failed."""
        self._submit(ref, Request())

    def extend(self, ref: str, top_k: int | None = None) -> None:
        """Raise the top of the K range, by default by three. The fits already made are kept."""
        analysis = self._store.load(self._rights.owned(ref).id)
        top = max(analysis.settings.k_values)
        added = next_k_values(analysis) if top_k is None else tuple(range(top + 1, min(top_k, MAX_K + 1) + 1))
        if not added or added[-1] > MAX_K:
            raise InputError(f"K already goes up to {top}, and cannot pass the rows or the limit of {MAX_K}.")
        self._submit(ref, Request(added_k=added))

    def resample(self, ref: str, candidate: Candidate, resampling: ResamplingSettings | None = None) -> None:
        self._submit(ref, Request("stability", candidate, resampling=resampling))

    def test_k(self, ref: str, candidate: Candidate, draws: int | None = None) -> None:
        self._submit(ref, Request("k-test", candidate, draws=DEFAULT_DRAWS if draws is None else int(draws)))

    # Lessons

    @contextmanager
    def live_fit(self) -> Iterator[Runner]:
        """A one-thread runner for a small fit inside a callback, within the server's limits."""
        self.visitors.require_admitted()
        if not self._live_fits.acquire(timeout=LIVE_FIT_WAIT_SECONDS):
            raise BusyError("The server is busy with other people's fits. Try again in a moment.")
        runner, seconds = ThreadRunner(workers=1), self.settings.limits.live_fit_seconds
        timer = threading.Timer(seconds, runner.stop.set)
        try:
            self._jobs.kernels_ready.wait()  # compiling is not the fit's own time
            timer.start()
            yield runner
        except Cancelled:
            raise InputError(
                f"This passed the limit of {seconds:g} seconds for a live fit. Choose a smaller case."
            ) from None
        finally:
            timer.cancel()
            self._live_fits.release()

    def _may_fit(self) -> str:
        owner = self.visitors.require_admitted()
        self._jobs.check_room(owner)
        return owner

    def _searching(self, analysis_id: str) -> str:
        try:
            self._jobs.submit(analysis_id)
        except InputError:  # the user is told that it was refused, so none of it may stay
            self._store.delete(analysis_id, keep_upload=True)
            raise
        return analysis_id

    def _submit(self, ref: str, request: Request) -> None:
        analysis_id = self._rights.owned(ref).id
        self.visitors.require_admitted()
        if request.candidate:
            self._store.load(analysis_id).comparison[request.candidate].require_parameters()
        self._jobs.submit(analysis_id, request)

    def _status(self, record: Record) -> Status:
        # Jobs first: if one shows as done, the revision read after it includes its result.
        jobs = self._jobs.status(record.id)
        latest = self._store.record(record.id)
        return Status(latest.revision, latest.searched, jobs)
