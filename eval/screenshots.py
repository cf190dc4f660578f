"""Draws docs/images from the demo data: python -m eval.screenshots

The editor's picture needs what `pytest -m editors` needs.
"""

import tempfile
from pathlib import Path

from eval.code_server import code_server, install_lore, line_end, open_at, show_hover
from eval.viewer import launched, serving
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


def draw_editor(browser, repo: Path, home: Path) -> None:
    install_lore(home)
    plain = {"workbench.activityBar.location": "hidden", "breadcrumbs.enabled": False}
    with code_server(home, plain | {"editor.hover.above": False}) as url:
        page = browser.new_page(viewport={"width": 1280, "height": 440}, color_scheme="light")
        open_at(page, url, repo, repo / demo.FILE, demo.LINE)
        page.keyboard.press("Control+b")
        line_end(page, "claude-code")
        show_hover(page)
        page.wait_for_timeout(500)  # it fades in
        page.screenshot(path=IMAGES / "editor.png")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        repo = demo.build(folder)
        with demo.own_home(Path(folder)), serving(repo) as url, launched() as browser:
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
            draw_editor(browser, repo, Path(folder) / "home")


if __name__ == "__main__":
    main()
