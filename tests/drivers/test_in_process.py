import asyncio
import itertools
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from conformkit.drivers import InProcessDriver
from conformkit.runner import DriverError, DriverInfo, Unsupported


def play(player, scenario=None, timeout=60):
    info = DriverInfo("test", "1", {"toy": "1"}, frozenset())
    return InProcessDriver(info, {"toy": player}).play("toy", scenario, timeout)


def spin(_=None):
    for _ in itertools.count():
        pass


def spin_again_when_stopped(_):
    try:
        spin()
    finally:
        spin()


def answer_when_stopped(_):
    with suppress(BaseException):
        spin()
    return "late"


def spin_in_a_task_that_retries(_):
    async def retry():
        while True:
            with suppress(Exception):
                spin()

    async def main():
        await asyncio.gather(retry(), asyncio.sleep(600), return_exceptions=True)

    asyncio.run(main())


@pytest.mark.parametrize(
    "player",
    [spin, spin_again_when_stopped, answer_when_stopped, spin_in_a_task_that_retries, lambda _: time.sleep(600)],
)
def test_code_that_never_ends_is_stopped(player):
    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(DriverError) as raised:
        play(player, timeout=0.02)
    assert raised.value.category == "driver_timeout"
    assert signal.getsignal(signal.SIGALRM) is handler


def test_it_is_stopped_outside_the_main_thread_too():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(play, spin, timeout=0.02).exception().category == "driver_timeout"
        assert pool.submit(play, str.upper, "next").result() == "NEXT"


@pytest.mark.parametrize(("player", "words"), [(lambda _: 1 / 0, "ZeroDivisionError"), (sys.exit, "SystemExit")])
def test_any_other_exception_is_a_crash(player, words):
    with pytest.raises(DriverError, match=words) as raised:
        play(player)
    assert raised.value.category == "driver_crashed"


@pytest.mark.parametrize("kind", [Unsupported, KeyboardInterrupt])
def test_a_refusal_and_an_interrupt_pass_through(kind):
    def player(_):
        raise kind

    with pytest.raises(kind):
        play(player)


@pytest.mark.parametrize("observation", [float("nan"), {1}, b"raw", object()])
def test_an_observation_that_could_not_cross_a_pipe_is_refused(observation):
    with pytest.raises(DriverError, match="not plain JSON") as raised:
        play(lambda _: {"value": observation})
    assert raised.value.category == "driver_protocol"


def test_a_player_cannot_change_the_scenario_that_the_judge_holds():
    scenario = {"steps": [1]}
    play(lambda given: given["steps"].clear(), scenario)
    assert scenario == {"steps": [1]}


def test_an_interruption_that_a_finalizer_swallows_is_repeated_and_not_reported(monkeypatch):
    class Slow:
        __del__ = spin

    def player(_):
        Slow()
        spin()

    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    with pytest.raises(DriverError, match="no answer"):
        play(player, timeout=0.02)
    assert reported == []


def test_no_timer_is_left_running_whenever_the_time_runs_out():
    for microseconds in range(1, 400):
        with suppress(DriverError):
            play(lambda _: sum(range(2000)), timeout=microseconds / 1e6)
        assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
