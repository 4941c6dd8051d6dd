"""Generated tables like the ones that contests hand out."""

import numpy as np
import pandas as pd


def mixed_frame(rows):
    """20 columns: Chinese text, dates, whole numbers, and decimals with a few empty cells."""
    rng = np.random.default_rng(1)
    columns = {
        "城市": rng.choice(["北京", "上海", "乌鲁木齐", "哈尔滨", "广州"], rows),
        "单品名称": np.char.add("蔬菜", rng.integers(0, 5_000, rows).astype(str)),
        "销售类型": rng.choice(["销售", "退货"], rows),
        "日期": np.datetime64("2020-07-01") + rng.integers(0, 1_000, rows),
    }
    columns |= {f"数量{index}": rng.integers(0, 100_000, rows) for index in range(4)}
    columns |= {f"指标{index}": rng.normal(100, 30, rows).round(3) for index in range(12)}
    columns["指标0"][rng.random(rows) < 0.01] = np.nan
    return pd.DataFrame(columns)
