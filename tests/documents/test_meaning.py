"""Each slip stands beside its true twin, and each kind of false alarm has a page that must stay quiet."""

import pytest

CONFIRMED = ("proved", "supported")


def last(run, page):
    return run(text=page, name="a.md").findings[-1]


# A page, what stands for # in its true form, what stands for it in the slip, and the repair
TWINS = [
    (r"$$S = (a-b)^2 + 4ab \\ = a^2 # 2ab + b^2$$", "+", "-", "change the sign"),
    (r"$$L(t) = \log(t^3 e^{-t})$$ and so $$L(t) = # \log t - t + 0 \log 1$$", "3", "2", "write 3 for 2"),
    (r"$$\log(x^2 y)$$ $$w = \log(x^2 y)$$ $$= 2 \log x # \log y$$", "+", "-", "change the sign"),
    (r"Let $X \sim \mathrm{Poisson}(r)$. Then $$E[X^2] = r + r^{#}$$", "2", "3", "write 2 for 3"),
    (r"Let $X \sim U(0, c)$. Then $Var(X) = c^2/#$.", "12", "3", None),
    (
        (
            r"设 $X$ 服从参数为 $\lambda$ 的泊松分布。则"
            r" $$E(X^2) = \lambda # \lambda^2$$"
        ),
        "+",
        "-",
        "change the sign",
    ),
    (
        (
            r"The density of the normal distribution is"
            r" $$f(x) = \frac{1}{s\sqrt{2\pi}} e^{-(x-m)^2/(# s^2)}$$"
        ),
        "2",
        "4",
        None,
    ),
    (r"$$m = \frac{50 + 8}{50 + 50 + 10} = \frac{#}{110}$$", "58", "85", None),
    (r"Let $Z \sim N(0, 1)$. Then $$P(Z < 1) = #$$", "0.841", "0.68", None),
    (r"$$q = (a + b)^3 - a^3 - b^3 = #$$", "3 a b (a + b)", "a b (a b + 4 a + 7)", None),
    (
        r"Let $A, B \in \mathbb{R}^{n \times n}$. Then" "\n$$(AB)^{-1} = #$$",
        "B^{-1} A^{-1}",
        "A^{-1} B^{-1}",
        "exchange",
    ),
    (
        r"$$Q = \sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 # 2 c \sum_{i=1}^n x_i + n c^2$$",
        "-",
        "+",
        "change the sign",
    ),
    (r"$$Beta(t; a, b) = \frac{t^{a-1} (1-t)^{b #}}{B(a, b)}$$", "-1", "+1", "change the sign"),
    (r"$$z (1 + k) = k u \\ z = \frac{k u}{1 # k}$$", "+", "-", "change the sign"),
    (r"$$\int x e^{-c x^2} dx = # \frac{1}{2c} e^{-c x^2} + C$$", "-", "", "change the sign"),
    (r"With $$g(u) = u^3 \log u$$ we get $$g'(u) = 3 u^2 \log u + u^{#}$$", "2", "3", "write 2 for 3"),
    (
        (
            r"$$J = \int_\Omega w(t) (u + v)^2 dt = \int_\Omega"
            r" w(t) (u^2 + # u v + v^2) dt$$"
        ),
        "2",
        "3",
        "write 2 for 3",
    ),
    (r"Take $u = A^T x$. $$y = (A x)^T z = x^T A# z$$", "^T", "", None),
    (
        (
            r"$$U \sim N(0, 1), V \sim N(0, 1) \Rightarrow"
            r" W = a U + V \sim N(0, a^2 # 1)$$"
        ),
        "+",
        "-",
        "change the sign",
    ),
    (r"$$q = (a \pm b)^2 = a^2 \pm # ab + b^2$$", "2", "3", "write 2 for 3"),
    (r"$$q = a \pm b \pm c + 2 d - d = a \pm b # c + d$$", r"\pm", r"\mp", r"change the sign: \mp c"),
    (r"$$q = (a + b)^2 - b^2 = \dots = a^2 # 2ab$$", "+", "-", "change the sign"),
    (r"$$y = g(x) = x^3 + x$$ so $$g'(x) = # x^2 + 1$$", "3", "2", "write 3 for 2"),
    (r"With $$f(x) = x^3 + x$$ we get $$\frac{df}{dx} = # x^2 + 1$$", "3", "2", "write 3 for 2"),
    (r"$$L = \prod_{i=1}^n c e^{-x_i} = c# \exp(-\sum_{i=1}^n x_i)$$", "^n", "", "raise it to the power n"),
    (r"By definition $$Var(X) = E[(X # E[X])^2]$$", "-", "+", "change the sign"),
    (r"$$q = Var(X) + E[X]^2 = E[X^2] - E[X]# + E[X]^2$$", "^2", "", "square it"),
    (
        r"Let $X \sim \mathrm{Exp}(r)$. Then $$f_X(x) = # e^{-r x}, \quad x > 0$$",
        "r",
        "r^2",
        "drop the power",
    ),
    (
        "Theorem: Let $X \\sim \\mathrm{Poisson}(r)$.\n\nProof: One. Two. Three. Four. $$E[X^2] = # + r$$",
        "r^2",
        "r",
        "square it",
    ),
    (r"$$z (1 + k) = k u + w$$ Rearranging, $$z = \frac{k u + w}{1 # k}$$", "+", "-", "change the sign"),
    (r"For a skew-symmetric matrix $S$, $$r = (S x)^T y + x^T x = # x^T S y + x^T x$$", "-", "", None),
    (r"We have $$B = A^T A$$ $$q = (A x)^T y + x^T x = x^T A# y + x^T x$$", "^T", "", "transpose it"),
]


