"""Makes the README's animated picture from the real app: `python -m benchmarks.picture`."""

import io

import numpy as np
from PIL import Image

from .browser import ROOT, chromium, serving, settle, slide

if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 740})
        page.goto(f"{server.url}/pac?sample=pima&k=0")
        page.wait_for_selector(".varsift-cursor >> nth=1", timeout=60_000)
        page.wait_for_selector("[data-stability]", timeout=60_000)
        settle(page)
        slide(page, 0.02)
        page.mouse.down()
        frames = []
        for share in np.r_[np.linspace(0.02, 0.84, 42), np.linspace(0.84, 0.02, 14)]:
            slide(page, share)
            frames.append(Image.open(io.BytesIO(page.screenshot())).crop((250, 0, 1356, 730)))
    # One palette for all frames lets the file store only what changes.
    palette = frames[0].convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (
        frame.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
    )
    first.save(
        ROOT / "docs" / "slider.gif", save_all=True, append_images=rest, duration=140, loop=0, optimize=True
    )
