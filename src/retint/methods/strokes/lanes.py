"""Two vector operations for Numba kernels, on any processor that LLVM knows.

The kernels work on runs of a few dozen numbers, for which Numba's own vectorizer spends longer on
checks and remainders than on arithmetic. Places are indexes into a flat array, and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

FLOAT_LANES, DISTANCE_LANES = 16, 32


class _Vectors:
    """Emits code that reads and writes an array's elements, `lanes` at a time."""

    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, lanes: int) -> None:
        self.builder = builder
        self.data = context.make_array(array_type)(context, builder, array).data
        self.type = ir.VectorType(context.get_data_type(array_type.dtype), lanes)

    def load(self, place: Any) -> Any:
        return self.builder.load(self._pointer(place), align=1)

    def store(self, place: Any, vector: Any) -> None:
        self.builder.store(vector, self._pointer(place), align=1)

    def element(self, place: Any) -> Any:
        return self.builder.load(self.builder.gep(self.data, [place]))

    def repeat(self, value: Any) -> Any:
        empty = ir.VectorType(value.type, self.type.count)(None)
        first = self.builder.insert_element(empty, value, ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), self.type.count)(None)
        return self.builder.shuffle_vector(first, empty, zeros)

    def _pointer(self, place: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(self.data, [place]), self.type.as_pointer())


def _product_adder(height: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, target, factors, source, count, stride, width = arguments
        floats = _Vectors(context, builder, signature.args[0], array, FLOAT_LANES)
        rows = [builder.mul(stride, stride.type(row)) for row in range(height)]
        sums = [cgutils.alloca_once_value(builder, floats.type(None)) for _ in rows]
        with cgutils.for_range(builder, count) as loop:
            terms = floats.load(builder.add(source, builder.mul(loop.index, stride)))
            for row, total in zip(rows, sums, strict=True):
                factor = floats.element(builder.add(builder.add(factors, row), loop.index))
                product = builder.fmul(floats.repeat(factor), terms, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        limit = floats.repeat(builder.trunc(width, ir.IntType(32)))
        wanted = builder.icmp_signed("<", limit.type(list(range(FLOAT_LANES))), limit)
        for row, total in zip(rows, sums, strict=True):
            place = builder.add(target, row)
            before = floats.load(place)
            after = builder.fadd(before, builder.load(total))
            floats.store(place, builder.select(wanted, after, before))

    def typed(
        _: Any,
        array: Any,
        target: Any,
        factors: Any,
        source: Any,
        count: Any,
        stride: Any,
        width: Any,
    ) -> Any:
        return types.void(array, *[types.intp] * 6), generate

    return intrinsic(typed)


# add_product(array, target, factors, source, count, stride, width) is `T += F @ S` for matrices
# that start at those places of a float32 array, with rows `stride` apart. T has 1 or 4 rows and
# `min(width, 16)` columns, and S has `count` rows. A full 16 columns must be safe to touch.
add_product, add_product_by_four = _product_adder(1), _product_adder(4)


def _relax(_: Any, array: Any, target: Any, source: Any, step: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, target, source, step = arguments
        distances = _Vectors(context, builder, signature.args[0], array, DISTANCE_LANES)
        kind = ir.FunctionType(distances.type, [distances.type] * 2)
        add, least = (
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v32i16")
            for name in ("uadd.sat", "umin")
        )
        through = builder.call(add, [distances.load(source), distances.repeat(step)])
        distances.store(target, builder.call(least, [distances.load(target), through]))

    return types.void(array, types.intp, types.intp, types.uint16), generate


# relax(array, target, source, step) is `T = minimum(T, S + step)` for 32 uint16, which saturate.
relax = intrinsic(_relax)
