"""Options are fields of frozen dataclasses. Checks, flags and help all derive from the field."""

import dataclasses
import functools
import math
import os
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self, cast, dataclass_transform

from wordvec_cli.core.limits import MAX_THREADS
from wordvec_cli.core.messages import FLAGS, OptionError, log, quoted

# Where one command has two fields of one name, the later one goes by its second name.
SECOND_NAMES = {"delimiter": "token_delimiter", "encoding": "vectors_encoding", "errors": "vectors_errors"}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(values: Mapping[str, Any]) -> str:
    """Spell settings as on the command line, for a message."""

    def spelled(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return flag_of(name if value else f"no_{name}")
        shown = value if re.fullmatch(r"\w[\w.+-]{0,40}", str(value)) else quoted(value)
        return f"no {flag_of(name)}" if value is None else f"{flag_of(name)} {shown}"

    return " ".join(spelled(name, value) for name, value in values.items())


def with_second_names(message: str, fields: Iterable[str]) -> str:
    """Reword a message so that it calls the flags of `fields` by their second names."""
    for field in fields:
        message = re.sub(rf"--{field}\b", flag_of(SECOND_NAMES[field]), message)
    return message


@dataclass(frozen=True)
class Spec:
    """All that is known of one option."""

    name: str
    default: Any
    help: str
    kind: type
    choices: tuple[str, ...] = ()
    optional: bool = False
    minimum: float | None = None
    above: float | None = None
    maximum: float | None = None
    flag: str | None = None
    metavar: str | None = None
    shown_default: str | None = None
    repeatable: bool = False
    check: Callable[[Any], object] | None = None  # raises for a bad value of the right type
    # From Python some options take a collection too. This converts one, or raises.
    from_collection: Callable[[str, Any], Any] | None = None

    @property
    def spelling(self) -> str:
        return self.flag or flag_of(self.name)

    def checked(self, value: Any) -> Any:
        """Validate a value and return it as a built-in type, as if it came from the command line."""
        if value is None and self.optional:
            return None
        if self.from_collection and not isinstance(value, str | os.PathLike):
            value = self.from_collection(self.name, value)
            if not self.repeatable:
                return value
        if self.repeatable:
            is_several = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
            values = value if is_several and not isinstance(value, str | bytes) else [value]
            return tuple(map(self._checked_one, values)) or None
        return self._checked_one(value)

    def _checked_one(self, value: Any) -> Any:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
            value = value.item()
        if demand := self._unmet_demand(value):
            raise OptionError(f"{self.spelling} must be {demand}, not {quoted(value)}")
        if self.check:
            self.check(value)
        return value

    def _unmet_demand(self, value: Any) -> str | None:
        kinds: Any = (int, float) if self.kind is float else self.kind
        if not isinstance(value, kinds) or isinstance(value, bool) != (self.kind is bool):
            return f"of type {self.kind.__name__}"
        if self.choices and value not in self.choices:
            return "one of " + ", ".join(self.choices)
        if isinstance(value, float) and not math.isfinite(value):
            return "a finite number"
        if self.minimum is not None and value < self.minimum:
            return f"at least {self.minimum:,}"
        if self.above is not None and value <= self.above:
            return f"more than {self.above:,}"
        if self.maximum is not None and value > self.maximum:
            return f"at most {self.maximum:,}"
        return None


def option(default: Any, help: str, **details: Any) -> Any:
    """Declare an option. `details` are fields of `Spec`; the type and choices come from the annotation."""
    return dataclasses.field(default=default, metadata={"help": help, **details})


def share_option(default: float | None, help: str) -> Any:
    return option(default, help, minimum=0, maximum=1)


def seed_option(help: str = "Seed of all random choices.") -> Any:
    return option(1, help, minimum=0, maximum=2**32 - 1)


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True, kw_only=True)
class Options:
    """Base of every group of options. Each is a frozen dataclass, whose values are checked as it is built."""

    __slots__ = ("_given",)  # kept out of `vars()`, which goes into metadata

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith(__package__):  # a user's subclass brings its own decorator
            dataclass(frozen=True, kw_only=True)(cls)

    def __new__(cls, *positional: Any, **values: Any) -> Self:
        group = super().__new__(cls)
        object.__setattr__(group, "_given", tuple(values))
        return group

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self.explicit), ()

    @property
    def explicit(self) -> dict[str, Any]:
        """The values that the user gave, even those that equal their defaults."""
        return {name: getattr(self, name) for name in self._given}  # type: ignore[attr-defined]

    def __post_init__(self) -> None:
        for spec in self.specs():
            object.__setattr__(self, spec.name, spec.checked(getattr(self, spec.name)))
        self._check_mix()

    def _check_mix(self) -> None:
        """Refuse values that are valid alone but not together, and complete those that depend on others."""

    def without_effect(self) -> dict[str, str]:
        """The fields that the other values leave with no effect, each with why, as in "without --swap"."""
        return {}

    @classmethod
    def from_user(cls, values: dict[str, Any]) -> Self:
        """Build the group from flags or keywords, with a warning for each one that will have no effect."""
        renamed = {name: field for field, name in SECOND_NAMES.items() if name in values}
        values = {renamed.get(name, name): value for name, value in values.items()}
        try:
            group = cls(**values)
        except OptionError as error:
            raise OptionError(with_second_names(error.args[0], renamed.values())) from None
        for spec in cls.specs() if (reasons := group.without_effect()) else ():
            if spec.name in values and spec.name in reasons:
                log.warning(f"{spec.spelling} has no effect {reasons[spec.name]}")
        return group

    @classmethod
    def given(cls, value: object) -> Self:
        """What a caller passed for this group: the group itself, or None for its defaults."""
        if value is None:
            return cls()
        if isinstance(value, cls):
            return value
        # One group of running options serves for another, unless a value that was given would be lost.
        has_threads = isinstance(value, ThreadOptions) and issubclass(cls, ThreadOptions)
        if has_threads and (values := cast(Options, value).explicit).keys() <= vars(cls()).keys():
            return cls(**values)
        raise OptionError(f"expected {cls.__name__}(...) or None, not {type(value).__name__}")

    @classmethod
    @functools.cache
    def specs(cls) -> list[Spec]:
        hints = typing.get_type_hints(cls)
        specs = [
            Spec(name=field.name, default=field.default, **_read_hint(hints[field.name]), **field.metadata)
            for field in dataclasses.fields(cls)
            if field.metadata  # a user's subclass may add plain fields
        ]
        for spec in specs:
            FLAGS[spec.spelling] = spec.name, (*FLAGS.get(spec.spelling, ("", ()))[1], *spec.choices)
        return specs


