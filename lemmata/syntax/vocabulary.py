"""The many spellings of each sign and word."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def spelled(table: dict[str, str]) -> dict[str, str]:
    """From each meaning's spellings to each spelling's meaning."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell partial"""
GREEK = words(_GREEK)
LETTERS = (
    {"\\" + name: name for name in GREEK}
    | {"\\var" + name: name for name in GREEK}
    | dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ∂", _GREEK.split(), strict=True))
    | spelled(
        {"Rbb": r"\R \Reals", "Nbb": r"\N", "Zbb": r"\Z", "Ebb": r"\E", "Pbb": r"\P", "infty": r"\infty ∞"}
    )
    | {r"\imath": "i", r"\jmath": "j", r"\complement": "c"}
    | spelled({"top": r"\top \intercal ⊤ ⊺", "emptyset": r"\emptyset \varnothing ∅"})
)

SIGNS = spelled(
    {
        "=": r"= \equiv ≡ ==",
        ":=": r":= \coloneqq \Coloneqq \colonequals \triangleq \doteq \defeq ≔ ≜ ≝",
        "=:": r"=: \eqqcolon",
        "!=": r"\ne \neq ≠",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽ ≦",
        ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾ ≧",
        "succ": r"\succ ≻",
        "succeq": r"\succeq \succcurlyeq ⪰ ≽",
        "prec": r"\prec ≺",
        "preceq": r"\preceq \preccurlyeq ⪯ ≼",
        "~": r"\sim \thicksim \backsim ∼",
        "propto": r"\propto \varpropto ∝",
        "approx": r"\approx \simeq \cong \asymp \ll \gg \lesssim \gtrsim ≈ ≃ ≅ ≪ ≫"
        r" \approxeq \thickapprox \lessapprox \gtrapprox \eqsim \fallingdotseq \risingdotseq ≲ ≳ ≒",
        "in": r"\in ∈",
        "notin": r"\notin ∉",
        "subset": r"\subset \subseteq ⊂ ⊆",
        "perp": r"\perp \bot \indep \Perp \upmodels ⊥ ⟂ ⫫",
        "to": r"\to \rightarrow \longrightarrow -> →",
        "down": r"\downarrow \searrow ↓",
        "up": r"\uparrow \nearrow ↑",
        "gets": r"\leftarrow \gets \mapsto ← ↦",
        "implies": r"\Rightarrow \Longrightarrow \implies \therefore ⇒ ⟹",
        "iff": r"\Leftrightarrow \Longleftrightarrow \iff ⇔ ⟺",
        "+": "+",
        "-": "- − – ‐",
        "pm": r"\pm ±",
        "mp": r"\mp ∓",
        "cdot": r"\cdot \cdotp \centerdot · ⋅ ∙",
        "bullet": r"\bullet •",
        "times": r"\times ×",
        "*": r"* \ast \star ∗ ⋆",
        "/": r"/ \div ÷ ∕ ⁄",
        "odot": r"\odot \circ ⊙ ∘",
        "otimes": r"\otimes ⊗",
        "oplus": r"\oplus ⊕",
        "dagger": r"\dagger \dag †",
        "mod": r"\bmod",
        "triangle": r"\triangle \bigtriangleup △",
        "cap": r"\cap \land \wedge \& ∩ ∧",
        "cup": r"\cup \lor \vee ∪ ∨",
        "setminus": r"\setminus \smallsetminus \backslash ∖",
        "not": r"\neg \lnot ¬",
        "dots": r"... \dots \ldots \cdots \dotsc \dotsb \dotsm \dotsi \dotso \hdots \vdots \ddots … ⋯ ⋮ ⋱",
        "|": r"| \vert \lvert \rvert",
        "mid": r"\mid ∣",
        "||": r"\| \Vert \lVert \rVert \parallel ‖ ∥",
        "(": r"( \lparen \lgroup",
        ")": r") \rparen \rgroup",
        "[": r"[ \lbrack \llbracket",
        "]": r"] \rbrack \rrbracket",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        "⟨": r"\langle ⟨ 〈",
        "⟩": r"\rangle ⟩ 〉",
        "⌊": r"\lfloor ⌊",
        "⌋": r"\rfloor ⌋",
        "⌈": r"\lceil ⌈",
        "⌉": r"\rceil ⌉",
        "{": "{",
        "}": "}",
        "^": "^",
        "_": "_",
        "'": r"' \prime ′ ’",
        "!": "!",
        "%": r"\%",
        ",": ", 、",
        ";": ";",
        ":": r": \colon",
        ".": ". 。",
        "&": "&",
        "row": r"\\ \cr \newline",
        "gap": r"\quad \qquad",
        "forall": r"\forall ∀",
        "where": r"\because ∵",
        "exists": r"\exists ∃",
        "xto": r"\xrightarrow",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "binom": r"\binom \dbinom \tbinom",
        "over": r"\over",
        "choose": r"\choose",
        "sqrt": r"\sqrt √",
        "sum": r"\sum ∑",
        "prod": r"\prod ∏",
        "bigcup": r"\bigcup ⋃",
        "bigcap": r"\bigcap ⋂",
        "int": r"\int \iint \iiint \iiiint \idotsint \intop \smallint ∫ ∬ ∭",
        "nabla": r"\nabla ∇",
        "overset": r"\overset \stackrel",
        "underset": r"\underset",
        "underbrace": r"\underbrace \overbrace \underbracket \overbracket",
    }
)
RELATIONS = words(
    "= := =: != < > <= >= succ succeq prec preceq ~ propto approx in notin subset perp to down up gets"
)
BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    "⟨": "⟩",
    "⌊": "⌋",
    "⌈": "⌉",
    "|(": ")|",
    "||(": ")||",
    "{": "}",
}

