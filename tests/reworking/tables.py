"""A messy table, and the options that mend it."""

import numpy as np
import pandas as pd

ALL = {
    "missing": "mark",
    "log": ["y", "area"],
    "splines": ["age"],
    "merge_rare": 10,
    "baseline": {"zone": "south"},
}


def houses(seed=0, n=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"area": rng.lognormal(5, 0.6, n), "age": rng.uniform(0, 80, n), "noise": rng.normal(size=n)}
    )
    frame["zone"] = rng.choice(["east", "north", "south"], n)
    frame.loc[:14, "zone"] = np.repeat(["dock", "farm", "isle"], 5)
    frame["garage"] = rng.choice(np.array(["brick", "wood", None]), n)
    signal = (
        0.7 * np.log(frame.area)
        + (frame.age - 50) ** 2 / 2e3
        + 0.3 * (frame.zone == "north")
        - 0.3 * frame.garage.isna()
    )
    frame["y"] = np.exp(8 + signal + 0.3 * rng.normal(size=n))
    return frame.assign(area=frame.area.mask(rng.random(n) < 0.1), age=frame.age.mask(rng.random(n) < 0.1))
