"""The structs of abi.h and api.h that hold Python's code, and the arrays that pass through them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

VERSION = 1
OK, FAILED, BAD_INPUT, CANCELLED = range(4)
BOOLEAN, INTEGER, NUMBER, WORD, CHILD, CHILD_LIST, TEXT, TEXT_LIST = range(8)
BOUNDS = {"at_least": 1, "above": 2, "at_most": 4, "below": 8}
_DENSE, _SPARSE_ROWS = 0, 1

_Status = c_int32
_Node = _Archive = _Instance = _Address = c_void_p


class Sized(ctypes.Structure):
    """Every struct begins with its own size."""

    _fields_: ClassVar[Any] = (("size", c_uint64),)

    def __init__(self, *in_order: object, **members: object) -> None:
        super().__init__(ctypes.sizeof(self), *in_order, **members)


class Matrix(Sized):
    _fields_ = (
        ("layout", c_int64),
        ("rows", c_int64),
        ("columns", c_int64),
        ("values", _Address),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
        ("row_starts", _Address),
        ("column_indices", _Address),
    )


class ColumnInfo(Sized):
    _fields_ = (("name", c_char_p), ("source", c_char_p), ("type", c_char_p), ("level", c_char_p))


class FitInput(Sized):
    _fields_ = (
        ("x", POINTER(Matrix)),
        ("target", _Address),
        ("weight", _Address),
        ("propensity", _Address),
        ("verified", _Address),
        ("class_columns", _Address),
        ("class_column_count", c_int64),
        ("propensity_columns", _Address),
        ("propensity_column_count", c_int64),
        ("prevalence", c_double),
        ("label_frequency", c_double),
        ("warm_start", c_int64),
        ("step_limit", c_int64),
        ("group", _Address),
        ("column_info", _Address),
    )


class ScoredRows(Sized):
    _fields_ = (
        ("x", POINTER(Matrix)),
        ("p_hidden", _Address),
        ("p_label", _Address),
        ("p_positive", _Address),
    )


class CorrectorInput(Sized):
    _fields_ = (
        ("rows", POINTER(ScoredRows)),
        ("goal", c_char_p),
        ("label", _Address),
        ("weight", _Address),
        ("answer", _Address),
        ("answer_weight", _Address),
        ("group", _Address),
        ("is_sample", c_int64),
        ("column_info", _Address),
    )


class ChooserInput(Sized):
    _fields_ = (
        ("x", POINTER(Matrix)),
        ("goal", c_char_p),
        ("p_hidden", _Address),
        ("count", _Address),
        ("value", _Address),
        ("cost", _Address),
        ("price", _Address),
        ("budget", c_double),
        ("groups", _Address),
        ("grouping_count", c_int64),
        ("column_info", _Address),
    )


class Parameter(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("type", c_int64),
        ("default_value", c_char_p),
        ("bounds", c_int64),
        ("minimum", c_double),
        ("maximum", c_double),
        ("words", POINTER(c_char_p)),
        ("child_kind", c_char_p),
        ("child_needs", POINTER(c_char_p)),
    )


class Value(Sized):
    _fields_ = (
        ("word", c_char_p),
        ("integer", c_int64),
        ("number", c_double),
        ("texts", POINTER(c_char_p)),
    )


class Host(Sized):
    _fields_ = (
        ("last_error", CFUNCTYPE(c_char_p)),
        ("set_error", CFUNCTYPE(None, c_char_p)),
        ("parameter", CFUNCTYPE(POINTER(Value), _Node, c_char_p)),
        ("seed", CFUNCTYPE(c_uint64, _Node, c_char_p, c_uint64)),
        ("parallel_for", _Address),
        ("progress", CFUNCTYPE(_Status, _Node, c_int64, c_int64)),
        ("require_memory", _Address),
        ("warn", CFUNCTYPE(_Status, _Node, c_char_p)),
        ("report_text", CFUNCTYPE(_Status, _Node, c_char_p, c_char_p)),
        ("report_number", CFUNCTYPE(_Status, _Node, c_char_p, c_double)),
        ("report_numbers", CFUNCTYPE(_Status, _Node, c_char_p, _Address, c_int64)),
        ("spawn", CFUNCTYPE(_Status, _Node, c_char_p, c_int64, c_uint64, POINTER(_Node))),
        ("release", CFUNCTYPE(None, _Node)),
        ("name", CFUNCTYPE(c_char_p, _Node)),
        ("can", CFUNCTYPE(c_int64, _Node, c_char_p)),
        ("fit", CFUNCTYPE(_Status, _Node, POINTER(FitInput))),
        ("predict", CFUNCTYPE(_Status, _Node, c_char_p, POINTER(Matrix), _Address)),
        ("out_of_sample", CFUNCTYPE(_Status, _Node, POINTER(FitInput), _Address)),
        ("result", CFUNCTYPE(_Address, _Node, c_char_p, POINTER(c_int64))),
        ("is_loading", CFUNCTYPE(c_int64, _Archive)),
        ("holds", CFUNCTYPE(c_int64, _Archive, c_char_p)),
        ("save_array", CFUNCTYPE(_Status, _Archive, c_char_p, _Address, c_int64, c_int64)),
        (
            "load_array",
            CFUNCTYPE(
                _Status, _Archive, c_char_p, POINTER(_Address), POINTER(c_int64), POINTER(c_int64)
            ),
        ),
        ("save_child", CFUNCTYPE(_Status, _Archive, c_char_p, _Node)),
        ("load_child", CFUNCTYPE(_Status, _Archive, c_char_p, POINTER(_Node))),
        ("put", CFUNCTYPE(_Status, _Address, c_char_p, POINTER(Matrix))),
        ("folds", CFUNCTYPE(_Status, _Node, POINTER(FitInput), c_int64, _Address)),
    )


Create = CFUNCTYPE(_Status, POINTER(Host), _Node, POINTER(_Instance))
Destroy = CFUNCTYPE(None, _Instance)
Fit = CFUNCTYPE(_Status, _Instance, POINTER(FitInput))
Predict = CFUNCTYPE(_Status, _Instance, c_char_p, POINTER(Matrix), _Address)
OutOfSample = Generate = CFUNCTYPE(_Status, _Instance, POINTER(FitInput), _Address)
State = CFUNCTYPE(_Status, _Instance, _Archive)
FitCorrector = CFUNCTYPE(_Status, _Instance, POINTER(CorrectorInput))
Correct = CFUNCTYPE(_Status, _Instance, POINTER(ScoredRows), _Address)
Choose = CFUNCTYPE(_Status, _Instance, POINTER(ChooserInput), _Address)


class Component(Sized):
    _fields_ = (
        ("kind", c_char_p),
        ("name", c_char_p),
        ("summary", c_char_p),
        ("assumption", c_char_p),
        ("citation", c_char_p),
        ("capabilities", POINTER(c_char_p)),
        ("parameters", POINTER(POINTER(Parameter))),
        ("create", Create),
        ("destroy", Destroy),
        ("fit", Fit),
        ("predict", Predict),
        ("out_of_sample", OutOfSample),
        ("state", State),
        ("generate", Generate),
        ("predict_both", _Address),
        ("fit_corrector", FitCorrector),
        ("correct", Correct),
        ("choose", Choose),
    )


class Plugin(Sized):
    _fields_ = (("abi_version", c_uint64), ("components", POINTER(POINTER(Component))))


class Offer(Sized):
    _fields_ = (
        ("plugin", POINTER(Plugin)),
        ("path", c_char_p),
        ("package", c_char_p),
        ("revision", c_char_p),
        ("problem", c_char_p),
    )


Supplier = CFUNCTYPE(_Address, _Address, c_char_p)
Measure = CFUNCTYPE(_Address, _Address, _Address, POINTER(c_double))


class Metric(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("meaning", c_char_p),
        ("revision", c_char_p),
        ("higher_is_better", c_int64),
        ("needs_classes", c_int64),
        ("measure", Measure),
        ("closure", _Address),
    )


def text_list(texts: Iterable[str]) -> Any:
    """A list that ends in NULL, as are those of `struct_list`."""
    encoded = [text.encode() for text in texts]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def struct_list(kind: type[ctypes.Structure], structs: Iterable[ctypes.Structure]) -> Any:
    pointers = [ctypes.pointer(struct) for struct in structs]
    return (POINTER(kind) * (len(pointers) + 1))(*pointers)


def array_at(
    address: int,
    shape: tuple[int, ...],
    dtype: DTypeLike = np.float64,
    strides: tuple[int, ...] | None = None,
    owner: object = None,
) -> NDArray[Any]:
    """The host's own memory. Without its `owner` it is only lent: copy it before it is kept."""
    if 0 in shape:
        return np.empty(shape, dtype)
    layout = {"shape": shape, "strides": strides, "typestr": np.dtype(dtype).str}
    interface = {**layout, "data": (address, False), "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def copy_of_matrix(x: Matrix) -> Any:
    shape = x.rows, x.columns
    if x.layout == _DENSE:
        return array_at(x.values, shape, strides=(8 * x.row_stride, 8 * x.column_stride)).copy()
    starts = array_at(x.row_starts, (x.rows + 1,), np.int64)
    first, end = int(starts[0]), int(starts[-1])
    # Many of scikit-learn's models take no other indices than those of 32 bits.
    index = np.int32 if max(end, *shape) < 2**31 else np.int64
    values = array_at(x.values, (end,))[first:].copy()
    columns = array_at(x.column_indices, (end,), np.int64)[first:].astype(index)
    return sparse.csr_array((values, columns, (starts - first).astype(index)), shape=shape)


def view_of_matrix(x: Any) -> Matrix:
    """Keeps `x` alive, which is a two-dimensional array or a CSR matrix of doubles."""
    view = Matrix(layout=_DENSE, rows=x.shape[0], columns=x.shape[1])
    if sparse.issparse(x):
        x = x.copy() if not x.has_canonical_format else x
        x.check_format()
        x.sum_duplicates()
        values = np.ascontiguousarray(x.data)
        indices = [np.ascontiguousarray(part, np.int64) for part in (x.indptr, x.indices)]
        view.layout = _SPARSE_ROWS
        view.row_starts, view.column_indices = (part.ctypes.data for part in indices)
    else:
        values, indices = np.require(x, requirements=["ALIGNED"]), []
        view.row_stride, view.column_stride = (step // values.itemsize for step in values.strides)
    view.values = values.ctypes.data
    view.borrowed = values, indices
    return view
