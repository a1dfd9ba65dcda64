import pytest

from conformkit.drivers import open_driver
from conformkit.runner import CannotRun, DriverError, Unsupported
from conformkit.suites import SPECS
from tests import toy

ECHO = {"say": {"b": None, "a": ["\u2028", "\ud800", 10**30, 1.5]}}


def test_data_crosses_the_pipe_whole_and_in_order():
    with open_driver(toy.driver(), SPECS) as driver:
        assert list(driver.play("toy", ECHO, 60).items()) == list(ECHO["say"].items())


@pytest.mark.parametrize(
    ("act", "timeout", "category", "words"),
    [
        ("exit", 60, "driver_crashed", "exited with status 1(.|\n)*last words"),
        ("abandon", 60, "driver_crashed", "exited with status 4"),
        ("hang", 0.1, "driver_timeout", "no answer within 0.1 s"),
        ("garbage", 60, "driver_protocol", "debug: .*Logs belong on standard error"),
        ("flood", 60, "driver_protocol", "longer than the limit of 32 MiB"),
        ("wrong id", 60, "driver_protocol", "has id 2, but the request had id 1"),
        ("break", 60, "harness_primitive_missing", "no such store"),
    ],
)
def test_a_fault_costs_one_case_and_the_next_is_played(act, timeout, category, words):
    with open_driver(toy.driver(), SPECS) as driver:
        with pytest.raises(DriverError, match=words) as raised:
            driver.play("toy", {"act": act}, timeout)
        assert raised.value.category == category
        assert driver.play("toy", ECHO, 60) == ECHO["say"]


def test_a_flood_on_standard_error_does_not_block_the_driver():
    with open_driver(toy.driver(), SPECS) as driver:
        assert driver.play("toy", {"act": "chatter", "say": {"n": 1}}, 60) == {"n": 1}


def test_a_driver_may_decline_a_scenario():
    with open_driver(toy.driver(), SPECS) as driver, pytest.raises(Unsupported, match="not today"):
        driver.play("toy", {"act": "decline"}, 60)


def test_a_driver_that_stops_reading_cannot_block_a_large_scenario(tmp_path):
    ready = '{"type":"ready","protocol":1,"name":"deaf","version":"1","specs":{},"capabilities":[]}'
    (tmp_path / "deaf.sh").write_text(f"echo '{ready}'; sleep 600")
    with open_driver(f"exec:sh {tmp_path}/deaf.sh", SPECS) as driver, pytest.raises(DriverError, match="no answer"):
        driver.play("toy", "x" * 10**6, 0.1)


def test_a_driver_that_no_longer_starts_is_given_up(tmp_path):
    script, starts = tmp_path / "once.sh", tmp_path / "starts"
    script.write_text(f"echo >> {starts}; [ $(wc -l < {starts}) -eq 1 ] && {toy.driver().replace(':', ' ', 1)}")
    with open_driver(f"exec:sh {script}", SPECS) as driver:
        for _ in range(10):
            with pytest.raises(DriverError):
                driver.play("toy", {"act": "exit"}, 60)
    assert len(starts.read_text()) == 4


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (toy.driver("stillborn"), "did not start(.|\n)*no licence file"),
        (toy.driver("future"), "only protocol 1 or 2 is known"),
        ("exec:./no-such-program", "No such file"),
        ("exec:cat", "`type` is ready"),
        ("exec:'unclosed", "No closing quotation"),
        ("exec:", "is not a driver"),
        ("refrence", "Use one of: reference"),
    ],
)
def test_a_driver_that_does_not_start_is_refused(name, words):
    with pytest.raises(CannotRun, match=words), open_driver(name, SPECS):
        pass