@pytest.mark.parametrize("page, right, wrong, repair", TWINS)
def test_a_slip_is_refuted_and_its_twin_confirmed(run, page, right, wrong, repair):
    assert last(run, page.replace("#", right)).status in CONFIRMED
    slip = last(run, page.replace("#", wrong))
    assert slip.status == "refuted"
    assert not repair or slip.repair.startswith(repair)


@pytest.mark.parametrize(
    "page",
    [
        r"$$T = n (\bar{x} - m)^2 = \frac{1}{n} \left(\sum_{i=1}^n (x_i - m)\right)^2$$",
        r"$$T = \frac{u}{s^2} = u r$$ where $r = 1/s^2$.",
        r"$$T = \frac{u}{s^2} = u r$$ 其中 $r = 1/s^2$。",
        r"Let $X$ and $Y$ be independent. Then $$E[XY] = E[X] E[Y]$$",
        r"$X$ 与 $Y$ 相互独立，则 $$Var(X - Y) = Var(X) + Var(Y)$$",
        r"Since $A$ is symmetric, $$q = x^T A y = y^T A x$$",
        r"Let $X$ be a random variable with mean $m$ and variance $v$. Then $$E[X^2] = v + m^2$$",
        r"Let $c = 2t$. Now let $c = 3t$. $$y = c^2 = 9 t^2$$",
        r"Let $X \sim \mathrm{Gamma}(k, h)$. Then $$E[X] = k h$$",
        r"Let $X \sim N(m, s)$. Then $$Var(X) = s^2$$",
        r"$$q = \prod_{i=1}^n e^{x_i} \cdot c = c \exp\left(\sum_{i=1}^n x_i\right)$$",
        r"$$\frac{d}{dc} \sum_{i=1}^n c^2 - c x_i = \sum_{i=1}^n 2c - x_i$$",
        r"$$q = 2 \operatorname{foo}(x) - \operatorname{foo}(x) = \operatorname{foo}(x)$$",
        r"$$\begin{aligned} q &= (x+1)^2 && \text{by assumption} \\ &="
        r" x^2 + 2x + 1 && \text{(expand)} \end{aligned}$$",
        r"$$q = (x+1)^2 = x^2 + \\ + 2x + 1$$",
        r"$$\mathrm{Bin}(k \mid p; N) = C_N^k p^k (1-p{)}^{N-k}$$",
        r"Let $Y \sim N(0, 1)$. Recall $$Y \sim N(m, v) \Rightarrow Y - m \sim N(0, v)$$ Thus $$E[Y^2] = 1$$",
        r"We know $$H^2 = H H = H$$ for a matrix $H^T$. So $$R = I - 2H + H^2 = I - 2H + H$$",
    ],
)
def test_context_confirms_a_step(run, page):
    report = run(text=page, name="a.md")
    assert not report.refuted
    assert any(each.status in CONFIRMED for each in report.findings[-2:])


