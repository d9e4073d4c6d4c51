"""The report's figures, by result id. Curves come from derived formulas, and marks from draws."""

from reports.figures import densities, inference, processes  # noqa: F401  (importing enters their figures)
from reports.figures.canvas import FIGURES, Plot

__all__ = ["FIGURES", "Plot"]
