"""How near the invented sample is to real police releases, and how long it takes to invent."""

import pandas as pd
from measure import real_data, seconds

from shitlib import sample

# `POL-F: 140619 - 427 `, `POL-MFR: (678) ` and ` (Nr. 2515)` make repeats look distinct.
OFFICE_CODE = r"^[A-Z]{2,5}[- ][A-ZÄÖÜa-z -]{1,16}: *(?:\d{6} *[-–] *\d+ *|\(\d+\) *)?| *\(Nr\. \d+\)$"
PERCENTILES = (5, 25, 50, 75, 95)


def portrait(table: pd.DataFrame) -> dict[str, str]:
    texts = {
        "headline": table["headline"].str.replace(OFFICE_CODE, "", regex=True).str.strip(),
        "teaser": table["teaser"].str.strip(),
    }
    figures = {}
    for name, column in texts.items():
        column = column[column.fillna("") != ""]
        lengths = column.str.len().quantile([percent / 100 for percent in PERCENTILES])
        words = column.str.lower().str.findall(r"[a-zäöüß]+").explode()
        figures[f"{name} characters {PERCENTILES}"] = " ".join(f"{length:.0f}" for length in lengths)
        figures[f"{name}s that repeat an earlier one"] = f"{column.duplicated().mean():.1%}"
        figures[f"distinct {name} words"] = f"{words.nunique():,}"
    return figures


if __name__ == "__main__":
    print(f"first call of sample.releases(): {seconds(sample.releases):.2f} s")
    invented = sample.releases()
    real = pd.read_parquet(real_data() / "headlines" / "police.parquet")
    tables = {
        "sample": invented,
        "real, as many rows": real.sample(len(invented), random_state=0),
        "real": real,
    }
    print(pd.DataFrame({name: portrait(table) for name, table in tables.items()}).to_string())
