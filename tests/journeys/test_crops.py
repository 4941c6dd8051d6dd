"""Plan crops over several years, after CUMCM 2024 C. The data are generated."""

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

from mmdesk.methods.links import StepLink, TableLink
from tests.support.driver import SHIFT

PLOTS, CROPS, YEARS = ["A1", "A2", "B1", "B2"], ["黄豆", "小麦", "玉米 "], [2024, 2025, 2026]
AREAS, LANDS = [80, 55, 60, 46], ["平旱地", "平旱地", "梯田", "梯田"]
YIELDS, PRICES = [400, 800, 1000], ["2.50-4.00", "3.00-4.00", "2.50-3.50"]
PARAMETERS = """plots = set(地块); crops = set(作物表.作物); years = 2024..2026
area = lookup(面积, 地块); land = lookup(地类, 地块)
yield = lookup(作物表.亩产, 作物表.作物, 作物表.地类); price = lookup(作物表.均价, 作物表.作物, 作物表.地类)"""
INCOME = "area[p] yield[c, land[p]] price[c, land[p]] x[p,c,y], p in plots, c in crops, y in years"
CONSTRAINTS = """一种：sum（x[p,c,y]，c in crops）＝ 1 for p in plots, y in years
重茬: x[p,c,y] + x[p,c,y+1] <= 1 for p in plots, c in crops, y in years where y < 2026
豆类: sum(x[p,"黄豆",y], y in years) >= 1 for p in plots"""


def write_workbooks(team):
    book = openpyxl.Workbook()
    for row in [("地块", "地类", "面积"), *zip(PLOTS, LANDS, AREAS, strict=True), ("注：面积的单位是亩。",)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(team.folder / "附件1.xlsx")
    rows = [
        (crop, land, amount * share, price)
        for land, share in (("平旱地", 1), ("梯田", 0.95))
        for crop, amount, price in zip(CROPS, YIELDS, PRICES, strict=True)
    ]
    template = openpyxl.Workbook()
    template.remove(template.active)
    for year in YEARS:
        sheet = template.create_sheet(str(year))
        for row in [(None, "地块名", *CROPS), *(("第一季", plot) for plot in PLOTS), ("第二季", "A1")]:
            sheet.append(row)
    template.save(team.folder / "result1_1.xlsx")
    return team.folder / "附件1.xlsx", team.workbook(
        "附件2.xlsx", 统计=pd.DataFrame(rows, columns=["作物", "地类", "亩产", "单价"])
    )


def test_planning_crops(team, monkeypatch):
    plots, crops = team.open(*write_workbooks(team))
    assert list(team.frame(plots)["地类"]) == LANDS
    team.do("split_column", crops, column="单价", separator="-")
    team.do("compute_column", crops, formula="(单价_1 + 单价_2)/2", name="均价")

    model = {
        "parameters": PARAMETERS,
        "variables": "x[p,c,y] binary for p in plots, c in crops, y in years",
        "constraints": CONSTRAINTS,
    }
    team.start(
        "linear_program",
        plots,
        tables={"作物表": TableLink(crops)},
        **model,
        objective=f"max sum({INCOME.replace('area', 'aera')})",
    )
    team.app.qtbot.waitUntil(lambda: "aera" in team.app.visible_text(team.app.form), timeout=60_000)
    team.fill(objective=f"max sum({INCOME})")
    plan = team.run()
    # Corn, beans, corn is the best that any plot can do.
    weighted_area = np.dot(AREAS, [1, 1, 0.95, 0.95])
    assert team.values(plan)["objective"] == pytest.approx(weighted_area * (2 * 1000 * 3 + 400 * 3.25))
    team.fill(objective=f"max sum(0.5 {INCOME})")
    team.click("Run as new")
    assert team.app.values["objective"] == pytest.approx(team.values(plan)["objective"] / 2)

    inputs = "harvest ~ uniform(0.9, 1.1)\ndemand ~ uniform(0.95, 1.05)"
    risk = team.do(
        "monte_carlo",
        plots,
        links={"plan": StepLink(plan)},
        parameters="",
        inputs=inputs,
        outputs="profit = plan harvest demand",
    )
    assert team.values(risk)["outputs"]["profit"]["mean"] == pytest.approx(team.values(plan)["objective"], rel=0.01)

    team.look_at(plan, is_table=False)
    team.click("Open as a table")
    team.start("fill_template", plan, row_label="p", column_label="c", value="value", sheet_column="y")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(team.folder / "result1_1.xlsx"), ""))

    def drag_over_the_block(dialog):
        team.app.click_cell(0, 1, view=dialog.grid)
        team.app.click_cell(4, 4, SHIFT, view=dialog.grid)
        team.app.qtbot.waitUntil(lambda: "cells will be written" in dialog.outcome.text())
        dialog.accept()

    team.app.answer(drag_over_the_block)
    team.click("Open…", within=team.app.form)
    team.actions += 3
    filled = team.run()
    team.app.save_as(team.folder)
    team.click("Save the file")
    book = openpyxl.load_workbook(team.folder / "filled" / "result1_1.xlsx")
    assert [[cell.value or 0 for cell in book[str(year)][2][2:]] for year in YEARS] == [[0, 0, 1], [1, 0, 0], [0, 0, 1]]
    assert docx.Document(team.export("模型.docx", plan)).element.xpath("//m:oMath")
    team.hand_in(filled)