QUIET = {
    "a model": r"$$y = a + b x + e$$",
    "an equation to be solved": r"Setting the slope to zero, $$\frac{d}{dt}(t^2 - 4t) = 2t - 4 = 0$$",
    "a short equation": r"$$x^2 = 2x$$",
    "a system": r"$$x + y = 1 \\ x - y = 1$$",
    "a hypothesis": r"$$H_0: (m_1 - m_2)^2 = m_1^2 + 2 m_1 m_2 + m_2^2$$",
    "an update": r"$$w = w - h (w^2 - 1)$$",
    "a property": r"$$A^T = A$$ $$(p+q)^2 = p + q$$",
    "a hidden name": r"$$T = (y - \hat{y})^2 = r^2$$",
    "unstated independence": r"$$v = Var(X - Y) = Var(X) + Var(Y)$$",
    "unstated symmetry": r"$$q = x^T S y + c = y^T S x + c$$",
    "weights that sum to 1": r"$$m = \sum_{k=1}^K w_k (x_k + c) = \sum_{k=1}^K w_k x_k + c$$",
    "part of the range": r"$$d = |x - y| + x y = x - y + x y$$",
    "a redefinition": (
        r"$$v = \frac{1}{n} \sum_{i=1}^n x_i^2$$ Now define"
        r" $$v = \frac{1}{n} \sum_{i=1}^n x_i^3$$"
    ),
    "a stale law": "Let $X \\sim N(m, 1)$.\n\n# Next\n\n$$E[X] = 1/m$$",
    "another law's formula": (
        r"Let $X \sim \mathrm{Lognormal}(m, v)$. The mean of a normal distribution is"
        r" $$E[X] = m$$"
    ),
    "a special case": (
        r"Either $W = I$ or not. Words. Words."
        r" $$q = y^T W^{-1} y + x^T W^{-1} x = y^T y + x^T W^{-1} x$$"
    ),
    "a quoted error": r"It is wrong to write $$(a+b)^2 = a^2 - 2ab + b^2$$",
    "a quoted error in Chinese": r"下面的写法是错误的：$$(a+b)^2 = a^2 - 2ab + b^2$$",
    "a dropped constant": r"Ignoring constants, $$l = \log(2 e^{-x^2} x) = \log(e^{-x^2} x)$$",
    "a joint density of a sample": (
        r"$p(y_i|r) = \mathrm{Poiss}(y_i; r)$. Then"
        r" $$p(y|r) = \prod_{i=1}^n r^{y_i} e^{-r} / y_i!$$"
    ),
    "p as a density and a share": (
        r"$$p(p) = Beta(p; a, b)$$"
        r" $$p(p) = \frac{1}{B(a, b)} p^{a-1} (1-p)^{b-1}$$"
    ),
    "a letter used again": r"Let $X \sim N(0, 1)$. Now let $X$ be the roll of a die. Then $$E[X] = 7/2$$",
    "a list of laws": r"Let $X \sim Bern(p)$. Next comes the geometric distribution. We have $$E[X] = 1/p$$",
    "a new example": "Let $X \\sim Bern(p)$.\n\nExample 2. We wait for a head. Then $$E[X] = 1/p$$",
    "two cases": (
        r"For $x < 0$ we get $$f(x) = \frac{c}{2} e^{c x}$$ and otherwise we get"
        r" $$f(x) = \frac{c}{2} e^{-c x}$$"
    ),
    "an idempotent step": r"$$v = E[Z^2] - E[Z]^2 + c = E[Z] - E[Z]^2 + c$$",
    "an indicator": r"Take an indicator. $$v = E[Z^2] - E[Z]^2 = E[Z] (1 - E[Z])$$",
    "a table's digits": r"Let $Z \sim N(0, 1)$. Then $$P(Z < 1.96) = 0.975$$",
    "a matrix that whitens": (
        r"Let $y \sim N(m, V)$ and $z = W y$ with"
        r" $W^T \in \mathbb{R}^{n \times n}$. So $$z \sim N(W m, I)$$"
    ),
    "a familiar letter redefined": r"$$\phi(a) = \log a - a^2 + a$$",
    "an operator as a function": r"Let $X \sim Bern(p)$. Then $$Var(X) = Var(p) = p - p^2$$",
    "a repair to nothing": r"$$\nabla_w \log p(t \mid w, b) = b \sum_{n=1}^N (t_n - w x_n) x_n$$",
    "marginal laws": r"Let $X \sim Bern(p)$ and $Y \sim Bern(q)$. Then $$Cov(X, Y) = -p q$$",
    "a silent constant": r"$$l = -n \log(2 \pi v) - s / v = -n \log(v) - s / v$$",
    "an even function": r"$$m = \int_{-1}^1 x f(x) dx + c = c - \int_{-1}^1 x f(-x) \cdot (-1) dx$$",
    "two roots": "$$x = \\frac{b + \\sqrt{b^2 - c}}{2}$$\n$$x = \\frac{b - \\sqrt{b^2 - c}}{2}$$",
    "a projection": r"$$r = y^T H^T H y + y^T y = y^T (H + I) y$$",
    "stationarity": r"$$v = c^2 Var(X_{t-1}) + s^2 = c^2 Var(X_t) + s^2 = c^2 v + s^2$$",
    "a case of equality": "Equality means that also\n$$E[XY]^2 \\ge E[X^2] E[Y^2]$$",
    "a bound for large n": "For large $n$,\n$$n^2 \\le 2^n$$",
    "a vanishing cross term": r"$$(u + v)^2 = u^2 + v^2$$ for perpendicular $u$ and $v$.",
    "equal sizes": r"$$e = \sqrt{1/n_1 + 1/n_2} = \sqrt{1/n_1 + 1/n_1} = \sqrt{2/n_1}$$",
    "a detour by a function": r"$$d = (y/b)^2 + b = g^{-1}(y)^2 + b = y^2/b^2 + b$$",
    "a rounded number": r"$$z = \sqrt{2} = 1.414$$ $$\frac{1}{3} = 0.33$$",
    "bits": r"$$h = -\log \frac{1}{8} = 3$$",
    "a big O": r"$$y = e^h = 1 + h + O(h^2)$$",
    "an error named afterwards": r"$$(a+b)^2 = a^2 - 2ab + b^2$$ is wrong.",
    "an error to be found": r"Find the error: $$(a+b)^2 = a^2 - 2ab + b^2$$",
    "a change of unit": r"The wait is $t = 2 \cdot 30 + 60 = 2$ hours.",
    "a first order": r"To first order, $$q = (1 + x)^2 (1 + y) = 1 + 2x + y + x y$$",
    "both roots in either order": r"$$x = \frac{-b \pm \sqrt{d}}{-2a} = \frac{b \pm \sqrt{d}}{2a}$$",
    "an orthogonal matrix": r"For rotations, $$q = x^T Q^{-1} y + x^T x = x^T Q^T y + x^T x$$",
    "a comment that a step contradicts": (
        r"<!-- lemmata: given s = \frac{k}{p} + \frac{n-k}{1-p} --> Then $$q = s p (1-p) = k - n p.$$"
    ),
    "a density in other parameters": (
        r"$$p(y|m,\sigma^2) = \prod_{i=1}^n \frac{1}{\sqrt{2 \pi \sigma^2}} e^{-(y_i - m)^2 / (2 \sigma^2)}$$"
        r" That is, $$p(y|m,t) = \prod_{i=1}^n \mathcal{N}(y_i; m, t^{-1})"
        r" = \prod_{i=1}^n \sqrt{\frac{t}{2 \pi}} e^{-t (y_i - m)^2 / 2}$$"
    ),
    "a student's error": r"A student writes $$(a+b)^2 = a^2 - 2ab + b^2$$",
    "a choice of answers": r"Which of these holds? (a) $$(a+b)^2 = a^2 - 2ab + b^2$$",
    "another arithmetic": r"Over GF(2), $$(x + y)^2 = x^2 + y^2$$",
    "labels of either sign": r"Here $y \in \{-1, 1\}$, so $$q = (y - f)^2 = (1 - y f)^2$$",
    "two margins": r"$$w^T x + b = 1 \\ w^T x + b = -1$$",
    "an undirected graph": r"It is undirected. $$M = W^T W$$ $$q = (W x)^T y + x^T x = x^T W y + x^T x$$",
    "a symmetric law": r"By symmetry, $$m = E[(X + c)^2] = E[(X - c)^2]$$",
    "an arg max": r"$$t = \arg\max_u 2 \log f(u) = \arg\max_u \log f(u)$$",
}


