"""Draws docs/images from the demo data: python -m eval.screenshots"""

import tempfile
from pathlib import Path

from eval.viewer import chromium, serving
from lore_why import demo

IMAGES = Path(__file__).parents[1] / "docs/images"
# Name -> (address, theme, what must be on the page).
SHOTS = {
    "code": (f"code?file={demo.FILE}&line={demo.LINE}", "light", ".why .turn"),
    "story": ("story", "light", ".chapter"),
    "graph": ("graph", "dark", ".node"),
    "map": ("map", "dark", ".tile"),
    "decisions": ("decisions", "light", ".note h1"),
}


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        repo = demo.build(folder)
        with demo.own_home(Path(folder)), serving(repo) as url, chromium() as browser:
            for name, (place, theme, wanted) in SHOTS.items():
                page = browser.new_page(
                    viewport={"width": 1400, "height": 800},
                    locale="en-US",
                    color_scheme=theme,
                    reduced_motion="reduce",
                )
                page.goto(f"{url}#/{place}")
                page.wait_for_selector(wanted)
                page.wait_for_load_state("networkidle")
                page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
