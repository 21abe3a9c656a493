"""Sequences and images as the arrays that coders take. Input that could mean two things is an error."""

from collections.abc import Hashable, Iterable, Mapping, Set
from copy import copy
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Indices, is_listing, packed, whole_number
from .._util.units import plural
from . import _kernel
from .capabilities import capabilities
from .program import Program, Symbol, codes_with_arities

Object: TypeAlias = str | bytes | list[Any] | NDArray[Any]
"""A sequence or an image in the user's own symbols, reduced to a few container types."""

_MOST_CHANNELS = 7  # a longer last axis is more likely the width of a frame


@dataclass(frozen=True)
class ObjectKind:
    """What differs between sequences and images, wherever the rest of the package treats them alike."""

    name: str
    unit: str
    """What its size is counted in."""
    balanced_leaf: int
    """The default leaf of a balanced tree, along each axis."""
    chain_leaf: int
    """The default leaf of a chain, in symbols or rows."""


SEQUENCE = ObjectKind("sequence", "symbol", balanced_leaf=4, chain_leaf=16)
IMAGE = ObjectKind("image", "pixel", balanced_leaf=8, chain_leaf=8)


def kind_of(shape: tuple[int, ...]) -> ObjectKind:
    """The kind of an object, or of a tree, of this shape."""
    return SEQUENCE if len(shape) == 1 else IMAGE


def describe_shape(shape: tuple[int, ...]) -> str:
    """A tree's shape in words, such as "128 symbols" or "64×48 pixels", where the width comes first."""
    return plural(shape[0], "symbol") if len(shape) == 1 else f"{'×'.join(map(str, shape[::-1]))} pixels"


def number_symbols(rows: NDArray[Any]) -> Codes:
    """Each row's integers as 0, 1, … in order of first appearance, so that their names cannot matter."""
    codes = np.empty(rows.shape, np.int32)
    _kernel.number_symbols(packed(rows, np.int64), codes)  # wraps uint64, one to one
    return codes


@dataclass(frozen=True)
class Alphabet:
    """The user's symbol for each code, as a sequence of the user's own type."""

    symbols: Object

    @classmethod
    def of(cls, sequence: Object, codes: Codes) -> "Alphabet":
        # Codes are numbered by first appearance, so each first stands where the running maximum rises.
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        return cls(cls(sequence).decode(firsts))

    def decode(self, codes: Codes | Indices) -> Any:
        """The symbols of these codes, as a sequence of the user's type."""
        if isinstance(self.symbols, np.ndarray):
            return self.symbols[codes]
        decoded: list[Any] = [self.symbols[code] for code in codes.tolist()]
        if isinstance(self.symbols, str):
            return "".join(decoded)
        return bytes(decoded) if isinstance(self.symbols, bytes) else decoded

    def tokens(self) -> list[Hashable]:
        return list(self.symbols.tolist() if isinstance(self.symbols, np.ndarray) else self.symbols)


def as_object(x: object) -> Object:
    """One sequence or image as an `Object`, or the error that says why it is none."""
    # The usual arguments come first: all these checks would take a tenth of a short string's score.
    if (type(x) is np.ndarray and x.ndim == 1 and x.dtype.kind in "iub") or isinstance(x, (str, bytes)):
        return x
    if isinstance(x, bytearray):
        return bytes(x)
    if isinstance(x, tuple) and len(x) < 8 and len({isinstance(part, tuple) for part in x}) > 1:
        raise TypeError("nested tuples are too short as a sequence; for a tree, call cs.Program.from_sexprs")
    if isinstance(x, Symbol):
        raise TypeError("a node of a program is no sequence; put whole trees in a cs.Program")
    if isinstance(x, list | tuple | range):
        return copy(x) if isinstance(x, Program) else list(x)
    if not hasattr(x, "__array__"):
        raise TypeError(
            f"cannot take a {type(x).__name__} here; give a str, bytes, a list of tokens or an integer array"
        )
    array = _integer_array(x)
    if array.ndim == 2:  # a grid
        return array[:, :, None]
    if array.ndim not in (1, 3):
        raise ValueError(f"an array of shape {array.shape} is no sequence, grid or (H, W, C) image")
    if array.ndim == 3 and array.shape[2] > _MOST_CHANNELS:
        raise ValueError(
            f"an array of shape {array.shape} looks like a stack of frames; score them with "
            "cs.score(list(frames)), or if it is one image of so many channels, call cs.profiles(x[None])"
        )
    return array


