"""The arguments that set keys of the pipeline, by which the library's messages then name those."""

from __future__ import annotations

import ctypes

# Each sets the key of its name under `data`.
OF_THE_DATA = ("prevalence", "label_frequency", "design", "label_per")
OF_COLUMNS = ("by", "text", "ignore", "show", "keep", "class_features", "propensity_features")
_OF_THE_STUDY = ("id", "weight", "group", "strata", "cluster", "value", "cost")
ROLES = (*_OF_THE_STUDY, "verified", "verified_probability", "known")

_OF_A_DRAW = ("rows", "goal", "recall", "budget", "second_look")
_ARGUMENTS = {
    **{f"data.{name}": name for name in (*OF_THE_DATA, *OF_COLUMNS, *ROLES, "truth", "positives")},
    **{name: name for name in ("method", "labels", "report", "max_rows", *_OF_A_DRAW)},
    "data.label": "y",
    "data.positive": "pos_label",
    "propensity_model": "propensity",
    "seed": "random_state",
    "threads": "n_jobs",
}


def spelled(key: str, value: str) -> str:
    is_bare = value.lstrip("-").replace(".", "", 1).isdecimal()
    shown = value if is_bare else {"true": "True", "false": "False"}.get(value, repr(value))
    if key in _ARGUMENTS:
        return f"{_ARGUMENTS[key]}={shown if value else ''}"
    return f"settings={{'{key}': {shown if value else '...'}}}"


@ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t
)  # type: ignore[untyped-decorator]
def spell(_closure: int, key: bytes, value: bytes, out: int, capacity: int) -> None:
    text = spelled(key.decode(), value.decode(errors="replace")).encode()[: capacity - 1] + b"\0"
    ctypes.memmove(out, text, len(text))
