"""What the verdict rests on: a few hundred named numbers, none of which depends on the unit."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chaoslib.diagnosis.cycle_features import cycle_features
from chaoslib.diagnosis.forecast_features import forecast_features
from chaoslib.diagnosis.preparation import Prepared, prepare
from chaoslib.diagnosis.shape_features import distribution_features, small_log, spectrum_features
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.series.gate import SeriesLike, as_values


@single_threaded_libraries()
def feature_rows(series: Iterable[SeriesLike]) -> dict[str, list[float | None]]:
    """A column for each feature and a row for each series, in a form that a checkpoint can store."""
    table = pd.DataFrame([features(prepare(as_values(x))) for x in series]).round(4)
    return table.astype(object).where(table.notna(), None).to_dict("list")


def features(prepared: Prepared) -> dict[str, float]:
    """Always the same names in the same order, with NaN for what cannot be measured."""
    scaled = prepared.scaled
    measured = np.flatnonzero(~np.isnan(scaled))
    # Spectra and peaks need an unbroken curve. Nothing that judges a forecast sees this one.
    bridged = np.interp(np.arange(len(scaled)), measured, scaled[measured])
    return {
        "length": np.log(len(measured)),
        "step": np.log(prepared.step),
        "delay": prepared.delay,
        "gaps": np.sqrt(1 - len(measured) / len(scaled)),
        "trend": prepared.trend_share,
        "beside trend": small_log(1 - prepared.trend_share),
        "spikes": np.sqrt(prepared.spike_share),
        "fine roughness": small_log(prepared.fine_roughness),
        **distribution_features(bridged),
        **spectrum_features(bridged),
        **forecast_features(scaled, prepared.delay),
        **cycle_features(bridged, np.isnan(scaled)),
    }
