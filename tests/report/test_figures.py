"""Figures as they print: their size, their text and their fonts, and that they show their data."""

import re
import zlib

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from chainlab.errors import InputError
from chainlab.report import charts, render, sweep_figure, theme
from chainlab.report.settings import FigureSettings
from chainlab.studies.inversion import figures as inversion
from chainlab.studies.lamp import figures as lamp
from chainlab.studies.registry import STUDIES
from chainlab.studies.topk import figures as topk

OWN, LONG = r"$\mine$", r"$\nonsense$ " + "a very long name " * 9
STYLES = {"a": theme.Style("A", "#0072b2"), OWN: theme.Style(OWN, "#882255", "--", "*")}
ORIGINS = {"real one": "real", "made-like": "synthetic"}
MEASURE = {"column": "y", "label": "the measure", "logarithmic": False, "apart": ["estimator"]}
SWEEP = {"name": "s", "vary": ["beta", "k"], "measure": MEASURE}


def crossed(*values, **axes):
    """Every combination of data set, method and `axes`, with random `values`."""
    axes = {"dataset": list(ORIGINS), "key": list(STYLES)} | axes
    table = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    rng = np.random.default_rng(0)
    table = table.assign(**{name: rng.uniform(1, 2, len(table)) for name in values})
    return table.assign(method=table["key"], model=table["key"], sd=0.1)


def steps(y):
    return crossed(y, step=[1, 10, 1000]).assign(lowest=1.0, highest=2.0, optimum=1.5)


def swept():
    return crossed("y", beta=[1e6, 1e10], k=[3, 5], estimator=["exact"], seed=[0, 1])


ORDERS = crossed("perplexity", order=[1, 2])
ORDERS = ORDERS.assign(curve=ORDERS["key"] != OWN).query("curve or order == 1")
OBJECTS = pd.DataFrame({"object": [LONG, LONG], "median": [1, 3], "best": [1, 3], "worst": [2, 3]})
OBJECTS = OBJECTS.assign(**{"chance of top k": [1.0, 0.0], "ruled out": [False, True]})
NODES = crossed("score", "position", list=["sample", "best ranked", "most visited"])
NODES = NODES.assign(node=LONG, rank=range(len(NODES)), nodes=9, **{"rank correlation": -0.04})
FIGURES = {
    "curves": lambda look: topk.curves(steps("probability"), look),
    "convergence": lambda look: topk.convergence(steps("rhat"), look),
    "worth": lambda look: topk.reported_and_worth(
        crossed("reported", "worth", "optimum", estimator=["equation5"]), look
    ),
    "intervals": lambda look: topk.rank_intervals(OBJECTS, 2, look=look),
    "ranks": lambda look: topk.rank_heatmap(pd.DataFrame(np.eye(2), [LONG, OWN]), look),
    "perplexity": lambda look: lamp.perplexity(ORDERS, look, list(STYLES), ["a"]),
    "all models": lambda look: lamp.all_models(ORDERS, look, ["a"], 2),
    "next item": lambda look: lamp.next_item(
        crossed("NDCG@10", "NDCG se", source=["measured", "published"]), look
    ),
    "rmse": lambda look: inversion.draw_rmse(crossed("RMSE", "published"), look),
    "quality": lambda look: inversion.draw_ranking(NODES, look),
    "sweep": lambda look: sweep_figure.draw(swept(), SWEEP, look)[0],
}


def drawn(name, width=6.5):
    return FIGURES[name](theme.Look(width, STYLES, ORIGINS))


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def assert_fit_for_print(pdf, width=6.5):
    """Read from the file itself: its width, each size of text, and the kind of its fonts."""
    data = pdf.read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", data)[1]) == pytest.approx(72 * width)
    assert b"/FontFile2" in data and b"/Type3" not in data
    page = zlib.decompress(re.search(rb"stream\n(.*?)endstream", data, re.DOTALL)[1])
    assert min(map(float, re.findall(rb"([\d.]+)\s+Tf", page))) >= 7


@pytest.mark.parametrize(("name", "width"), [(name, 6.5) for name in FIGURES] + [("curves", 3.3)])
def test_figures_print_at_their_size_with_all_text_inside_and_as_typed(name, width, tmp_path):
    figure = drawn(name, width)
    theme.finish(figure, note=LONG, tag="synthetic data")
    theme.save(figure, tmp_path / "f.pdf")
    assert_fit_for_print(tmp_path / "f.pdf", width)
    box, (wide, tall) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(box.x0, box.y0, wide - box.x1, tall - box.y1) > -0.01
    assert not any(text.get_parse_math() for text in texts(figure))
    shown = " ".join(text.get_text() for text in texts(figure))
    assert "mathdefault" not in shown
    assert OWN in shown or name in ("intervals", "quality")


