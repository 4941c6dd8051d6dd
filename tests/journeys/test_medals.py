"""Predict Olympic medals in English from a Chinese window, after MCM 2025 C. The data are generated."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from mmdesk.methods.links import TableLink
from mmdesk.project.storage import open_project
from tests.support.driver import CTRL

COUNTRIES = ["United States", "Côte d’Ivoire", *(f"Country {letter}" for letter in "ABCDEFGHIJKLMNOP")]
YEARS = list(range(1996, 2029, 4))


def write_files(folder):
    rng = np.random.default_rng(5)
    strength = np.linspace(9, 0.5, len(COUNTRIES)) ** 1.5
    entries = [
        (year, country, f"{country} {athlete}", f"Event {athlete // 2}")
        for year in YEARS
        for country, level in zip(COUNTRIES, strength, strict=True)
        for athlete in range(2 + rng.poisson(level))
    ]
    athletes = pd.DataFrame(entries, columns=["Year", "Team", "Name", "Event"])
    counts = athletes.groupby(["Year", "Team"]).size()
    medals = (
        pd.Series(rng.poisson(counts**2 / 40), counts.index, name="Total")
        .reset_index()
        .query("Total > 0 and Year < 2028")
    )
    padded = medals.assign(Team=medals["Team"] + np.where(medals["Year"] < 2008, "\u00a0\u200b", ""))
    hosts = pd.DataFrame({"Year": YEARS, "Host": [f"City {n}, {COUNTRIES[n]}" for n in range(len(YEARS))]})
    programs = pd.DataFrame(
        {"Sport": ["Épée", "Women’s relay"], "1906*": [1, 0], **{str(year): [2, 3] for year in YEARS}}
    )
    athletes.replace({"Team": {"United States": "USA"}}).to_csv(folder / "athletes.csv", index=False)
    padded.to_csv(folder / "medals.csv", index=False, encoding="utf-8-sig")
    hosts.to_csv(folder / "hosts.csv", index=False)
    programs.to_csv(folder / "programs.csv", index=False, encoding="cp1252")
    return medals, [folder / f"{name}.csv" for name in ("athletes", "medals", "hosts", "programs")]


def test_predicting_medals(team):
    won, files = write_files(team.folder)
    team.menu("View", "语言", "中文")
    team.menu("报告", "报告语言", "English")
    athletes, medals, hosts, programs = team.open(*files)
    assert team.frame(programs)["Sport"][1] == "Women’s relay"
    team.look_at(medals)
    team.click("清理")
    clean = team.run()
    assert team.frame(clean)["Team"].nunique() == won["Team"].nunique()
    renamed = team.do("recode", athletes, columns=["Team"], mapping={"USA": "United States"})
    team.do("remove_duplicates", renamed, columns=["Year", "Team", "Event"])
    squads = team.do("group_summary", renamed, group=["Year", "Team"], columns=["Name"], statistics=["distinct"])
    events = team.do("unpivot", programs, columns=["1906*..2028"], name_column="Year", numbers_from_names=True)
    assert team.frame(events)["Year"][0] == 1906
    team.do("split_column", hosts, column="Host", separator=",")

    with_medals = team.do("join", squads, other=TableLink(clean), keys={"Year": "Year", "Team": "Team"})
    games = team.do("join", with_medals, other=TableLink(hosts), keys={"Year": "Year"})
    team.do("compute_column", games, formula='if(Year = 2028, "", iferror(Total, 0))', name="Medals")
    team.do("compute_column", games, formula="Team = Host_2", name="IsHost")
    team.do("lag", games, columns=["Medals"], time="Year", group=["Team"])
    previous = team.frame(games).columns[-1]
    assert team.frame(games)["Medals"].sum() == won["Total"].sum()

    learning = {"target": "Medals", "features": ["Name_distinct", "IsHost", previous]}
    counts = team.do("count_regression", games, **learning)
    compared = team.do("compare_models", games, **learning, time="Year", models=["linear", "random_forest", "xgboost"])
    assert (
        team.values(compared)["models"][team.values(compared)["best"]]["rmse"]
        < team.values(compared)["baseline"]["rmse"]
    )
    forest = team.do("random_forest", games, **learning, time="Year")
    assert min(low for low, _ in team.values(forest)["prediction_intervals"][-len(COUNTRIES) :]) >= 0
    known = len(team.frame(games).columns)
    team.click("把结果列加入数据表")
    predicted, *rest = team.frame(games).columns[known:]
    team.do("compute_column", games, formula="Medals > 0", name="Won")
    chance = team.do("logistic_regression", games, target="Won", features=["Name_distinct"])
    assert team.values(chance)["n"] == len(COUNTRIES) * (len(YEARS) - 1)

    coming = team.do("filter", games, conditions=[{"column": "Year", "test": "equals", "value": 2028}])
    top = team.do("柱状图", coming, x="Team", columns=[predicted], band=rest[-2:], top=15)
    assert len(team.app.values["series"][predicted]["y"]) == 15
    source = (team.export("paper.tex", top, counts).with_suffix("") / "main.tex").read_text("utf-8")
    assert r"\toprule" in source and "ctex" not in source
    team.app.save_as(team.folder / "medals.mmdesk")
    team.app.press(Qt.Key.Key_S, CTRL)
    shared = open_project(team.folder / "medals.mmdesk").project
    assert shared.steps[forest].result.report.values["metrics"] == pytest.approx(team.values(forest)["metrics"])
    team.hand_in(forest)
