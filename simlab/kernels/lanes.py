"""A vector of eight doubles, for compiled kernels.

On a 20 x 20 matrix LAPACK spends more time being called than computing. A kernel written with
`Lanes` works on eight such problems at once, one in each lane. Lanes never mix, so a problem's
result does not depend on its neighbours. Inside a `kernel`, lanes support + - * / and the functions
below; a buffer from `zeros` is indexed by vector, and `buffer[i * WIDTH + lane]` is one number.
"""

import ctypes
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from simlab.core.data import Array

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(32), 2 * WIDTH)
_SINGLES = ir.VectorType(ir.FloatType(), 2 * WIDTH)


class Lanes(types.Type):  # type: ignore[misc]
    """The numba type of WIDTH doubles in one register."""


_LANES = Lanes("lanes")
extending.register_model(Lanes)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VECTOR)
)


def _instruction(result: Any, emit: Callable[..., Any], typer: Callable[..., Any]) -> Any:
    """An intrinsic. `typer` gives the types that the arguments are cast to."""

    def define(context: Any, *given: Any) -> Any:
        if emit not in (_prefetch, _gather) and not all(map(_is_readable, given)):
            return None  # numba then refuses to compile the caller

        def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                target.make_array(kind)(target, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return emit(builder, *values)

        return result(*typer(*given)), generate

    arities = {
        0: lambda context: define(context),
        1: lambda context, a: define(context, a),
        2: lambda context, a, b: define(context, a, b),
        3: lambda context, a, b, c: define(context, a, b, c),
        4: lambda context, a, b, c, d: define(context, a, b, c, d),
        5: lambda context, a, b, c, d, e: define(context, a, b, c, d, e),
    }
    return extending.intrinsic(arities[typer.__code__.co_argcount])


def _is_readable(kind: Any) -> bool:
    """A vector is read straight from memory, so an array must hold floats, one after another."""
    if not isinstance(kind, types.Array):
        return True
    return kind.layout == "C" and isinstance(kind.dtype, types.Float)


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index], inbounds=True)


def _load(builder: Any, data: Any, index: Any) -> Any:
    return builder.load(_address(builder, data, index), align=8)


def _store(builder: Any, data: Any, index: Any, value: Any) -> Any:
    builder.store(value, _address(builder, data, index), align=8)
    return value


def _from_number(move: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, data, at, *value: move(
        builder, builder.gep(data, [at], inbounds=True), at.type(0), *value
    )


def _splat(builder: Any, value: Any, kind: Any = _VECTOR) -> Any:
    first = builder.insert_element(kind(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), kind.count)(None))


def _first_lanes(builder: Any, count: Any) -> Any:
    places = ir.VectorType(count.type, WIDTH)
    return builder.icmp_signed("<", places(list(range(WIDTH))), _splat(builder, count, places))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values
    )


def _load_first(builder: Any, data: Any, index: Any, count: Any) -> Any:
    place = _address(builder, data, index), ir.IntType(32)(8), _first_lanes(builder, count)
    return _call(builder, f"masked.load.v{WIDTH}f64.p0", _VECTOR, *place, _VECTOR(None))


def _store_first(builder: Any, data: Any, index: Any, count: Any, value: Any) -> Any:
    place = _address(builder, data, index), ir.IntType(32)(8), _first_lanes(builder, count)
    _call(builder, f"masked.store.v{WIDTH}f64.p0", ir.VoidType(), value, *place)
    return value


def _gather(builder: Any, data: Any, rows: Any, at: Any, p: Any, j: Any) -> Any:
    values = _VECTOR(None)
    for k in map(at.type, range(WIDTH)):
        row = builder.load(builder.gep(rows, [builder.add(at, k)]))
        value = builder.load(builder.gep(data, [builder.add(builder.mul(row, p), j)]))
        values = builder.insert_element(values, value, k)
    return values