def _read_hint(hint: Any) -> dict[str, Any]:
    optional = typing.get_origin(hint) in (typing.Union, types.UnionType)
    if optional:
        hint = typing.get_args(hint)[0]
    if typing.get_origin(hint) is Literal:
        return {"kind": str, "choices": typing.get_args(hint), "optional": optional}
    return {"kind": hint, "optional": optional}


def parse_size(text: str) -> int:
    """Bytes in a size such as `500M` or `1.5GB`. Units are powers of 1,024."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) *(?:([KMGT])I?)?(B?)", text.strip().upper())
    if not match or not (match[2] or match[3]) or float(match[1]) == 0:
        raise OptionError(f"--memory must be a size with its unit, such as 500M or 2G, not {quoted(text)}")
    return math.ceil(float(match[1]) * (1 << 10 * " KMGT".index(match[2] or " ")))


def check_encoding(name: str) -> None:
    try:
        b"\n\n\n\n".decode(name, "replace")
    except (LookupError, ValueError):
        raise OptionError(
            f"--encoding must name a text encoding, such as utf-8 or cp932, not {quoted(name)}"
        ) from None


class ThreadOptions(Options):
    threads: int | None = option(
        None, "Threads to use.", minimum=1, maximum=MAX_THREADS, shown_default="all usable processors"
    )


def whole_number(value: int | None, name: str) -> int | None:
    """Check a keyword argument that is None or at least 1, as the flag of that name is checked."""
    checked: int | None = Spec(name, None, "", int, optional=True, minimum=1).checked(value)
    return checked
