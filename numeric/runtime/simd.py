"""LLVM instructions that work alike on one value and on a vector of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import count
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from numeric.runtime.processor import AVX2, AVX512, LANES

DOUBLE, BIT, INT32, INT64 = ir.DoubleType(), ir.IntType(1), ir.IntType(32), ir.IntType(64)
POINTER = ir.IntType(8).as_pointer()
SCALAR_TYPES = {"real": DOUBLE, "mask": BIT, "bits": INT64}


def words_from(builder: ir.IRBuilder, address: ir.Value) -> Iterator[ir.Value]:
    first = builder.inttoptr(address, INT64.as_pointer())
    return (builder.load(builder.gep(first, [INT64(n)])) for n in count())


def width_of(value: ir.Value) -> int:
    return value.type.count if isinstance(value.type, ir.VectorType) else 1


def shaped(scalar: ir.Type, width: int) -> ir.Type:
    return scalar if width == 1 else ir.VectorType(scalar, width)


def lane_numbers(scalar: ir.Type, width: int) -> ir.Constant:
    return shaped(scalar, width)(list(range(width)))


def _is_truth(value: ir.Value) -> bool:
    return bool(getattr(value.type, "element", value.type) == BIT)


def _suffix(kind: ir.Type) -> str:
    if isinstance(kind, ir.VectorType):
        return f"v{kind.count}{_suffix(kind.element)}"
    return "p0" if isinstance(kind, ir.PointerType) else kind.intrinsic_name


class Builder(ir.IRBuilder):
    def spread(self, value: ir.Value, width: int) -> ir.Value:
        """`value` in each of `width` lanes."""
        if width_of(value) == width:
            return value
        blank = shaped(value.type, width)(ir.Undefined)
        first = self.insert_element(blank, value, INT32(0))
        return self.shuffle_vector(first, blank, shaped(INT32, width)(None))

    def lanes(self, value: ir.Value, first: int, count: int) -> ir.Value:
        if count == 1:
            return self.extract_element(value, INT32(first))
        return self.shuffle_vector(value, value, shaped(INT32, count)(list(range(first, first + count))))

    def align_stack(self) -> None:
        """Or every other vector that LLVM spills would straddle two cache lines."""
        self.function.attributes.alignstack = 8 * LANES
        self.function.attributes.add("noinline")

    def registers(self, value: ir.Value) -> list[ir.Value]:
        width = width_of(value)
        return [self.lanes(value, n, LANES) for n in range(0, width, LANES)] if width > LANES else [value]

    def joined(self, parts: Sequence[ir.Value]) -> ir.Value:
        while len(parts) > 1:
            order = lane_numbers(INT32, 2 * width_of(parts[0]))
            parts = [self.shuffle_vector(a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    def by_registers(self, operation: Callable[..., ir.Value], *args: ir.Value) -> ir.Value:
        return self.joined([operation(*parts) for parts in zip(*map(self.registers, args), strict=True)])

    def pinned(self, value: ir.Value) -> ir.Value:
        """The same value, all in registers at one moment, and with its origin hidden from the optimiser."""
        if not AVX2 or width_of(value) < LANES:
            return value
        parts = self.registers(value)
        kinds = [part.type for part in parts]
        signature = ir.FunctionType(ir.LiteralStructType(kinds) if parts[1:] else value.type, kinds)
        constraints = ",".join(["=x"] * len(parts) + [str(n) for n in range(len(parts))])
        held = self.call(ir.InlineAsm(signature, "", constraints), parts, attrs=("readnone", "nounwind"))
        return self.joined(cgutils.unpack_tuple(self, held, len(parts))) if parts[1:] else held

    # AVX2 has no registers for truth values. Left alone, LLVM packs and unpacks them around each use, which
    # costs more than the comparisons do. So there a mask is a whole word for each lane.

    def mask(self, value: ir.Value, width: int) -> ir.Value:
        """A truth value in the form that it has in `width` lanes."""
        if not AVX2 or width == 1:
            return self.spread(self.truth(value), width)
        return self.spread(
            self.sext(value, shaped(INT64, width_of(value))) if _is_truth(value) else value, width
        )

    def truth(self, mask: ir.Value) -> ir.Value:
        return mask if _is_truth(mask) else self.icmp_signed("<", mask, mask.type(None))

    def compare(self, order: str, *pair: ir.Value) -> ir.Value:
        return self.by_registers(
            lambda a, b: self.pinned(self.mask(self.fcmp_ordered(order, a, b), width_of(a))), *pair
        )

    def choose(self, *args: ir.Value) -> ir.Value:
        return self.by_registers(lambda mask, yes, no: self.select(self.truth(mask), yes, no), *args)

    def avx512(self, name: str, args: Sequence[ir.Value], *extra: ir.Value) -> ir.Value:
        """An AVX-512 instruction that makes doubles, on any number of lanes."""
        width, register = max(map(width_of, args)), shaped(DOUBLE, LANES)
        if width < LANES:
            return self.lanes(self.avx512(name, [self.spread(a, LANES) for a in args], *extra), 0, 1)
        parts = [
            self.external(
                f"llvm.x86.avx512.{name}.pd.512",
                register,
                [*(self.lanes(a, n % width_of(a), LANES) for a in args), *extra],
            )
            for n in range(0, width, LANES)
        ]
        return self.joined(parts)

    def look_up(self, table: Sequence[float], index: ir.Value) -> ir.Value:
        """The entries of a table of 16 that the low four bits of `index` name."""
        if AVX512 and width_of(index) > 1:
            low, high = (shaped(DOUBLE, 8)(list(half)) for half in (table[:8], table[8:]))
            return self.avx512("vpermi2var", [low, index, high])
        held = cgutils.global_constant(
            self.module, self.module.get_unique_name("table"), ir.ArrayType(DOUBLE, 16)(list(table))
        )
        start, last, size, every = (
            self.spread(n, width_of(index)) for n in (self.ptrtoint(held, INT64), INT64(15), INT64(8), BIT(1))
        )
        return self.read(self.add(start, self.mul(self.and_(index, last), size)), DOUBLE, every)

    def any(self, mask: ir.Value) -> ir.Value:
        mask = self.truth(reduce(self.or_, self.registers(mask)))
        return mask if width_of(mask) == 1 else self.intrinsic("vector.reduce.or", BIT, [mask], [mask.type])

    def all(self, mask: ir.Value) -> ir.Value:
        return self.not_(self.any(self.not_(mask)))

    def external(self, name: str, result: ir.Type, args: Sequence[ir.Value]) -> ir.Value:
        signature = ir.FunctionType(result, [arg.type for arg in args])
        return self.call(cgutils.get_or_insert_function(self.module, signature, name), args)

    def intrinsic(
        self, name: str, result: ir.Type, args: Sequence[ir.Value], overloads: Sequence[ir.Type]
    ) -> ir.Value:
        return self.external(".".join(["llvm", name, *map(_suffix, overloads)]), result, args)

    def text(self, string: str) -> ir.Value:
        name, content = self.module.get_unique_name("text"), cgutils.make_bytearray(f"{string}\0".encode())
        return self.bitcast(cgutils.global_constant(self.module, name, content), POINTER)

    def lane_by_lane(
        self, call: Callable[[Sequence[ir.Value]], ir.Value], args: Sequence[ir.Value]
    ) -> ir.Value:
        if (width := width_of(args[0])) == 1:
            return call(args)
        result = args[0]
        for lane in map(INT32, range(width)):
            value = call([self.extract_element(arg, lane) for arg in args])
            result = self.insert_element(result, value, lane)
        return result

    def read(self, address: ir.Value, element: ir.Type, mask: ir.Value) -> ir.Value:
        """Load the lanes under `mask`, consecutive or each from its own address. Others hold 0."""
        kind, mask = shaped(element, width := width_of(mask)), self.truth(mask)
        if width == 1:
            blank = cgutils.alloca_once_value(self, element(None))
            source = self.select(mask, self.inttoptr(address, element.as_pointer()), blank)
            return self.load(source, align=1)
        pointer = self.inttoptr(address, shaped(POINTER, width_of(address)))
        name = "masked.load" if width_of(address) == 1 else "masked.gather"
        return self.intrinsic(name, kind, [pointer, INT32(1), mask, kind(None)], [kind, pointer.type])

    def read_spaced(self, first: ir.Value, step: ir.Value, element: ir.Type, width: int) -> ir.Value:
        """Evenly spaced lanes, one load each: on many processors that beats the gather instruction."""
        value = shaped(element, width)(ir.Undefined)
        for lane in range(width):
            address = self.inttoptr(self.add(first, self.mul(step, INT64(lane))), element.as_pointer())
            value = self.insert_element(value, self.load(address, align=1), INT32(lane))
        return value

    def write(self, address: ir.Value, value: ir.Value, mask: ir.Value) -> None:
        mask = self.truth(mask)
        if width_of(value) == 1:
            target = self.inttoptr(address, value.type.as_pointer())
            self.store(value, self.select(mask, target, cgutils.alloca_once(self, value.type)))
            return
        pointer = self.inttoptr(address, shaped(POINTER, width_of(address)))
        # On AMD's processors a masked store takes ten times as long as a plain one.
        with self.if_else(self.all(mask), likely=True) as branches:
            for branch, where in zip(branches, (mask.type([1] * width_of(mask)), mask), strict=True):
                with branch:
                    self.write_lanes(pointer, value, where)

    def end_block(self, word: ir.Value) -> None:
        """By a test of a word that is nearly always 0, since LLVM would join blocks that simply follow."""
        is_set = self.icmp_signed("!=", self.load_atomic(word, "monotonic", 8), INT64(0))
        with self.if_then(is_set, likely=False):
            self.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    def shifted(self, pointer: ir.Value, offset: ir.Value) -> ir.Value:
        """One pointer, or a vector of them, so many bytes further on."""
        if (width := width_of(pointer)) == 1:
            return self.gep(pointer, [offset])
        return self.inttoptr(
            self.add(self.ptrtoint(pointer, shaped(INT64, width)), self.spread(offset, width)), pointer.type
        )

    def prefetch(self, pointer: ir.Value) -> None:
        for_writing, into_every_cache, as_data = INT32(1), INT32(3), INT32(1)
        self.intrinsic(
            "prefetch", ir.VoidType(), [pointer, for_writing, into_every_cache, as_data], [pointer.type]
        )

    def write_lanes(self, pointer: ir.Value, value: ir.Value, mask: ir.Value) -> None:
        name = "masked.store" if width_of(pointer) == 1 else "masked.scatter"
        self.intrinsic(
            name, ir.VoidType(), [value, pointer, INT32(1), self.truth(mask)], [value.type, pointer.type]
        )

    def to_double(self, value: ir.Value, dtype: Any) -> ir.Value:
        if AVX2 and dtype.kind == "i" and dtype.itemsize == 8 and width_of(value) > 1:
            return self._from_halves(value)
        convert = {"f": self.fpext, "i": self.sitofp, "u": self.uitofp, "b": self.uitofp}[dtype.kind]
        return convert(value, shaped(DOUBLE, width_of(value)))

    def _from_halves(self, value: ir.Value) -> ir.Value:
        """AVX2 cannot convert 64-bit integers. Each half becomes the last bits of a large double instead."""
        kind = shaped(DOUBLE, width := width_of(value))
        shift, half, above, below, excess = (
            self.spread(n, width)
            for n in (
                *map(INT64, (32, 2**32 - 1, 0x453 << 52 | 2**31, 0x433 << 52)),
                DOUBLE(2.0**84 + 2**63 + 2**52),
            )
        )
        high = self.bitcast(self.xor(self.lshr(value, shift), above), kind)
        return self.fadd(self.fsub(high, excess), self.bitcast(self.or_(self.and_(value, half), below), kind))


def element_type(dtype: Any) -> ir.Type:
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType()
    return ir.IntType(8 * dtype.itemsize)
