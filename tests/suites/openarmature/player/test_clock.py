import asyncio
import time

from conformkit.suites.openarmature.player.clock import VirtualTimeLoop


def play(coroutine):
    with asyncio.Runner(loop_factory=VirtualTimeLoop) as runner:
        return runner.run(coroutine)


def test_a_sleep_moves_the_clock_without_waiting():
    async def sleep_for_a_year():
        for _ in range(365):
            await asyncio.sleep(86_400)
        return asyncio.get_running_loop().time()

    assert play(sleep_for_a_year()) == 365 * 86_400


def test_no_timeout_passes_while_a_thread_is_at_work():
    async def race():
        async with asyncio.timeout(0.001):
            await asyncio.to_thread(time.sleep, 0.02)
        return asyncio.get_running_loop().time()

    assert play(race()) == 0
