"""What LaTeX and the AMS packages have built in."""

from __future__ import annotations

from functools import cache

# Environments that start a displayed formula
DISPLAYS = frozenset(
    {"equation", "align", "alignat", "gather", "eqnarray", "multline", "displaymath", "aligned", "split"}
    | {"gathered", "alignedat"}
)
# Commands that take arguments, and how many
ARGUMENTS = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac", "binom", "dbinom", "tbinom"), 2),
    **dict.fromkeys(("overset", "underset", "stackrel"), 2),
    **dict.fromkeys(("sqrt", "bar", "overline", "underline", "hat", "widehat", "tilde", "widetilde"), 1),
    **dict.fromkeys(("vec", "dot", "ddot", "check", "underbrace", "overbrace", "boldsymbol", "bm"), 1),
    **dict.fromkeys(("mathbf", "mathrm", "mathcal", "mathbb", "mathsf", "mathit", "mathscr", "text"), 1),
}
# Those that docutils' tables of symbols and functions leave out
_OTHERS = """begin end left right middle label tag eqref relax limits nolimits nonumber notag operatorname
substack over atop choose not pmod bmod mod pod quad qquad hspace vspace phantom hphantom vphantom boxed color
mbox hbox textrm textbf textit textsf texttt textnormal textup textsc emph mathtt mathfrak mathnormal pmb rm
bf it sf tt cal displaystyle textstyle scriptstyle scriptscriptstyle mathop mathrel mathbin mathord mathopen
mathclose mathpunct mathinner big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm
Biggm hline cline multicolumn intertext displaybreak allowdisplaybreaks smash xrightarrow xleftarrow genfrac
sideset kern mkern hskip mskip hfill rule raisebox cr newline noalign eqno qedhere tiny scriptsize small
footnotesize normalsize large Large LARGE huge Huge empty @empty par
unicode textcircled rlap llap fbox cssId style class"""


def is_standard(name: str) -> bool:
    return not name.replace("@", "").isalpha() or name in _names()


@cache
def _names() -> frozenset[str]:
    from docutils.utils.math import latex2mathml, tex2unichar

    tables = [each for name, each in vars(tex2unichar).items() if name.startswith(("math", "space"))]
    return frozenset(_OTHERS.split()).union(
        ARGUMENTS, latex2mathml.functions, latex2mathml.operators, *tables
    )
