"""LLVM instructions that work alike on one value and on a vector of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config

DOUBLE, BIT, INT32, INT64 = ir.DoubleType(), ir.IntType(1), ir.IntType(32), ir.IntType(64)
POINTER = ir.IntType(8).as_pointer()
SCALAR_TYPES = {"real": DOUBLE, "mask": BIT, "bits": INT64}
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
AVX512 = "+avx512dq" in _FEATURES.split(",")
LANES = 8 if AVX512 else 4


def words_from(builder: ir.IRBuilder, address: ir.Value) -> Iterator[ir.Value]:
    first = builder.inttoptr(address, INT64.as_pointer())
    return (builder.load(builder.gep(first, [INT64(n)])) for n in count())


def width_of(value: ir.Value) -> int:
    return value.type.count if isinstance(value.type, ir.VectorType) else 1


def shaped(scalar: ir.Type, width: int) -> ir.Type:
    return scalar if width == 1 else ir.VectorType(scalar, width)


def lane_numbers(scalar: ir.Type, width: int) -> ir.Constant:
    return shaped(scalar, width)(list(range(width)))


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

    def by_registers(self, name: str, args: Sequence[ir.Value], *extra: ir.Value) -> ir.Value:
        """An AVX-512 instruction that makes doubles, on any number of lanes."""
        width, register = max(map(width_of, args)), shaped(DOUBLE, LANES)
        if width < LANES:
            return self.lanes(self.by_registers(name, [self.spread(a, LANES) for a in args], *extra), 0, 1)
        parts = [
            self.external(
                f"llvm.x86.avx512.{name}.pd.512",
                register,
                [*(self.lanes(a, n % width_of(a), LANES) for a in args), *extra],
            )
            for n in range(0, width, LANES)
        ]
        while len(parts) > 1:
            order = lane_numbers(INT32, 2 * width_of(parts[0]))
            parts = [self.shuffle_vector(a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    def look_up(self, table: Sequence[float], index: ir.Value) -> ir.Value:
        """The entries of a table of 16 that the low four bits of `index` name."""
        if AVX512 and width_of(index) > 1:
            low, high = (shaped(DOUBLE, 8)(list(half)) for half in (table[:8], table[8:]))
            return self.by_registers("vpermi2var", [low, index, high])
        held = cgutils.global_constant(
            self.module, self.module.get_unique_name("table"), ir.ArrayType(DOUBLE, 16)(list(table))
        )
        start, last, size, every = (
            self.spread(n, width_of(index)) for n in (self.ptrtoint(held, INT64), INT64(15), INT64(8), BIT(1))
        )
        return self.read(self.add(start, self.mul(self.and_(index, last), size)), DOUBLE, every)

    def any(self, mask: ir.Value) -> ir.Value:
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

    def lane_by_lane(self, symbol: str, args: Sequence[ir.Value], extra: Sequence[ir.Value]) -> ir.Value:
        """Call a C function of doubles once for each lane."""
        if (width := width_of(args[0])) == 1:
            return self.external(symbol, DOUBLE, [*args, *extra])
        result = args[0]
        for lane in map(INT32, range(width)):
            value = self.lane_by_lane(symbol, [self.extract_element(arg, lane) for arg in args], extra)
            result = self.insert_element(result, value, lane)
        return result

    def read(self, address: ir.Value, element: ir.Type, mask: ir.Value) -> ir.Value:
        """Load the lanes under `mask`, consecutive or each from its own address. Others hold 0."""
        kind = shaped(element, width := width_of(mask))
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
        if width_of(value) == 1:
            target = self.inttoptr(address, value.type.as_pointer())
            self.store(value, self.select(mask, target, cgutils.alloca_once(self, value.type)))
            return
        pointer = self.inttoptr(address, shaped(POINTER, width_of(address)))
        name = "masked.store" if width_of(address) == 1 else "masked.scatter"
        self.intrinsic(name, ir.VoidType(), [value, pointer, INT32(1), mask], [value.type, pointer.type])

    def to_double(self, value: ir.Value, dtype: Any) -> ir.Value:
        convert = {"f": self.fpext, "i": self.sitofp, "u": self.uitofp, "b": self.uitofp}[dtype.kind]
        return convert(value, shaped(DOUBLE, width_of(value)))


def element_type(dtype: Any) -> ir.Type:
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType()
    return ir.IntType(8 * dtype.itemsize)
