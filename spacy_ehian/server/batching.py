"""Verify the claims of concurrent requests in shared batches."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from ..jobs.outputs import Result
from ..schema.rows import Row

# A batch is kept short, so that an answer does not wait long for the others in it.
_BATCH_CLAIMS = 16


class Batcher:
    """Whatever arrives while one batch is being verified goes into the next."""

    def __init__(self, verify: Callable[[Sequence[Row]], list[Result]]) -> None:
        self._verify = verify
        self._waiting: deque[tuple[Row, asyncio.Future[Result]]] = deque()
        self._worker: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    async def verify(self, rows: Sequence[Row]) -> list[Result]:
        futures = [asyncio.get_running_loop().create_future() for _ in rows]
        self._waiting += zip(rows, futures, strict=True)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.gather(*futures)

    async def _work(self) -> None:
        while self._waiting:
            size = min(len(self._waiting), _BATCH_CLAIMS)
            await self._answer([self._waiting.popleft() for _ in range(size)])

    async def _answer(self, batch: list[tuple[Row, asyncio.Future[Result]]]) -> None:
        try:
            results = await asyncio.to_thread(self._verify, [row for row, _ in batch])
        except Exception as error:
            if len(batch) > 1:
                # One at a time, so that one client's claim cannot fail another's.
                for each in batch:
                    await self._answer([each])
            elif not batch[0][1].done():
                # The message may quote the user's text, which must not reach a log.
                batch[0][1].set_exception(
                    RuntimeError(f"Verifying raised {type(error).__name__}.")
                )
            return
        for (_, future), result in zip(batch, results, strict=True):
            if not future.done():
                future.set_result(result)
