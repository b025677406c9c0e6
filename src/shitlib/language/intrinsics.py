"""Machine operations that numba has no spelling for. LLVM lowers them for whatever CPU it runs on."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 32
BYTE, INT, FLOAT = ir.IntType(8), ir.IntType(32), ir.FloatType()
INTS, FLOATS = ir.VectorType(INT, LANES), ir.VectorType(FLOAT, LANES)
SQUARINGS = 6
# Callers leave out the first parameter, which numba's own annotations do not tell a type checker.
intrinsic: Any = extending.intrinsic


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, INT(0))
    return builder.shuffle_vector(vector, vector, INTS(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`: the tables are far larger than the cache, so look-ups must overlap."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], BYTE)
        _call(builder, "prefetch.p0", ir.VoidType(), address, INT(0), INT(3), INT(1))

    return types.void(array, types.int64), emit


@intrinsic
def add_row(typing: Any, total: Any, costs: Any, start: Any, ceiling: Any) -> Any:
    """`total += minimum(costs[start : start + LANES], ceiling)`, int32 and uint8, as one vector operation."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _address(context, builder, total, values[0], INT(0), INTS)
        source = _address(context, builder, costs, values[1], values[2], ir.VectorType(BYTE, LANES))
        row, limit = builder.load(source, align=1), _spread(builder, builder.trunc(values[3], BYTE))
        capped = builder.zext(_call(builder, f"umin.v{LANES}i8", row.type, row, limit), INTS)
        builder.store(builder.add(builder.load(target, align=4), capped), target, align=4)

    return types.void(total, costs, types.int64, types.int64), emit


@intrinsic
def softmin(typing: Any, total: Any, floors: Any, rate: Any) -> Any:
    """With `x = maximum(total, floors)`: `x.argmin()` and the sum of `exp(-rate * (x - x.min()))`."""
    result = types.Tuple([types.int32, types.float32])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = [
            builder.load(_address(context, builder, total, v, INT(0), INTS), align=4) for v in values[:2]
        ]
        costs = _call(builder, f"smax.v{LANES}i32", INTS, *loaded)
        gaps = builder.sub(
            costs, _spread(builder, _call(builder, f"vector.reduce.smin.v{LANES}i32", INT, costs))
        )
        best = builder.cttz(
            builder.bitcast(builder.icmp_signed("==", gaps, INTS(None)), INT), ir.IntType(1)(1)
        )
        # exp(-x) as (1 - x / 64) ** 64, with a floor that keeps clear of slow subnormal numbers.
        step = _spread(builder, builder.fmul(values[2], FLOAT(2**-SQUARINGS)))
        odds = builder.fsub(FLOATS([1.0] * LANES), builder.fmul(builder.sitofp(gaps, FLOATS), step))
        odds = _call(builder, f"maxnum.v{LANES}f32", FLOATS, odds, FLOATS([0.5] * LANES))
        for _ in range(SQUARINGS):
            odds = builder.fmul(odds, odds)
        summed = _call(builder, f"vector.reduce.fadd.v{LANES}f32", FLOAT, FLOAT(0), odds)
        summed.fastmath.add("reassoc")
        return context.make_tuple(builder, result, [best, summed])

    return result(total, floors, types.float32), emit