def _prefetch(builder: Any, data: Any, index: Any) -> Any:
    word = ir.IntType(32)
    place = builder.bitcast(builder.gep(data, [index]), ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [place.type, word, word, word])
    declared = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(declared, [place, word(0), word(2), word(1)])  # to read, soon, and as data
    return index


def _as_exponent(builder: Any, value: Any) -> Any:
    """2^(k - 1023), where k is the lowest 11 bits of the value."""
    bits = ir.VectorType(ir.IntType(64), WIDTH)
    return builder.bitcast(builder.shl(builder.bitcast(value, bits), bits([52] * WIDTH)), _VECTOR)


def _llvm(name: str) -> Callable[..., Any]:
    return lambda builder, *values: _call(builder, f"{name}.v{WIDTH}f64", _VECTOR, *values)


load = _instruction(_LANES, _load, lambda a, i: (a, types.intp))
store = _instruction(_LANES, _store, lambda a, i, v: (a, types.intp, _LANES))
# The same for any contiguous array, indexed by number and not by vector, and for the first `count`
# numbers only, as at the end of a row. The other lanes load as 0.
load_first = _instruction(
    _LANES, _from_number(_load_first), lambda a, i, count: (a, types.intp, types.intp)
)
store_first = _instruction(
    _LANES, _from_number(_store_first), lambda a, i, count, v: (a, types.intp, types.intp, _LANES)
)
# `X[rows[at : at + WIDTH], j]`, for contiguous doubles X (n, p) and contiguous `rows` of intp.
gather = _instruction(_LANES, _gather, lambda X, rows, at, p, j: (X, rows, *[types.intp] * 3))
# Start fetching a number into the cache. It is only a hint, so the index may be out of bounds.
prefetch = _instruction(types.intp, _prefetch, lambda a, i: (a, types.intp))
splat = _instruction(_LANES, _splat, lambda x: (types.float64,))
sqrt = _instruction(_LANES, _llvm("sqrt"), lambda a: (_LANES,))
fma = _instruction(_LANES, _llvm("fmuladd"), lambda a, b, c: (_LANES,) * 3)  # a * b + c
fabs = _instruction(_LANES, _llvm("fabs"), lambda a: (_LANES,))
rint = _instruction(_LANES, _llvm("rint"), lambda a: (_LANES,))
maximum = _instruction(_LANES, _llvm("maxnum"), lambda a, b: (_LANES,) * 2)
copysign = _instruction(_LANES, _llvm("copysign"), lambda a, b: (_LANES,) * 2)
as_exponent = _instruction(_LANES, _as_exponent, lambda a: (_LANES,))


# A tile is a tuple of WIDTH vectors, which stay in registers while a matrix product is summed.
_TILE = types.UniTuple(_LANES, WIDTH)


def _load_tile(builder: Any, data: Any, index: Any) -> Any:
    places = (builder.add(index, index.type(k)) for k in range(WIDTH))
    return cgutils.pack_array(builder, [_load(builder, data, place) for place in places])


def _store_tile(builder: Any, data: Any, index: Any, tile: Any) -> Any:
    for k, value in enumerate(cgutils.unpack_tuple(builder, tile)):
        _store(builder, data, builder.add(index, index.type(k)), value)
    return tile


def _fma_tile(builder: Any, data: Any, at: Any, step: Any, vector: Any, tile: Any) -> Any:
    sums = []
    place = builder.gep(data, [at], inbounds=True)
    for value in cgutils.unpack_tuple(builder, tile):
        sums.append(_llvm("fmuladd")(builder, _splat(builder, builder.load(place)), vector, value))
        place = builder.gep(place, [step])
    return cgutils.pack_array(builder, sums)


