"""Keeping payloads off a tracer provider that the application shares (observability §6).

A Langfuse client emits observations as spans, so every exporter on its provider receives them. Giving the client a
provider of its own is not enough: the SDK keeps one pipeline for each public key, and silently ignores the provider of
a second client. So the client is asked where it ended up.
"""

from weakref import WeakKeyDictionary

from opentelemetry.trace import TracerProvider, get_tracer_provider

from conformkit.armature._diagnostics import Diagnostic
from conformkit.armature.errors import ArmatureError
from conformkit.armature.observability.langfuse.client import LangfuseClient, LangfuseCredentials
from conformkit.armature.observability.langfuse.disclosure import Disclosure

_ISOLATED: WeakKeyDictionary[TracerProvider, LangfuseCredentials] = WeakKeyDictionary()
"""The providers that were made for one client alone, and that client's credentials."""


class LangfuseProviderIsolationUnavailable(ArmatureError):
    """Payloads are on, and the Langfuse client sends its observations through a provider that others share."""

    category = "langfuse_provider_isolation_unavailable"


def record_isolated(provider: TracerProvider, credentials: LangfuseCredentials) -> None:
    """Note that `provider` was made for the client of these credentials."""
    _ISOLATED[provider] = credentials


def is_isolated(provider: TracerProvider | None, credentials: LangfuseCredentials) -> bool:
    """Whether a client on `provider` reaches only Langfuse. A client on none emits no spans at all."""
    return provider is None or (_ISOLATED.get(provider) == credentials and provider is not get_tracer_provider())


def guard_own_client(
    client: LangfuseClient, credentials: LangfuseCredentials, wanted: Disclosure, *, accept_shared_provider: bool
) -> Disclosure:
    """Decide what may go to a client that was built from credentials: all that is wanted, or nothing (§6, mode b)."""
    if not wanted.spec.since("0.110.0"):
        return wanted
    tells = hasattr(client, "tracer_provider")
    if tells and is_isolated(_provider_of(client), credentials):
        return wanted
    if accept_shared_provider:
        Diagnostic.SHARED_PROVIDER_ACCEPTED.warn(
            "Langfuse observations may reach other exporters with their payloads, as accept_shared_provider allows"
        )
        return wanted
    if not (wanted.provider_payloads or wanted.shows_state):
        if tells:
            Diagnostic.SHARED_PROVIDER_NO_PAYLOAD.warn(
                "the Langfuse client shares its tracer provider, so other exporters receive its observations too"
            )
    elif tells:
        raise LangfuseProviderIsolationUnavailable(
            f"the Langfuse client for {credentials.public_key!r} is on a shared tracer provider, whose other exporters "
            "would receive the payloads; build this observer before any other client with that key, "
            "or pass accept_shared_provider=True"
        )
    else:
        Diagnostic.PAYLOAD_SUPPRESSED.warn(
            "payloads, state and error messages are withheld from Langfuse, since a %s does not tell which tracer "
            "provider it uses; give it a `tracer_provider` attribute, or pass accept_shared_provider=True",
            type(client).__name__,
        )
    return wanted.withheld()


def warn_of_supplied_client(client: LangfuseClient, wanted: Disclosure) -> None:
    """Warn if the caller's own client puts payloads on the global provider. Others may be private (§6, mode a)."""
    if (wanted.provider_payloads or wanted.shows_state) and _provider_of(client) is get_tracer_provider():
        Diagnostic.SUPPLIED_CLIENT_SHARED_PROVIDER.warn(
            "the Langfuse client is on the global tracer provider, so every exporter there receives its payloads; "
            "give the client a provider of its own, or pass accept_shared_provider=True"
        )


def _provider_of(client: LangfuseClient) -> TracerProvider | None:
    return getattr(client, "tracer_provider", None)
