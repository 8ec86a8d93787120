"""Numbers as people read them."""

from math import floor, isinf, isnan, log10

from .errors import counted, listing, quote

__all__ = [
    "SMALLEST_P",
    "change",
    "counted",
    "fixed",
    "listing",
    "number",
    "p_for_paper",
    "p_text",
    "quote",
    "significant_digits",
]

SMALLEST_P = 1e-300  # it stands for all below it
MAX_PLAIN_DIGITS, MAX_DECIMALS = 9, 4


def true_minus(digits: str) -> str:
    return digits.replace("-", "−")


def number(value: float, digits: int = 3) -> str:
    """To some significant digits, with an exponent only where plain digits would be hard to read."""
    if isnan(value):
        return "–"
    if isinf(value):
        return "∞" if value > 0 else "−∞"
    whole_digits = floor(log10(abs(value))) + 1 if value else 1
    if digits <= whole_digits <= MAX_PLAIN_DIGITS:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−", 1) if value < 0 else text


def fixed(share: float) -> str:
    """To two decimals; or near 1 to more, enough to show how far below it is."""
    if not abs(share) < 100:
        return number(share)
    decimals = next((d for d in range(2, MAX_DECIMALS) if 1 - share >= 5 * 10.0**-d), MAX_DECIMALS)
    return true_minus(f"{round(share, decimals) + 0.0:.{decimals}f}")


def significant_digits(value: float, spread: float, digits: int) -> int:
    """So many, and more for a value such as a year, whose leading digits never vary within the spread."""
    steady_digits = len(f"{abs(value) / (spread or 1):.0f}") - 1
    return digits + steady_digits


def p_text(p: float) -> str:
    return f"< {SMALLEST_P:g}" if p <= SMALLEST_P else number(p, 2)


def p_for_paper(p: float) -> str:
    if isnan(p):
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.{3 if p < 0.1 else 2}f}"


def change(value: float, baseline: float) -> str:
    """As a signed percentage of the baseline's size, or a multiple of it where that is clearer."""
    share = (value - baseline) / abs(baseline)
    if abs(share) < 5e-4:
        return "±0.0%"
    if abs(share) >= 10:
        return f"×{number(value / baseline, 2)}"
    return true_minus(f"{share:+.1%}")
