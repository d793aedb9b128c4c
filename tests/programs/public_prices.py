"""Usage: public_prices.py WARPGLASS FOLDER. Compares `chart --json` with pandas, which is told each form."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

OHLCV = "time open high low close volume"
US = "%m/%d/%Y"
# The columns, the form or the unit of the times, and pandas' options.
FORMS = {
    "binance/ADABTC-1m-2021-11-27.ms.csv": (OHLCV, "ms", {"skiprows": 0}),
    "binance/AVAXUSDT-1m-2025-02.header.csv": (OHLCV, "ms", {}),
    "european/dax-german.csv": (OHLCV, "ISO8601", {"sep": ";"}),
    "generic/SP500_NOV2019_IDay.csv": ("time open close high low volume", US + " %H:%M", {}),
    "generic/btc-perp-1m.csv": (OHLCV, "ISO8601", {}),
    "investing/bitcoin.csv": ("time close open high low volume", US, {}),
    "metatrader/EURUSD_Daily.csv": (OHLCV, "%Y.%m.%d", {"sep": "\t"}),
    "metatrader/EURUSD_Daily_comma.csv": ("time open high low close ticks volume", "%Y.%m.%d", {}),
    "nasdaq/HistoricalQuotes-AAPL.csv": ("time close volume open high low", US, {}),
    "nasdaq/OMXC20-index.csv": ("time close open high low", US, {}),
    "yahoo/4063-T-yfinance-history.csv": ("time open high low close adjusted volume", "ISO8601", {}),
    "yahoo/SPY-old-download.csv": ("time open high low close adjusted volume", "ISO8601", {}),
    "yahoo/SPY-yfinance-multiheader.csv": ("time close high low open volume", "ISO8601", {"skiprows": 3}),
}


def number(text, is_german):
    text = text.replace(".", "").replace(",", ".") if is_german else text.replace(",", "")
    return float(text.strip(" $").replace("K", "e3").replace("M", "e6").replace("B", "e9") or "nan")


def expected(path, columns, form, options):
    names = columns.split()
    text = io.StringIO(path.read_text(encoding="utf-8-sig"))
    table = pd.read_csv(text, header=None, dtype=str, keep_default_na=False, **{"skiprows": 1, **options})
    table = table.iloc[:, : len(names)].set_axis(names, axis=1)
    times = table.pop("time")
    table = table.map(number, is_german="german" in path.name).reindex(columns=OHLCV.split()[1:])
    is_epoch = form == "ms"
    table.index = (
        pd.to_datetime(times.astype("int64"), unit=form, utc=True)
        if is_epoch
        else pd.to_datetime(times, format=form, utc=True)
    )
    unknown = table["high"].fillna(0).eq(0) & table["low"].fillna(0).eq(0)
    table["open"] = np.where(unknown & table["open"].fillna(0).eq(0), table["close"], table["open"])
    table["high"] = np.where(unknown, np.maximum(table["open"], table["close"]), table["high"])
    table["low"] = np.where(unknown, np.minimum(table["open"], table["close"]), table["low"])
    return table[~table.index.duplicated()].sort_index()


def main(warpglass, folder):
    for name, form in FORMS.items():
        path = Path(folder) / name
        output = subprocess.run([warpglass, "chart", "--json", path], capture_output=True, check=True)
        ours, theirs = pd.DataFrame(json.loads(output.stdout)["candles"]), expected(path, *form)
        assert list(pd.to_datetime(ours.pop("time"), utc=True)) == list(theirs.index), name
        np.testing.assert_array_equal(ours.to_numpy(float), theirs.to_numpy(float), name)


if __name__ == "__main__":
    main(*sys.argv[1:])
