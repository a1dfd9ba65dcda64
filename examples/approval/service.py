"""The refund workflow as an ASGI service. Each reply is a stream of server-sent events, which ends with the outcome.

    pip install starlette uvicorn                              # and, for PostgreSQL, conformkit's extra `postgres`
    STORE=refunds.sqlite uvicorn service:app --workers 2       # or STORE=postgresql://…, on any number of hosts

    curl -N localhost:8000/refunds -d '{"amount": "900", "days": "12"}'
    curl -N localhost:8000/reviews/REVIEW -d '{"decision": "pay"}'       # minutes or weeks later
    curl -N localhost:8000/retries/INVOCATION -X POST                    # after an error that was `retryable_transient`

It has no authentication. A real service would check who may answer a review.
"""

import asyncio
import json
import logging
import os
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from workflow import Refund, open_harness

from conformkit.armature.events import Event, NodeEvent
from conformkit.armature.harness import Harness, Transmission, TurnErrored, TurnOutcome, TurnSuspended

RECOVERY_INTERVAL_SECONDS = 10

log = logging.getLogger(__name__)


class Body(BaseModel):
    """A request sets only what its model lists, and so cannot set a refund's `decision`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Claim(Body):
    amount: str
    days: str


class Answer(Body):
    decision: Literal["pay", "decline"]


async def request_refund(request: Request) -> Response:
    claim = Claim.model_validate_json(await request.body())
    return streamed(request.state.harness.stream(Transmission(payload=claim.model_dump())))


async def answer_review(request: Request) -> Response:
    """The review's id names one pause, so an answer that is sent twice is accepted once."""
    answer = {**Answer.model_validate_json(await request.body()).model_dump(), "decided_by": "person"}
    signal = Transmission(suspension_id=request.path_params["review"], signal_payload=answer)
    return streamed(request.state.harness.stream(signal))


async def retry(request: Request) -> Response:
    return JSONResponse(described(await request.state.harness.resume(request.path_params["invocation"])))


async def refuse(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, status_code=422)


def streamed(turn: AsyncGenerator[Event | TurnOutcome[Refund], None]) -> Response:
    async def messages() -> AsyncIterator[str]:
        # A client that hangs up abandons its turn, which the next recovery finishes.
        async with aclosing(turn):
            async for item in turn:
                if isinstance(item, NodeEvent):
                    yield f"event: node\ndata: {json.dumps({'name': item.node_name, 'phase': item.phase})}\n\n"
                elif not isinstance(item, Event):
                    yield f"event: outcome\ndata: {json.dumps(described(item))}\n\n"

    return StreamingResponse(messages(), media_type="text/event-stream")


def described(turn: TurnOutcome[Refund]) -> dict[str, Any]:
    if isinstance(turn, TurnErrored):
        log.warning("a turn failed: %s", turn.message)
        details = {"error": turn.error_category, "bucket": turn.error_bucket}
    elif isinstance(turn, TurnSuspended):
        details = {"review": turn.suspension_id, **turn.descriptor.metadata}
    else:
        details = {"receipt": turn.state.receipt}
    return {"outcome": turn.outcome, "invocation": turn.invocation_id, **details}


async def keep_recovering(harness: Harness[Refund]) -> None:
    """Every worker does this, and each abandoned turn goes to one of them."""
    while True:
        try:
            for turn in await harness.recover():
                log.warning("recovered a turn: %s", described(turn))
        except OSError:
            log.exception("cannot look for abandoned turns")
        await asyncio.sleep(RECOVERY_INTERVAL_SECONDS)


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Any]]:
    async with open_harness(os.environ.get("STORE", "refunds.sqlite")) as harness:
        recovering = asyncio.create_task(keep_recovering(harness))
        try:
            yield {"harness": harness}
        finally:
            recovering.cancel()
            await asyncio.wait([recovering])


app = Starlette(
    routes=[
        Route("/refunds", request_refund, methods=["POST"]),
        Route("/reviews/{review}", answer_review, methods=["POST"]),
        Route("/retries/{invocation}", retry, methods=["POST"]),
    ],
    exception_handlers={ValidationError: refuse},
    lifespan=lifespan,
)
