"""Numbers as people read them."""

from math import floor, isfinite, log10

from .families.tails import SMALLEST_P


def number(value: float, digits: int = 3) -> str:
    """To some significant digits, with an exponent only where plain digits would be hard to read."""
    if not isfinite(value):
        return "–" if value != value else "∞" if value > 0 else "−∞"
    size = floor(log10(abs(value))) if value else 0
    if digits <= size + 1 <= 9:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−", 1) if value < 0 else text


def p_text(p: float) -> str:
    return f"< {SMALLEST_P:g}" if p <= SMALLEST_P else number(p, 2)


def change(value: float, baseline: float) -> str:
    """As a signed percentage of the baseline's size, or a multiple of it where that is clearer."""
    share = (value - baseline) / abs(baseline)
    if abs(share) < 5e-4:
        return "±0.0%"
    return f"×{number(value / baseline, 2)}" if abs(share) >= 10 else f"{share:+.1%}".replace("-", "−")
