"""LaTeX for variables, functions and matrices."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy as sp
from mpmath.libmp import prec_to_dps, to_str
from sympy import Basic, S

from derivations import terms as t
from derivations.typeset.arithmetic import Arithmetic, Level, Piece, fenced, is_tall, joined
from derivations.typeset.names import parse_name, script, upright
from derivations.typeset.ordering import is_negative, ordered_terms, size

_CONSTANTS = {
    sp.pi: r"\pi",
    sp.E: "e",
    sp.I: r"\mathrm{i}",
    sp.oo: r"\infty",
    sp.zoo: r"\text{undefined}",
    sp.nan: r"\text{undefined}",
    sp.EulerGamma: r"\gamma",
    sp.true: r"\text{true}",
    sp.false: r"\text{false}",
}
_FUNCTIONS = {
    "gamma": r"\Gamma",
    "beta": r"\mathrm{B}",
    "loggamma": r"\log\Gamma",
    "lowergamma": r"\gamma",
    "uppergamma": r"\Gamma",
    "zeta": r"\zeta",
    "NormalCdf": r"\Phi",
    "Max": r"\max",
    "Min": r"\min",
    "sign": r"\operatorname{sgn}",
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
}
# These are written without brackets around a lone letter.
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")
_PREFIXES = {name: "\\" + name for name in ("log", *_TRIGONOMETRIC)} | {"Determinant": r"\det"}


class Functions(Arithmetic):
    def listed(self, items: Iterable[Any]) -> str:
        return ", ".join(map(self.text, items))

    def applied(self, name: str, inside: str, left: str = "(", right: str = ")") -> str:
        return name + fenced(inside, left, right)

    # Variables and constants

    def set_Basic(self, term: Basic) -> Piece | str:
        if term in _CONSTANTS:
            return _CONSTANTS[term]
        if term is S.NegativeInfinity:
            return Piece(r"-\infty", Level.SUM)
        name = type(term).__name__
        if name in _PREFIXES and len(term.args) == 1:
            return self.prefixed(_PREFIXES[name], term.args[0])
        word = _FUNCTIONS.get(name) or upright(name).replace("mathrm", "operatorname", 1)
        return self.applied(word, self.listed(term.args)) if term.args else word

    def set_Float(self, number: Basic) -> Piece:
        """Six digits at most, unless it carries more than a double does: then they are all needed."""
        places = prec_to_dps(number._prec)
        text = to_str(number._mpf_, places if places > 15 else min(places, 6), min_fixed=-5)
        digits, _, exponent = text.partition("e")
        digits = digits.removesuffix(".0")
        text = rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
        return Piece(text, Level.SUM if number < 0 else Level.PRODUCT if exponent else Level.ATOM)

    def named(self, name: str, indices: Iterable[Basic] = ()) -> Piece:
        texts = [self.in_script(index).replace(" + ", "+").replace(" - ", "-") for index in indices]
        parsed = parse_name(name)
        index = ("" if all(len(text) == 1 for text in texts) else ",").join(texts)
        return Piece(parsed.latex(index), Level.POWER if parsed.raised else Level.ATOM)

    def set_Symbol(self, term: Basic) -> Piece:
        return self.named(term.name)

    set_MatrixSymbol = set_Family = set_Str = set_Symbol

    def set_Entry(self, term: Basic) -> Piece:
        return self.named(term.family.name, term.indices)

    def set_Indexed(self, term: Basic) -> Piece:
        return self.named(term.base.name, term.indices)

    def set_Tuple(self, items: Basic) -> str:
        return fenced(self.listed(items))

    def set_Sum(self, term: Basic) -> Piece:
        return self.piece(t.from_sympy(term))

    set_Product = set_Integral = set_Derivative = set_Limit = set_Subs = set_AppliedUndef = set_Sum

    # Functions

    def set_Call(self, term: Basic) -> str:
        return self.applied(self.named(term.name).text, self.listed(term.arguments))

    def prefixed(self, name: str, argument: Basic) -> Piece:
        piece = self.piece(argument)
        base = argument.base if argument.is_Pow and argument.exp.is_Integer and argument.exp > 0 else argument
        applied = isinstance(
            argument,
            t.Density
            | t.DensityOf
            | t.Expect
            | t.Probability
            | t.Call
            | sp.gamma
            | sp.beta
            | sp.Abs
            | sp.Determinant,
        )
        letter = size(base) == 1 and piece.level >= Level.POWER
        if (
            letter
            or applied
            or isinstance(argument, t.SumOver | t.ProductOver | sp.MatrixBase | sp.BlockMatrix)
        ):
            return Piece(joined(name, piece.text), Level.OPEN)
        if piece.text.startswith(r"\frac") and piece.level == Level.PRODUCT and _is_one_group(piece.text):
            return Piece(name + piece.text, Level.OPEN)
        return Piece(self.applied(name, piece.text), Level.PRODUCT)

    def factor(self, term: Basic, last: bool) -> Piece:
        name = type(term).__name__
        if not last and name in _PREFIXES and len(term.args) == 1:
            return Piece(self.applied(_PREFIXES[name], self.text(term.args[0])), Level.PRODUCT)
        return self.piece(term)

    def raised(self, base: Basic, exponent: str) -> Piece:
        if isinstance(base, sp.sin | sp.cos | sp.tan | sp.sinh | sp.cosh | sp.tanh) and exponent.isdigit():
            name = _PREFIXES[type(base).__name__] + script("^", exponent)
            return self.prefixed(name + " " * base.args[0].is_Symbol, base.args[0])
        return super().raised(base, exponent)

    def set_exp(self, term: Basic) -> Piece:
        exponent = self.in_script(term.args[0])
        if size(term.args[0]) <= 9 and not is_tall(exponent) and "(" not in exponent:
            return Piece("e" + script("^", exponent), Level.POWER)
        return Piece(self.applied(r"\exp", self.text(term.args[0])), Level.PRODUCT)

    def set_loggamma(self, term: Basic) -> Piece:
        return Piece(self.applied(r"\log\Gamma", self.text(term.args[0])), Level.OPEN)

    def set_Abs(self, term: Basic) -> str:
        inside = self.text(self.unsigned(term.args[0]))
        return rf"\left|{inside}\right|" if "|" in inside or inside[0] == "-" else fenced(inside, "|", "|")

    def set_floor(self, term: Basic) -> str:
        return fenced(self.text(term.args[0]), r"\lfloor", r"\rfloor")

    def set_ceiling(self, term: Basic) -> str:
        return fenced(self.text(term.args[0]), r"\lceil", r"\rceil")

    def set_factorial(self, term: Basic) -> Piece:
        return Piece(self.text(term.args[0], Level.ATOM) + "!", Level.POWER)

    def set_factorial2(self, term: Basic) -> Piece:
        return Piece(self.text(term.args[0], Level.ATOM) + "!!", Level.POWER)

    def set_binomial(self, term: Basic) -> str:
        return rf"\binom{{{self.text(term.args[0])}}}{{{self.text(term.args[1])}}}"

    def set_polygamma(self, term: Basic) -> str:
        order, point = term.args
        marks = "'" * int(order) if order in (0, 1, 2) else f"^{{({self.in_script(order)})}}"
        return self.applied(r"\psi" + marks, self.text(point))

    def set_BesselBase(self, term: Basic) -> str:
        letter = type(term).__name__[-1].upper()
        return self.applied(letter + script("_", self.in_script(term.order)), self.text(term.argument))

    def set_KroneckerDelta(self, term: Basic) -> Piece:
        return self.named("delta", term.args[:2])

    def set_Piecewise(self, term: Basic) -> Piece | str:
        if [value for value, _ in term.args] == [1, 0] and term.args[1].cond == sp.true:
            return self.applied(r"\mathbf{1}", self.text(term.args[0].cond), r"\{", r"\}")
        rows = (
            self.text(value)
            + (r" & \text{otherwise}" if case == sp.true else rf" & \text{{if }} {self.text(case)}")
            for value, case in term.args
        )
        return Piece(_environment("cases", rows), Level.OPEN)

    # Matrices

    def set_MatrixBase(self, matrix: Any) -> Piece | str:
        if matrix.shape == (1, 1):
            return self.piece(matrix[0, 0])
        return _environment("pmatrix", (" & ".join(map(self.in_script, row)) for row in matrix.tolist()))

    def set_BlockMatrix(self, matrix: Basic) -> Piece | str:
        return self.set_MatrixBase(matrix.blocks)

    def set_MatAdd(self, term: Basic) -> Piece:
        if not self.written and isinstance(last := term.args[-1], sp.MatAdd) and is_negative(last.args[0]):
            return self.sum_of([*term.args[:-1], *last.args])  # u + (-a - b)
        return self.sum_of(term.args) if self.keeps_order(term) else self.sum_of(ordered_terms(term.args))

    def set_Transpose(self, term: Basic) -> Piece:
        return self.raised(term.arg, r"\top")

    def set_MatPow(self, term: Basic) -> Piece:
        return self.raised(term.base, self.in_script(term.exp))

    def set_Identity(self, term: Basic) -> str:
        return "I"

    def set_ZeroMatrix(self, term: Basic) -> str:
        return "0"

    def set_OneMatrix(self, term: Basic) -> Piece:
        sides = [r"\mathbf{1}"] * (term.rows != 1) + [r"\mathbf{1}^{\top}"] * (term.cols != 1)
        return Piece("".join(sides) or "1", Level.PRODUCT if term.cols != 1 else Level.ATOM)

    def set_HadamardProduct(self, term: Basic) -> Piece:
        return Piece(r" \odot ".join(self.text(each, Level.POWER) for each in term.args), Level.OPEN)

    def set_Trace(self, term: Basic) -> Piece | str:
        if term.arg.shape == (1, 1):
            return self.piece(term.arg)
        inside = self.text(term.arg)
        if not term.arg.has(sp.MatrixSymbol, t.Entry) and inside.endswith("I"):  # nothing else shows its size
            inside += script("_", self.in_script(term.arg.rows))
        return self.applied(r"\operatorname{tr}", inside)

    def set_MatrixElement(self, term: Basic) -> Piece | str:
        matrix = term.parent
        places = [t.evaluated(index) + 1 for index in term.args[1:]]
        indices = [place for place, length in zip(places, matrix.shape, strict=True) if length != 1]
        if not indices:
            return self.piece(matrix)
        if isinstance(matrix, sp.MatrixSymbol):
            return self.named(matrix.name, indices)
        if isinstance(matrix, t.Entry):
            return self.named(matrix.family.name, [*matrix.indices, *indices])
        closed = isinstance(matrix, t.Column | t.Conditional | sp.MatrixBase | sp.BlockMatrix)
        return (self.text(matrix) if closed else fenced(self.text(matrix))) + self.named("x", indices).text[
            1:
        ]

    def set_Norm(self, term: Basic) -> str:
        order = self.in_script(term.order)
        if term.order == 2:
            order = "F" if t.is_matrix(term.body) and 1 not in term.body.shape else ""
        return fenced(self.text(term.body), r"\|", r"\|") + script("_", order)


def _environment(name: str, rows: Iterable[str]) -> str:
    body = r" \\ ".join("{}" + row if row.startswith("[") else row for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


def _is_one_group(fraction: str) -> bool:
    """Whether nothing follows the two arguments of a \\frac."""
    depth = closed = 0
    for at, character in enumerate(fraction):
        depth += (character == "{") - (character == "}")
        closed += character == "}" and depth == 0
        if closed == 2:
            return at == len(fraction) - 1
    return False
