"""Check texts through the public Python API, so that any release can be measured by its own interpreter.

It reads the arguments of `verify_claims` as JSON lines, and writes one JSON line for each.
"""

import asyncio
import json
import resource
import sys
import tempfile
import time

from critic_mcp import Critic


async def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        async with Critic({"CRITIC_REASONER": "local", "CRITIC_HOME": home}) as critic:
            await critic.verify_claims(["The models are loaded."], documents=["The models are now loaded."])
            for line in sys.stdin:
                started, worked = time.perf_counter(), time.process_time()
                result = await critic.verify_claims(**json.loads(line))
                outcome = {
                    "claims": [(*claim.span, claim.verdict) for claim in result.claims if claim.span],
                    "seconds": time.perf_counter() - started,
                    "processor_seconds": time.process_time() - worked,
                    "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
                }
                print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
