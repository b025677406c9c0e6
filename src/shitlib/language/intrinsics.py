"""Two machine operations that numba has no spelling for. LLVM lowers them for whatever CPU it runs on."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32
BYTE, INT = ir.IntType(8), ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`: the tables are far larger than the cache, so look-ups must overlap."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], BYTE)
        kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, INT(0), INT(3), INT(1)])

    return types.void(array, types.int64), emit


@intrinsic
def add_row(typing: Any, total: Any, costs: Any, start: Any, ceiling: Any) -> Any:
    """`total += minimum(costs[start : start + LANES], ceiling)`, int32 and uint8, as one vector operation."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = ir.VectorType(INT, LANES)
        target = _address(context, builder, total, values[0], INT(0), wide)
        source = _address(context, builder, costs, values[1], values[2], ir.VectorType(BYTE, LANES))
        row = builder.load(source, align=1)
        limit = builder.insert_element(row, builder.trunc(values[3], BYTE), INT(0))
        limit = builder.shuffle_vector(limit, limit, ir.Constant(wide, None))
        row = builder.zext(builder.select(builder.icmp_unsigned("<", row, limit), row, limit), wide)
        builder.store(builder.add(builder.load(target, align=4), row), target, align=4)

    return types.void(total, costs, types.int64, types.int64), emit
