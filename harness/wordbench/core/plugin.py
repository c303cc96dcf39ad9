"""A plugin is a frozen dataclass whose fields are its parameters."""

import dataclasses
import functools
import inspect
import math
import os
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import msgspec

from wordbench.core.errors import InputError, unknown_name

Value = TypeVar("Value")


def parameter(
    default: Value,
    help: str,
    *,
    minimum: float | None = None,
    above: float | None = None,
    maximum: float | None = None,
) -> Value:
    """A dataclass field with a line of help and, for a number, its range."""
    bounds = {"ge": minimum, "gt": above, "le": maximum}
    metadata = {"help": help, "bounds": {name: bound for name, bound in bounds.items() if bound is not None}}
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Plugin:
    """The base of embedders and tasks. Raise `version` when the same parameters come to give other results."""

    version: ClassVar[int] = 1
    argument: ClassVar[str | None] = None  # the parameter that may be given without its name, as in `hf:MODEL`

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(type(self), field, getattr(self, field.name)))

    @classmethod
    def create(cls, parameters: Mapping[str, Any]) -> Self:
        """An instance from names and values as users write them, in text or TOML."""
        fields = {field.name: field for field in dataclasses.fields(cls) if field.init}
        values = {name.replace("-", "_"): value for name, value in parameters.items()}
        for name in values.keys() - fields.keys():
            raise unknown_name(f"{cls.__name__} parameter", name, fields)
        for name, field in fields.items():
            if name not in values and field.default is field.default_factory is dataclasses.MISSING:
                raise InputError(f"{cls.__name__} needs the parameter {name!r}.")
        return cls(**values)

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, as plain data."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: msgspec.to_builtins(value, enc_hook=_plain) for name, value in values.items()}

    @property
    def changed_parameters(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        defaults = {field.name: field.default for field in dataclasses.fields(self)}
        return {name: value for name, value in self.parameters.items() if getattr(self, name) != defaults[name]}

    @classmethod
    def summary(cls) -> str:
        return (inspect.getdoc(cls) or "").partition("\n")[0]

    @classmethod
    def describe_parameters(cls) -> list[tuple[str, str, str]]:
        """The name, default and help of each parameter."""
        rows = []
        for field in dataclasses.fields(cls):
            kind = _types(cls)[field.name]
            choices = f" ({', '.join(map(str, typing.get_args(kind)))})" if typing.get_origin(kind) is Literal else ""
            default = "" if field.default is dataclasses.MISSING else format_value(field.default)
            rows.append((field.name, default, field.metadata.get("help", "") + choices))
        return rows


def format_value(value: object) -> str:
    """A parameter's value as it is written on the command line."""
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"A parameter must be a number, text or a list of them, and {type(value).__name__} is not.")


_types: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def _checked(plugin: type, field: dataclasses.Field[Any], value: object) -> object:
    kind = _types(plugin)[field.name]
    choices = typing.get_args(kind) if typing.get_origin(kind) is Literal else ()
    if isinstance(value, str) and choices:
        value = value.lower()
    elif isinstance(value, str) and type(None) in typing.get_args(kind) and value.lower() == "none":
        value = None
    elif isinstance(value, str) and kind is float and value.startswith("."):
        value = "0" + value
    elif isinstance(value, os.PathLike) or hasattr(value, "tolist"):
        value = _plain(value)
    if value is not None and (bounds := field.metadata.get("bounds")):
        number = next((option for option in typing.get_args(kind) if option in (int, float)), kind)
        kind = Annotated[number, msgspec.Meta(**bounds)]
    try:
        value = msgspec.convert(value, kind, strict=False, dec_hook=lambda wanted, given: wanted(given))
    except msgspec.ValidationError as error:
        reason = f"Choose from {', '.join(map(str, choices))}" if choices else str(error)
        raise InputError(f"{plugin.__name__} cannot take {field.name}={value!r}. {reason}.") from None
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{plugin.__name__} cannot take {field.name}={value!r}. Give a finite number.")
    return value
