"""What the networks learn from a labelled series."""

from chaoslib.diagnosis import witnesses
from chaoslib.diagnosis.features import parts_of, views
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.series.gate import Floats


@single_threaded_libraries()
def lessons(values: Floats, label: str, *, under_season: bool) -> list[dict[str, float]]:
    """The features of each view of it. Chaos that a season or noise hides is left out, or they would learn to guess."""
    seen = list(views(parts_of(values)))
    if label != "chaotic":
        return [view.features for view in seen]
    return [view.features for view in seen if view.without_season == under_season and may_show_chaos(view.features)]


def may_show_chaos(found: witnesses.Found) -> bool:
    return witnesses.determinism(found).holds or witnesses.is_clean(found)
