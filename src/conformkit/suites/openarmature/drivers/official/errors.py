"""How the package classifies an error."""

from openarmature.graph import classify_cause_chain, default_classifier

__all__ = ["classify_cause_chain", "is_transient"]


def is_transient(error: BaseException) -> bool:
    return bool(default_classifier(error, None))
