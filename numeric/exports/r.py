"""The target R, with nothing beyond its base and stats packages. It takes one data set at a time."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy.printing.rcode import RCodePrinter, reserved_words

from derivations.terms import OverIndex, is_matrix, subterms
from numeric.exports.writer import Writer, used_helpers

_ALIKE = "exp expm1 log log1p sqrt abs floor sign sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
_REDUCTIONS = ("sum", "prod", "any", "all", "max", "min")


class RWriter(Writer, RCodePrinter):
    TITLE = "R"
    RESERVED = (*reserved_words, "in", "pi", "f")
    SPELLINGS = {
        **{name: f"{name}({{}})" for name in (*_ALIKE.split(), *_REDUCTIONS)},
        **{f"{name} of": f"{name}(unlist(lapply({{1}}, {{0}})))" for name in _REDUCTIONS},
        "list": "{}",
        "list of": "unlist(lapply({1}, {0}))",
        "matrix_sum of": "Reduce(`+`, lapply({1}, {0}), 0)",
        "atan2": "atan2({}, {})",
        "maximum": "pmax({}, {})",
        "minimum": "pmin({}, {})",
        "erf": ".erf({})",
        "erfc": "(2*pnorm(-sqrt(2)*({})))",
        "erfinv": "(qnorm((1 + ({}))/2)/sqrt(2))",
        "erfcinv": "(-qnorm(({})/2)/sqrt(2))",
        "log_ndtr": "pnorm({}, log.p = TRUE)",
        "expit": "plogis({})",
        "loggamma": "lgamma({})",
        "gammasgn": ".gammasgn({})",
        "polygamma": "psigamma({1}, {0})",
        "gammainc": "pgamma({1}, {0})",
        "gammaincc": "pgamma({1}, {0}, lower.tail = FALSE)",
        "betainc": "pbeta({2}, {0}, {1})",
        "betaincc": "pbeta({2}, {0}, {1}, lower.tail = FALSE)",
        **{f"{f}{n}e": f"bessel{f.upper()}(abs({{}}), {n}, TRUE)" for f, n in ("i0", "k0", "k1")},
        "i1e": "(sign({0})*besselI(abs({0}), 1, TRUE))",
        "ive": "besselI({1}, {0}, TRUE)",
        "kve": "besselK({1}, {0}, TRUE)",
        "xlogy": ".weighted({}, log({}))",
        "xlog1py": ".weighted({}, log1p({}))",
        "logaddexp": ".logaddexp({}, {})",
        "logsumexp": ".logsumexp({})",
        "ranked": "sort({}, na.last = TRUE)[{} + 1]",
        "where": ".where({}, {}, {})",
        "not": "(!{})",
        "power": "{}^{}",
        "pi": "pi",
        "inf": "Inf",
        "nan": "NaN",
        "assign": "{} <- {}",
        "refuse": "if (any({}, na.rm = TRUE)) stop({})",
        "fit": "if ({} != {}) stop({})",
        "argument": "as.numeric({})",
        "array": ".array({0}, {1}, {2})",
        **dict.fromkeys(("real", "constant", "integer", "scale"), "{}"),
        "length": "dim({0})[{2}]",
        "range": ".range({}, {})",
        "clipped": "pmin(pmax({}, 0), {} - 1)",
        "checked": ".checked({}, {})",
        "flat": "drop({0})",
        "unflat": "matrix({0}, nrow = {2})",
        "table": "matrix({}, nrow = {}, byrow = TRUE)",
        "matrix": "matrix(c({}), {}, {}, byrow = TRUE)",
        "beside": "cbind({})",
        "above": "rbind({})",
        "matmul": "({} %*% {})",
        "solve": "solve({}, {}, tol = 0)",
        "norm": ".norm({}, {})",
        "logdet": "c(determinant({})$modulus)",
        "Determinant": "det({})",
        "Trace": "sum(diag({}))",
        "Transpose": "t({})",
        "Inverse": "solve({}, tol = 0)",
        "MatPow": ".matrix_power({}, {})",
        "Identity": "diag({0})",
        "ZeroMatrix": "matrix(0, {}, {})",
        "OneMatrix": "matrix(1, {}, {})",
        "not_definite": ".least_eigenvalue({}) <= 0",
        "not_semidefinite": ".least_eigenvalue({}) < -1e-6",
        "singular": ".singular({})",
    }
    HELPERS = {
        ".array": """
.array <- function(x, name, rank) {
  x <- if (rank == 1) drop(as.matrix(x)) else if (is.data.frame(x)) as.matrix(x) else x
  shape <- if (is.null(dim(x))) length(x) else dim(x)
  if (length(shape) != rank) stop(name, " needs ", rank, " dimensions")
  array(as.numeric(x), shape)
}""",
        ".range": "\n.range <- function(start, end) start + seq_len(max(end - start, 0)) - 1",
        ".checked": """
