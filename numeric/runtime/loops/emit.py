"""Turn a graph into LLVM: hoist, fuse and vectorise its loops.

A node is placed in the outermost loop that binds all its indices. One loop of each nest runs across
SIMD lanes, and what depends on its index is a vector. Its last, partial vector is masked.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from numeric.runtime import graph
from numeric.runtime.graph import ZERO, Node
from numeric.runtime.loops import visits
from numeric.runtime.processor import AVX2, LANES
from numeric.runtime.simd import (
    BIT,
    DOUBLE,
    INT32,
    INT64,
    POINTER,
    SCALAR_TYPES,
    Builder,
    element_type,
    lane_numbers,
    shaped,
    width_of,
)

# A formula is a long chain, whose latency only independent vectors can hide.
_CAREFUL_LANES = 2 * LANES if AVX2 else 4 * LANES  # more would only spill from its 16 registers
_BULK_LANES = 4 * LANES if AVX2 else LANES
_AHEAD = 192  # bytes
_LONGEST_BLOCK = 300  # instructions; LLVM's time grows with the square of a block's length
_INSTRUCTIONS = {
    "fadd",
    "fsub",
    "fmul",
    "fdiv",
    "fneg",
    "and_",
    "or_",
    "xor",
    "not_",
    "add",
    "sub",
    "shl",
    "lshr",
}
_INTRINSICS = {"fabs", "fma", "sqrt", "floor", "rint"}


_States = dict[Node, list[ir.Value]]


class Memory(NamedTuple):
    """An array argument."""

    address: ir.Value
    shape: Sequence[ir.Value]
    strides: Sequence[ir.Value]
    dtype: np.dtype[Any]
    dense: int | None  # the axis along which entries lie side by side


@dataclass
class _Scope:
    """The function's body, a loop's body, or a branch. Its builder waits while inner scopes are open."""

    builder: Builder
    index: Node | None = None
    counter: ir.Value = None
    width: int = 1
    stop: ir.Value = None  # of the counter, if some lanes may be past it
    values: dict[Node, Any] = field(default_factory=dict)


class Emitter:
    def __init__(
        self,
        block: ir.Block,
        arguments: Sequence[Any],
        roots: Sequence[Node],
        throw: Callable[[Builder, type[Exception], str], None] | None = None,
        careful: bool = False,
        each_step: Callable[[Builder], None] | None = None,
        interrupted: ir.Value = None,
    ) -> None:
        self.scopes = [_Scope(Builder(block))]
        self.arguments = arguments
        self.throw = throw
        self.careful = careful
        self.each_step = each_step
        self.interrupted = interrupted  # the word through which threads tell each other of Ctrl-C
        self.folds = [node for node in graph.reachable(roots) if node.op == "fold"]

    @property
    def builder(self) -> Builder:
        return self.scopes[-1].builder

    def value(self, node: Node) -> Any:
        for scope in reversed(self.scopes):
            if node in scope.values:
                return scope.values[node]
        home = max((n for n, scope in enumerate(self.scopes) if scope.index in node.free), default=0)
        while home + 1 < len(self.scopes) and self.scopes[home + 1].index is None:
            home += 1
        everything, self.scopes = self.scopes, self.scopes[: home + 1]
        result = self._compute(node)
        if node.op == "fma" and width_of(result) > LANES:  # or LLVM would run the chains one after another
            result = self.builder.pinned(result)
        self.scopes[-1].values[node] = result
        self.scopes = everything
        return result

    def _compute(self, node: Node) -> Any:
        if node.op in _INSTRUCTIONS:
            return getattr(self.builder, node.op)(*self._aligned(node.args))
        if node.op in _INTRINSICS:
            args = self._aligned(node.args)
            return self.builder.intrinsic(node.op, args[0].type, args, [args[0].type])
        return getattr(self, f"_{node.op}")(node)

    def _aligned(self, nodes: Sequence[Node], width: int = 1) -> list[ir.Value]:
        values = list(map(self.value, nodes))
        width = max(width, *map(width_of, values))
        return [
            (self.builder.mask if node.kind == "mask" else self.builder.spread)(value, width)
            for node, value in zip(nodes, values, strict=True)
        ]

    def _lanes_of(self, node: Node) -> _Scope | None:
        return next((s for s in self.scopes if s.width > 1 and s.index in node.free), None)

    def _in_active_lanes(self, mask: Node, node: Node) -> Node:
        lanes = self._lanes_of(node)
        return mask & Node("active", lanes.index, kind="mask") if lanes and lanes.index is not None else mask

    @contextmanager
    def _inside(self, scope: _Scope) -> Iterator[Builder]:
        self.scopes.append(scope)
        yield scope.builder
        self.scopes.pop()

    # One method for each operation that is more than an instruction.

    def _constant(self, node: Node) -> ir.Value:
        return DOUBLE(node.known)

    def _literal(self, node: Node) -> ir.Value:
        return SCALAR_TYPES[node.kind](node.tag)

    def _argument(self, node: Node) -> ir.Value:
        return self.arguments[node.tag]

    def _integer(self, node: Node) -> ir.Value:
        return self.value(node.args[0])

    def _length(self, node: Node) -> ir.Value:
        return self.builder.sitofp(self._whole(node), DOUBLE)

    def _item(self, node: Node) -> ir.Value:
        return self.value(node.args[0])[node.tag]

    def _compare(self, node: Node) -> ir.Value:
        # LLVM would merge comparisons with inf or TINY into a test of the bits that is five times as long.
        (a, b), order = node.args, node.tag
        if order == "<" and b.known == math.inf:
            b, order = graph.real(sys.float_info.max), "<="
        elif order == "<=" and a.known == sys.float_info.min:
            a, order = graph.real(math.nextafter(sys.float_info.min, 0)), "<"
        return self.builder.compare(order, *self._aligned([a, b]))

    def _select(self, node: Node) -> ir.Value:
        mask, *sides = node.args
        if mask.op == "compare" and set(mask.args) == set(sides):  # in the form that LLVM knows as a maximum
            a, b, yes, no = self._aligned([*mask.args, *sides])
            return self.builder.select(self.builder.fcmp_ordered(mask.tag, a, b), yes, no)
        return self.builder.choose(*self._aligned(node.args))

    def _cast(self, node: Node) -> ir.Value:
        value = self.value(node.args[0])
        return self.builder.bitcast(value, shaped(SCALAR_TYPES[node.kind], width_of(value)))

    def _look_up(self, node: Node) -> ir.Value:
        return self.builder.look_up(node.tag, self.value(node.args[0]))

    def _scale(self, node: Node) -> ir.Value:
        value, power = self._aligned(node.args)
        every_lane, as_usual = ir.IntType(8)(-1), INT32(4)  # the rounding
        return self.builder.avx512("mask.scalef", [value, power, value], every_lane, as_usual)

    def _converted(self, node: Node) -> ir.Value:
        value = self.value(node.args[0])
        return self.builder.sitofp(value, shaped(DOUBLE, width_of(value)))

    def _foreign(self, node: Node) -> ir.Value:
        symbol, flags = node.tag
        return self.builder.lane_by_lane(
            lambda args: self.builder.external(symbol, DOUBLE, [*args, *[INT32(0)] * flags]),
            self._aligned(node.args),
        )

    def _python(self, node: Node) -> ir.Value:
        return self.builder.lane_by_lane(
            partial(visits.called, self.builder, node.tag, self.interrupted), self._aligned(node.args)
        )

    def _check(self, node: Node) -> ir.Value:
        value, fault = node.args
        error, message = node.tag
        assert self.throw is not None
        with self.builder.if_then(self.builder.any(self.value(self._in_active_lanes(fault, fault))), False):
            self.throw(self.builder, error, message)
        return self.value(value)

    def _call(self, node: Node) -> list[ir.Value]:
        args = self._aligned(node.args)
        kind, module = args[0].type, self.builder.module
        name = f"{node.tag.__qualname__}.{id(node.tag)}.{width_of(args[0])}"
        if name not in module.globals:
            results = node.tag(*(Node("argument", tag=place) for place in range(len(args))))
            signature = ir.FunctionType(ir.ArrayType(kind, len(results)), [kind] * len(args))
            routine = ir.Function(module, signature, name)
            routine.linkage = "internal"
            body = Emitter(routine.append_basic_block(), routine.args, results)
            body.builder.align_stack()
            body.scopes[0].width = width_of(args[0])
            values = body._aligned(results, width_of(args[0]))
            body.builder.ret(cgutils.pack_array(body.builder, values))
        return cgutils.unpack_tuple(self.builder, self.builder.call(module.globals[name], args))

    def _branch(self, node: Node) -> list[ir.Value]:
        count = len(node.args) // 2
        mask, yes, no = node.args[0], node.args[1 : 1 + count], node.args[1 + count :]
        width = (self._lanes_of(node) or self.scopes[0]).width
        outer = self.builder
        needed = outer.any(self.value(self._in_active_lanes(mask, mask)))
        skipped = self._aligned(no, width)
        taken, after = outer.append_basic_block(), outer.append_basic_block()
        with self._inside(_Scope(Builder(taken))) as inner:
            chosen = self._aligned([graph.select(mask, a, b) for a, b in zip(yes, no, strict=True)], width)
            inner.branch(after)
        before = outer.block
        outer.cbranch(needed, taken, after)
        outer.position_at_end(after)
        return [_join(outer, (a, inner.block), (b, before)) for a, b in zip(chosen, skipped, strict=True)]

    # Loops.

    def _whole(self, node: Node) -> ir.Value:
        """A node that holds a whole number, as an integer."""
        if node.op == "length":
            position, axis = node.tag
            return self.arguments[position].shape[axis]
        if node.op == "index":
            scope = next(scope for scope in self.scopes if scope.index is node)
            if width_of(scope.counter) == scope.width:
                return scope.counter
            return self.builder.add(
                self.builder.spread(scope.counter, scope.width), lane_numbers(INT64, scope.width)
            )
        value = self.value(node)
        return self.builder.fptosi(value, shaped(INT64, width_of(value)))

    def _index(self, node: Node) -> ir.Value:
        counter = self._whole(node)
        return self.builder.sitofp(counter, shaped(DOUBLE, width_of(counter)))

    def _active(self, node: Node) -> ir.Value:
        scope, counter = self._lanes_of(node), node.args[0]
        if scope is None or scope.index is not counter:
            return BIT(1)
        if scope.stop is None:
            return self.builder.spread(BIT(1), scope.width)
        left = self.builder.sub(scope.stop, scope.counter)
        return self.builder.icmp_signed(
            "<", lane_numbers(INT64, scope.width), self.builder.spread(left, scope.width)
        )

    def _loop_width(self, node: Node) -> int:
        counter = node.args[0]
        inner = [other for other in self.folds if counter in other.free]
        ragged = any(counter in other.args[0].free for other in inner)
        if self._lanes_of(node) or ragged or counter.tag.role == "serial":
            return 1
        if counter.tag.role in ("narrow", "gathered"):
            return LANES
        if counter.tag.role == "lanes":
            return _CAREFUL_LANES if self.careful else LANES
        return 1 if inner else LANES

    def _fold(self, node: Node) -> list[ir.Value]:
        """Emit one loop for this fold and for all that can run beside it."""
        counter, home = node.args[0], self.scopes[-1]
        fused = [node] + [
            other
            for other in self.folds
            if (other.args[0], other.free, other.passes) == (counter, node.free, node.passes)
            and other is not node
            and not any(other in scope.values for scope in self.scopes)
        ]
        width, around = self._loop_width(node), self._lanes_of(node)
        start, stop = map(self._whole, counter.args)
        states = {fold: self._aligned(fold.tag.neutral, around.width if around else width) for fold in fused}
        if width > 1 and counter.tag.role == "gathered":
            return [self._gathered(node, start, stop)]
        # For a long body, a second copy costs more than masks do.
        if width > 1 and not self.careful and counter.tag.role != "narrow":
            bulk = _BULK_LANES if counter.tag.role in ("plain", "lanes") and counter.tag.depth >= 0 else LANES
            start, states = self._loop(
                counter, bulk, start, self.builder.sub(stop, INT64(bulk - 1)), None, states
            )
        _, states = self._loop(counter, width, start, stop, stop, states)
        for fold, state in states.items():
            home.values[fold] = self._across_lanes(fold, state) if width > 1 else state
        return home.values[node]

    def _loop(
        self, counter: Node, width: int, start: ir.Value, below: ir.Value, stop: ir.Value, initial: _States
    ) -> tuple[ir.Value, _States]:
        """Step by `width` while below `below`, masking lanes from `stop` on. Returns where it ended."""
        outer = self.builder
        head, body, after = (outer.append_basic_block() for _ in range(3))
        top = Builder(head)
        position = top.phi(INT64)
        states = {fold: [top.phi(value.type) for value in values] for fold, values in initial.items()}
        top.cbranch(top.icmp_signed("<", position, below), body, after)
        with self._inside(_Scope(Builder(body), counter, position, width, stop)) as inner:
            active = Node("active", counter, kind="mask") if width > 1 and stop else graph.TRUE
            updated = {}
            for fold, state in states.items():
                terms = tuple(
                    graph.select(active, *pair) for pair in zip(fold.args[1:], fold.tag.neutral, strict=True)
                )
                updated[fold] = self._accumulated(fold, state, terms)
            if self.each_step:
                self.each_step(inner)
            position.add_incoming(inner.add(position, INT64(width)), inner.block)
            inner.branch(head)
        # Only now is the code before the loop complete: the body has hoisted work into it.
        position.add_incoming(start, outer.block)
        for fold, state in states.items():
            for part, first, following in zip(state, initial[fold], updated[fold], strict=True):
                part.add_incoming(first, outer.block)
                part.add_incoming(following, inner.block)
        outer.branch(head)
        outer.position_at_end(after)
        return position, states

    def _gathered(self, fold: Node, start: ir.Value, stop: ir.Value) -> ir.Value:
        """Whether a branch gives true wherever it is taken. Spare lanes repeat the first of their places."""
        counter, term = fold.args
        outer, kind = self.builder, shaped(INT64, LANES)
        position, count, places, sound = (cgutils.alloca_once(outer, t) for t in (INT64, INT64, kind, BIT))
        head, skim, peek, look, flush, body, after = (Builder(outer.append_basic_block()) for _ in range(7))
        here, found = head.load(position), head.load(count)
        has_room = head.icmp_signed("<", found, INT64(LANES))
        head.cbranch(head.and_(has_room, head.icmp_signed("<", here, stop)), skim.block, flush.block)
        beyond, is_taken = skim.add(here, INT64(LANES)), term.args[0].args[0]
        skim.cbranch(skim.icmp_signed("<=", beyond, stop), peek.block, look.block)
        with self._inside(_Scope(peek, counter, here, LANES)):  # most vectors have no such place
            peek.store(beyond, position)
            peek.cbranch(peek.all(*self._aligned([~is_taken], LANES)), head.block, look.block)
        flush.cbranch(flush.icmp_signed(">", found, INT64(0)), body.block, after.block)
        with self._inside(_Scope(look, counter, here)):
            look.store(look.add(here, INT64(1)), position)
            with look.if_then(self.value(is_taken), likely=False):
                is_first = look.icmp_signed("==", found, INT64(0))
                known = look.select(is_first, look.spread(here, LANES), look.load(places))
                look.store(look.insert_element(known, here, found), places)
                look.store(look.add(found, INT64(1)), count)
            look.branch(head.block)
        with self._inside(_Scope(body, counter, body.load(places), LANES)):
            body.store(body.and_(body.all(*self._aligned([term], LANES)), body.load(sound)), sound)
            body.store(INT64(0), count)
            body.branch(head.block)
        for value, place in ((start, position), (INT64(0), count), (BIT(1), sound)):
            outer.store(value, place)
        outer.branch(head.block)
        outer.position_at_end(after.block)
        return outer.load(sound)

    def _accumulated(self, fold: Node, state: list[ir.Value], terms: graph.Nodes) -> list[ir.Value]:
        width = width_of(state[0])
        if self.scopes[-1].width <= width:
            return self._aligned(fold.tag.combine(self._held(fold, state), terms), width)
        parts = [
            [term] * (_BULK_LANES // LANES) if term is ZERO else self._in_registers(fold, term)
            for term in terms
        ]
        rounds = list(zip(*parts, strict=True))
        while fold.tag.pairwise and len(rounds) > 1:
            rounds = list(map(fold.tag.pairwise, rounds[::2], rounds[1::2]))
        return self._aligned(reduce(fold.tag.combine, rounds, self._held(fold, state)), width)

    def _in_registers(self, fold: Node, term: Node) -> graph.Nodes:
        parts = self.builder.registers(*self._aligned([term], _BULK_LANES))
        return self._held(fold, parts, [term] * len(parts))

    def _held(self, fold: Node, values: Sequence[ir.Value], like: Sequence[Node] = ()) -> graph.Nodes:
        """Nodes that stand for LLVM values of the innermost scope."""
        scope = self.scopes[-1]
        assert scope.index is not None
        nodes = tuple(
            Node("held", scope.index, tag=object(), kind=part.kind) for part in like or fold.tag.neutral
        )
        scope.values.update(zip(nodes, values, strict=True))
        return nodes

    def _across_lanes(self, fold: Node, state: list[ir.Value]) -> list[ir.Value]:
        if fold.tag is graph.ANY or fold.tag is graph.ALL:
            return [self.builder.any(*state) if fold.tag is graph.ANY else self.builder.all(*state)]
        while half := width_of(state[0]) // 2:
            with self._inside(_Scope(self.builder, fold.args[0], width=half)) as builder:
                low, high = ([builder.lanes(value, first, half) for value in state] for first in (0, half))
                state = self._aligned(fold.tag.combine(self._held(fold, low), self._held(fold, high)), half)
        return state

    # Memory.

    def _located(self, memory: Memory, subscripts: Sequence[Node]) -> ir.Value:
        """One address if the lanes lie side by side, and otherwise one for each lane."""
        builder, address = self.builder, memory.address
        offsets = list(map(self._whole, subscripts))
        in_lanes = [axis for axis, offset in enumerate(offsets) if width_of(offset) > 1]
        if in_lanes == [memory.dense] and _counts_up(
            subscripts[in_lanes[0]], self._lanes_of(subscripts[in_lanes[0]])
        ):
            offsets[in_lanes[0]] = builder.extract_element(offsets[in_lanes[0]], INT32(0))
        for axis, offset in enumerate(offsets):
            stride = INT64(memory.dtype.itemsize) if axis == memory.dense else memory.strides[axis]
            offset = builder.mul(offset, builder.spread(stride, width_of(offset)))
            width = max(width_of(address), width_of(offset))
            address = builder.add(builder.spread(address, width), builder.spread(offset, width))
        return address

    def _load(self, node: Node) -> ir.Value:
        inside, *subscripts = node.args
        memory = self.arguments[node.tag]
        mask = self.value(self._in_active_lanes(inside, node))
        address, element = self._located(memory, subscripts), element_type(memory.dtype)
        lanes = self._lanes_of(node)
        if (
            lanes
            and lanes.stop is None
            and width_of(lanes.counter) == 1
            and inside is graph.TRUE
            and all(s.op == "index" for s in subscripts)
            and width_of(address) > 1
        ):
            step = reduce(
                self.builder.add,
                [n for n, s in zip(memory.strides, subscripts, strict=True) if s is lanes.index],
            )
            value = self.builder.read_spaced(
                self.builder.extract_element(address, INT32(0)), step, element, lanes.width
            )
        else:
            value = self.builder.read(address, element, mask)
        return self.builder.to_double(value, memory.dtype)

    def _store(self, node: Node) -> ir.Value:
        """Write under a mask. The node's own value is false, so that it can join a fold."""
        value, mask, *subscripts = node.args
        lanes = self._lanes_of(node)
        data, where = self._aligned([value, self._in_active_lanes(mask, node)], lanes.width if lanes else 1)
        self.builder.write(self._located(self.arguments[node.tag], subscripts), data, where)
        return BIT(0)

    def _address(self, node: Node) -> ir.Value:
        """Of the first of the results that fill one array, at this point of the batch."""
        start = self._located(self.arguments[node.tag], [ZERO, *node.args])
        return self.builder.inttoptr(start, shaped(POINTER, width_of(start)))

    def _put(self, node: Node) -> ir.Value:
        """`_store` for one of many results, in as few instructions as will do."""
        value, mask, start = node.args
        lanes, memory = self._lanes_of(node), self.arguments[start.tag]
        (data,) = self._aligned([value], lanes.width if lanes else 1)
        offset = self.builder.mul(memory.strides[0], INT64(node.tag)) if start.args else INT64(8 * node.tag)
        target = self.builder.shifted(self.value(start), offset)
        if lanes and width_of(target) == 1:  # the processor cannot foresee so many streams of writes
            self.builder.prefetch(self.builder.shifted(target, INT64(_AHEAD)))
        if lanes:
            self.builder.write_lanes(
                target, data, self._aligned([self._in_active_lanes(mask, node)], lanes.width)[0]
            )
        else:  # a lone point is reached only if it is wanted
            self.builder.store(data, self.builder.bitcast(target, DOUBLE.as_pointer()))
        return BIT(0)

    def _sequence(self, node: Node) -> ir.Value:
        for step in node.args:
            last = self.value(step)
            if len(self.builder.block.instructions) > _LONGEST_BLOCK:
                self.builder.end_block(self.interrupted)
        return last


def _counts_up(subscript: Node, lanes: _Scope | None) -> bool:
    """Whether the subscript is the lanes' own index, give or take a constant."""
    if subscript.op in ("fadd", "fsub") and subscript.args[1].known is not None:
        return _counts_up(subscript.args[0], lanes)
    return lanes is not None and subscript is lanes.index and width_of(lanes.counter) == 1


def _join(builder: Builder, *incoming: tuple[ir.Value, ir.Block]) -> ir.Value:
    phi = builder.phi(incoming[0][0].type)
    for value, block in incoming:
        phi.add_incoming(value, block)
    return phi
