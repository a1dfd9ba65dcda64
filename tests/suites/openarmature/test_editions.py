"""Which Edition a suite is read under, and what follows from that."""

import json
import shutil

import pytest
from msgspec.structs import replace

from conformkit.drivers import InProcessDriver
from conformkit.runner import LoadOptions, Verdict
from conformkit.suites import load_cases
from conformkit.suites.openarmature.drivers import reference
from conformkit.suites.openarmature.scenario import NEWEST, OLDEST, VERSIONS
from tests.running import conformkit, driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write

GATE = "langfuse_bound_provider_detection"


def checkout(folder, changelog=None, content=PASSING):
    write(folder / "spec", content)
    if changelog is not None:
        (folder / "CHANGELOG.md").write_bytes(changelog if isinstance(changelog, bytes) else changelog.encode())
    return folder


def report_of(*arguments):
    outcome = conformkit("run", *arguments, "--json=-")
    return outcome.exit_code, json.loads(outcome.stdout)


def versions(*paths, **options):
    return {case.spec_version for case in load_cases(paths, LoadOptions(**options))}


def gated(*gates):
    cases = [{"name": f"arm_{index}", "requires_capability": gate} for index, gate in enumerate(gates)]
    return f"{PASSING}cases: {json.dumps(cases)}\n"


@pytest.mark.parametrize(
    ("changelog", "version"),
    [
        (None, OLDEST),
        ("No releases yet.", OLDEST),
        ("# Changelog\n\nAs in SemVer 2.0.0.\n\n## [Unreleased]\n\n## [0.115.0] - 2026\n\n## [0.114.0]\n", "0.115.0"),
        ("## v0.118.1\n", "0.118.1"),
        (b"\xef\xbb\xbf## [0.120.2]\r\n", "0.120.2"),
    ],
)
def test_a_changelog_tells_the_version_of_any_part_of_its_checkout(tmp_path, changelog, version):
    checkout(tmp_path, changelog)
    assert versions(tmp_path) == versions(*tmp_path.rglob("*.yaml")) == {version}


@pytest.mark.parametrize(
    ("name", "version"),
    [("openarmature", OLDEST), ("openarmature-0.118.2", "0.118.2"), ("openarmature-0.121.0-sample", "0.121.0")],
)
def test_known_fixtures_tell_the_version_even_for_a_file_that_all_versions_share(shared, name, version):
    assert versions(min(shared.glob(f"suites/{name}/spec/graph-engine/conformance/*.yaml"))) == {version}


def test_known_fixtures_tell_it_with_windows_line_endings_too(shared, tmp_path):
    [file] = shared.glob("suites/openarmature-0.118.2/spec/observability/conformance/159-*.yaml")
    (tmp_path / file.name).write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert versions(tmp_path) == {"0.118.2"}


def test_the_flag_and_the_setting_go_before_what_the_suite_tells(tmp_path, monkeypatch):
    checkout(tmp_path, "## [0.115.0]")
    (tmp_path / "pyproject.toml").write_text('[tool.conformkit]\nspec-version = "0.112.0"\n')
    monkeypatch.chdir(tmp_path)
    assert report_of(".")[1]["cases"][0]["spec_version"] == "0.112.0"
    assert report_of(".", "--spec-version=v0.118.2")[1]["cases"][0]["spec_version"] == "0.118.2"
    assert "v0.112.0" in json.loads(conformkit("schema", "fixture").stdout)["title"]


@pytest.mark.parametrize("command", ["run", "lint", "audit"])
@pytest.mark.parametrize("version", ["0.6.0", "0.118", "latest"])
def test_a_version_that_the_suites_spec_lacks_is_refused(tmp_path, command, version):
    outcome = conformkit(command, checkout(tmp_path), f"--spec-version={version}")
    assert (outcome.exit_code, ", ".join(VERSIONS) in outcome.stderr) == (2, True)


@pytest.mark.parametrize(("told", "read"), [("0.200.0", NEWEST), ("0.101.0", OLDEST)])
def test_a_suite_beyond_the_editions_runs_under_the_nearest_with_a_notice(tmp_path, told, read):
    status, report = report_of(checkout(tmp_path, f"## [{told}]"))
    assert (status, report["cases"][0]["spec_version"]) == (0, read)
    assert [told in notice and read in notice for notice in report["notices"]] == [True]
    assert told in conformkit("lint", tmp_path).stdout


@pytest.mark.parametrize("option", ["--markdown", "--html", "--junit"])
def test_every_report_names_the_version(tmp_path, option):
    outcome = conformkit("run", checkout(tmp_path, "## [0.115.0]"), option, "-")
    assert "0.115.0" in outcome.stdout
    assert "0.115.0" in outcome.stderr


@pytest.mark.parametrize("later", [f"requires_capability: {{{GATE}: true}}", 'conformance_version: "0.118.0"'])
def test_what_a_later_version_brought_is_refused_with_the_flag_named(tmp_path, later):
    file = write(tmp_path, f"{PASSING}{later}\n")
    [refused], [read] = run(file).values(), run(file, spec_version="0.118.2").values()
    assert "--spec-version" in refused.error.message
    assert read.verdict is Verdict.PASSED