def _fma_square(builder: Any, vector: Any, tile: Any) -> Any:
    sums = cgutils.unpack_tuple(builder, tile)
    for k in range(WIDTH // 2 + 1):
        turned = _shuffle(builder, vector, vector, [(lane + k) % WIDTH for lane in range(WIDTH)])
        sums[k] = _llvm("fmuladd")(builder, vector, turned, sums[k])
    return cgutils.pack_array(builder, sums)


def _unfolded(builder: Any, tile: Any) -> Any:
    diagonals = cgutils.unpack_tuple(builder, tile)
    rows = []
    for i in range(WIDTH):
        row = _VECTOR(None)
        for j in range(i + 1):
            k, lane = (i - j, j) if i - j <= WIDTH // 2 else (WIDTH - i + j, i)
            order = [WIDTH + lane if place == j else place for place in range(WIDTH)]
            row = _shuffle(builder, row, diagonals[k], order)
        rows.append(row)
    return cgutils.pack_array(builder, rows)


def _shuffle(builder: Any, left: Any, right: Any, order: Iterable[int]) -> Any:
    """The lanes in `order`, of those of `left` and then those of `right`."""
    return builder.shuffle_vector(left, right, ir.VectorType(ir.IntType(32), WIDTH)(list(order)))


def _totals(builder: Any, tile: Any) -> Any:
    """Each round halves the vectors in hand, by adding neighbouring lanes."""
    halves = [range(first, 2 * WIDTH, 2) for first in (0, 1)]
    sums = cgutils.unpack_tuple(builder, tile)
    while len(sums) > 1:
        sums = [
            builder.fadd(*(_shuffle(builder, left, right, half) for half in halves))
            for left, right in zip(sums[::2], sums[1::2], strict=True)
        ]
    return sums[0]


def _zero_tile(builder: Any) -> Any:
    return cgutils.pack_array(builder, [_VECTOR(None)] * WIDTH)


zero_tile = _instruction(_TILE, _zero_tile, lambda: ())
load_tile = _instruction(_TILE, _load_tile, lambda a, i: (a, types.intp))
store_tile = _instruction(_TILE, _store_tile, lambda a, i, tile: (a, types.intp, _TILE))
# Add `values[at + k * step]` times a vector to the k-th vector of a tile.
fma_tile = _instruction(
    _TILE, _fma_tile, lambda values, at, step, v, t: (values, types.intp, types.intp, _LANES, _TILE)
)
# Add v v' to a symmetric tile that is kept by diagonals: lane j of its k-th vector holds the entry
# (j, j + k mod WIDTH), so five vectors hold them all. `unfolded` gives its lower triangle by rows.
fma_square = _instruction(_TILE, _fma_square, lambda v, tile: (_LANES, _TILE))
unfolded = _instruction(_TILE, _unfolded, lambda tile: (_TILE,))
totals = _instruction(_LANES, _totals, lambda tile: (_TILE,))  # of the k-th vector, in lane k


def _compare(sign: str) -> Any:
    return _instruction(
        _LANES,
        lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), _VECTOR),
        lambda a, b: (_LANES,) * 2,
    )


def _truth(builder: Any, mask: Any) -> Any:
    return builder.fcmp_ordered("!=", mask, _VECTOR(None))


def _any(builder: Any, mask: Any) -> Any:
    bits = ir.IntType(WIDTH)
    return builder.icmp_unsigned("!=", builder.bitcast(_truth(builder, mask), bits), bits(0))


def _total(builder: Any, value: Any) -> Any:
    count = step = value.type.count
    while step := step // 2:
        across = ir.VectorType(ir.IntType(32), count)([lane ^ step for lane in range(count)])
        value = builder.fadd(value, builder.shuffle_vector(value, value, across))
    return builder.extract_element(value, ir.IntType(32)(0))


less = _compare("<")  # a mask: 1 or 0 in each lane
equal = _compare("==")
where = _instruction(
    _LANES, lambda b, mask, x, y: b.select(_truth(b, mask), x, y), lambda m, x, y: (_LANES,) * 3
)
any_lane = _instruction(types.boolean, _any, lambda mask: (_LANES,))
total = _instruction(types.float64, _total, lambda a: (_LANES,))  # for lanes that hold one problem