@pytest.mark.parametrize("kind", QUIET)
def test_no_false_alarm(run, kind):
    report = run(text=QUIET[kind], name="a.md")
    assert len(report) and not report.refuted
    assert not any("internal" in each.message for each in report)


@pytest.mark.parametrize(
    "words", ["a skew-symmetric matrix", "an asymmetric matrix", "a non-symmetric matrix", "反对称矩阵"]
)
def test_a_denied_property_is_not_a_given(run, words):
    page = r"Take # $S$. $$r = x^T S y + x^T x = y^T S x + x^T x$$"
    assert last(run, page.replace("#", "a symmetric matrix")).status in CONFIRMED
    assert last(run, page.replace("#", words)).status not in CONFIRMED


@pytest.mark.parametrize(
    "words, is_slip",
    [
        ("Then", True),
        ("After simplifying,", True),
        ("For a normal variable,", True),
        ("After centring,", False),
        ("For a fair game,", False),
        ("Without loss of generality the mean is zero. Then", False),
        ("标准化之后，", False),
    ],
)
def test_words_may_change_the_setting(run, words, is_slip):
    assert bool(run(text=rf"Let $X \sim N(m, s^2)$. {words} $$E[X^2] = s^2$$").refuted) == is_slip
    assert run(text=f"{words} $$(a+b)^2 = a^2 - 2ab + b^2$$").refuted


