import pytest


@pytest.mark.parametrize(
    "page, wanted",
    [
        (r"\def\a{1}\let\b\a\def\a{2} $\a\b$", "21"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t $\phi\varphi$", r"\varphi\phi"),
        (r"\let\old\sum\renewcommand\sum{\old\limits} $\sum$", r"\sum\limits"),
        (r"\def\a{1}\providecommand\a{2}\providecommand\b{3}\providecommand\log{4} $\a\b\log$", r"13\log"),
        (r"\providecommand\abs[1]{<#1>} $\abs x$", "<x>"),
        (r"\def\a{1}{\def\a{2}\gdef\b{3}}\begin{center}\def\a{4}\global\let\c\a\end{center} $\a\b\c$", "134"),
        (r"\def\a{1}\edef\b{\a}\def\a{2} $\b$", "1"),
        (r"\def\p(#1,#2){#2-#1} $\p(a,{b,c})$", "{b,c}-a"),
        (r"\def\make#1{\expandafter\def\csname v#1\endcsname{\vec #1}}\make x $\vx$", r"\vecx"),
        (r"\def\outer#1{\def\inner##1{#1##1}}\outer a $\inner b$", "ab"),
        ("\\newcommand\\a[1]% one\n{#1% two }\n+1} $\\a x$", "x+1"),
        (r"\def\a{x+y}\def\b{2} $\frac\a\b$", r"\frac{x+y}{2}"),
        (r"\def\a{1}\let\a\relax\providecommand\a{2} $\a\relax$", "2"),
        (r"\def\a#1{\if\relax\detokenize{#1}\relax 0\else#1\fi} $\a{}\a{1}$", "01"),
        (r"\def\a#1{\def\t{#1}\ifx\t\empty 0\else#1\fi} $\a{}\a{1}$", "01"),
        (r"\def\a{\@ifstar{1}{2}} $\a*\a$", "12"),
        (r"\NewDocumentCommand\a{s o m}{\IfBooleanT{#1}{-}#3\IfValueT{#2}{^#2}} $\a*x \a[2]y$", "-xy^2"),
        (r"\NewDocumentCommand\a{e{_} r()}{#2\IfNoValueF{#1}{/#1}} $\a_n(f(x))$", "f(x)/n"),
        (r"\newcommand\a[1][]{\ifx&#1&0\else#1\fi} $\a\a[1]$", "01"),
        (r"\newcommand\a[1]{\ifthenelse{\equal{#1}{}}{0}{#1}} $\a{}\a{1}$", "01"),
        (r"\DeclarePairedDelimiterXPP\p[1]{P}(){}{#1} $\p[\big]{A}$", r"P\left(A\right)"),
        (
            r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}} $\begin{m}1\end{m}$",
            r"\begin{bmatrix}1\end{bmatrix}",
        ),
        (r"\newenvironment{e}[1]{\[#1}{\]} \begin{e}{a}=b\end{e}", "a=b"),
        (r"\NewEnviron{e}{\[\BODY\]} \begin{e}a=b\end{e}", "a=b"),
        (r"\def\[{\left[}\def\]{\right]} $\[a\]$", r"\left[a\right]"),
        (r"$a \text{ if $b$}$", r"a\text{if$b$}"),
        (r"\begin{IEEEeqnarray}{rCl} a &=& b \IEEEnonumber \end{IEEEeqnarray}", "a&=&b"),
        (r"$a - \alert<2>{b + c} + x^\textcolor{red}{2n}$", "a-b+c+x^{2n}"),
        (r"$a = \only<1>{?}\only<2->{b}\alt<1>{?}{+c}$", "a=b+c"),
        (r"$\pdv[2]{f}{x}$", r"\frac{\partial^{2}f}{\partialx^{2}}"),
        (r"\usepackage{physics} $\mqty(a) \vb{x}$", r"\begin{pmatrix}a\end{pmatrix}\mathbf{x}"),
        (r"$\vb{x}$", r"\vb{x}"),
    ],
)
def test_macros_mean_what_they_do_in_tex(formulas, page, wanted):
    assert formulas("a.tex", page) == [wanted]


@pytest.mark.parametrize(
    "page",
    [
        r"\let\ifdraft\iffalse $a$ \ifdraft $x$ \fi",
        r"\newif\ifkey \keytrue \ifkey $a$ \else $x$ \fi",
        r"\iffalse \figurename \ifx\b\c $x$ \else $x$ \fi $x \iff y$ \else $a$ \fi",
        r"\unless\iftrue $x$ \fi \ifnum 2>1 $a$ \fi",
        r"\ifdefined\key $x$ \else $a$ \fi",
        r"\ifpdf \else $a$ \fi",
        r"\newtoggle{key} \iftoggle{key}{$x$}{$a$}",
        r"\newcommand\hide[1]{} \hide{$x$} \newcommand\show[1]{#1} \show{$a$}",
        r"\excludecomment{key} \begin{key} $x$ \end{key} \begin{other} $a$ \end{other}",
        r"\newenvironment{key}{\comment}{\endcomment} \begin{key} $x$ \end{key} $a$",
        r"\mintinline{tex}|$x$| \lstinline[a]{$x$} \href{a%b}{$a$}",
        r"\newcommand\never{$x$} \ensuremath{a} \endinput $x$",
    ],
)
def test_only_what_tex_typesets_is_read(formulas, page):
    assert formulas("a.tex", page) == ["a"]


@pytest.mark.parametrize("formula", [r"\ifpdf a \else b \fi", r"\def\b#1{#1} {\b}"])
def test_a_formula_that_only_tex_could_settle_has_a_fault(read, formula):
    assert read("a.tex", f"${formula}$").placed[0].formula.fault


def test_a_loop_outside_formulas_costs_nothing(read):
    document = read("a.tex", r"\def\a{\a\a} \a $b$")
    assert ([each.formula.text for each in document.placed], len(document.problems)) == (["b"], 1)


def test_macros_that_multiply_are_stopped(read):
    doubling = "".join(rf"\def\{'a' * (k + 1)}{{\{'a' * k}\{'a' * k}}}" for k in range(1, 35))
    (problem,) = read("a.tex", rf"\def\a{{}}{doubling} \{'a' * 35}").problems
    assert problem.fatal and "limit" in problem.message


def test_an_algorithm_claims_nothing(read):
    placed = read("a.tex", r"\begin{algorithmic} $i = i + 1$ \end{algorithmic} $a$").placed
    assert [each.formula.silenced for each in placed] == [True, False]


def test_classes_packages_and_imports_are_followed(formulas):
    files = {
        "own.cls": r"\RequirePackage{more}\renewcommand\section{\@startsection}\def\a{1}",
        "more.sty": r"\def\b{2} $x$",
        "sub/one.tex": r"\input{two.inc}",
        "sub/two.inc": r"$\a\b$",
    }
    assert formulas("a.tex", r"\documentclass{own} \import{sub/}{one}", files) == ["12"]


def test_on_the_web_a_definition_outlasts_its_formula_and_may_come_last(formulas):
    assert formulas("a.md", r"$\a$ $\def\a{1}$ $\a$ $\def\a{2}$ $\a$") == ["1", "1", "2"]
