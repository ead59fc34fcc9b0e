"""Remakes the screenshots in this folder.

python -m docs.screenshots.make FOLDER

FOLDER keeps the drawings, their index and the simulated crowd's searches for the next run.
"""

import argparse
import io
import secrets
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from docs.screenshots import library
from tests.support.browsing import FLAGS

DESKTOP, PHONE = {"width": 1440, "height": 880}, {"width": 390, "height": 780}
IS_PAINTED = """() => [...document.images].every((one) => {
  const { top, bottom } = one.getBoundingClientRect();
  return one.complete || top > innerHeight || bottom <= 0;
})"""


def shoot(page: Page, name: str) -> None:
    page.wait_for_function(IS_PAINTED)
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    picture.save(Path(__file__).with_name(f"{name}.webp"), quality=80, method=6)


def search(page: Page, words: str, marks: str = "") -> None:
    """Gives the first results the `marks`."""
    page.goto("/")
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for hit, choice in zip(page.locator(".hit").all(), marks.split(), strict=False):
        hit.locator(f"[data-choose={choice}]").dispatch_event("click")


def tour(page: Page) -> None:
    page.goto("/?folder=food")
    shoot(page, "pictures")
    page.goto("/categories/")
    shoot(page, "categories")
    page.goto("/review/")
    shoot(page, "review")
    search(page, "fresh fruit", "yes yes yes yes no no yes")
    shoot(page, "search")
    search(page, "a cake with candles")
    page.locator(".hit[aria-label*=gateau] .open").first.dispatch_event("click")
    page.locator(".similar a").first.wait_for()
    page.emulate_media(color_scheme="dark")
    shoot(page, "viewer")
    page.set_viewport_size(PHONE)
    search(page, "flowers", "yes no yes")
    shoot(page, "phone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    site = library.prepared(parser.parse_args().folder.resolve())
    link = site.run("user", "add", "curator", "--role", "curator").split()[-1]
    with site.serving(), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(base_url=site.url, viewport=DESKTOP)
        page.set_default_timeout(120_000)
        page.goto(urlsplit(link).path)
        page.get_by_label("Password").fill(secrets.token_hex())
        with page.expect_navigation():
            page.keyboard.press("Enter")
        tour(page)


if __name__ == "__main__":
    main()
