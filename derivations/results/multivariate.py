"""The normal law in any number of dimensions."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import MultivariateNormal, Normal
from derivations.results.catalogue import Part, Topic
from derivations.results.routes import by_deviations, by_their_laws
from derivations.tactics import iid, mle, sample_mean, solve
from derivations.tactics.probability.gaussian import through_generating_function, through_standard_coordinates
from derivations.terms import (
    COVARIANCES,
    REALS,
    SIZES,
    At,
    Covariance,
    Definition,
    Density,
    DensityOf,
    Deriv,
    Draw,
    Expect,
    Family,
    IntegralOver,
    LawOf,
    Model,
    component,
    integers,
    symbols,
    vector,
)
from derivations.terms.matrices import from_cells, invertible, plus, times

topic = Topic("The multivariate normal")

n, m, k, p, N, Z = symbols("n m k p N Z")
X, x, mu, t, a = (vector(name, n) for name in ("X", "x", "mu", "t", "a"))
Sigma = sp.MatrixSymbol("Sigma", n, n)
law = MultivariateNormal(mu, Sigma)
model = Model.of(Draw(X, law), *SIZES.conditions(n))
generating = Expect(sp.exp(times(t.T, X)))

X_1, x_1, mu_1 = (vector(name, n) for name in ("X_1", "x_1", "mu_1"))
X_2, x_2, mu_2 = (vector(name, m) for name in ("X_2", "x_2", "mu_2"))
Sigma_11, Sigma_12 = sp.MatrixSymbol("Sigma_11", n, n), sp.MatrixSymbol("Sigma_12", n, m)
Sigma_22 = sp.MatrixSymbol("Sigma_22", m, m)
sizes = Model.of(*SIZES.conditions(n), *SIZES.conditions(m))


def in_blocks(cross: sp.Basic = Sigma_12) -> Model:
    """Two blocks of one normal vector, with this covariance between them."""
    spread = from_cells([[Sigma_11, cross], [cross.T, Sigma_22]])
    return sizes + Model.of(
        Draw(from_cells([[X_1], [X_2]]), MultivariateNormal(from_cells([[mu_1], [mu_2]]), spread))
    )


@topic.result(
    "mvn-density", "The mass, the mean and the covariance", ("generating function", "mean", "covariance")
)
def density() -> Iterator[Part]:
    r"""The parameters $\mu$ and $\Sigma$ of the density are the mean and the covariance matrix. Both are
    derivatives of the generating function, which completing the square gives.
    """
    root = sp.MatrixSymbol("L", n, n)
    factored = model + Model.of(Definition(Sigma, times(root, root.T)), invertible(root))
    mass = through_standard_coordinates(IntegralOver(DensityOf(law, x), x, -sp.oo, sp.oo), root, mu, factored)
    yield Part(
        "mass",
        r"For the mass, factor $\Sigma = LL^\top$ and put $x = Lz + \mu$:",
        mass,
        theorem="the Cholesky factorisation",
    )
    text = r"Multiplied by $e^{t^\top x}$, the density is a multiple of a normal density with another mean:"
    yield Part("generating function", text, solve(generating, model))
    slope = Deriv(sp.log(generating), t)
    text = "Take the gradient of its logarithm at $t = 0$:"
    yield Part("mean", text, solve(At(slope, t, sp.ZeroMatrix(n, 1)), model))
    argument = (
        r"Differentiating under the mean shows that, for any law with a generating function, these two"
        r" derivatives at $t = 0$ are $\mathbb{E}[X]$ and $\operatorname{Cov}(X)$."
    )
    theorem = "that the derivatives of a log generating function are the cumulants"
    yield Part("covariance", "Differentiate once more:", solve(Deriv(slope, t), model), argument, theorem)


@topic.result("mvn-linear-map", "An affine map of a normal vector is normal")
def linear_map() -> Iterator[Part]:
    """A generating function determines its law, and that of $AX + b$ follows from the one of $X$."""
    image = plus(times(sp.MatrixSymbol("A", m, n), X), vector("b", m))
    text = "Let the rows of $A$ be independent, or the image has no density:"
    yield Part("law", text, through_generating_function(LawOf(image), model + sizes))


@topic.result("mvn-projection", "Normal exactly when every linear combination is", ("combination",))
def projection() -> Iterator[Part]:
    """The law of a random vector is settled by the laws of its projections on lines through the origin."""
    along = model + Model.of(sp.Ne(a, sp.ZeroMatrix(n, 1), evaluate=False))
    text = "If $X$ is normal, so is each combination of its components:"
    yield Part("combination", text, through_generating_function(LawOf(times(a.T, X)), along))
    projected = Model.of(Draw(Z, Normal(times(t.T, mu), times(t.T, Sigma, t))), *law.conditions())
    text = (
        r"For the converse, let $X$ be any vector with mean $\mu$ and covariance $\Sigma$, and suppose that"
        r" $Z = t^\top X$ is normal for every $t \neq 0$:"
    )
    argument = (
        r"As a function of $t$, $\mathbb{E}[e^Z]$ is the generating function of $X$. It equals that of"
        r" $\mathcal{N}(\mu, \Sigma)$, so $X$ has that law. This is the Cramér–Wold device."
    )
    yield Part("converse", text, solve(Expect(sp.exp(Z)), projected), argument, "the Cramér–Wold theorem")


@topic.result("mvn-marginals", "Parts of a normal vector are normal", ("component",))
def marginals() -> Iterator[Part]:
    """Picking components is a linear map, and so is stacking independent normal variables."""
    one = model + Model.of(*integers(1, n).conditions(k))
    yield Part(
        "component",
        "One component has its own entries of the mean and the covariance:",
        solve(LawOf(component(X, k)), one),
    )
    yield Part("block", "So does a block of components:", solve(LawOf(X_1), in_blocks()))
    apart = Model.of(
        Draw(X_1, MultivariateNormal(mu_1, Sigma_11)), Draw(X_2, MultivariateNormal(mu_2, Sigma_22))
    )
    text = "Conversely, two independent normal vectors are jointly normal:"
    joint = solve(LawOf(from_cells([[X_1], [X_2]])), sizes + apart)
    yield Part("joint", text, joint, "By induction, adding one vector at a time, so are any number.")


@topic.result("mvn-independence", "Independent exactly when uncorrelated", ("ratio",))
def independence() -> Iterator[Part]:
    """Independent variables are always uncorrelated. For the parts of one normal vector the converse holds
    too.
    """
    text = (
        r"In general the covariance of two blocks is $\Sigma_{12}$, so independence makes $\Sigma_{12}$ zero:"
    )
    yield Part("covariance", text, solve(Covariance(X_1, X_2), in_blocks()))
    ratio = Density((X_1, X_2), (x_1, x_2)) / (Density([X_1], [x_1]) * Density([X_2], [x_2]))
    text = (
        r"If $\Sigma_{12}$ is zero, the determinant and the inverse go block by block. The joint density is"
        r" then the product of the two others, which is independence:"
    )
    yield Part("ratio", text, by_their_laws(ratio, in_blocks(sp.ZeroMatrix(n, m))))


@topic.result("gaussian-conditioning", "Conditioning on one block")
def conditioning() -> Iterator[Part]:
    """Take from $X_1$ the multiple of $X_2$ that leaves it uncorrelated with $X_2$. What is left is then
    independent of $X_2$, so an observation moves the mean by that multiple and nothing else.
    """
    text = (
        r"The multiple is $\Sigma_{12}\Sigma_{22}^{-1}$, and the covariance that remains is the"
        r" Schur complement:"
    )
    yield Part("law", text, solve(LawOf(X_1, given=sp.Eq(X_2, x_2, evaluate=False)), in_blocks()))


@topic.result("mvn-mle", "Maximum likelihood in several dimensions", ("mean", "covariance", "bias"))
def most_likely() -> Iterator[Part]:
    r"""The most likely mean and covariance matrix of $N$ draws in $p$ dimensions are those of the sample.
    As in one dimension, the second is too small on average.
    """
    mean, xbar = vector("mu", p), vector("xbar", p)
    spread, fitted = sp.MatrixSymbol("Sigma", p, p), sp.MatrixSymbol("Sigmahat", p, p)
    sample = iid(Family("x", (p, 1)), MultivariateNormal(mean, spread), N)
    data = Model.of(sample, Definition(xbar, sample_mean(sample)), *SIZES.conditions(p))
    text = r"For any $\Sigma$, the log-likelihood is a quadratic in $\mu$:"
    yield Part("mean", text, solve(mle(sample, {mean: REALS.vectors()})[mean], data))
    best = solve(mle(sample, {mean: REALS.vectors(), spread: COVARIANCES})[spread], data)
    text = (
        r"With that mean put in, maximise over $\Sigma$. A maximum exists only if the data lie"
        r" in no hyperplane:"
    )
    yield Part("covariance", text, best)
    text = (
        r"For the bias, the deviations have mean zero, and $\operatorname{Cov}(x_i, x_j)$ is $\Sigma$"
        r" if $i = j$"
        r" and zero otherwise:"
    )
    yield Part("bias", text, by_deviations(Expect(fitted), data + Model.of(Definition(fitted, best.result))))
