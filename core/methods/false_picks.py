"""Shah and Samworth's (2013) bounds on the expected number of false picks in stability selection.

A pick is *false* if the lasso on a half-sample picks it no more often than it would a variable at random.
"""

PAIRS = 50  # of complementary half-samples
UNIMODAL_SHARE = 3**-0.5  # of the candidates: if a half-sample picks more, the sharper bound does not hold


def false_picks(threshold: float, picks: int, candidates: int) -> float:
    """If each half-sample picks so many. The least of the bounds that hold at the threshold."""
    if not candidates:
        return 0.0
    share, step = picks / candidates, 1 / (2 * PAIRS)
    bounds = [picks / threshold, candidates]  # no more can be kept at all
    if threshold > 0.5:
        bounds.append(picks * share / (2 * threshold - 1))
    # The sharper one assumes that the count of pairs whose halves both pick a false variable has one mode.
    lowest = max(min(0.5 + share**2, 0.5 + step + 0.75 * share**2), 0.5 + 1.5 * step)
    if share <= UNIMODAL_SHARE and threshold > lowest:
        if threshold <= 0.75:
            bounds.append(picks * share / (2 * (2 * threshold - 1 - step)))
        else:
            bounds.append(picks * share * 4 * (1 - threshold + step) / (1 + 2 * step))
    return min(bounds)
