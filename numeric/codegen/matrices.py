"""Print the body of a generated function: linear algebra, and calls to kernels for all that is scalar."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as ours
from derivations.terms import children, is_matrix, subterms, with_children
from numeric.codegen.kernels import Formula, kernel_source
from numeric.codegen.names import RESERVED, CompileError, Namer
from numeric.codegen.outlines import free_in, holds, outline
from numeric.codegen.products import multiplied
from numeric.codegen.stable import stabilised
from numeric.codegen.terms import Element, MatrixFunction, Member, Pivot, Variable, own_axes, size_solved
from numeric.codegen.words import as_word, difference, is_mean_of, junction, mirrored, transposed

_RANKED = ours.MaxOver | ours.MinOver | ours.OrderStatistic
FROM_MATRICES = sp.Trace | sp.Determinant | ours.Norm | _RANKED


class Body:
    """Statements, in the order in which they are asked for. Each method returns the name of a value."""

    def __init__(
        self, name: str, arguments: Sequence[Variable], covariances: Mapping[Any, str], taken: set[str]
    ) -> None:
        self.name, self.covariances = name, covariances
        self.variables = {variable.symbol: variable for variable in arguments}
        self.lines: list[str] = []
        self.kernels: list[str] = []
        self.declarations: set[str] = set()
        self.uses_leading_axes = False
        self.namer = Namer([*RESERVED, *taken])
        self._kernel_namer = Namer()
        self._open: list[tuple[sp.Symbol, sp.Expr, sp.Expr]] = []  # indices that run along leading axes
        self._known: dict[Any, str] = {}

    def assign(self, wish: str, code: str) -> str:
        if code.isidentifier():
            return code
        if code not in self._known:
            self._known[code] = self.namer(wish)
            self.lines.append(f"{self._known[code]} = {code}")
        return self._known[code]

    # Scalars.

    def kernel_call(self, formula: Formula, also: Sequence[sp.Symbol] = ()) -> str:
        """Code that evaluates the formula. It broadcasts against `also`, even if it does not use them."""
        formula = formula._replace(
            results=[self._without_matrices(stabilised(result)) for result in formula.results],
            requirements=[r._replace(fact=self._elements(r.fact)) for r in formula.requirements],
            support=formula.support and formula.support._replace(fact=self._elements(formula.support.fact)),
        )
        parts = [*formula.results, *(r.fact for r in formula.requirements), *(formula.support or ()), *also]
        used = free_in(*parts) - {index for index, _ in formula.axes}
        lengths = {length for _, length in formula.axes}
        inputs = [v for symbol, v in self.variables.items() if symbol in used or lengths & set(v.sizes)]
        sizes = [size for variable in inputs for size in variable.sizes if size is not None]
        used |= sp.Tuple(*sizes).free_symbols
        inputs += [v for symbol, v in self.variables.items() if symbol in used and v not in inputs]
        unknown = used - set(self.variables)
        unknown -= {found[0] for size in sizes if (found := size_solved(size, unknown))}
        inputs += [Variable(symbol) for symbol in sorted(unknown, key=str)]

        name = self._kernel_namer(f"_{self.name}")
        source, declarations = kernel_source(name, inputs, formula)
        self.kernels.append(source)
        self.declarations |= declarations
        return f"{name}({', '.join(self._symbol(variable.symbol) for variable in inputs)})"

    def _symbol(self, symbol: sp.Symbol) -> str:
        for depth, (index, lower, upper) in reversed(list(enumerate(self._open))):
            if index == symbol:
                with self._outside():
                    return self.assign(
                        index.name, f"la.counter({self.scalar(lower)}, {self.scalar(upper + 1)}, {depth})"
                    )
        return str(symbol.name)

    def scalar(self, term: sp.Expr) -> str:
        term = self._without_matrices(stabilised(term))
        if term.is_Symbol:
            return self._symbol(term)
        if term.is_Rational and max(abs(term.p), term.q) < 2**53:
            return str(term) if term.is_Integer else f"({term})"
        key = (term, self._context(term))
        if key not in self._known:
            self._known[key] = self.assign("scalar", self.kernel_call(Formula([term])))
        return self._known[key]

    def size(self, length: sp.Expr) -> str:
        return str(length) if length.is_Integer else f"la.size({self.scalar(length)})"

    def _variable(self, code: str, sizes: tuple[Any, ...] = (), wish: str = "value") -> sp.Symbol:
        name = self.assign(wish, code)
        symbol = next((known for known in self.variables if known.name == name), sp.Symbol(name, real=True))
        self.variables.setdefault(symbol, Variable(symbol, sizes))
        return symbol

    def _elements(self, term: Any) -> Any:
        """Like `_without_matrices`, for facts, which must not be evaluated."""
        if isinstance(term, sp.Expr) and not isinstance(term, ours.Each):
            return self._without_matrices(term)
        parts = [self._elements(part) for part in children(term)]
        return with_children(term, parts, evaluate=False) if parts else term

    def _without_matrices(self, term: Any) -> Any:
        """The term with all that takes linear algebra computed beforehand, and read from variables."""
        if not (outline(term).has_matrix or holds(term, _RANKED)):
            return term
        if is_matrix(term):
            if term.shape != (1, 1):
                raise CompileError(f"cannot compile {term}: a matrix stands where a number is needed")
            return self._variable(self.matrix(term))
        if isinstance(term, MatrixElement):
            parent = term.parent
            places = [
                self._without_matrices(p) for p, n in zip(term.args[1:], parent.shape, strict=True) if n != 1
            ]
            if isinstance(parent, Member):
                array, places = parent.array, [*parent.subscripts, *places]
            else:
                array = self._variable(self.matrix(parent), own_axes(parent.shape))
            return Element(array, *places) if places else array
        if isinstance(term, sp.Trace):
            return self._variable(self._trace(term.arg), wish="trace")
        if isinstance(term, sp.Determinant):
            return self._determinant(term.arg)
        if isinstance(term, ours.Norm):
            entries = self.matrix(term.body)
            axes = tuple(range(-len(own_axes(term.body.shape)), 0))
            order = "np.inf" if term.order is sp.oo else self.scalar(term.order)
            return self._variable(f"np.linalg.vector_norm({entries}, axis={axes}, ord={order})", wish="norm")
        if isinstance(term, _RANKED):
            sample = term.sample if isinstance(term, ours.OrderStatistic) else term
            count = sample.upper - sample.lower + 1
            rank = term.rank if sample is not term else count if isinstance(term, ours.MaxOver) else sp.S.One
            return self._variable(f"la.ranked({self._terms(sample)}, {self.scalar(rank)})", wish="ranked")
        if isinstance(term, ours.OverIndex) and _runs_over_matrices(term):
            count = term.upper - term.lower + 1
            terms = self._variable(self._terms(term), (None,))
            return term.head(Element(terms, term.variable), term.variable, 0, count - 1)
        return with_children(term, [self._without_matrices(part) for part in children(term)])

    def _trace(self, matrix: Any) -> str:
        coefficient, word = as_word(matrix)
        if matrix.shape != (1, 1) and (cut := junction(word)):
            matrix = sp.MatMul(coefficient, *word[cut:], *word[:cut])
        elif len(word) > 1 and matrix.shape != (1, 1) and not any(isinstance(w, sp.Inverse) for w in word):
            left, right = sp.MatMul(coefficient, *word[:-1]), word[-1]
            return f"la.trace_of_product({self.matrix(left)}, {self.matrix(right)})"
        return self.matrix(matrix) if matrix.shape == (1, 1) else f"np.linalg.trace({self.matrix(matrix)})"

    def _determinant(self, matrix: Any) -> sp.Expr:
        if matrix.shape == (1, 1):
            return self._without_matrices(matrix)
        if isinstance(matrix, sp.Inverse):
            return 1 / self._determinant(matrix.arg)
        factor = self.factor(matrix)
        size = sp.exp(self._variable(f"{factor}.log_determinant", wish="log_determinant"))
        return size if matrix in self.covariances else self._variable(f"{factor}.sign", wish="sign") * size

    # Indices that run over matrices.

    def _context(self, term: sp.Basic) -> tuple[Any, ...]:
        return tuple(self._open) if any(index in term.free_symbols for index, _, _ in self._open) else ()

    @contextmanager
    def _outside(self, kept: Sequence[Any] = ()) -> Iterator[None]:
        outer, self._open = self._open, list(kept)
        yield
        self._open = outer

    @contextmanager
    def _running(self, term: Any) -> Iterator[int]:
        if self._context(sp.Tuple(*term.outer)):
            raise CompileError(f"cannot compile {term}: its limits vary within a sum of matrices")
        self.uses_leading_axes = True
        with self._outside([*self._context(term), (term.variable, term.lower, term.upper)]):
            yield len(self._open) - 1

    def _terms(self, term: Any) -> str:
        """The body of a binder for each value of its index, which becomes the last axis."""
        body = term.body
        if (
            isinstance(body, Element)
            and body.subscripts == (term.variable,)
            and self._covers(body, term.lower, term.upper)
        ):
            return str(body.array.name)
        count = self.scalar(term.upper - term.lower + 1)
        with self._running(term) as depth:
            values = self.matrix(body) if is_matrix(body) else self.scalar(body)
        rank = len(own_axes(body.shape)) if is_matrix(body) else 0
        return self.assign("terms", f"la.along({values}, {count}, {depth}, {rank})")

    def _covers(self, entry: Element | Member, lower: sp.Expr, upper: sp.Expr) -> bool:
        return bool(lower == 0 and self.variables[entry.array].sizes[0] == upper + 1)

    def _member(self, term: Member) -> str:
        name = term.array.name
        outermost = self._open[0] if self._open else None
        if not term.subscripts or (
            outermost and term.subscripts == outermost[:1] and self._covers(term, *outermost[1:])
        ):
            return str(name)
        self.uses_leading_axes = True
        return f"la.member({name}, {name!r}, {', '.join(map(self.scalar, term.subscripts))})"

    def _total(self, term: ours.SumOver) -> str:
        coefficient, word = as_word(term.body)
        cut = junction(word)
        if cut and len(own_axes(term.shape)) == 2 and not self._context(term):
            column, row = sp.MatMul(coefficient, *word[:cut]), sp.MatMul(*transposed(word[cut:]))
            gap = (
                difference(word[0])
                if coefficient == 1 and cut == 1 and mirrored(word[1:], word[:1])
                else None
            )
            if gap and term.variable in gap[1].free_symbols:
                gap = gap[::-1]
            if gap and term.variable not in gap[1].free_symbols:
                rows, centre = self._terms(term.with_body(gap[0])), self.matrix(gap[1])
                is_mean = is_mean_of(gap[1], term.with_body(gap[0]))
                return f"la.scatter({rows}.T, {centre}, is_mean={is_mean})"
            return f"{self._terms(term.with_body(column))} @ {self._terms(term.with_body(row))}.T"
        if isinstance(term.body, sp.MatAdd) and len(own_axes(term.shape)) == 2:
            return " + ".join(self.matrix(term.with_body(part)) for part in term.body.args)
        return f"la.summed({self._terms(term)})"

    def _table(self, body: sp.Expr, axes: Sequence[tuple[sp.Symbol, sp.Expr]]) -> str:
        body = body.xreplace({index: sp.S.Zero for index, length in axes if length == 1})
        axes = [(index, length) for index, length in axes if length != 1]
        known = {size for variable in self.variables.values() for size in variable.sizes}
        binders = reduce(lambda inner, axis: ours.Each(inner, axis[0], 0, axis[1] - 1), reversed(axes), body)
        if not axes or any(_runs_over_matrices(ours.Each(body, index, 0, 0)) for index, _ in axes):
            if len(axes) > 1:
                raise CompileError(f"cannot compile {body}: matrices vary over both axes of a table")
            return self._terms(binders) if axes else self.scalar(body)
        for length in {length for _, length in axes} - known:  # a kernel reads its lengths from arrays
            self._variable(f"np.empty({self.size(length)})", (length,), "axis")
        return self.kernel_call(Formula([body], axes=axes))

    # Matrices.

    def factor(self, matrix: Any) -> str:
        if matrix in self.covariances:
            return self.assign(
                "factor", f"la.positive_definite({self.matrix(matrix)}, {self.covariances[matrix]!r})"
            )
        return self.assign("factor", f"la.factor({self.matrix(matrix)}, {str(matrix)!r})")

    def matrix(self, term: Any) -> str:
        key = (term, self._context(term))
        if key not in self._known:
            self._known[key] = self.assign(
                ("scalar", "vector", "matrix")[len(own_axes(term.shape))], self._matrix(term)
            )
        return self._known[key]

    def full(self, term: Any) -> str:
        """With both its axes, even those of length 1."""
        axes = tuple(axis for axis, length in enumerate(term.shape, -2) if length == 1)
        return f"np.expand_dims({self.matrix(term)}, {axes})" if axes else self.matrix(term)

    def _matrix(self, term: Any) -> str:
        rank = len(own_axes(term.shape))
        flat = ", ".join("0" if length == 1 else ":" for length in term.shape)
        trimmed = f"[..., {flat}]" if rank < 2 else ""
        if isinstance(term, Member):
            return self._member(term)
        if isinstance(term, sp.MatrixBase):
            entries = self.kernel_call(Formula(term.flat()))
            return f"la.stacked({entries}, {own_axes(term.shape)})" if rank else entries
        if isinstance(term, sp.MatAdd):
            return self._sum(term, rank)
        if isinstance(term, sp.Transpose | sp.Adjoint) and as_word(term) == (1, [sp.Transpose(term.arg)]):
            return self.matrix(term.arg) + ".mT" * (rank == 2)
        if isinstance(term, sp.MatMul | sp.Transpose | sp.Adjoint | sp.Inverse):
            coefficient, word = as_word(term)
            value = multiplied(self, word)
            return value if coefficient == 1 else f"la.scaled({self.scalar(coefficient)}, {value}, {rank})"
        if isinstance(term, sp.MatPow):
            if not rank:
                return self.scalar(sp.Trace(term.base) ** term.exp)
            return f"la.power({self.matrix(term.base)}, {self.scalar(term.exp)})"
        if isinstance(term, sp.Identity | sp.ZeroMatrix | sp.OneMatrix):
            if isinstance(term, sp.Identity) and rank:
                return f"np.eye({self.size(term.rows)})"
            lengths = "".join(f"{self.size(length)}, " for length in own_axes(term.shape))
            return f"np.{'zeros' if isinstance(term, sp.ZeroMatrix) else 'ones'}(({lengths}))"
        if isinstance(term, ours.SumOver):
            return self._total(term)
        if isinstance(term, Pivot):
            (total,) = term.args
            return self.matrix(sp.MatMul(1 / (total.upper - total.lower + 1), total))
        if isinstance(term, ours.Column | sp.FunctionMatrix):
            return self._table(*table_of(term))
        if isinstance(term, sp.HadamardProduct):
            return " * ".join(map(self.matrix, term.args))
        if isinstance(term, sp.HadamardPower) and not is_matrix(term.exp):
            return f"{self.matrix(term.base)} ** {self.scalar(term.exp)}"
        if isinstance(term, sp.KroneckerProduct):
            self.uses_leading_axes = True
            return reduce(lambda a, b: f"np.kron({a}, {b})", map(self.full, term.args)) + trimmed
        if isinstance(term, sp.BlockMatrix):
            rows = (f"[{', '.join(map(self.full, row))}]" for row in term.blocks.tolist())
            return f"np.block([{', '.join(rows)}]){trimmed}"
        if isinstance(term, sp.MatrixSlice):
            slices = (":".join(map(self.size, limits)) for limits in (term.rowslice, term.colslice))
            return f"{self.full(term.parent)}[..., {', '.join(slices)}]{trimmed}"
        if isinstance(term, sp.DiagMatrix):
            return f"{self.matrix(term.args[0])}[..., None] * np.eye({self.size(term.rows)})"
        if isinstance(term, sp.DiagonalOf):
            return f"np.linalg.diagonal({self.full(term.arg)})"
        if isinstance(term, MatrixFunction):
            return f"la.function({term.args[1].name!r}, {self.matrix(term.args[0])})"
        raise CompileError(f"cannot compile {term}: {type(term).__name__} of matrices has no numeric form")

    def _sum(self, term: sp.MatAdd, rank: int) -> str:
        if not rank:
            return self.scalar(
                sp.Add(*(c * sp.Trace(sp.MatMul(*word)) for c, word in map(as_word, term.args)))
            )
        code, diagonal = "", sp.S.Zero
        for coefficient, word in sorted(map(as_word, term.args), key=lambda part: part[0] == -1):
            if all(isinstance(letter, sp.Identity) for letter in word):
                diagonal += coefficient
            elif coefficient == -1:
                code += f" - {self.matrix(sp.MatMul(*word))}"
            else:
                code += f" + {self.matrix(sp.MatMul(coefficient, *word))}"
        code = code.removeprefix(" + ").strip() or self.matrix(sp.ZeroMatrix(*term.shape))
        return code if diagonal == 0 else f"la.plus_diagonal({code}, {self.scalar(diagonal)})"


def table_of(term: Any) -> tuple[sp.Expr, list[tuple[sp.Symbol, sp.Expr]]]:
    """The entry of a `Column` or `FunctionMatrix`, and the index, from 0, and length of each axis."""
    if isinstance(term, sp.FunctionMatrix):
        return term.lamda.expr, list(zip(term.lamda.variables, term.shape, strict=True))
    return ours.instance(term, term.variable + term.lower), [(term.variable, term.shape[0])]


def _runs_over_matrices(term: ours.OverIndex) -> bool:
    """Whether linear algebra must be done anew for each value of the index."""
    for part in subterms(term.body):
        computed = (
            part.parent if isinstance(part, MatrixElement) and not isinstance(part.parent, Member) else part
        )
        if (
            computed is not part or isinstance(part, FROM_MATRICES)
        ) and term.variable in computed.free_symbols:
            return True
    return False