@pytest.mark.slow
@pytest.mark.xdist_group("quick")
def test_every_figure_of_the_quick_preset_is_fit_for_print(quick_run):
    pdfs = list(quick_run.results.glob("figures/*/*.pdf"))
    assert len(pdfs) > 20
    for pdf in pdfs:
        assert_fit_for_print(pdf)


def test_each_line_lands_in_its_own_panel_with_its_own_look():
    table = crossed("y", x=[1.0, 2.0]).iloc[::-1].iloc[2:]  # one panel lacks one series
    table, names = charts.by_panel(table)
    _, panels = theme.panels(theme.PRINT, names)
    charts.lines(panels, table, "x", "y", STYLES)
    found = {
        (number, line.get_marker()): list(line.get_ydata())
        for number, axes in enumerate(panels)
        for line in axes.lines
    }
    groups = table.groupby(["panel", "key"])["y"]
    assert found == {(panel, STYLES[key].marker): list(y) for (panel, key), y in groups}


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_methods_are_told_apart_with_and_without_colour(study):
    methods = study.built_in.values()
    assert len({method.marker for method in methods}) == len(methods)
    assert len({method.colour.lower() for method in methods}) == len(methods)


def test_published_figures_mark_only_real_data():
    figure = drawn("rmse")
    marks = {
        axes.get_title(): sum(np.isfinite(line.get_xdata()).sum() for line in axes.lines[-1:])
        for axes in figure.axes
    }
    assert marks == {"real one (real)": 2, "made-like (synthetic)": 0}


def test_the_settings_reach_the_files(tmp_path):
    steps("probability").to_parquet(tmp_path / "t")
    files = {suffix: tmp_path / f"f.{suffix}" for suffix in ("png", "svg")}
    exhibit = {"study": "topk", "draw": "curves", "summary": tmp_path / "t", "options": {}}
    exhibit |= {"files": files, "title": "The title", "note": "", "origins": ORIGINS}
    methods = [{"key": key, **vars(style), "colour": "#123456"} for key, style in STYLES.items()]
    for titles in (False, True):
        render.render(exhibit, methods, {"width": 4, "titles": titles, "dpi": 60})
        svg = files["svg"].read_text()
        assert ("The title" in svg) == titles
    assert "#123456" in svg and "partly synthetic data" in svg
    assert int.from_bytes(files["png"].read_bytes()[16:20]) == 4 * 60


def test_a_wrong_colour_is_refused_before_any_job():
    with pytest.raises(ValueError, match='"bleu" is no colour'):
        FigureSettings(width=6, titles=False, formats=["pdf"], dpi=99, colours={"swap": "bleu"})


def test_a_sweep_averages_over_seeds_alone():
    table = crossed("y", beta=[1, 1 + 1e-9], k=[3, 5], estimator=["a", "b"], seed=[0, 1])
    spread = sweep_figure.spread(table, "s", ["beta", "k"], MEASURE)
    pairs = table["y"].to_numpy().reshape(-1, 2)
    assert spread.to_numpy() == pytest.approx(np.c_[pairs.mean(1), pairs.min(1), pairs.max(1)])
    figure, note = sweep_figure.draw(swept(), SWEEP, theme.Look(6.5, STYLES, ORIGINS))
    assert len(figure.axes) == 4 and note == "estimator = exact"


@pytest.mark.parametrize("values", [[0.1, None], ["a", "b"], [True, False], [[1], [1, 2]], [3]])
def test_a_sweep_may_vary_any_kind_of_setting(values, tmp_path):
    table = crossed("y", turn=range(len(values)), k=[3], estimator=["exact"])
    table.assign(beta=[values[turn] for turn in table["turn"]]).to_parquet(tmp_path / "t")
    look = theme.Look(6.5, STYLES, ORIGINS)
    figure, _ = sweep_figure.draw(pd.read_parquet(tmp_path / "t"), SWEEP, look)
    assert (
        len(figure.axes[0].get_xticks()) == len(figure.axes[0].lines[0].get_xdata()) == len(values)
    )


def test_a_wrong_measure_is_refused_with_the_nearest_name():
    with pytest.raises(InputError, match=r'sweeps\.s\.measure.*Did you mean "R-hat"'):
        sweep_figure.spread(crossed("R-hat"), "s", [], MEASURE | {"column": "R_hat"})
