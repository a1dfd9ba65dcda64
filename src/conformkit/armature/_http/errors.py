"""The provider error categories of llm-provider §7, which retrieval-provider §7 inherits."""

from conformkit.armature.errors import ArmatureError


class ProviderError(ArmatureError):
    """A provider call failed. When the server answered, `status` and `body` hold what it said.

    `retry_after` is the seconds that it asked its caller to wait, and `should_retry` is its `x-should-retry` header.
    Each is None if it did not say.
    """

    def __init__(
        self,
        message: str = "",
        *,
        status: int | None = None,
        body: object = None,
        retry_after: float | None = None,
        should_retry: bool | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.body = body
        self.retry_after = retry_after
        self.should_retry = should_retry

    @property
    def error_type(self) -> str | None:
        """The vendor's own code for the failure, such as `rate_limit_exceeded`, if it gave one."""
        match self.body:
            case (
                {"error": {"code": str(code)} | {"type": str(code)} | {"status": str(code)}}
                | {"error_type": str(code)}
                | {"code": str(code)}
                | {"detail": {"code": str(code)}}
            ):
                return code
        return None


class ProviderAuthentication(ProviderError):
    """The credentials are missing, invalid or expired."""

    category = "provider_authentication"


class ProviderUnavailable(ProviderError):
    """The provider could not be reached, timed out or failed on its side. Transient."""

    category = "provider_unavailable"


class ProviderInvalidModel(ProviderError):
    """The provider does not know the bound model."""

    category = "provider_invalid_model"


class ProviderModelNotLoaded(ProviderError):
    """The provider knows the bound model but is not serving it yet. Transient."""

    category = "provider_model_not_loaded"


class ProviderRateLimit(ProviderError):
    """The provider asks for fewer requests, and for a pause of `retry_after` seconds if it named one. Transient."""

    category = "provider_rate_limit"


class ProviderInvalidResponse(ProviderError):
    """The provider reported success, but its reply does not have the shape that the mapping reads."""

    category = "provider_invalid_response"


class ProviderInvalidRequest(ProviderError):
    """The request is malformed: refused before it was sent, or by the provider."""

    category = "provider_invalid_request"


class ProviderUnsupportedContentBlock(ProviderError):
    """The bound model does not take a kind of content block that the request holds."""

    category = "provider_unsupported_content_block"