def test_two_versions_run_in_one_command(tmp_path):
    status, report = report_of(checkout(tmp_path / "old"), checkout(tmp_path / "new", "## [0.118.2]"))
    ids = {case["id"]: case["spec_version"] for case in report["cases"]}
    assert (status, ids) == (0, {"graph-engine/001-case": OLDEST, "graph-engine/001-case@0.118.2": "0.118.2"})


def test_a_scenario_names_its_version_unless_that_is_the_oldest(tmp_path):
    file = write(tmp_path, PASSING)
    [old], [new] = load_cases([file]), load_cases([file], LoadOptions(spec_version=NEWEST))
    assert new.scenario == {**old.scenario, "spec_version": NEWEST} != old.scenario


def test_the_arm_that_does_not_fit_is_inapplicable_and_fails_nothing(tmp_path):
    checkout(tmp_path, "## [0.118.2]", gated({GATE: True}, {GATE: False}))
    status, report = report_of(tmp_path, f"--junit={tmp_path}/junit.xml")
    assert [case["verdict"] for case in report["cases"]] == ["passed", "inapplicable"]
    assert (status, report["summary"]["passed"], report["summary"]["inapplicable"]) == (0, 1, 1)
    assert (tmp_path / "junit.xml").read_text().count("<skipped") == 1
    assert conformkit("audit", tmp_path, "--only=checks").exit_code == 0


def test_a_gate_that_is_not_declared_is_false(tmp_path):
    info = replace(driver_of(reference.play).info, capabilities=frozenset({"graph-engine"}))
    driver = InProcessDriver(info, {"openarmature": reference.play})
    results = run(checkout(tmp_path, "## [0.118.2]", gated({GATE: True}, {GATE: False})), driver=driver)
    assert [result.verdict for result in results.values()] == [Verdict.INAPPLICABLE, Verdict.PASSED]


def test_a_driver_is_not_excused_from_both_arms(tmp_path):
    results = run(checkout(tmp_path, "## [0.118.2]", gated({GATE: True, "other": True}, {GATE: False})))
    assert [result.verdict for result in results.values()] == [Verdict.UNSUPPORTED] * 2


def test_lint_finds_a_misspelt_gate(tmp_path):
    output = conformkit("lint", checkout(tmp_path, "## [0.118.2]", gated({GATE[:-1]: True}))).stdout
    assert "undefined-capability" in output
    assert f"Did you mean `{GATE}`?" in output


def test_an_inapplicable_case_needs_no_known_failure(tmp_path):
    checkout(tmp_path, "## [0.118.2]", gated({GATE: True}, {GATE: False}))
    conformkit("run", tmp_path, f"--write-known-failures={tmp_path}/known.toml")
    assert "[[failure]]" not in (tmp_path / "known.toml").read_text()


def test_the_adapters_own_directory_is_a_group(tmp_path):
    [case] = load_cases([write(tmp_path, PASSING, capability="conformance-adapter")])
    assert (case.id, case.group, case.needs) == (
        "conformance-adapter/001-case",
        "conformance-adapter",
        {"graph-engine"},
    )


@pytest.mark.parametrize("version", ["0.109.0", "0.112.0", "0.116.0", "0.118.2", "0.119.0", "0.120.0", NEWEST])
def test_the_built_in_suite_holds_for_each_version(version):
    results = run(spec_version=version, k="/")
    assert {result.spec_version for result in results.values()} == {version}
    assert [result.id for result in results.values() if not result.acceptable] == []


def test_the_built_in_suite_is_fitted_to_the_drivers_version():
    def ids(target):
        return {case.id for case in load_cases((), LoadOptions(targets=(("openarmature", target),)))}

    assert ids("0.1.0") == ids(OLDEST)
    assert any("does_not_stream" in name for name in ids(OLDEST) - ids(NEWEST))


def test_only_the_built_in_suite_may_leave_a_case_out(tmp_path):
    [result] = run(write(tmp_path, f'{GRAPH}spec_versions: {{since: "0.112.0"}}\n')).values()
    assert result.error.category == "fixture_version_unsupported"


class TestErrata:
    @pytest.fixture
    def corrected(self, shared, tmp_path):
        [source] = shared.glob("suites/openarmature/spec/observability/conformance/088-*.yaml")
        folder = tmp_path / "observability" / "conformance"
        folder.mkdir(parents=True)
        return shutil.copyfile(source, folder / source.name)

    def test_one_outlives_reworded_descriptions_and_comments(self, corrected):
        before = run(corrected)
        text = corrected.read_text().replace("description: |\n", "description: |\n      Reworded.\n")
        assert text != corrected.read_text()
        corrected.write_text(f"# A new comment.\n{text}")
        after = run(corrected)
        assert [each.errata for each in after.values()] == [each.errata for each in before.values()]
        assert any(each.errata for each in after.values())

    def test_one_that_lapses_is_named_in_the_report(self, corrected):
        [reason] = {reason for each in run(corrected).values() for reason in each.errata}
        corrected.write_text(corrected.read_text().replace("    entry:", "    run_count: 1\n    entry:"))
        results = run(corrected).values()
        assert not any(each.errata for each in results)
        assert any("lapsed" in remark and reason in remark for each in results for remark in each.remarks)
