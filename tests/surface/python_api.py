"""The functions and classes of the Python package.

A key of `**options: Unpack[...]` is recorded like a keyword-only parameter, since it is passed in the same way.
"""

import dataclasses
import importlib
import inspect
import sys
import types
import typing
from typing import Literal, Union, Unpack, get_args, get_origin, get_type_hints
from unittest import mock

import numpy.typing

MODULES = ["pellicle", "pellicle.compat"]
MODULES += ["pellicle.compat.snaphu", "pellicle.compat.snaphu.io"]


def import_modules():
    """With NumPy's type aliases as plain names, since what they expand to changes between its versions."""
    assert "pellicle" not in sys.modules, "run this test in a process of its own"
    names = ["ArrayLike", "DTypeLike", "NDArray"]
    members = {"__class_getitem__": lambda alias, _: alias}
    aliases = {name: type(name, (), members) for name in names}
    with mock.patch.multiple(numpy.typing, **aliases):
        return [importlib.import_module(name) for name in MODULES]


def alternatives(hint):
    """Each member of a union or of a `Literal`, so that a wider type only adds facts."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in [Union, types.UnionType]:
        return [name for one in arguments for name in alternatives(one)]
    if origin is Literal:
        return [repr(value) for value in arguments]
    if origin:
        inner = (" | ".join(sorted(alternatives(one))) for one in arguments)
        return [f"{origin.__name__}[{', '.join(inner)}]"]
    return ["None" if hint is types.NoneType else getattr(hint, "__name__", str(hint))]


def typed(name, hint):
    yield name
    yield from (f"{name}  type {one}" for one in alternatives(hint))


def function_facts(function):
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(parameters, 1):
        name, hint = (
            f"parameter {parameter.name}",
            hints.get(parameter.name, typing.Any),
        )
        if get_origin(hint) is Unpack:
            for key, value in get_type_hints(get_args(hint)[0]).items():
                yield from typed(f"parameter {key}", value)
            continue
        yield from typed(name, hint)
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name}  position {position}"
        if parameter.default is not parameter.empty:
            yield f"{name}  default {parameter.default!r}"
    yield from (f"returns {one}" for one in alternatives(hints.get("return")))


def class_facts(kind):
    yield from (f"base {base.__name__}" for base in kind.__mro__[1:-1])
    for name, hint in get_type_hints(kind).items():
        if not name.startswith("_"):
            yield from typed(f"field {name}", hint)
    if dataclasses.is_dataclass(kind):
        for position, field in enumerate(dataclasses.fields(kind), 1):
            if field.default is dataclasses.MISSING and not field.kw_only:
                yield f"field {field.name}  position {position}"
    for name, member in vars(kind).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            yield from (f"method {name}  {fact}" for fact in function_facts(member))


def facts():
    for module in import_modules():
        for name in module.__all__:
            path, item = f"{module.__name__}.{name}", getattr(module, name)
            yield path
            if inspect.isclass(item):
                yield from (f"{path}  {fact}" for fact in class_facts(item))
            elif callable(item):
                yield from (f"{path}  {fact}" for fact in function_facts(item))
