"""Nodes that render a prompt, so that the provider calls after it are made under that prompt."""

from typing import Any

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.parts.prompt_backends import backend_holding
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.suites.openarmature.inputs.prompts import NodeBackend, RendersGroup
from conformkit.suites.openarmature.problems import did_you_mean


@tables.part
class NodePrompts(Part):
    reads = ("prompt_backend", "render_variables")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._declared = stage.setup.require("prompt_backend", NodeBackend).prompts
        written = list(stage.setup.values["prompt_backend"]["prompts"].values())
        self._manager = self.api.prompts.PromptManager(backend_holding(written, stage))

    async def render(self, key: str) -> Any:
        if key not in self._declared:
            self.stage.refuse(f"`prompt_backend` has no prompt `{key}`.{did_you_mean(key, self._declared)}")
        prompt = self._declared[key]
        return await self._manager.get(prompt.name, prompt.label, self.stage.setup.values.get("render_variables"))


@tables.action("renders_prompt")
def _renders_prompt(key: str, site: NodeSite) -> tables.Action:
    prompts = site.stage.part(NodePrompts)

    async def act(call: NodeCall) -> None:
        call.exits.enter_context(site.stage.api.prompts.with_active_prompt(await prompts.render(key)))

    return act


@tables.action("renders_prompt_group")
def _renders_prompt_group(written: RendersGroup, site: NodeSite) -> tables.Action:
    prompts = site.stage.part(NodePrompts)

    async def act(call: NodeCall) -> None:
        api, members = site.stage.api.prompts, [await prompts.render(key) for key in written.members]
        group = api.PromptGroup(group_name=written.group_name, members=members)
        call.exits.enter_context(api.with_active_prompt_group(group))
        call.exits.enter_context(api.with_active_prompt(members[written.members.index(written.active_prompt)]))

    return act