def test_the_two_double_signs_differ(run):
    page = r"$$q = -(a \pm b) = -a # b$$"
    assert last(run, page.replace("#", r"\mp")).status == "supported"
    assert last(run, page.replace("#", r"\pm")).status == "undecided"


def test_an_undecided_step_says_what_would_settle_it(run):
    assert "independent" in last(run, QUIET["unstated independence"]).hint
    assert "symmetric" in last(run, QUIET["unstated symmetry"]).hint


@pytest.mark.parametrize(
    "page",
    [
        r"$$v = a + b$$ So $$v = a + b$$",
        r"$$v = a + b$$ So $$a + b = v$$",
        (
            r"$$f(x) = x^2$$ So"
            r" $$f(x) = x^2$$"
        ),
    ],
)
def test_a_repeated_definition_is_not_confirmed_by_itself(run, page):
    assert [each.status for each in run(text=page)] == ["assumed", "assumed"]


def test_a_theorem_is_compared_with_its_proof(run):
    page = (
        "Theorem: We have $$Q = a^2 # b^2 + c.$$\n\nProof: By definition"
        " $$Q = (a-b)(a+b) + c = a^2 - b^2 + c.$$"
    )
    assert [each.status for each in run(text=page.replace("#", "-"))] == ["supported", "assumed", "proved"]
    assert [each.status for each in run(text=page.replace("#", "+"))] == ["refuted", "assumed", "proved"]


def test_a_slip_is_refuted_each_time_it_is_made(run):
    assert len(run(text="$$(a+b)^2 = a^2 - 2ab + b^2$$\n" * 2).refuted) == 2


def test_a_proof_may_not_lean_on_its_theorem(run):
    page = "Theorem: We have $$E[X] = c.$$\n\nProof: Clearly $$2 E[X] = 2c.$$"
    assert not any(each.status in CONFIRMED for each in run(text=page))


