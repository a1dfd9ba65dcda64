"""What Langfuse may see of the content that a run produces: payloads, state and error text (observability §6, §8.4)."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from conformkit.armature.observability.payload import PayloadCap, jsonable
from conformkit.armature.versions import Followed

StateHook: TypeAlias = Callable[[Any], object]

_log = logging.getLogger("conformkit.armature.observability")


@dataclass(frozen=True, slots=True, kw_only=True)
class Disclosure:
    """One observer's privacy settings. All content passes through one of its methods, and `None` is withheld."""

    spec: Followed
    cap: PayloadCap
    mask: Callable[[object], object] | None
    provider_payloads: bool
    raw_state: bool
    input_hook: StateHook | None
    output_hook: StateHook | None
    ungated_errors: bool
    """The rule before proposal 0118: a failed embedding, rerank or tool call shows its message under any setting."""

    @property
    def shows_state(self) -> bool:
        """Whether a trace may show anything of the state. A hook counts, whatever it turns out to return."""
        return self.raw_state or self.input_hook is not None or self.output_hook is not None

    def withheld(self) -> Self:
        """These settings with every channel closed."""
        return replace(
            self, provider_payloads=False, raw_state=False, input_hook=None, output_hook=None, ungated_errors=False
        )

    def payload(self, value: object) -> object:
        """What a provider or a tool was given, or gave back."""
        return self._capped(value) if self.provider_payloads else None

    def error_message(self, message: str) -> object:
        """The text of a failed embedding, rerank or tool call. It can quote the payload, so it counts as one."""
        if self.spec.since("0.116.0"):
            return self.payload(message)
        return message if self.provider_payloads or self.ungated_errors else None

    def state(self, state: object, hook: StateHook | None) -> object:
        """The first two levers of §8.4.1: what the caller's hook chooses, or else the state itself."""
        if state is None:
            return None
        if hook is not None and (chosen := _ask(hook, state)) is not None:
            return self._capped(chosen)
        return self._capped(state) if self.raw_state else None

    def _capped(self, value: object) -> object:
        """Hold a value to the cap, and mask first whatever will be cut.

        The client's own masking would come too late: cut text has no keys to match, and may end in half a secret.
        """
        shown = self._cut(value)
        if self.mask is not None and isinstance(shown, str) and not self.cap.fits(value):
            return self._cut(self.mask(jsonable(value)))
        return shown

    def _cut(self, value: object) -> object:
        """Keep text as text and data as data, unless it is too large, when it becomes marked text (§8.7)."""
        return self.cap.text(value) if isinstance(value, str) else self.cap.structured(value)


def _ask(hook: StateHook, state: object) -> object:
    try:
        return hook(state)
    except Exception:  # one bad hook must not cost the whole trace
        _log.exception("a Langfuse state hook raised, so its result is left out of the trace")
        return None
