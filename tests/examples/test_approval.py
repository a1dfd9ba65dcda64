"""The approval example serves refunds from two processes, on either store."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import quote, urlencode

import httpx2
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.guides import ROOT


@contextmanager
def serving(store):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "uvicorn", "service:app", f"--fd={listener.fileno()}", "--log-level=error"]
        environment = os.environ | {"STORE": store, "PYTHONDONTWRITEBYTECODE": "1"}
        server = subprocess.Popen(
            command, cwd=ROOT / "examples/approval", env=environment, pass_fds=[listener.fileno()]
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with server, httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        try:
            yield client
        finally:
            server.terminate()


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def workers(request, tmp_path_factory):
    store = str(tmp_path_factory.mktemp("approval") / "refunds.sqlite")
    if request.param == "postgres":
        settings = conninfo_to_dict(request.getfixturevalue("postgres_server").empty_schema())
        store = f"postgresql://?{urlencode(settings, quote_via=quote)}"
    with ExitStack() as stack:
        yield [stack.enter_context(serving(store)) for _ in range(2)]


def post(worker, path, **body):
    """The data of each event in the reply."""
    with worker.stream("POST", path, json=body) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        return [json.loads(line.removeprefix("data:")) for line in reply.iter_lines() if line.startswith("data:")]


@pytest.mark.parametrize(("days", "action"), [(12, "paid"), (45, "declined")])
def test_the_pack_settles_a_routine_refund(workers, days, action):
    *events, outcome = post(workers[0], "/refunds", amount=40, days=days)
    assert [event["name"] for event in events] == ["decide", "decide", "settle", "settle"]
    assert outcome["receipt"] == f"{action} 40, decided by policy"


def test_another_worker_takes_the_answer_to_a_review_once(workers):
    *_, waiting = post(workers[0], "/refunds", amount="900", days="12")
    assert (waiting["outcome"], waiting["reasons"]) == ("suspended", ["exception-escalation"])
    *_, done = post(workers[1], f"/reviews/{waiting['review']}", decision="decline")
    [again] = post(workers[0], f"/reviews/{waiting['review']}", decision="pay")
    assert (done["receipt"], again["error"]) == ("declined 900, decided by person", "harness_signal_correlation_failed")
    assert workers[0].post(f"/retries/{done['invocation']}").json()["receipt"] == done["receipt"]


def test_a_request_cannot_decide_itself(workers):
    assert workers[0].post("/refunds", json={"amount": "900", "days": "1", "decision": "pay"}).status_code == 422