def test_the_finding_points_at_the_step_that_broke(run):
    page = "$$\nq = (x+1)^2 - 1 \\\\\n= x^2 + 2x \\\\\n= x (x - 2) \\\\\n= x^2 - 2x\n$$"
    assert [each.line for each in run(text=page).refuted] == [4]


SHAPES = r"Let $A \in \mathbb{R}^{n \times p}$, $u \in \mathbb{R}^p$ and $y \in \mathbb{R}^n$. Then"
# A page, what stands for # in its true form and in the slip, and a word of the finding
SLIPS = {
    "a reversed bound": ("For every real $x$,\n$$e^x # 1 + x$$", r"\ge", r"\le", "reverse"),
    "a lost term": ("$$(a+b)^3 = a^3 + 3a^2b # + b^3$$", "+ 3ab^2", "", "differ"),
    "a lost logarithm": (
        r"$$l = \log(1 + u^2) + \log(v^2 w) = \log(w) + # + \log(v^2)$$",
        r"\log(1 + u^2)",
        "(1 + u^2)",
        "log",
    ),
    "a stray letter": (
        r"$$q = (a + b)(a - b) + c^2 (c + 1) = a^2 - b^2 + c^2 (# + 1)$$",
        "c",
        "z",
        "write c",
    ),
    "a lost transposition": (
        SHAPES + r" $$q = (Au - y)^T (Au - y) + u^T u = u^T u + (Au - y)# (Au - y)$$",
        "^T",
        "",
        "shapes",
    ),
    "a line unlike its neighbours": (
        r"$$s = \log(a^2 b) \\ = # \\ = 2 \log a + \log b$$",
        r"\log(a^2) + \log b",
        r"b \log(a + b)",
        "before and after",
    ),
    "a slip that is carried on": (
        "$$s = (a + b)^2 - b^2 = a^2 # 2ab$$\n$$s = a (a + 2b) + b^2 - b^2$$",
        "+",
        "-",
        "sign",
    ),
    "a second derivative": (r"$$l(t) = n \log t - c t$$ so $$l''(t) = # \frac{n}{t^2}$$", "-", "", "sign"),
    "a slope with respect to": (
        r"The slope with respect to $t$ is $$\frac{d}{dt} t^3 = # t^2$$",
        "3",
        "2",
        "write 3",
    ),
    "the main clause of an if": (
        "If $X$ and $Y$ are random,\n$$Var(X - Y) = Var(X) + Var(Y) # 2 Cov(X, Y)$$",
        "-",
        "+",
        "sign",
    ),
    "a formula that a later step writes in": (
        r"The score is $$s = \frac{k}{p} # \frac{n-k}{1-p}.$$ Then $$q = s p (1-p) = k - n p.$$",
        "-",
        "+",
        "a later step",
    ),
    "a factor that comes back": (
        r"$$q = \frac{a (b + c) d}{1 + u^2} + \log(v^2 w) = \frac{a (b + c) #}{1 + u^2} + 2 \log v + \log w"
        r" = \frac{a (b + c) d}{1 + u^2} + \log w + 2 \log v$$",
        "d",
        "",
        "write a (b + c) d",
    ),
    "a theorem miscopied from its proof": (
        "Theorem: We have $$Q = (a^2 # b^2) / c.$$\n\nProof: We get $$Q = (a^2 - b^2) / c.$$",
        "-",
        "+",
        "its proof",
    ),
    "a lost index": (
        r"$$y_{ij} = m + a_i + u_{ij}$$ $$R = \sum_{i=1}^k \sum_{j=1}^n u_{ij}^2"
        r" = \sum_{i=1}^k \sum_{j=1}^n (y_{#} - m - a_i)^2$$",
        "ij",
        "i",
        "write y_{ij}",
    ),
    "a line of a solution": (r"Solving, $$p = c - p c \\ p (1 # c) = c$$", "+", "-", "sign"),
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_kind_of_slip_is_reported_once(run, kind):
    page, right, wrong, word = SLIPS[kind]
    assert not run(text=page.replace("#", right), name="a.md").refuted
    (slip,) = run(text=page.replace("#", wrong), name="a.md").refuted
    assert word in f"{slip.message} {slip.repair}"
