"""The lint rules for manifests."""

from conformkit.runner.findings import Rule, Severity

SHAPE = Rule(
    "jps-shape",
    Severity.ERROR,
    "A manifest and its rows have the published shape. A row expects a disposition or an error class, never both.",
    "Only rows of your own may leave out the descriptive members, or give an input as raw text.",
)
DUPLICATE_ID = Rule("jps-duplicate-id", Severity.ERROR, "No two rows share an id.", "Rename one of them.")
PACK_PATH = Rule(
    "jps-pack-path",
    Severity.ERROR,
    "A row's pack is a file inside its manifest's folder.",
    "Copy the pack under that folder, and give its path from there.",
)
UNUSED_PACK = Rule(
    "jps-unused-pack", Severity.WARNING, "Every pack file is used by a row.", "Add the row, or remove the file."
)
ILLEGAL_DISPOSITION = Rule(
    "jps-illegal-disposition",
    Severity.ERROR,
    "An expected disposition is one that §8.3 allows for the row's pack.",
    "No conforming evaluator can pass this row.",
)
ERROR_CLASS = Rule(
    "jps-error-class",
    Severity.ERROR,
    "A row expects the class that §8.4's order gives for its inputs, and no admission class if nothing refuses them.",
    "The order is pack-not-conformant, malformed-input, unsupported-required-extension, resource-exhaustion.",
)
DOCUMENT_RESULT = Rule(
    "jps-document-result",
    Severity.ERROR,
    "A document case expects the result and the layer that its document has.",
    "`conformkit pack validate` shows the document's faults.",
)
ADVISORIES = Rule(
    "jps-advisories",
    Severity.ERROR,
    "A document case expects the overlaps that its rules have (§3.3.1), each with facts that show it.",
    "`conformkit pack lint` shows the document's overlaps.",
)
PAIR = Rule(
    "jps-pair",
    Severity.ERROR,
    "The rows of a pair differ only as its basis says, and expect one result. No row is in two pairs.",
    "Make the rest of their inputs equal, or take the pair out.",
)
OWN_FORM = Rule(
    "jps-own-form",
    Severity.ERROR,
    "`ownEvaluationForm` lists exactly the packs that are their own evaluation form (§8.5).",
    "Those are the conforming packs without `valueSets`, references or annotations.",
)
SEVERAL_FAULTS = Rule(
    "jps-several-faults",
    Severity.WARNING,
    "A nonconforming pack fails for exactly one reason.",
    "A pack with several faults cannot show which one an implementation saw.",
)
STAGED_VERSION = Rule(
    "jps-staged-version",
    Severity.ERROR,
    "A staged file has no `suiteVersion`.",
    "Staged rows are in no corpus. Use `stagedAfter`.",
)
STAGED_COPY = Rule(
    "jps-staged-copy",
    Severity.ERROR,
    "A staged copy of a released pack is identical to it.",
    "Copy the released file again, or give the changed pack a name of its own.",
)
RELEASE_CHANGED = Rule(
    "jps-release-changed",
    Severity.ERROR,
    "A released corpus still has its released content (§3.4.1).",
    "Put new rows in staged/cases.json, or in a manifest without `suiteVersion`.",
)

RULES = tuple(rule for rule in globals().values() if isinstance(rule, Rule))
