"""The template language: Jinja2 in a sandbox, strict about undefined names, with nothing random (§8, §13)."""

from collections.abc import Iterable, Mapping, Sized
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateRuntimeError, TemplateSyntaxError, Undefined, nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from conformkit.armature.prompts.allowance import counted, fresh_allowance, spend, weighed

_LARGEST_PRODUCT = 1_000_000


class _Undefined(StrictUndefined):
    # Jinja would print a list that holds a missing variable as "[Undefined]".
    __repr__ = StrictUndefined._fail_with_undefined_error


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "%", "*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if _size_of_product(operator, left, right) > _LARGEST_PRODUCT:
            raise SecurityError(f"the result of {operator} would be too large")
        return weighed(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        spend(steps=1)
        return weighed(super().call(context, function, *arguments, **keywords))

    @staticmethod
    def concat(pieces: Iterable[str]) -> str:
        return "".join(map(weighed, pieces))


class _Metering(NodeTransformer):
    """Charges for what the sandbox has no hook for: loops, filters and `~`."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **keywords: Any) -> nodes.Node:
        node = super().generic_visit(node, *arguments, **keywords)
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "_counted")
        return _filtered(node, "_weighed") if isinstance(node, nodes.Concat | nodes.Filter) else node


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _size_of_product(operator: str, left: object, right: object) -> int:
    """The bits or the items that a product, a power or a repetition would have."""
    match operator, left, right:
        case "**", int(base), int(exponent):
            return base.bit_length() * exponent
        case "*", int(one), int(other):
            return one.bit_length() + other.bit_length()
        case ("*", Sized() as items, int(count)) | ("*", int(count), Sized() as items):
            return len(items) * count
    return 0


def _printable(value: object) -> object:
    """Refuse `{{ range }}` and `{{ order.items }}`: they name no variable, and would print a memory address."""
    if callable(value) and not isinstance(value, Undefined):
        raise TemplateRuntimeError(f"{getattr(value, '__name__', 'this')!r} is a function, and not a variable")
    return value


_SANDBOX = _Sandbox(undefined=_Undefined, finalize=_printable, keep_trailing_newline=True)
del _SANDBOX.globals["lipsum"], _SANDBOX.filters["random"]
_SANDBOX.filters |= {"_counted": counted, "_weighed": weighed}


def substitute(source: str, variables: Mapping[str, object]) -> str:
    """Render one template. It may raise anything, since it calls the methods of the caller's values."""
    with fresh_allowance():
        return _compile(source).render(variables)


@lru_cache(maxsize=1024)
def _compile(source: str) -> Template:
    try:
        return _SANDBOX.from_string(_Metering().visit(_SANDBOX.parse(source)))
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.message}") from error