.checked <- function(place, size) {
  if (any(place < 0 | place >= size, na.rm = TRUE)) stop("a subscript is out of range")
  place
}""",
        ".where": """
# ifelse alone gives only as many values as its test has.
.where <- function(test, yes, no) ifelse(test & rep(TRUE, length(yes + no)), yes, no)""",
        ".weighted": """
.weighted <- function(w, logarithm) .where(w == 0 & !is.na(logarithm), 0, w*logarithm)""",
        ".erf": "\n.erf <- function(x) sign(x)*pgamma(x^2, 1/2)",
        ".gammasgn": "\n.gammasgn <- function(x) ifelse(x < 0 & floor(x) %% 2 == 1, -1, 1)",
        ".logaddexp": """
.logaddexp <- function(a, b) pmax(a, b) + log1p(exp(-abs(.where(a == b, 0, a - b))))""",
        ".logsumexp": """
.logsumexp <- function(x) if (is.finite(max(x))) max(x) + log(sum(exp(x - max(x)))) else max(x)""",
        ".norm": "\n.norm <- function(x, p) if (p == Inf) max(abs(x)) else sum(abs(x)^p)^(1/p)",
        ".matrix_power": """
.matrix_power <- function(a, n) {
  if (n < 0) return(.matrix_power(solve(a), -n))
  if (n == 0) return(diag(nrow(a)))
  half <- .matrix_power(a %*% a, n %/% 2)
  if (n %% 2 == 1) a %*% half else half
}""",
        ".least_eigenvalue": """
# With the diagonal scaled to 1, and less what rounding could add. It is -1 if `a` is not symmetric.
.least_eigenvalue <- function(a) {
  a <- a/tcrossprod(sqrt(abs(diag(a))) + sqrt(.Machine$double.xmin))
  if (max(abs(a - t(a))) > 1e-6) return(-1)
  min(eigen(a, symmetric = TRUE, only.values = TRUE)$values) - nrow(a)*.Machine$double.eps
}""",
        ".singular": """
# Whether rounding could make it singular, whatever the units of its rows and columns.
.singular <- function(a) {
  for (side in 1:2) a <- sweep(a, side, apply(abs(a), side, max) + .Machine$double.xmin, "/")
  rcond(a) < 10*.Machine$double.eps
}""",
    }

    def text(self, words: str) -> str:
        return json.dumps(words, ensure_ascii=False)

    def spread(self, code: str, axes: int, is_matrix: bool = False) -> str:
        return code

    def along(self, index: str, position: int, axes: int) -> str:
        return index

    def element(self, array: str, places: Sequence[str], own: int = 0) -> str:
        subscripts = ", ".join(f"{place} + 1" for place in places)
        return f"{array}[{subscripts}{', ' * own}]" if own else f"c({array}[cbind({subscripts})])"

    def local_function(self, name: str, index: str, lines: Sequence[str], value: str) -> list[str]:
        return [f"{name} <- function({index}) {{", *(f"  {line}" for line in (*lines, value)), "}"]

    def can_run_along(self, index: sp.Symbol, parts: Sequence[Any]) -> bool:
        return bool(parts) and not any(isinstance(part, OverIndex) or is_matrix(part) for part in parts)

    def module(self) -> str:
        results = self.body()
        result = f"list({', '.join(results)})" if isinstance(self.function.result, tuple) else results[0]
        statements = [*self._single_numbers(), *self.lines, result]
        parameters = ", ".join(map(self.name, self.variables))
        return "\n".join(
            [
                "# Generated by lemmata, for R.",
                "",
                *(f"# {line}".rstrip() for line in self.function.doc.splitlines()),
                # A branch that is not taken is still computed, and may warn of a NaN.
                f"f <- function({parameters}) suppressWarnings({{",
                *(f"  {line}" for line in statements),
                "})",
                *used_helpers(self.HELPERS, statements),
                "",
            ]
        )

    def _single_numbers(self) -> list[str]:
        """R would recycle a vector that stands for a number in a sum or a matrix, and say nothing."""
        parts = (part for term in (*self.values, *self.facts, *self.support) for part in subterms(term))
        wide = [part for part in parts if isinstance(part, OverIndex) or is_matrix(part)]
        inside = sp.Tuple(*wide).free_symbols
        names = [
            self.name(symbol)
            for symbol, each in self.variables.items()
            if symbol in inside and not each.sizes
        ]
        return [
            self.spell("fit", f"length({name})", 1, self.text(f"{name} must be one number")) for name in names
        ]
