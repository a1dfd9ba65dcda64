"""How the Langfuse observer and its client are built (§5.5, §6.4)."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.directives import INVOKING
from conformkit.suites.openarmature.areas.telemetry.directives import ByteCap
from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.fixture.shapes import dated
from conformkit.suites.openarmature.scenario import BRANCH, CASE, NODE

StateHook = Literal["returns_null", "returns_job_input_summary", "returns_job_output_summary", "returns_state_snapshot"]


class ObserverSettings(Struct, frozen=True):
    """A setting that is not written keeps the implementation's default."""

    disable_llm_spans: bool | None = None
    disable_provider_payload: bool | None = None
    disable_state_payload: bool | None = None
    payload_byte_cap: ByteCap | None = None
    trace_input_from_state: StateHook | None = None
    trace_output_from_state: StateHook | None = None


class ClientSettings(Struct, frozen=True):
    """With `credentials` the implementation builds the client. A `supplied` one is bound to `provider`.

    With `preexisting_same_key_client`, the application has already built one for the key, on the global provider.
    """

    mode: Literal["credentials", "supplied"]
    provider: Literal["global", "isolated"] = "global"
    preexisting_same_key_client: Annotated[bool, dated(since="0.110.0")] = False
    accept_shared_provider: Annotated[bool, dated(since="0.110.0")] = False


def _client_faults(client: Json) -> Iterator[str]:
    if client["mode"] == "credentials" and "provider" in client:
        yield "`provider` applies only to `mode: supplied`."
    if client["mode"] == "supplied" and client.get("preexisting_same_key_client"):
        yield "`preexisting_same_key_client` applies only to `mode: credentials`."


DIRECTIVES: Directives = {
    "observability": [
        Input("langfuse_observer", CASE, ObserverSettings, section="5.5", help="The Langfuse observer's settings."),
        Input("langfuse_observer_config", CASE, ObserverSettings, help="Another spelling of `langfuse_observer`."),
        Input(
            "langfuse_client",
            CASE,
            ClientSettings,
            rule=_client_faults,
            section="5.5",
            help="Uses the provider-faithful Langfuse client, and says who builds it.",
        ),
        Input("caller_invocation_label", INVOKING, str, help="A label for the invocation, which names its trace."),
        Input(
            "inputs", NODE, dict[str, str], since="0.120.0", help="Each subgraph field's source, as in graph-engine."
        ),
        Input(
            "augment_metadata_from_outer_item",
            BRANCH,
            dict[str, str],
            help="Adds metadata entries from the fields of the item of the fan-out around the branch.",
        ),
    ],
}
