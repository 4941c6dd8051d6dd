"""Classify ancient glass, after CUMCM 2022 C. The data are generated."""

import docx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mmdesk.methods.links import TableLink

OXIDES = ["SiO2", "K2O", "CaO", "Al2O3", "CuO", "PbO"]
ALL_OXIDES = ["SiO2..PbO"]


def compositions(rng, has_lead):
    parts = rng.gamma(6, [10, 1, 0.6, 0.8, 0.3, 0.1], (len(has_lead), 6))
    parts[:, -1] = np.where(has_lead, rng.uniform(20, 45, len(has_lead)), parts[:, -1])
    parts = (parts / parts.sum(axis=1, keepdims=True) * 98).round(2)
    return pd.DataFrame(np.where(parts < 0.7, np.nan, parts), columns=OXIDES)


def generate():
    rng = np.random.default_rng(2)
    has_lead = np.arange(40) % 3 > 0
    artefacts = pd.DataFrame({
        "文物编号": [f"{n:02}" for n in range(1, 41)],
        "纹饰": rng.choice(list("ABC"), 40),
        "类型": np.where(has_lead, "铅钡", "高钾"),
        "表面风化": np.where(rng.random(40) < np.where(has_lead, 0.75, 0.3), "风化", "无风化"),
    })  # fmt: skip
    owners = np.r_[np.arange(40), 2, 5, 7]
    samples = compositions(rng, has_lead[owners])
    samples.loc[[14, 16], "SiO2"] = 10
    samples.insert(0, "文物采样点", [*artefacts["文物编号"], "03部位1", "06部位2", "08严重风化点"])
    unknown = compositions(rng, np.array([False, True, True, False]))
    unknown.insert(0, "文物编号", ["A1", "A2", "A3", "A4"])
    return artefacts, samples, unknown


def test_classifying_glass(team):
    artefacts, samples, unknown = generate()
    listed, measured, unlabeled = team.open(team.workbook("附件.xlsx", 表单1=artefacts, 表单2=samples, 表单3=unknown))
    assert team.frame(listed)["文物编号"][0] == "01"
    zeros = {"columns": ALL_OXIDES, "method": "constant", "value": "0"}
    filled = team.prepare("fill_missing", measured, **zeros)
    valid = team.do("filter", filled, formula="85 <= sum(SiO2..PbO) <= 105")
    assert team.values(valid)["removed_rows"] == [15, 17]
    team.do("compute_column", valid, formula="=LEFT(文物采样点,2)", name="文物编号")
    joined = team.do("join", valid, other=TableLink(listed), keys={"文物编号": "文物编号"})

    tests = team.do(
        "independence_test", listed, column_variable="表面风化", test="chi_square", by_columns=["纹饰", "类型"]
    )
    expected = stats.chi2_contingency(pd.crosstab(artefacts["类型"], artefacts["表面风化"]), correction=False)
    assert team.values(tests)["results"]["类型"]["statistic"] == pytest.approx(expected.statistic)
    ratios = team.do("scale", joined, columns=ALL_OXIDES, method="clr")
    assert np.sum(list(team.values(ratios)["columns"].values()), axis=0) == pytest.approx(0, abs=1e-9)

    learning = {"target": "类型", "features": ALL_OXIDES, "group": "文物编号"}
    compared = team.do("compare_models", joined, **learning, models=["decision_tree", "svm", "random_forest"])
    assert team.values(compared)["models"]["decision_tree"]["accuracy"] > 0.95
    prepared = team.prepare("fill_missing", unlabeled, **zeros)
    tree = team.do("decision_tree", joined, **learning, new_data=TableLink(prepared), noise_levels=[0.01, 0.05, 0.1])
    assert team.values(tree)["new_predictions"] == ["高钾", "铅钡", "铅钡", "高钾"]
    assert [level["changed"] for level in team.values(tree)["noise_test"]] == [0, 0, 0]

    subclasses = team.do(
        "hierarchical_clustering", joined, columns=ALL_OXIDES, label="文物采样点", k=2, by="类型", noise_levels=[0.05]
    )
    team.click("Add columns to the table")
    assert set(team.frame(joined)["Cluster"]) == {"高钾-1", "高钾-2", "铅钡-1", "铅钡-2"}
    correlations = team.do("correlation", joined, columns=ALL_OXIDES, method="spearman", by="类型")
    panels = team.app.step.result.report.charts[0].panels
    assert [(panel.title, panel.marks[0].limits) for panel in panels] == [("高钾", (-1, 1)), ("铅钡", (-1, 1))]
    team.menu("Report", "Chart theme", "Paper, in gray")
    assert docx.Document(team.export("玻璃.docx", correlations)).inline_shapes[0].width.cm == pytest.approx(15)
    team.hand_in(subclasses)
