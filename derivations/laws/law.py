"""What a law must say about itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from sympy import Basic, Expr, MatrixSymbol, S
from sympy.core.sympify import _sympify as strict_sympify

from derivations.terms import Domain, symbol

if TYPE_CHECKING:
    from numpy.random import Generator


class Weights(Protocol):
    """What can be read off an unnormalised density in x, for a law to guess its parameters from."""

    def __call__(self, statistic: Expr) -> Expr:
        """The coefficient of a statistic, such as x**2 or log(x), in the logarithm of the kernel."""

    def offset(self, statistic: Expr) -> Expr:
        """The c for which the kernel holds a power of `c + statistic`."""

    def ratio(self, known: Expr) -> Expr:
        """The kernel at x + 1 over the kernel at x, without a factor that is known."""

    @property
    def support(self) -> Domain:
        """Where x runs."""

    @property
    def centre(self) -> Expr:
        """The m for which the kernel holds |x - m|, or a power of a quadratic that is least at m."""

    @property
    def quadratic(self) -> tuple[Expr, Expr]:
        """The b and the A for which the kernel of a vector is exp(bᵀx - xᵀAx / 2)."""

    @property
    def rising(self) -> Expr:
        """The r for which the kernel holds Γ(x + r) / x!."""


@dataclass(frozen=True)
class Rival:
    """Another meaning that books or libraries give to a law's parameters."""

    key: str  # one word that chooses it, as a setting does
    says: str  # how it differs, as a clause for a message
    law: Callable[..., Law]  # what the parameters then mean; its own arguments name them
    unlabelled: bool = True  # books write it with no label, so the same notation may mean it

    @property
    def parameters(self) -> tuple[str, ...]:
        code = self.law.__code__
        return code.co_varnames[: code.co_argcount]


LAWS: list[type[Law]] = []


class Law(Basic):
    """A family of distributions, whose arguments are its parameters. Defining a subclass registers it.

    The rules trust one thing about a law: where `conditions` hold, `density` has total mass 1 on `support`.
    """

    title: ClassVar[str] = ""
    latex: ClassVar[str]
    spellings: ClassVar[tuple[str, ...]] = ()  # as readers meet it, in lower case, without fonts or hyphens
    abbreviations: ClassVar[tuple[str, ...]] = ()  # spellings that may be a function's, except after a tilde
    names: ClassVar[tuple[str, ...]] = ()  # in prose, before "distribution": lower case, a space for a hyphen
    is_usual: ClassVar[bool] = False  # of two laws that fit, a usual one names the result
    parameters: ClassVar[dict[str, Domain]]
    rivals: ClassVar[tuple[Rival, ...]] = ()
    support: Any  # a `Domain`, or a property that gives one

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.title:
            LAWS.append(cls)

    def __new__(cls, *parameters: Any) -> Any:
        if len(parameters) != len(cls.parameters):
            raise TypeError(f"{cls.__name__} takes the parameters {', '.join(cls.parameters)}")
        return Basic.__new__(cls, *map(strict_sympify, parameters))

    @classmethod
    def general(cls) -> Law:
        """The member whose parameters are symbols with their own names. Vectors have the length K."""
        size = symbol("K")
        return cls(
            *(
                MatrixSymbol(name, size, size if domain.rank == 2 else 1) if domain.rank else symbol(name)
                for name, domain in cls.parameters.items()
            )
        )

    def conditions(self) -> list[Basic]:
        """The facts under which these parameters give a distribution."""
        pairs = zip(self.parameters.values(), self.args, strict=True)
        return [fact for domain, value in pairs for fact in domain.conditions(value)]

    def density(self, x: Expr) -> Expr:
        """The density, or the mass if the support is whole numbers, at a point of the support."""
        raise NotImplementedError

    def cdf(self, x: Expr) -> Expr | None:
        """P(X ≤ x) at a point of the support, if it has a closed form. No proof rests on it."""
        return None

    @staticmethod
    def sample(rng: Generator, size: Any, *parameters: Any) -> Any:
        """Draws by NumPy's own samplers, so that a simulation never rests on `density`."""
        raise NotImplementedError

    @classmethod
    def guess(cls, x: Expr, weight: Weights) -> Law | None:
        """The member whose density a kernel might be a multiple of. A rule checks it."""
        return None

    @classmethod
    def with_moments(cls, mean: Expr, variance: Expr) -> Law | None:
        """The member with this mean and variance: a guess at the law of a sum, which a rule checks."""
        return None

    def conventions(self) -> dict[str, Law]:
        """What other books mean by the same notation, by a description of the difference."""
        return {rival.says: rival.law(*self.args) for rival in self.rivals if rival.unlabelled}

    @classmethod
    def labelled(cls, labels: Sequence[str | None]) -> Callable[..., Law] | None:
        """What makes the law from values with these labels, as in Gamma(a, scale=b). None is no label.

        Values with labels may come in any order, and the others fill the places that are left.
        """
        given = [label for label in labels if label]
        others = [(rival.parameters, rival.law) for rival in cls.rivals]
        own: Callable[..., Law] = cls
        for names, make in [(tuple(cls.parameters), own), *others]:
            left = [name for name in names if name not in given]
            if len(names) == len(labels) == len(left) + len(given):
                filled = [label or left.pop(0) for label in labels]
                return _reordered(make, [filled.index(name) for name in names])
        return None

    @property
    def shape(self) -> tuple[Expr, Expr] | None:
        """The shape of a draw, or None for a scalar."""
        if self.support.rank == 0:
            return None
        length = next(arg.shape[0] for arg in self.args if arg.is_Matrix)
        return length, length if self.support.rank == 2 else S.One

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(map(printer._print, self.args))})"

    def _repr_latex_(self) -> str:
        from derivations.typeset import latex

        return f"${latex(self)}$"


def _reordered(make: Callable[..., Law], places: list[int]) -> Callable[..., Law]:
    return lambda *values: make(*(strict_sympify(values[place]) for place in places))