def _on_singles(emit: Callable[..., Any]) -> Callable[..., Any]:
    def cast(builder: Any, *values: Any) -> Any:
        singles = (builder.bitcast(value, _SINGLES) for value in values)
        return builder.bitcast(emit(builder, *singles), _VECTOR)

    return cast


def _fma_singles(builder: Any, *singles: Any) -> Any:
    return _call(builder, "fmuladd.v16f32", _SINGLES, *singles)


def _splat_singles(builder: Any, value: Any) -> Any:
    return builder.bitcast(_splat(builder, value, _SINGLES), _VECTOR)


# The same register as sixteen singles. `load` and `store` serve a float32 buffer as they are, and
# `splat(0.0)` is zero in either precision.
fma_singles = _instruction(_LANES, _on_singles(_fma_singles), lambda a, b, c: (_LANES,) * 3)
add_singles = _instruction(_LANES, _on_singles(ir.IRBuilder.fadd), lambda a, b: (_LANES,) * 2)
subtract_singles = _instruction(_LANES, _on_singles(ir.IRBuilder.fsub), lambda a, b: (_LANES,) * 2)
splat_singles = _instruction(_LANES, _splat_singles, lambda x: (types.float32,))
total_singles = _instruction(
    types.float32, lambda b, value: _total(b, b.bitcast(value, _SINGLES)), lambda a: (_LANES,)
)


def _to_singles(builder: Any, *both: Any) -> Any:
    halves = (builder.fptrunc(value, ir.VectorType(ir.FloatType(), WIDTH)) for value in both)
    return builder.bitcast(builder.shuffle_vector(*halves, _WORDS(list(range(2 * WIDTH)))), _VECTOR)


def _singles_within(builder: Any, *both: Any) -> Any:
    within = builder.fcmp_unordered("<=", *(builder.bitcast(value, _SINGLES) for value in both))
    return builder.zext(builder.bitcast(within, ir.IntType(2 * WIDTH)), ir.IntType(64))


to_singles = _instruction(_LANES, _to_singles, lambda a, b: (_LANES,) * 2)  # those of a, then b
# A bit for each single that is not above its bar, as a NaN never is.
singles_within = _instruction(types.int64, _singles_within, lambda a, bar: (_LANES,) * 2)


def _on_words(emit: Callable[..., Any]) -> Any:
    def cast(builder: Any, *values: Any) -> Any:
        words = (builder.bitcast(value, _WORDS) for value in values)
        return builder.bitcast(emit(builder, *words), _VECTOR)

    return _instruction(_LANES, cast, lambda a, b: (_LANES,) * 2)


# The same register as sixteen words, which are signed 32-bit integers.
splat_words = _instruction(
    _LANES, lambda b, x: b.bitcast(_splat(b, x, _WORDS), _VECTOR), lambda x: (types.int32,)
)
and_words = _on_words(ir.IRBuilder.and_)
or_words = _on_words(ir.IRBuilder.or_)
min_words = _on_words(lambda builder, *both: _call(builder, "smin.v16i32", _WORDS, *both))
max_words = _on_words(lambda builder, *both: _call(builder, "smax.v16i32", _WORDS, *both))

for _operator, _name in [
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
]:
    extending.type_callable(_operator)(
        lambda context: lambda a, b: _LANES if a == b == _LANES else None
    )
    extending.lower_builtin(_operator, Lanes, Lanes)(
        lambda target, builder, signature, values, name=_name: getattr(builder, name)(*values)
    )


def zeros(vectors: int) -> Array:
    """A zeroed buffer of so many vectors, aligned to the cache line. Call it outside kernels."""
    raw = np.zeros((vectors + 1) * WIDTH)
    address = ctypes.addressof(ctypes.c_char.from_buffer(raw.data))  # `raw.ctypes` is slower
    skip = -address % (8 * WIDTH) // 8
    return raw[skip : skip + vectors * WIDTH]
