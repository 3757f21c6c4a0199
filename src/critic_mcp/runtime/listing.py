"""List a run's claims or questions. For a very long text that alone can outlast a short deadline."""

import asyncio
import copy
import math
import threading
from concurrent.futures import Future

from critic_mcp.gather.run import Run, RunState
from critic_mcp.tools.catalog import Tool

_ALWAYS_AWAITED = 20_000
"""Up to this many characters, even a call with no time at all accounts for every claim."""
_SHARE_OF_TIME = 0.7
"""The rest is needed to write all those claims into the reply."""
_KEPT_SECONDS = 600


class Listings:
    def __init__(self) -> None:
        self._under_way: dict[str, asyncio.Future[RunState]] = {}
        """Those that outlasted their call, so that resuming does not start from nothing."""

    async def begin(self, run: Run, tool: Tool, in_time: bool) -> None:
        """List the run's work and set `begun`; or, if it must be `in_time` and is not, close the budget."""
        state, size = run.state, len(run.request.subject_text())
        listing = self._under_way.pop(state.run_id, None) or _in_a_thread(run, tool)
        left = max(0, run.budget.seconds_left()) * _SHARE_OF_TIME
        timed = in_time and size > _ALWAYS_AWAITED and math.isfinite(left)
        await asyncio.wait([listing], timeout=left if timed else None)
        if listing.done():
            listed = listing.result()
            vars(state).update({name: getattr(listed, name) for name in listed.model_fields_set}, begun=True)
        else:
            self._under_way[state.run_id] = listing
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._under_way.pop, state.run_id, None)
            run.budget.close("max_seconds")


def _in_a_thread(run: Run, tool: Tool) -> asyncio.Future[RunState]:
    """List the work into a copy of the run's state, in a thread that cannot keep a command from exiting."""
    listing: Future[RunState] = Future()
    scratch = copy.copy(run)
    scratch.state = RunState.model_construct(set(), **vars(run.state))

    def work() -> None:
        try:
            tool.begin(scratch)
            listing.set_result(scratch.state)
        except Exception as error:
            listing.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(listing)
