"""Forecast and price vegetables, after CUMCM 2023 C. The data are generated; `MMDESK_SALES=880000` is full size."""

import os

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from mmdesk.methods.links import StepLink, TableLink
from mmdesk.project.freshness import update_order
from mmdesk.project.storage import open_project
from tests.support.driver import CTRL

SALES = int(os.environ.get("MMDESK_SALES", "6000"))
IS_FULL_SIZE = SALES > 100_000
CATEGORIES = ["花叶类", "茄类", "食用菌", "辣椒类", "花菜类", "水生根茎类"][: 6 if IS_FULL_SIZE else 2]
DAYS = pd.date_range(end="2023-06-30", periods=1095 if IS_FULL_SIZE else 84)


def generate():
    rng = np.random.default_rng(3)
    codes = 102900005115000 + np.arange(48 if IS_FULL_SIZE else 8)
    items = pd.DataFrame({"单品编码": codes, "分类名称": np.resize(CATEGORIES, len(codes))})
    wholesale = pd.MultiIndex.from_product([DAYS, codes], names=["日期", "单品编码"]).to_frame(index=False)
    wholesale["批发价格"] = rng.uniform(4.5, 5.5, len(wholesale)).round(2)
    markup = rng.uniform(0.2, 1.0, len(DAYS))
    busy = (1.5 - markup) * np.where(DAYS.day_of_week >= 5, 1.4, 1) * (np.arange(len(DAYS)) != 30)
    day = np.sort(rng.choice(len(DAYS), SALES, p=busy / busy.sum()))
    sales = pd.DataFrame(
        {"日期": DAYS[day], "单品编码": rng.choice(codes, SALES), "销量": rng.gamma(4, 0.15, SALES).round(3)}
    )
    sales["单价"] = (5 * (1 + markup[day])).round(1)
    sales.loc[::200, "销量"] *= -1
    return items, sales, wholesale


def test_forecasting_and_pricing(team):
    frames = generate()
    items, sales, wholesale = team.open(
        *(team.workbook(f"附件{n}.xlsx", Sheet1=frame) for n, frame in enumerate(frames, 1))
    )
    assert team.frame(sales)["单品编码"][0] == frames[1]["单品编码"][0]
    sold = team.do("filter", sales, conditions=[{"column": "销量", "test": "greater", "value": 0}])
    named = team.do("join", sold, other=TableLink(items), keys={"单品编码": "单品编码"})
    costed = team.do("join", named, other=TableLink(wholesale), keys={"日期": "日期", "单品编码": "单品编码"})
    team.do("compute_column", costed, formula="单价/批发价格 - 1", name="加价")
    by_day = {"time": "日期", "time_unit": "day"}
    daily = team.do(
        "group_summary",
        costed,
        group=["分类名称"],
        **by_day,
        columns=["销量", "加价"],
        statistics=["sum", "weighted_mean"],
        weight="销量",
    )
    assert len(team.frame(daily)) == len(DAYS) * len(CATEGORIES)
    team.do("compute_column", daily, formula="weekday(date(日期))", name="星期")
    wide = team.do("group_summary", costed, group=[], **by_day, columns=["销量"], statistics=["sum"], pivot="分类名称")
    series = [name for name in team.frame(wide) if name.startswith("销量")]
    assert team.frame(wide)[series].sum().sum() == pytest.approx(frames[1]["销量"].clip(lower=0).sum())
    whole = team.prepare("fill_missing", wide, columns=series)
    team.do("折线图", whole, x="日期", columns=series, panel_per_column=True)
    team.do("correlation", whole, columns=series, method="spearman")

    forecast = team.do("exponential_smoothing", whole, time="日期", horizon=7, period=7, by_columns=series)
    assert team.values(forecast)["table"]["time"] == [f"2023-07-0{day}" for day in range(1, 8)]
    assert all(run["holdout"]["naive_rmse"] > 0 and run["lower"] for run in team.values(forecast)["results"].values())
    demand = {"target": "销量_sum", "features": ["加价_weighted_mean"], "by": "分类名称"}
    team.do("curve_fit", daily, **demand)
    line = team.do("linear_regression", daily, **demand)
    model = {"variables": "0.2 <= m <= 1", "objective": 'max 5 m sales("茄类", m)'}
    price = team.do("nonlinear_program", daily, links={"sales": StepLink(line)}, **model)
    days = team.frame(daily).query("分类名称 == '茄类'").dropna()
    slope, intercept = np.polyfit(days["加价_weighted_mean"], days["销量_sum"], 1)
    assert team.values(price)["solution"]["m"] == pytest.approx(-intercept / slope / 2, rel=1e-4)

    assert team.export("方案.xlsx", forecast, price).exists()
    team.app.save_as(team.folder / "蔬菜.mmdesk")
    team.app.press(Qt.Key.Key_S, CTRL)
    reopened = open_project(team.folder / "蔬菜.mmdesk").project
    assert (update_order(reopened), list(reopened.steps)) == ([], list(team.session.project.steps))
    team.hand_in(forecast)
