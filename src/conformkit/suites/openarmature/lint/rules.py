"""The lint rules for fixtures."""

from conformkit.runner.findings import Rule, Severity
from conformkit.suites.openarmature.fixture.homes.admission import DEFINE_IT, SUPPLY_IT

_PROMOTE_IT = "A note holds for its own directory only. Move the definition to §5, or repeat it here."

UNDEFINED_DIRECTIVE = Rule(
    "undefined-directive",
    Severity.ERROR,
    "Every directive is defined in §5 or in a harness note of its own directory.",
    "Check the spelling. A new directive needs a definition in §5, in the README.md or in a header comment.",
)
FOREIGN_DIRECTIVE = Rule(
    "foreign-directive", Severity.ERROR, "No directive relies on the note of another directory.", _PROMOTE_IT
)
LEGACY_DIRECTIVE = Rule(
    "legacy-directive",
    Severity.WARNING,
    "A directive has no home, and runs because the public corpus used it in this directory before the rule was made.",
    "Define it in §5 of the adapter spec, or in this directory's README.md or a fixture's header comment.",
)
LEGACY_FOREIGN_DIRECTIVE = Rule(
    "legacy-foreign-directive",
    Severity.WARNING,
    "A directive on the legacy list has a note in another directory only.",
    _PROMOTE_IT,
)
DOUBTFUL_HOME = Rule(
    "doubtful-home",
    Severity.WARNING,
    "A directive without a home runs on a loose mention, or because its version has no complete legacy list.",
    DEFINE_IT,
)
UNIMPLEMENTED_DIRECTIVE = Rule(
    "unimplemented-directive",
    Severity.WARNING,
    "A directive that the suite defines is implemented. Otherwise its cases end in `harness_primitive_missing`.",
    SUPPLY_IT,
)
SHARED_DIRECTIVE = Rule(
    "shared-directive",
    Severity.NOTE,
    "A directive that only notes define is used by several capabilities.",
    "Proposal 0120 puts a directive that more than one capability uses in §5.",
)
NOTE_ONLY_DIRECTIVE = Rule(
    "note-only-directive",
    Severity.NOTE,
    "The header-only audit of proposal 0107: each directive, inner key or claim that §5 leaves to the notes.",
    "If its contract is general, move the definition to §5.",
)
TWO_HOMES = Rule(
    "two-homes",
    Severity.NOTE,
    "Both §5 and a note address a directive.",
    "They are read together, and §5 governs where they differ. `conformkit explain NAME SPEC` shows both whole.",
)
UNBOUND_CLAIM = Rule(
    "unbound-claim",
    Severity.WARNING,
    "Every invariant has a check. Otherwise its case is `unchecked`.",
    "Use a bound name, write an assertion instead, or bind the name in a plug-in.",
)
UNDOCUMENTED_CLAIM = Rule(
    "undocumented-claim",
    Severity.NOTE,
    "An invariant is named in §5, in a note of its directory, or in the `.md` of a fixture that uses it.",
    "Say what it means in the fixture's .md (§5.9). Proposal 0120 leaves the home of invariants open.",
)
ORDER_DEPENDENT_NODE = Rule(
    "order-dependent-node",
    Severity.NOTE,
    "A node's result depends on the order of its directives.",
    "They run in document order (§8.3), so keep tools that sort keys away from this file.",
)
AMBIGUOUS_SCALAR = Rule(
    "ambiguous-scalar",
    Severity.WARNING,
    "YAML 1.1 and YAML 1.2 read every unquoted value alike.",
    "Adapters use both. Quote text, and write `true`, `false` and numbers such as `0.001` or `1.0e-3`.",
)
ASSERTS_NOTHING = Rule(
    "asserts-nothing",
    Severity.WARNING,
    "Every case asserts something. Otherwise it is `unchecked`.",
    "Add an `expected:` block.",
)
DUPLICATE_CASE_NAME = Rule(
    "duplicate-case-name", Severity.ERROR, "No two cases of a file share a name.", "A case's id is made from its name."
)
DUPLICATE_NUMBER = Rule(
    "duplicate-number",
    Severity.WARNING,
    "No two fixtures of a directory share a number (§3.1).",
    "Give the newer one the next free number.",
)
MISSING_DESCRIPTION = Rule(
    "missing-description",
    Severity.WARNING,
    "Every fixture has a `.md` of the same name (§3.1).",
    "Say in it what the fixture is for, and which sections it covers.",
)
INVALID_FIXTURE = Rule(
    "invalid-fixture",
    Severity.ERROR,
    "A fixture is YAML of the right shape. Otherwise `run` gives `fixture_schema_invalid`.",
    "`conformkit explain NAME` shows a directive's shape.",
)
UNSUPPORTED_VERSION = Rule(
    "unsupported-version",
    Severity.ERROR,
    "A fixture's `conformance_version` is one that the kit implements (§4.4).",
    "Nothing else in the file was checked.",
)
MISSING_PRIMITIVE = Rule(
    "missing-primitive",
    Severity.ERROR,
    "A fixture names only stores and other primitives that the harness provides (§6).",
    "`run` gives `harness_primitive_missing`.",
)
ERRATUM_APPLIED = Rule(
    "erratum-applied",
    Severity.NOTE,
    "A case was corrected by an erratum before it was checked.",
    "`--no-errata` checks it as written.",
)
ERRATUM_LAPSED = Rule(
    "erratum-lapsed",
    Severity.NOTE,
    "A case that has an erratum has changed, so the erratum is not applied.",
    "If the fault is mended, nothing is due. Otherwise the case will fail as it is written.",
)
UNDEFINED_CAPABILITY = Rule(
    "undefined-capability",
    Severity.WARNING,
    "Each capability under `requires_capability` is defined in §5.17 or in a harness note.",
    "No driver declares a misspelt capability, so the case would never run.",
)

RULES = tuple(rule for rule in globals().values() if isinstance(rule, Rule))
