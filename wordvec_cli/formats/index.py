"""The search index: a safetensors file of the arrays that `_shapes` lists."""

import json
from array import array
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.formats.tensors import Shapes, Sliceable, open_container, require_shapes, write_container
from wordvec_cli.streams import PathLike

KIND, FORMAT_VERSION = "index", 1
UNIT_LENGTH = 127  # A document's vector is stored as int8, at this length.


class Strings:
    """Strings packed end to end as UTF-8. Number n lies between `stops[n]` and `stops[n + 1]`."""

    def __init__(self, data: Any = None, stops: Any = None) -> None:
        self.data: Any = bytearray() if data is None else data
        self.stops: Any = array("q", [0]) if stops is None else stops

    def __len__(self) -> int:
        return len(self.stops) - 1

    def __getitem__(self, number: int) -> str:
        return bytes(self.data[self.stops[number] : self.stops[number + 1]]).decode(errors="replace")

    def extend(self, strings: Iterable[str]) -> "Strings":
        for string in strings:
            self.data += string.encode(errors="backslashreplace")
            self.stops.append(len(self.data))
        return self

    def find(self, string: str) -> int | None:
        """The number of the first equal string."""
        wanted = string.encode(errors="backslashreplace")
        numbers = np.flatnonzero(np.diff(self.stops) == len(wanted))
        for offset, byte in enumerate(wanted):
            numbers = numbers[self.data[self.stops[numbers] + offset] == byte]
        return int(numbers[0]) if len(numbers) else None

    def arrays(self, name: str) -> dict[str, Sliceable]:
        return {name: np.frombuffer(self.data, np.uint8), f"{name}_stops": np.asarray(self.stops)}


def _shapes(arrays: dict[str, AnyArray], meta: dict[str, Any]) -> Shapes:
    documents, terms, postings = meta["documents"], meta["terms"], arrays["postings_stops"][-1]
    forms = len(arrays["form_documents"])  # words that occur once, and share their stem with others
    shapes: Shapes = {
        "alphabetical": ("int32", (terms,)),  # the terms' numbers, in the order of their spelling
        "term_counts": ("int64", (terms,)),
        "term_vectors": ("float16", (len(arrays["term_vectors"]), meta["dim"])),  # weighted; none if rare
        "postings_stops": ("int64", (terms + 1,)),
        "postings": ("int32", (postings,)),  # for each term, the documents that have it
        "frequencies": ("uint8", (postings,)),  # and how often, up to 255
        "form_documents": ("int64", (forms,)),  # where each of `forms` is
        "lengths": ("int32", (documents,)),
        "vectors": ("int8", (documents, meta["dim"])),
    }
    # `ids` is empty if the documents are numbered. `cells` has the columns of one document after another.
    strings = {"terms": terms, "texts": documents, "cells": documents * len(meta["columns"])}
    strings |= {"forms": forms, "ids": documents if len(arrays["ids"]) else 0}
    for name, count in strings.items():
        shapes[f"{name}_stops"] = ("int64", (count + 1,))
        shapes[name] = ("uint8", (arrays[f"{name}_stops"][-1],))
    return shapes


def write_index(path: PathLike, arrays: Mapping[str, Sliceable], meta: Mapping[str, Any]) -> None:
    write_container(path, KIND, FORMAT_VERSION, arrays, meta=json.dumps(meta, sort_keys=True))


def read_index(path: PathLike) -> tuple[dict[str, AnyArray], dict[str, Any]]:
    """Map an index into memory, and return its arrays and its metadata."""
    with open_container(path, KIND, FORMAT_VERSION) as (arrays, meta):
        require_shapes(arrays, _shapes(arrays, meta))
    return arrays, meta
