"""Rank suppliers, after CUMCM 2021 C. The data are generated."""

import docx
import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QInputDialog

from mmdesk.methods.links import TableLink
from mmdesk.project import operations
from mmdesk.project.freshness import update_order
from mmdesk.report import ChartEdits

SUPPLIERS, WEEKS = 120, 24


def generate():
    rng = np.random.default_rng(1)
    orders = rng.poisson(rng.lognormal(2, 1, (SUPPLIERS, 1)), (SUPPLIERS, WEEKS)) * (
        rng.random((SUPPLIERS, WEEKS)) < 0.7
    )
    deliveries = np.round(orders * rng.normal(1, rng.uniform(0.05, 0.4, (SUPPLIERS, 1)), orders.shape)).clip(0)
    names = pd.DataFrame(
        {"供应商ID": [f"S{n:03}" for n in range(SUPPLIERS)], "材料分类": rng.choice(list("ABC"), SUPPLIERS)}
    )
    weeks = [f"W{week:03}" for week in range(1, WEEKS + 1)]
    return [names.join(pd.DataFrame(each, columns=weeks)) for each in (orders, deliveries)]


def test_ranking_suppliers(team, monkeypatch):
    orders, deliveries = generate()
    ordered, delivered = team.open(team.workbook("附件1.xlsx", 订货=orders, 供货=deliveries))
    stack = {"columns": [f"W001..W{WEEKS:03}"], "name_column": "周"}
    long_orders = team.do("unpivot", ordered, **stack, value_column="订货量")
    long_deliveries = team.do("unpivot", delivered, **stack, value_column="供货量")
    keys = {"供应商ID": "供应商ID", "周": "周"}
    joined = team.do("join", long_orders, other=TableLink(long_deliveries), keys=keys)
    assert team.values(joined)["matched"] == SUPPLIERS * WEEKS
    active = team.do("filter", joined, conditions=[{"column": "订货量", "test": "greater", "value": 0}])
    team.do("compute_column", active, formula="=ABS(供货量-订货量)/订货量", name="偏差")
    summary = team.do(
        "group_summary", active, group=["供应商ID"], columns=["供货量", "偏差"], statistics=["sum", "mean", "std"]
    )

    amounts, arrived = orders.iloc[:, 2:].to_numpy(float), deliveries.iloc[:, 2:].to_numpy(float)
    deviation = np.nanmean(np.abs(arrived - amounts) / np.where(amounts > 0, amounts, np.nan), axis=1)
    assert team.frame(summary)["偏差_mean"].to_numpy() == pytest.approx(deviation)

    indicators = ["rows", "供货量_sum", "偏差_mean", "偏差_std"]
    ranking = team.do("排名", summary, columns=indicators, cost_columns=indicators[2:], weighting="entropy")
    assert team.app.step.options["label"] == "供应商ID"
    team.fill(weighting="critic")
    team.click("Run as new")
    critic = team.session.item_id
    team.app.workbench.controls.organizing.compare(critic, ranking)
    team.actions += 3
    tops = [set(np.flatnonzero(np.array(team.values(each)["ranks"]) <= 50)) for each in (ranking, critic)]
    assert f"{len(tops[0] & tops[1])} of the top 50" in team.app.visible_text(team.app.desk.results)
    team.click("Close", within=team.app.desk.results)

    team.session.commit(
        team.app.step.result.report.title, operations.edit_chart, ranking, "score_bars", ChartEdits("Top")
    )
    team.look_at(delivered)
    team.app.click_cell(int(np.argmax(amounts[:, 0] > 0)), 2)
    team.app.type("900\n")
    assert long_orders not in update_order(team.session.project) and ranking in update_order(team.session.project)
    team.app.press(Qt.Key.Key_F5)
    team.actions += 3
    assert team.frame(summary)["供货量_sum"].max() >= 900
    assert team.session.project.steps[ranking].chart_edits["score_bars"].title == "Top"

    team.look_at(ranking, is_table=False)
    team.menu("Report", "Report language", "中文")
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (50, True))
    team.click("Copy for Word or WPS", index=1)
    assert QApplication.clipboard().mimeData().html().count("<tr>") == 1 + 25
    assert "Top" in " ".join(
        paragraph.text for paragraph in docx.Document(team.export("排名.docx", ranking)).paragraphs
    )
    team.hand_in(ranking)
