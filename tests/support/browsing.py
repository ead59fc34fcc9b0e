"""Fixtures and steps for tests in Chromium."""

import shutil

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000  # Playwright's defaults run out on a busy machine
expect.set_options(timeout=PATIENCE_MS)

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.test 127.0.0.1",
]


def follow(control):
    """Clicks, and waits for the next page's scripts. Without that, a step may meet the old page or a deaf one."""
    with control.page.expect_navigation():
        control.click()


def follow_key(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


@pytest.fixture(scope="module")
def chromium():
    # Playwright's event loop makes Django take this thread for an asynchronous one.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def new_page(chromium):
    """`new_page()` is a window with cookies of its own. A script error in any of them fails the test."""
    contexts, errors = [], []

    def new_page(**options):
        contexts.append(chromium.new_context(**{"viewport": {"width": 1280, "height": 800}} | options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: is_fault(message) and errors.append(message.text))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


def is_fault(message):
    """Chromium and htmx also log each request that fails, as a page's polling does once its server has stopped."""
    failed_request = ("Failed to load resource", "htmx:afterRequest", "htmx:sendError", "htmx:sendAbort")
    return message.type == "error" and not message.text.startswith(failed_request)


@pytest.fixture
def page_of(live_server, library, new_page, settings):
    """`page_of(user)` is logged in to a site that shares the test's database. No worker runs."""

    def page_of(user, **options):
        client, page = Client(), new_page(base_url=live_server.url, **options)
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return page

    return page_of
