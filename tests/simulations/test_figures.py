import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from derivations.results import CATALOGUE
from reports.figures import FIGURES
from tests.simulations.harness import falsified


def test_the_figures_belong_to_results():
    assert len(FIGURES) == 8 and set(FIGURES) <= set(CATALOGUE)


@pytest.mark.parametrize("id", FIGURES)
def test_a_figure_fits_its_page_and_needs_no_colour(id):
    figure = FIGURES[id].draw(CATALOGUE[id])
    FigureCanvasAgg(figure).draw()
    used, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert used.x0 >= 0 and used.y0 >= 0 and used.x1 <= width == 6 and used.y1 <= height
    for axes in figure.axes:
        assert axes.lines and all(np.isfinite(line.get_xydata()).all() for line in axes.lines)
        named = [line for line in axes.lines if not line.get_label().startswith("_")]
        assert len({(line.get_linestyle(), line.get_marker()) for line in named}) == len(named)


def test_a_curve_follows_the_derived_formula_and_the_marks_do_not():
    result, plot = CATALOGUE["normal-variance-bias"], FIGURES["normal-variance-bias"]
    true, false = (
        {line.get_label(): np.array(line.get_ydata()) for line in plot.draw(each).axes[0].lines}
        for each in (result, falsified(result, "variance", lambda x: x / 2))
    )
    assert false["formula"] == pytest.approx(true["formula"] / 2)
    assert (false["simulation"] == true["simulation"]).all()
