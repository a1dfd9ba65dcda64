"""What the LLM and retrieval providers share: the HTTP client, the wire's JSON, and the error categories."""

from conformkit.armature._http.codec import canonical_json, read_as, reported_count, reported_text
from conformkit.armature._http.endpoint import DEFAULT_TIMEOUT, Endpoint, Transport
from conformkit.armature._http.errors import (
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderModelNotLoaded,
    ProviderRateLimit,
    ProviderUnavailable,
    ProviderUnsupportedContentBlock,
)
from conformkit.armature._http.extras import with_extras
from conformkit.armature._http.failures import Failure, classify, status_named
from conformkit.armature._http.routes import Router, under_api_root, under_origin

__all__ = [
    "DEFAULT_TIMEOUT",
    "Endpoint",
    "Failure",
    "ProviderAuthentication",
    "ProviderError",
    "ProviderInvalidModel",
    "ProviderInvalidRequest",
    "ProviderInvalidResponse",
    "ProviderModelNotLoaded",
    "ProviderRateLimit",
    "ProviderUnavailable",
    "ProviderUnsupportedContentBlock",
    "Router",
    "Transport",
    "canonical_json",
    "classify",
    "read_as",
    "reported_count",
    "reported_text",
    "status_named",
    "under_api_root",
    "under_origin",
    "with_extras",
]
