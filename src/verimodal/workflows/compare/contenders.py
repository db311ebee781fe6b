"""The models of a comparison, from names such as `bert+tune_text=2` or `mine.py:Ngrams`."""

import hashlib
import inspect
import re
import runpy
import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import PositiveInt

from verimodal.core.errors import InputError
from verimodal.core.settings import Settings
from verimodal.models import catalog
from verimodal.models.base import Learner
from verimodal.workflows.compare.options import CompareOptions

Spec = str | type[Learner[Any]]


class _Repeats(Settings):
    seeds: PositiveInt


@dataclass(frozen=True)
class Contender:
    name: str
    build: Callable[[], Learner[Any]]
    named: Mapping[str, Any]
    """The settings that the user or the suite gave."""
    changes: Mapping[str, Any]
    """Those of them that its name does not show."""
    seeds: int
    identity: str
    """Changes with whatever shapes the model, so that a stored run is never taken for another's."""


def contenders(
    specs: Sequence[Spec], options: CompareOptions, seeds: int, preset: Mapping[str, Any]
) -> list[Contender]:
    """`preset` gives way to the options' settings, and those to a model's own `+NAME=VALUE`."""
    found = [_contender(spec, options, seeds, preset) for spec in specs]
    names = [*(one.name for one in found), *options.predictions]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two models are named '{repeated}'. Name each once.")
    known = {name for one in found for name in type(one.build().settings).model_fields}
    if unknown := sorted(options.settings.keys() - known):
        raise InputError(
            f"None of these models has the setting '{unknown[0]}'. "
            f"Choose from: {', '.join(sorted(known))}."
        )
    return found


def describe_changes(entrants: Sequence[Contender]) -> list[str]:
    models, changes = defaultdict(list), defaultdict(list)
    for entrant in entrants:
        for name, value in entrant.changes.items():
            models[f"{name}={value}"].append(entrant.name)
    for change, names in models.items():
        others = [one.name for one in entrants if one.name not in names]
        most = "all but " + ", ".join(others) if others else "all"
        changes[most if len(others) < len(names) else ", ".join(names)].append(change)
    return [f"Set for {names}: {', '.join(listed)}." for names, listed in changes.items()]


def _contender(
    spec: Spec, options: CompareOptions, seeds: int, preset: Mapping[str, Any]
) -> Contender:
    source, own = _parts(spec) if isinstance(spec, str) else (spec, {})
    seeds = _Repeats.parse({"seeds": own.pop("seeds", seeds)}).seeds
    family: Callable[[Any], Learner[Any]]
    if isinstance(source, str) and ":" not in source:
        entry = catalog.find(source)
        family, code = entry.family_class(), entry.family
        settings_class, row = entry.settings_class, entry.options
    else:
        family = custom = _own_class(source)
        source, code = custom.__name__, _source_code(custom)
        settings_class, row = custom.settings_class, {}
    fields = settings_class.model_fields
    changes = {k: value for k, value in preset.items() if k in fields and k not in row}
    changes |= {k: value for k, value in options.settings.items() if k in fields} | own
    for name, value in settings_class.parse({**row, **changes}):
        if isinstance(value, str) and value in options.replace_encoders:
            changes[name] = options.replace_encoders[value]
    settings = settings_class.parse({**row, **changes})
    return Contender(
        name="+".join([source, *(f"{name}={value}" for name, value in own.items())]),
        build=lambda: family(settings),
        named=changes,
        changes={name: value for name, value in changes.items() if name not in own},
        seeds=seeds,
        identity=" ".join([code, settings.model_dump_json(), *_file_hashes(settings)]),
    )


def base_name(spec: str) -> str:
    return _parts(spec)[0]


def _parts(spec: str) -> tuple[str, dict[str, Any]]:
    source, *changes = re.split(r"\+(?=\w+=)", spec.strip())
    return source, dict(change.split("=", 1) for change in changes)


def _own_class(source: Spec) -> type[Learner[Any]]:
    """Only `compare` runs code by name, and only that which its user has named."""
    found: Any = source
    if isinstance(source, str):
        place, _, name = source.rpartition(":")
        if place.endswith(".py"):
            if not Path(place).is_file():
                raise InputError(f"There is no file {place} for the model '{source}'.")
            found = runpy.run_path(place).get(name)
        else:
            try:
                found = resolve_name(source)
            except (ImportError, AttributeError, ValueError) as error:
                raise InputError(f"Cannot import the model '{source}': {error}.") from None
    if not (inspect.isclass(found) and issubclass(found, Learner)) or inspect.isabstract(found):
        raise InputError(
            f"'{source}' is not a model. Name a class that derives from verimodal.models.base."
            "Learner and has `features`, `fit` and `score`."
        )
    return found


def _source_code(custom: type) -> str:
    """The hash of the files that its methods are in. Without any, no stored run is reused."""
    own = [one for one in custom.__mro__ if not one.__module__.startswith("verimodal.")]
    methods = [value for one in own for value in vars(one).values() if inspect.isfunction(value)]
    files = sorted({method.__code__.co_filename for method in methods})
    with suppress(OSError):
        return " ".join([custom.__qualname__, *(_hash(Path(file)) for file in files)])
    return uuid.uuid4().hex


def _file_hashes(settings: Settings) -> list[str]:
    paths = (Path(value).expanduser() for _, value in settings if isinstance(value, str | Path))
    return [_hash(path) for path in paths if path.is_file()]


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
