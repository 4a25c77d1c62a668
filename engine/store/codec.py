"""Frozen dataclasses to and from an .npz file: one JSON document, and an .npy member for each array.

The file never names a type. Reading follows the annotations of the type asked for and refuses what does
not fit them, so a file can only ever fill in data.
"""

import dataclasses
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

DOCUMENT = "value.json"
MAX_DOCUMENT_BYTES = 50_000_000
ReadArray = Callable[[str], NDArray[Any]]


def write_value(kind: Any, value: object, path: Path) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    document = json.dumps(encode(value, arrays))
    decode(kind, json.loads(document), arrays.__getitem__)  # never write what could not be read back
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(DOCUMENT, document)
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)


def read_value(kind: Any, path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        # Nothing inside may be larger than the file itself, whose size has been checked.
        members = archive.infolist()
        compressed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
        if compressed or sum(member.file_size for member in members) > path.stat().st_size:
            raise ValueError("the file holds more than its size allows")
        if archive.getinfo(DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
            raise ValueError("the document is too long")
        unread = set(archive.namelist())

        def read_array(name: str) -> NDArray[Any]:
            unread.remove(name)
            with archive.open(name) as member:
                array: NDArray[Any] = npy.read_array(member, allow_pickle=False)
                if member.read(1):  # reaching the end is what checks the CRC
                    raise ValueError("an array is shorter than its data")
            return array

        return decode(kind, json.loads(archive.read(DOCUMENT)), read_array)


def to_json(value: object) -> str:
    """For a value that holds no array."""
    return json.dumps(encode(value, {}))


def from_json(kind: Any, text: str | bytes) -> Any:
    no_arrays: dict[str, NDArray[Any]] = {}
    return decode(kind, json.loads(text), no_arrays.__getitem__)


def encode(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    if isinstance(value, np.ndarray):
        name = f"{len(arrays)}.npy"
        arrays[name] = value
        return {"array": name}
    if isinstance(value, np.generic):
        return value.item()
    if is_record(type(value)):
        return {name: encode(getattr(value, name), arrays) for name in field_types(value.__class__)}
    if isinstance(value, Mapping):
        return [[encode(key, arrays), encode(item, arrays)] for key, item in value.items()]
    if isinstance(value, tuple | list | frozenset):
        return [encode(item, arrays) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{type(value).__name__} is not plain data")


def decode(kind: Any, data: Any, read_array: ReadArray) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return decode_union(arguments, data, read_array)
    if origin is Literal and data in arguments:
        return data
    if origin is np.ndarray:
        array = read_array(data["array"])
        [wanted] = get_args(arguments[1])
        if array.dtype.kind in "biuf" and array.dtype.isnative and matches(array.dtype, wanted):
            return array
    elif is_record(kind) and isinstance(data, dict):
        # A field added since the file was written takes its default.
        types = field_types(kind)
        return kind(**{name: decode(types[name], item, read_array) for name, item in data.items()})
    elif origin in (dict, Mapping) and isinstance(data, list):
        return dict(decode(tuple[arguments], pair, read_array) for pair in data)  # type: ignore[valid-type]
    elif origin in (tuple, list, frozenset, Sequence) and isinstance(data, list):
        fixed = origin is tuple and arguments[-1] is not Ellipsis
        kinds = arguments if fixed else arguments[:1] * len(data)
        items = (decode(each, item, read_array) for each, item in zip(kinds, data, strict=True))
        return (tuple if origin is Sequence else origin)(items)
    elif type(data) is kind:
        return data
    elif kind is float and type(data) is int:
        return float(data)
    raise ValueError(f"expected {kind}")


def decode_union(options: tuple[Any, ...], data: Any, read_array: ReadArray) -> Any:
    if type(data) in options:
        return data
    *earlier, last = (option for option in options if option is not NoneType)
    for option in earlier:
        try:
            return decode(option, data, read_array)
        except (ValueError, TypeError, KeyError):
            continue
    return decode(last, data, read_array)


def matches(dtype: np.dtype[Any], wanted: Any) -> bool:
    scalar = get_origin(wanted) or wanted
    return scalar is Any or np.issubdtype(dtype, scalar)


def is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")


@cache
def field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    if dataclasses.is_dataclass(kind):
        return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}
    return hints
