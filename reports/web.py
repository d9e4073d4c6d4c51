"""Passages written out in HTML."""

from __future__ import annotations

import re
from html import escape

from derivations.typeset.breaking import broken, width
from derivations.typeset.lines import Line
from derivations.typeset.styles import Style
from reports.mathml import mathml

_PHONE = 17  # ems; a longer formula is cut into pieces, which the browser wraps when it must
_SHORT_LEFT = 9


class Html(Style):
    def words(self, text: str) -> str:
        return re.sub(r"§(\d+\.\d+)", r'<a href="#s\1">§\1</a>', escape(text))

    def math(self, tex: str) -> str:
        return "<wbr>".join(map(mathml, broken(tex, _PHONE, flowing=True)))

    def paragraph(self, prose: str) -> str:
        # A browser would break the line between a formula and the comma after it.
        html = re.sub(
            r"(<math>(?:(?!<math>).)*?</math>[,.;:)]+)", r'<span class="held">\1</span>', self.prose(prose)
        )
        return f"<p>{html}</p>"

    def conclusions(self, formulas: list[str]) -> str:
        return "".join(f'<div class="right">{_pieces(formula)}</div>' for formula in formulas)

    def display(self, chain: list[Line]) -> str:
        left = chain[0].left
        shape = "short" if width(left) <= 3 else "beside" if width(left) <= _SHORT_LEFT else "above"
        rows = [f'<div class="left">{_pieces(left)}</div>']
        for line in chain:
            reason = f'<span class="reason"><i>{self.prose(line.reason)}</i><b>{line.label}</b></span>'
            right = _pieces(line.right, "{}" + line.relation + " ")
            rows.append(f'<div class="line"><span class="right">{right}</span>{reason}</div>')
        return f'<div class="chain {shape}">{"".join(rows)}</div>'


def _pieces(tex: str, opening: str = "") -> str:
    first, *rest = broken(tex, _PHONE, flowing=True)
    return "".join(mathml(piece, display=True) for piece in (opening + first, *rest))
