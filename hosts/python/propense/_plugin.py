"""Python components as a plugin: the structs that a shared library would export."""

from __future__ import annotations

import ctypes
import functools
import itertools
import json
import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import _abi
from ._calls import Calls
from ._components import (
    Component,
    Declared,
    PropensityEstimator,
    Trainable,
    names_in,
    parameters_of,
    summary_of,
)
from ._context import Context
from ._entry_points import entry_of
from ._installed import Found, failure, installed
from ._instance import Instance

# The host knows an instance by its number.
_instances: dict[int, Instance] = {}
_numbers = itertools.count(1)


@dataclass(eq=False)
class PythonComponents:
    """The part of a model that is no model file's. Pickles name this class."""

    prototypes: dict[str, Component] = field(default_factory=dict)  # unfitted, by name
    saved: list[Component] = field(default_factory=list)  # fitted


def _entry(method: Callable[..., None]) -> Callable[..., int]:
    def call(number: int, *arguments: object) -> int:
        instance = _instances[number]
        context = instance.context
        body = functools.partial(method, instance, *arguments)
        return context._calls.guard(context._host, context._node, body)

    return call


def _destroy(number: int) -> None:
    _instances.pop(number).context._close()


_FUNCTIONS = {
    "destroy": _abi.Destroy(_destroy),
    "fit": _abi.Fit(_entry(Instance.fit)),
    "predict": _abi.Predict(_entry(Instance.predict)),
    "out_of_sample": _abi.OutOfSample(_entry(Instance.out_of_sample)),
    "state": _abi.State(_entry(Instance.state)),
    "generate": _abi.Generate(_entry(Instance.generate)),
    "fit_corrector": _abi.FitCorrector(_entry(Instance.fit_corrector)),
    "correct": _abi.Correct(_entry(Instance.correct)),
    "choose": _abi.Choose(_entry(Instance.choose)),
}


def _capabilities_of(component: Component) -> list[str]:
    """Those that it declares, and one for each optional method that it defines."""
    found = list(names_in(component.capabilities, f"{type(component).__name__}.capabilities"))
    for base, name in ((Trainable, "out_of_sample"), (PropensityEstimator, "class_posterior")):
        inherited = getattr(base, name)
        if isinstance(component, base) and getattr(type(component), name) is not inherited:
            found.append(name)
    return list(dict.fromkeys(found))


def _described(name: str, declared: Declared, value: object) -> _abi.Parameter:
    bounds = declared.bounds
    return _abi.Parameter(
        name=name.encode(),
        help=declared.help.encode(),
        type=declared.type,
        default_value=json.dumps(value, ensure_ascii=False).encode(),
        bounds=sum(_abi.BOUNDS[bound] for bound in bounds),
        minimum=bounds.get("at_least", bounds.get("above", 0)),
        maximum=bounds.get("at_most", bounds.get("below", 0)),
        words=_abi.text_list(declared.words),
        child_kind=declared.child_kind.encode(),
        child_needs=_abi.text_list(declared.child_needs),
    )


class Plugins:
    """A plugin for each component. It must outlive all that the host makes from them.

    Without `components`, every state is saved as for a file. `on_save` may replace each component
    that is saved for a pickle, and `revision` stands for a component's code.
    """

    def __init__(
        self,
        components: PythonComponents | None = None,
        *,
        on_save: Callable[[Component], Component] = lambda component: component,
        revision: Callable[[Component], str] = lambda _: "unknown",
    ) -> None:
        self.components, self.calls = components, Calls()
        saved = components.saved if components else None
        self._create = functools.partial(_create, self.calls, saved, on_save)
        self._offers: dict[Found, _abi.Offer] = {}
        given = []
        for name, prototype in (components.prototypes if components else {}).items():
            entry = entry_of(type(prototype))
            package = entry[0].package if entry else ""
            given.append(Found(name, prototype, f"<Python: {name}>", package, revision(prototype)))
        self.given = _abi.struct_list(_abi.Offer, map(self._offer_of, given))
        # A bound method would keep this alive, and with it the session's threads.
        supply = weakref.WeakMethod(self._supply)
        self.supplier = _abi.Supplier(lambda _, wanted: (own := supply()) and own(wanted))

    def _supply(self, wanted: bytes | None) -> int:
        offers = []
        try:
            for found in installed(None if wanted is None else wanted.decode(errors="replace")):
                try:
                    offers.append(self._offer_of(found))
                except Exception as error:
                    offers.append(self._offer_of(failure(found.path, error)))
        except BaseException as error:  # the library would take whatever came back for an address
            offers.append(self._offer_of(failure("the installed packages", error)))
        self._supplied = _abi.struct_list(_abi.Offer, offers)
        return ctypes.addressof(self._supplied)

    def _offer_of(self, found: Found) -> _abi.Offer:
        key = found._replace(prototype=None)
        if key not in self._offers:
            texts = ("path", "package", "revision", "problem")
            offer = _abi.Offer(**{text: os.fsencode(getattr(found, text)) for text in texts})
            if found.prototype is not None:
                offer.plugin = ctypes.pointer(self._plugin_of(found.name, found.prototype))
            self._offers[key] = offer
        return self._offers[key]

    def _plugin_of(self, name: str, prototype: Component) -> _abi.Plugin:
        prototype._prepare()
        parameters = [
            _described(key, declared, getattr(prototype, key))
            for key, declared in parameters_of(prototype).items()
        ]
        component = _abi.Component(
            kind=prototype._kind.encode(),
            name=name.encode(),
            summary=summary_of(prototype).encode(),
            assumption=prototype.assumption.encode(),
            citation=prototype.citation.encode(),
            capabilities=_abi.text_list(_capabilities_of(prototype)),
            parameters=_abi.struct_list(_abi.Parameter, parameters),
            create=_abi.Create(functools.partial(self._create, prototype)),
            **_FUNCTIONS,
        )
        components = _abi.struct_list(_abi.Component, [component])
        return _abi.Plugin(abi_version=_abi.VERSION, components=components)


def _create(
    calls: Calls,
    saved: list[Component] | None,
    on_save: Callable[[Component], Component],
    prototype: Component,
    host: Any,
    node: int,
    result: Any,
) -> int:
    instance = Instance(Context(host.contents, node, calls), saved, on_save)
    status = calls.guard(host.contents, node, functools.partial(instance.create, prototype))
    if status == _abi.OK:
        result[0] = number = next(_numbers)
        _instances[number] = instance
    else:
        instance.context._close()  # the host destroys only what was created
    return status
