"""The dashboard's background work, without a browser."""

import asyncio
import threading
from concurrent.futures import CancelledError

import pytest

from melanalysis.dashboard import jobs


def test_work_stops_at_its_next_step_once_the_server_has(monkeypatch):
    monkeypatch.setattr(jobs, "_stopping", threading.Event())
    next_step = threading.Event()

    async def serve():
        async with jobs.lifespan(None):
            assert jobs.Job(lambda report: report("Measuring", 0, 1) or "done").result() == "done"
            return jobs.Job(lambda report: next_step.wait(5) and report("Measuring", 1, 2))

    job = asyncio.run(serve())
    next_step.set()
    with pytest.raises(CancelledError):
        job.result()
