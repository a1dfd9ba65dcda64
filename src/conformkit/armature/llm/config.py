"""The sampling parameters of one call (llm-provider §6)."""

from typing import Self

from conformkit.armature._records import CallConfig


class RuntimeConfig(CallConfig):
    """Sampling parameters. A field left None is not sent.

    `extras` reach the request body untouched. A keyword that is not declared here lands there too, so
    `RuntimeConfig(top_k=40)` is `RuntimeConfig(extras={"top_k": 40})`.
    """

    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    stop_sequences: list[str] | None = None

    def overridden_by(self, override: "RuntimeConfig") -> Self:
        """A copy in which whatever `override` sets replaces this one's value, key by key (§7.1)."""
        extras = {name: value for name, value in override.extras.items() if value is not None}
        return self.model_copy(update={**override.declared(), "extras": self.extras | extras})
