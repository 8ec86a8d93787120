"""Makes the pictures in docs/ from the real app: `python -m benchmarks.picture`."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from .browser import ROOT, chromium, serving, settle, slide

WINDOW, WITHOUT_SIDEBAR = (1366, 740), (250, 0, 1356, 730)
# By file: the link, and what shows that the page is complete.
STILLS = {
    "data.png": ("/?sample=ames", "text=Log the outcome"),
    "explorer.png": ("/pac?sample=hitters&k=0.05", ".varsift-cursor >> nth=1"),
    "compare.png": ("/compare?sample=diabetes", ".st-key-error-size .point"),
}


def visit(page: Page, link: str, awaited: str) -> None:
    page.goto(link)
    page.wait_for_selector(awaited, timeout=60_000)
    page.locator(".explorer .stop").wait_for(state="hidden")
    settle(page)


def picture(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).crop(WITHOUT_SIDEBAR).convert("RGB")


def dragging(page: Page) -> list[Image.Image]:
    visit(page, "/pac?sample=pima&k=0", ".varsift-cursor >> nth=1")
    slide(page, 0.02)
    page.mouse.down()
    frames = []
    for share in np.r_[np.linspace(0.02, 0.84, 42), np.linspace(0.84, 0.02, 14)]:
        slide(page, share)
        frames.append(picture(page))
    # One palette for all frames lets the file store only what changes.
    palette = frames[0].quantize(128, Image.Quantize.FASTOCTREE)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": WINDOW[0], "height": WINDOW[1]}, base_url=server.url)
        for file, (link, awaited) in STILLS.items():
            visit(page, link, awaited)
            picture(page).save(ROOT / "docs" / file, optimize=True)
        first, *rest = dragging(page)
    first.save(
        ROOT / "docs" / "slider.gif", save_all=True, append_images=rest, duration=140, loop=0, optimize=True
    )
