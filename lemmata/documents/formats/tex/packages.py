"""What common packages define, written in TeX with the few commands that the formula reader knows.

`\\@unbraced` and `\\@overlay` are finished in `formulas.py`, and `\\@skipped` is for the LaTeX reader.
"""

from __future__ import annotations

from functools import cache

from lemmata.documents.formats.tex.expansion import Expander
from lemmata.documents.formats.tex.macros import Macro, Macros
from lemmata.documents.formats.text import Excerpt

_LATEX = r"""
\def\protect{} \def\long{} \def\protected{} \def\noexpand{} \def\xspace{} \def\ignorespaces{}
\def\makeatletter{} \def\makeatother{} \def\bgroup{} \def\egroup{} \def\aftergroup#1{} \def\empty{}
\def\@empty{} \def\detokenize#1{#1} \def\AtBeginDocument#1{#1} \def\AtEndOfPackage#1{#1}
\def\@namedef#1{\expandafter\def\csname #1\endcsname} \def\@nameuse#1{\csname #1\endcsname}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@gobble#1{}
\def\IfFileExists#1#2#3{#2} \def\InputIfFileExists#1#2#3{#2\input{#1}} \def\@ifpackageloaded#1#2#3{#2#3}
\def\ensuremath#1{\ifmmode #1\else$#1$\fi} \def\mathchoice#1#2#3#4{#1} \def\mathpalette#1#2{#1{}{#2}}
\def\texorpdfstring#1#2{#1} \def\lefteqn#1{#1} \def\shoveleft#1{#1} \def\shoveright#1{#1}
\def\operatornamewithlimits{\operatorname}
\NewDocumentCommand\ref{s m}{\eqref{#2}} \let\cref\ref \let\Cref\ref \let\autoref\ref \let\vref\ref
\NewDocumentCommand\newtheorem{s m o m o}{\global\@namedef{title@#2}{#4}}
\def\equation{\begin{equation}} \def\endequation{\end{equation}}
\def\align{\begin{align}} \def\endalign{\end{align}}
\newenvironment{math}{\(}{\)}
\def\newboolean#1{\expandafter\newif\csname if#1\endcsname} \def\setboolean#1#2{\csname #1#2\endcsname}
\let\newbool\newboolean \let\newtoggle\newboolean \let\setbool\setboolean \let\settoggle\setboolean
\def\booltrue#1{\setboolean{#1}{true}} \def\boolfalse#1{\setboolean{#1}{false}}
\let\toggletrue\booltrue \let\togglefalse\boolfalse
\def\excludecomment#1{\newenvironment{#1}{\@skipped}{}} \def\includecomment#1{\newenvironment{#1}{}{}}
\let\excludeversion\excludecomment \let\includeversion\includecomment
\NewDocumentCommand\lstnewenvironment{m o o m m}{\excludecomment{#1}}
\def\DefineVerbatimEnvironment#1#2#3{\excludecomment{#1}}
\NewDocumentCommand\textcolor{d<> o m m}{\@unbraced{#4}} \let\mathcolor\textcolor
\NewDocumentCommand\colorbox{o m m}{\@unbraced{#3}} \NewDocumentCommand\bbox{o m}{\@unbraced{#2}}
\def\cancel#1{\@unbraced{#1}} \let\bcancel\cancel \let\xcancel\cancel \def\cancelto#1#2{\@unbraced{#2}}
\let\mleft\left \let\mright\right
"""
_DISPLAYS = r"""
\def\@display#1#2#3{\NewDocumentEnvironment{#1}{#2}{\begin{#3}}{\end{#3}}
  \NewDocumentEnvironment{#1*}{#2}{\begin{#3}}{\end{#3}}}
\@display{flalign}{}{align} \@display{dmath}{o}{equation} \@display{empheq}{o m}{align}
\@display{IEEEeqnarray}{o m}{align} \@display{IEEEeqnarraybox}{o o m}{aligned}
\@display{multlined}{o o}{aligned} \@display{lgathered}{o}{gathered} \@display{rgathered}{o}{gathered}
\NewDocumentCommand\IEEEyesnumber{s}{} \let\IEEEnonumber\IEEEyesnumber
\let\IEEEyessubnumber\IEEEyesnumber \let\IEEEnosubnumber\IEEEyesnumber
\def\IEEEeqnarraymulticol#1#2#3{#3} \def\IEEEQEDhere{} \def\IEEEeqnarraynumspace{}
"""
_MATHTOOLS = r"""
\NewDocumentCommand\MoveEqLeft{o}{} \def\Aboxed#1{#1} \def\adjustlimits{} \def\delimsize{}
\NewDocumentCommand\smashoperator{o m}{#2} \NewDocumentCommand\cramped{o m}{{#2}}
\def\splitfrac#1#2{#1 #2} \let\splitdfrac\splitfrac \def\vcentcolon{:} \def\coloneq{\coloneqq}
\NewDocumentCommand\ArrowBetweenLines{s O{\Leftrightarrow}}{\iff}
\DeclarePairedDelimiter\abs{|}{|} \DeclarePairedDelimiter\norm{\|}{\|}
"""
_BEAMER = r"""
\NewDocumentCommand\uncover{d<> m}{\ifmmode\@unbraced{#2}\else#2\fi}
\let\visible\uncover \let\invisible\uncover \let\alert\uncover \let\structure\uncover \let\action\uncover
\NewDocumentCommand\onslide{s t+ d<> G{}}{\uncover{#4}} \NewDocumentCommand\pause{o}{}
\NewDocumentCommand\alt{D<>{} m m}{\ifmmode\@overlay<#1>{#2}{#3}\else#2 #3\fi}
\NewDocumentCommand\only{D<>{} m}{\alt<#1>{#2}{}}
\NewDocumentCommand\temporal{D<>{} m m m}{\alt<#1>{#3}{#4}} \NewDocumentCommand\mode{s d<> G{}}{#3}
"""
# The part of physics whose names mean the same wherever they are used
_DERIVATIVES = r"""
\def\@power#1{\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\dd{o}{\mathrm{d}\@power{#1}}
\NewDocumentCommand\dv{s o m g}{\IfValueTF{#4}
  {\frac{\mathrm{d}\@power{#2} #3}{\mathrm{d} #4\@power{#2}}}
  {\frac{\mathrm{d}\@power{#2}}{\mathrm{d} #3\@power{#2}}}}
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#5}{\frac{\partial^2 #3}{\partial #4 \partial #5}}
  {\IfValueTF{#4}{\frac{\partial\@power{#2} #3}{\partial #4\@power{#2}}}
  {\frac{\partial\@power{#2}}{\partial #3\@power{#2}}}}}
"""
_PHYSICS = r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}} \let\quantity\qty
\DeclarePairedDelimiter\pqty{(}{)} \DeclarePairedDelimiter\bqty{[}{]}
\DeclarePairedDelimiter\vqty{|}{|} \DeclarePairedDelimiter\Bqty{\{}{\}}
\let\absolutevalue\abs \let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv \let\differential\dd
\NewDocumentCommand\eval{s g d(| d[|}{\left.\IfValueT{#2}{#2}\IfValueT{#3}{#3}\IfValueT{#4}{#4}\right|}
\let\evaluated\eval \NewDocumentCommand\order{s m}{\mathcal{O}\left(#2\right)}
\NewDocumentCommand\comm{s m m}{\left[#2,#3\right]} \NewDocumentCommand\acomm{s m m}{\left\{#2,#3\right\}}
\NewDocumentCommand\vb{s m}{\mathbf{#2}} \NewDocumentCommand\va{s m}{\vec{\mathbf{#2}}}
\NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \let\vectorbold\vb \let\vectorarrow\va \let\vectorunit\vu
\def\vdot{\cdot} \let\dotproduct\vdot \def\cross{\times} \let\cp\cross \let\crossproduct\cross
\NewDocumentCommand\grad{g}{\nabla\IfValueT{#1}{{#1}}} \let\gradient\grad
\def\div{\nabla\cdot} \let\divergence\div \def\curl{\nabla\times} \def\laplacian{\nabla^2}
\def\flatfrac#1#2{\left.#1\middle/#2\right.}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \let\qqtext\qq \def\qc{,\quad} \let\qcomma\qc
\def\@quoted#1{\expandafter\NewDocumentCommand\csname q#1\endcsname{s}{\qq{#1}}}
\@quoted{if} \@quoted{then} \@quoted{else} \@quoted{otherwise} \@quoted{unless} \@quoted{given}
\@quoted{using} \@quoted{assume} \@quoted{since} \@quoted{let} \@quoted{for}
\@quoted{all} \@quoted{and} \@quoted{or} \@quoted{as}
\NewDocumentCommand\expval{s m}{\left\langle #2\right\rangle} \let\ev\expval
\NewDocumentCommand\ip{s m m}{\left\langle #2, #3\right\rangle} \let\innerproduct\ip
\def\@matrix#1#2{\IfValueT{#2}{\begin{#1}#2\end{#1}}}
\NewDocumentCommand\mqty{s g d() o d||}
  {\@matrix{matrix}{#2}\@matrix{pmatrix}{#3}\@matrix{bmatrix}{#4}\@matrix{vmatrix}{#5}}
\let\smqty\mqty \let\matrixquantity\mqty
\def\pmqty{\@matrix{pmatrix}} \def\bmqty{\@matrix{bmatrix}} \def\vmqty{\@matrix{vmatrix}} \let\mdet\vmqty
\def\@function#1{\expandafter\NewDocumentCommand\csname #1\endcsname{o}{\operatorname{#1}\@power{##1}}}
\@function{sin} \@function{cos} \@function{tan} \@function{sinh} \@function{cosh} \@function{tanh}
"""
_ON_REQUEST = {"physics": _PHYSICS}
# Displays that markup may hold with no delimiters around them
PACKAGE_DISPLAYS = ("flalign", "dmath", "empheq", "IEEEeqnarray")


def new_macros() -> Macros:
    """A table that falls back on the packages whose names authors do not use for anything else."""
    return Macros(_common())


def use_package(name: str, macros: Macros) -> None:
    if name in _ON_REQUEST:
        for each, macro in _requested(name).items():
            macros.define(each, macro, is_global=True)


@cache
def _common() -> dict[str, Macro]:
    return _defined_by(_LATEX + _DISPLAYS + _MATHTOOLS + _BEAMER + _DERIVATIVES, {})


@cache
def _requested(name: str) -> dict[str, Macro]:
    return _defined_by(_ON_REQUEST[name], _common())


def _defined_by(text: str, known: dict[str, Macro]) -> dict[str, Macro]:
    tex = Expander(Excerpt.of(text), Macros(known))
    while tex.next():
        pass
    return tex.macros.defined
