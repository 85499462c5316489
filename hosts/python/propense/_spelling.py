"""How the library's messages name a setting: as the argument that sets it here."""

from __future__ import annotations

import ctypes

_OF_DATA = (
    "prevalence label_frequency design by text class_features propensity_features id truth "
    "verified verified_probability known weight group strata cluster positives value cost "
    "ignore show keep label_per"
)
_ARGUMENTS = {
    **{f"data.{name}": name for name in _OF_DATA.split()},
    **{
        name: name
        for name in (
            "method",
            "labels",
            "report",
            "max_rows",
            "rows",
            "goal",
            "recall",
            "budget",
            "second_look",
        )
    },
    "data.label": "y",
    "data.positive": "pos_label",
    "propensity_model": "propensity",
    "seed": "random_state",
    "threads": "n_jobs",
}


def spelled(key: str, value: str) -> str:
    is_bare = value.lstrip("-").replace(".", "", 1).isdecimal()
    shown = value if is_bare else {"true": "True", "false": "False"}.get(value, f"'{value}'")
    if key in _ARGUMENTS:
        return f"{_ARGUMENTS[key]}={shown if value else ''}"
    return f"settings={{'{key}': {shown if value else '...'}}}"


@ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t
)  # type: ignore[untyped-decorator]
def spell(_closure: int, key: bytes, value: bytes, out: int, capacity: int) -> None:
    text = spelled(key.decode(), value.decode(errors="replace")).encode()[: capacity - 1] + b"\0"
    ctypes.memmove(out, text, len(text))
