"""A hint that lets a pass over the edges overlap its cache misses."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 40  # edges; about the time that a read from memory takes


def _prefetch(typing_context: Any, rows: Any, targets: Any, edge: Any) -> Any:
    """In a kernel: start loading `rows[targets[edge + AHEAD]]`, or the last edge's near the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, ends = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:2], arguments[:2], strict=True)
        )
        word, small = cgutils.intp_t, ir.IntType(32)
        later, last = builder.add(arguments[2], word(AHEAD)), builder.sub(ends.nitems, word(1))
        later = builder.select(builder.icmp_signed("<", later, last), later, last)
        node = builder.zext(builder.load(builder.gep(ends.data, [later])), word)
        offset = builder.mul(node, builder.extract_value(table.strides, 0))
        address = builder.gep(builder.bitcast(table.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, small, small, small])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(hint, [address, small(0), small(3), small(1)])  # to read, keep, as data

    return types.void(rows, targets, types.intp), generate


prefetch: Any = intrinsic(_prefetch)
