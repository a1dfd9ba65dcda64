"""What `explain` says of the evaluation error classes (§8.4)."""

from conformkit.jps import ErrorClass
from conformkit.runner.topics import Topic

_MEANINGS = {
    ErrorClass.PACK_NOT_CONFORMANT: "The pack fails at the carrier, the structural or the semantic layer (§3.3).",
    ErrorClass.MALFORMED_INPUT: "The facts or the evidence failed the preflight of §8.2, or passed a limit on input.",
    ErrorClass.UNSUPPORTED_REQUIRED_EXTENSION: "The pack requires an extension that the evaluator does not support.",
    ErrorClass.RESOURCE_EXHAUSTION: "A documented limit (§10) was reached while admitted inputs were evaluated.",
}

ERROR_CLASS_TOPICS = tuple(
    Topic(
        error_class.value,
        "Judgment Pack error class",
        _MEANINGS[error_class],
        {"home": "core §8.4", "precedence": f"{rank} of {len(ErrorClass)}: {', then '.join(ErrorClass)}"},
    )
    for rank, error_class in enumerate(ErrorClass, 1)
)
