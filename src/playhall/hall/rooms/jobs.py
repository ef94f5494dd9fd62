"""Runs a game's async job, and brings back its outcome."""

import asyncio
import logging
from typing import Any

from playhall.engine import bugs
from playhall.engine.frame import Job, encode_frame
from playhall.engine.rules import Rules

log = logging.getLogger("playhall.game")


async def run_job(
    rules: Rules, job: Job, resources: Any, default_timeout: float
) -> tuple[bytes | None, str]:
    """The encoded result, or why there is none.

    The reason leaves out the exception's text, which may hold secrets and be shown to players.
    """
    seconds = job.timeout or default_timeout
    try:
        callback = rules.callback(job.method)
        async with asyncio.timeout(seconds) as limit:
            result = await callback.method(resources, *callback.arguments(job.args))
        return encode_frame((result,)), ""
    except Exception as error:
        if isinstance(error, TimeoutError) and limit.expired():
            log.warning("The job %s of %s took over %g s.", job.method, rules.name, seconds)
            return None, f"{job.method} took over {seconds:g} s."
        bugs.report(rules.name, job.method, error)
        return None, f"{job.method} failed with {type(error).__name__}."
