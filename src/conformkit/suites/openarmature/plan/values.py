"""Expressions, which give a value from the state at hand, and the errors that a Plan has a driver raise."""

from typing import Annotated, Any, Literal, TypeAlias

from conformkit.suites.openarmature.plan.features import Record, feature


class Failure(Record):
    """An error to raise, which must be reported under the name `type` whether or not the language has such a class.

    A `category` or `transient` that is not null is set on the error, where the implementation looks for those of its
    own errors. `cause` is chained to it. If it is `cyclic`, the last of its causes has it as a cause in turn.
    """

    type: str = "MockError"
    message: str = "mock failure"
    category: str | None = None
    transient: bool | None = None
    cause: "Failure | None" = None
    cyclic: Annotated[bool, feature("failure:cyclic")] = False


class _Expression(Record, tag_field="kind"):
    family = "expression"


class Value(_Expression, tag="value"):
    """A fresh copy of `value`."""

    value: Any


class Field(_Expression, tag="field"):
    """The state's field `name`.

    Unless `times` is 1 and `plus` is 0, it is a number, and the value is `field * times + plus`.
    """

    name: str
    times: int | float = 1
    plus: Annotated[int | float, feature("field:plus")] = 0


class WholeState(_Expression, tag="state"):
    """The state, as JSON data."""


class Member(_Expression, tag="member"):
    """The member `key` of the mapping `of`.

    If there is none it is `otherwise`, and without that the answer is an `error` of the category
    `fixture_schema_invalid`.
    """

    of: "Expression"
    key: str
    otherwise: "Expression | None" = None


class Test(Record):
    """Holds if `value` equals one of `among`, as JSON values do: `1` is `1.0`, and is not `true`."""

    value: "Expression"
    among: list[Any]


class Choice(_Expression, tag="choice"):
    """`then` if the test holds, and else `otherwise`."""

    test: Test
    then: "Expression"
    otherwise: "Expression"


class Text(_Expression, tag="text"):
    """The parts as text, joined."""

    parts: "list[Expression]"


class Chunks(_Expression, tag="chunks"):
    """How many whole chunks of `size` items the list `of` has, and at least one."""

    of: "Expression"
    size: int


class Place(_Expression, tag="place"):
    """The node's attempt, the innermost fan-out instance (null outside one), or the Plan's step, counted from 0."""

    of: Literal["attempt", "instance", "step"]


class Kept(_Expression, tag="kept"):
    """The value of the innermost `keep` around this point, or null."""


class Fail(_Expression, tag="fail"):
    """Raises the error, and so has no value."""

    error: Failure


Expression: TypeAlias = Value | Field | WholeState | Member | Choice | Text | Chunks | Place | Kept | Fail


def values(written: dict[str, Any]) -> dict[str, Expression]:
    """An expression for each member of a literal mapping."""
    return {name: Value(value) for name, value in written.items()}