ACCENTS = spelled(
    {
        "bar": "\\bar \\overline \u0304 \u0305",
        "hat": "\\hat \\widehat \u0302",
        "tilde": "\\tilde \\widetilde \u0303",
        "vec": "\\vec \\overrightarrow \\underline \u20d7",
        "dot": "\\dot \u0307",
        "ddot": r"\ddot",
        "check": r"\check",
        "breve": r"\breve",
    }
)
FONTS = spelled(
    {
        "bold": r"\mathbf \boldsymbol \bm \pmb \textbf \bold \mathbfit \symbf \symbfit \Bold",
        "cal": r"\mathcal \mathscr \mathfrak",
        "bb": r"\mathbb \mathbbm \mathbbold \mathbbmss \mathds \Bbb",
        "upright": r"""\mathrm \text \textrm \operatorname \mathsf \textsf \mathtt \texttt \mbox \hbox \textit
            \mathit \textnormal \textup \textsc \textsl \textmd \emph""",
    }
)
FONT_SWITCHES = spelled({"bold": r"\bf \boldmath", "cal": r"\cal", "upright": r"\rm \sf \it \tt"})
SPACES = words(r"\, \; \: \> \enspace \thinspace \space \medspace \thickspace \enskip \nobreakspace") | {
    "\\ ",
    "\\\n",
}
LAYOUT = words(
    r"""\! \limits \nolimits \displaystyle \textstyle \scriptstyle \scriptscriptstyle \nonumber \notag \boxed
    \mathop \mathord \mathopen \mathclose \ensuremath \xspace \hfill \hline
    \big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr \Bigr \biggr \Biggr \bigm \Bigm \biggm \Biggm
    \middle \allowbreak \strut \small \large \Large \mathclap \smash \qedhere \tiny \scriptsize \footnotesize
    \normalsize \LARGE \huge \Huge \negthinspace \negmedspace \negthickspace \mathstrut \mathinner \mathpunct
    \mathnormal \rlap \llap \mathllap \mathrlap \hfil \vline \nobreak \noindent \centering \displaylimits
    \toprule \midrule \bottomrule \hdashline \smallskip \medskip \bigskip \fbox \$ \/ \- \( \) \[ \] $"""
)
# Commands whose first arguments only say how something looks, and how many those are
LAYOUT_WITH_ARGUMENT = {
    **dict.fromkeys(words(r"\label \tag \phantom \hphantom \vphantom \hspace \vspace \mspace \cline"), 1),
    **dict.fromkeys(
        words(r"\color \textcolor \cssId \class \style \htmlClass \htmlId \raisebox \leftroot \uproot"), 1
    ),
    r"\rule": 2,
}
KERNS = words(r"\kern \mkern \hskip \mskip")
SIGN_WORDS = {r"\#": "count"}
ENVIRONMENTS = spelled({"matrix": "smallmatrix", "pmatrix": "psmallmatrix", "bmatrix": "bsmallmatrix"})
DELIMITERS = words(r"( ) [ ] \{ \} | || ⟨ ⟩ perp")  # braces around one of these mean nothing
AVERAGES = words("E Ebb P Pbb Pr Var Vbb Cov var cov")  # what stands under one of these is its law
ALIGNMENTS = words(
    "equation split aligned align alignat alignedat gather gathered eqnarray multline displaymath"
)

# Functions that may stand before their argument with no brackets.
PREFIXES = words(
    """log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan artanh arctanh
    det tr Tr trace logit sgn sign rank"""
)
OPERATOR_NAMES = spelled(
    {
        "mean": "E Ebb Ebold Ecal",
        "variance": "Var var VAR Vbb Variance V D Dbb",
        "covariance": "Cov cov COV Cbb",
        "correlation": "Corr corr Cor cor rho",
        "deviation": "sd SD Sd std Std se SE",
        "bias": "Bias bias",
        "error": "MSE mse",
        "skewness": "Skew skew",
        "kurtosis": "Kurt kurt",
        "entropy": "H Hbb Hcal h",
        "information": "I Ibb Ical MI",
        "divergence": "KL KLD Dcal DKL",
    }
)
EXTREMA = words("max min sup inf argmax argmin lim")
# Runs of letters that are one word even with no backslash or upright font.
PLAIN_WORDS = words(
    "Var var Cov cov Corr corr Pr KL MSE Bias bias sd SD tr Tr diag erf erfc abs sqrt arg"
) | (PREFIXES - {"lg"} | EXTREMA)
COMMAND_WORDS = PLAIN_WORDS | PREFIXES
CONNECTIVES = spelled(
    {
        "for": "if when whenever provided on as",
        "forall": "for forall forany forevery foreach",
        "exists": "forsome foratleastone",
        "given": "given",
        "where": "where with since because suchthat subjectto st 其中",
        "and": "and",
        "or": "or",
        "otherwise": "otherwise else elsewhere ow",
        "implies": "then so hence thus therefore",
    }
)
SAMPLING = words("iid areiid ind indep independent independently areindependent")
# Short words that label a variable in a script, where other runs of letters are indices.
TAGS = words(
    "new old obs est pop avg ref opt tot err res reg val pre post true test init map mle ols MLE MAP ML OLS"
)