def encode(x: Object, coder: object = None) -> Codes:
    """The array that a coder gets: a sequence's symbols as 0, 1, … by first appearance, or an image as it is.

    A coder with `original_symbols` gets a sequence's own integers, bytes or code points.
    """
    if isinstance(x, Program) and coder is not None and capabilities(coder).takes_arities:
        return codes_with_arities(x)
    if isinstance(x, list):
        _refuse_coder_of_programs(coder)
        if coder is None or not capabilities(coder).original_symbols:
            return _encode_tokens(x)
        x = _token_ids(x, coder)
    return encode_stack(as_integers(x)[None], coder)[0]  # type: ignore[no-any-return]


def as_integers(x: str | bytes | NDArray[Any]) -> NDArray[Any]:
    """A text's code points, the values of bytes, or an array as it is."""
    if isinstance(x, str):
        return np.frombuffer(x.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.frombuffer(x, np.uint8) if isinstance(x, bytes) else x


def encode_sequence(x: object, coder: object, caller: str) -> Codes:
    """`encode`, for a function that takes no images."""
    codes = encode(as_object(x), coder)
    if codes.ndim != 1:
        raise ValueError(f"{caller} takes a sequence, not an image")
    return codes


def as_batch(batch: object) -> NDArray[Any] | list[object]:
    """A stack of objects, or a list of things yet to be checked."""
    if type(batch) is list:
        return batch.copy()
    if isinstance(batch, str | bytes | bytearray | Program):
        raise TypeError(f"a batch cannot be one {type(batch).__name__}; pass a list, [x], or call cs.profile")
    if hasattr(batch, "__array__"):
        array = _array(batch)
        if array.ndim in (2, 4):
            return _integer_array(array)
        if array.shape == (0,):
            return []
        if array.ndim != 1 or array.dtype.kind not in "UTO":  # a column of texts is a list of them
            raise ValueError(
                f"an array of shape {array.shape} is not a batch: give (B, length) sequences or "
                "(B, H, W, C) images; for a stack of frames pass list(frames), and for one object [x]"
            )
        batch = array.tolist()
    if not isinstance(batch, Iterable) or isinstance(batch, Mapping | Set):
        raise TypeError(f"a batch is a list or an array of objects, not a {type(batch).__name__}")
    return list(batch)


def concatenate(parts: list[Any]) -> Object:
    """Sequences of one kind, end to end; or images, one above the other. Parts of one type keep it."""
    if len({shape_of(part)[1:] for part in parts}) > 1:
        raise ValueError("the parts cannot be put together; give sequences, or images of one width and depth")
    if len({getattr(part, "dtype", type(part)) for part in parts}) == 1 and not isinstance(parts[0], list):
        return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else parts[0][:0].join(parts)
    if len(shape_of(parts[0])) > 1:
        whole = np.concatenate(parts)
        # NumPy joins int64 and uint64 as floats.
        return np.concatenate([encode(part) for part in parts]) if whole.dtype.kind == "f" else whole
    if len({isinstance(part, str) for part in parts if not isinstance(part, list)}) > 1:
        raise TypeError("the parts mix text with bytes or arrays, so they share no symbol; give one kind")
    if programs := [part for part in parts if isinstance(part, Program)]:
        if len(programs) < len(parts):
            raise TypeError("the parts mix programs with other sequences; give one kind")
        return Program(chain.from_iterable(programs))
    # Through Python's integers, since NumPy would join int64 and uint64 as floats.
    return [s for part in parts for s in (part.tolist() if isinstance(part, np.ndarray) else part)]


def shape_of(x: Object) -> tuple[int, ...]:
    return x.shape if isinstance(x, np.ndarray) else (len(x),)


def tree_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The axes of an object that a tree cuts: all but an image's channels."""
    return shape[:2]


def checked_offsets(offsets: object) -> tuple[int, ...]:
    """The amounts by which a caller wants objects rotated."""
    if not is_listing(offsets):
        raise TypeError(f"offsets must be a list of whole numbers, such as [0, 1, 2, 3], not {offsets!r}")
    numbers = tuple(whole_number("an offset", offset, least=0) for offset in offsets)
    if not numbers or len(set(numbers)) < len(numbers):
        raise ValueError("offsets must hold one number or more, and none twice")
    return numbers


def rotated(stack: Codes, offset: int, coder: object = None) -> Codes:
    """Each encoded object, starting at `offset` and wrapping around. An image rotates on both axes."""
    if stack.ndim == 2:
        return encode_stack(np.roll(stack, -(offset % stack.shape[1]), axis=1), coder)
    return np.roll(stack, [-(offset % side) for side in stack.shape[1:3]], axis=(1, 2))


def _array(x: Any) -> NDArray[Any]:
    if hasattr(x, "detach"):  # a torch tensor, wherever it lives
        x = x.detach().cpu().numpy()
    if isinstance(x, np.ma.MaskedArray) and np.ma.getmaskarray(x).any():
        raise ValueError("the array has masked entries; fill or drop them first")
    return np.asarray(x)


def _integer_array(x: object) -> NDArray[Any]:
    array = _array(x)
    if array.dtype.kind in "iub":
        return array
    if not array.size:
        return array.astype(np.int64)
    remedy = "for tokens pass a list, x.tolist()"
    if array.dtype.kind in "fc":
        remedy = "call cs.quantize first" if array.ndim > 2 else "round or bin them first"
    raise TypeError(f"an array must hold integers, not {array.dtype}; {remedy}")


def encode_stack(stack: NDArray[Any], coder: object) -> Codes:
    """`encode` for each object of an array."""
    _refuse_coder_of_programs(coder)
    if stack.ndim == 2 and (coder is None or not capabilities(coder).original_symbols):
        return number_symbols(stack)
    if stack.size and not 0 <= int(stack.min()) <= int(stack.max()) < 2**31:
        if stack.ndim > 2 and coder is not None and capabilities(coder).any_colours:
            return np.unique(stack, return_inverse=True)[1].reshape(stack.shape).astype(np.int32, order="C")
        values = "token ids" if stack.ndim == 2 else "an image's intensities"
        raise ValueError(
            f"{values} count from 0 and stay below 2**31, but these span {stack.min()} to {stack.max()}"
        )
    return stack.astype(np.int32, order="C")


def _refuse_coder_of_programs(coder: object) -> None:
    if coder is not None and capabilities(coder).takes_arities:
        raise ValueError(
            f"{type(coder).__name__} takes only whole syntax trees (a cs.Program, or --unit tree), so no "
            "text, windows, offsets or shuffles; choose another coder, such as growth"
        )


def _token_ids(tokens: list[Any], coder: object) -> NDArray[Any]:
    for token in tokens:
        if not isinstance(token, int | np.integer):
            raise TypeError(
                f"{type(coder).__name__} takes your own token ids, but {token!r} is no whole number; "
                "give integers, bytes or a str"
            )
    return np.array(tokens, object)  # so that an id of any size reaches the check of its range


def _encode_tokens(tokens: list[Hashable]) -> Codes:
    numbers: dict[Hashable, int] = {}
    try:
        codes = [numbers.setdefault(token, len(numbers)) for token in tokens]
    except TypeError as error:
        raise TypeError(
            f"a sequence's tokens must be hashable ({error}); for a batch call cs.profiles or cs.score"
        ) from None
    # Counted over all tokens, since 1.0 hides behind an earlier 1 in the dictionary.
    kinds = set(map(type, tokens))
    for kind in kinds:
        if issubclass(kind, float | complex | np.inexact):
            raise TypeError("a sequence cannot hold floats or NaN; round or bin them to integers first")
        if kind.__module__ == "compstruct.io.records":
            raise TypeError(
                "records are not tokens; pass one record's sequence, as cs.read(path)[0].sequence"
            )
    if any(hasattr(kind, "detach") for kind in kinds | _kinds_in_tuples(numbers, kinds)):
        raise TypeError("tensors are not tokens, as equal ones hash differently; pass one whole tensor")
    return np.array(codes, np.int32)


def _kinds_in_tuples(tokens: Iterable[Any], kinds: set[type]) -> set[type]:
    """The types at any depth within those tokens that are tuples. `kinds` are the tokens' own."""
    found: set[type] = set()
    while any(issubclass(kind, tuple) for kind in kinds):
        tokens = [item for token in tokens if isinstance(token, tuple) for item in token]
        found |= (kinds := set(map(type, tokens)))
    return found
