"""The viewer's page in Chromium. PELLICLE_SCREENSHOTS may name a folder for a picture of each test."""

import contextlib
import io
import os
import re
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pytest
import rasterio
from command import pellicle
from PIL import Image
from playwright.sync_api import expect
from satellite import GROUND, chromium, landsat, partly_hidden, settle, viewer


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def view(browser, request):
    """Opens files. The page may ask nothing of another host, and its scripts may not fail."""
    page, faults = browser.new_page(viewport={"width": 1460, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda said: "Content Security" in said.text and faults.append(said)
    )
    page.on(
        "request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked)
    )
    with contextlib.ExitStack() as servers:

        def start(*arguments):
            page.goto(servers.enter_context(viewer(*arguments)))
            settle(page)
            return page

        yield start
        if folder := os.environ.get("PELLICLE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{request.node.name}.png"))
    page.close()
    assert not faults


def seen(page, pane=0):
    """The middle of a map, clear of the overview and the buttons."""
    settle(page)
    picture = Image.open(io.BytesIO(page.locator(".map").nth(pane).screenshot()))
    x, y = picture.width // 2, picture.height // 2
    return np.array(picture.convert("RGB"))[y - 100 : y + 100, x - 100 : x + 100]


def made(*arguments):
    pellicle("spectral", *arguments, "-o", "made.png")
    return np.array(Image.open("made.png"))[200:400, 400:600, :3]


def hover(page, x, y):
    """So many pixels from the middle of the first map."""
    box = page.locator(".map").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y)


def test_each_control_shows_what_the_command_makes(view):
    scene = landsat((600, 1000))
    page = view(scene)
    assert np.array_equal(seen(page), made("composite", scene))
    page.get_by_label("Red", exact=True).select_option("B5 nir")
    page.get_by_label("Gain").fill("1")
    page.get_by_label("Gamma").fill("-1")
    tone = ["composite", scene, "--bands", "5,3,2", "--gain", 2, "--gamma", 0.5]
    assert np.array_equal(seen(page), made(*tone))

    page.get_by_label("Show").select_option("Temperature")
    assert np.array_equal(seen(page), made("temperature", scene))
    ticks = [float(text) for text in page.locator(".ticks span").all_inner_texts()]
    assert 270 < ticks[0] < ticks[1] < ticks[2] < 335

    page.get_by_label("Show").select_option("NDVI")
    assert np.array_equal(seen(page), made("index", scene))
    page.get_by_label("Rayleigh").check()
    assert np.array_equal(seen(page), made("index", scene, "--rayleigh"))
    expect(page.locator(".ticks span")).to_have_text(["-1", "0", "1"])
    pellicle("spectral", "index", scene, "--rayleigh", "-o", "ndvi.npy")
    hover(page, 10, -20)
    values = page.locator(".values dd")
    expect(values.first).to_have_text("280, 510")
    assert values.all_inner_texts()[1:3] == ["415300", "5691600"]
    assert abs(float(values.nth(3).inner_text()) - np.load("ndvi.npy")[280, 510]) < 1e-6


def test_pan_zoom_the_overview_and_exports(view):
    scene = landsat((1400, 9000), bands=(2, 3, 4, 5))
    page = view(scene)
    overview = page.locator(".overview").bounding_box()
    assert page.locator(".mark").bounding_box() == pytest.approx(overview, abs=1)
    for _ in range(3):
        page.get_by_label("Zoom in").click()
        page.wait_for_timeout(400)
    page.mouse.click(
        overview["x"] + overview["width"] / 4, overview["y"] + overview["height"] / 2
    )
    hover(page, 0, 0)
    page.mouse.down()
    hover(page, -150, 0)
    page.wait_for_timeout(200)
    page.mouse.up()
    page.get_by_label("Show").select_option("NDVI")
    settle(page)
    mark = page.locator(".mark").bounding_box()
    left, width = ((mark["x"] - overview["x"]), mark["width"])
    assert np.array([left, width]) * 9000 / overview["width"] == pytest.approx(
        [1800, 1200], abs=30
    )

    files = []
    for name in ["picture", "values"]:
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        files.append(download.value.suggested_filename)
        download.value.save_as(files[-1])
    assert files == ["MTL-view.png", "MTL-view.tif"]
    pellicle("spectral", "index", scene, "-o", "whole.tif")
    with rasterio.open(files[1]) as part, rasterio.open("whole.tif") as whole:
        assert part.crs == GROUND["crs"] and part.shape == (700, 1200)
        assert np.array_equal(
            part.read(), whole.read(window=whole.window(*part.bounds))
        )
    assert np.array_equal(
        np.array(Image.open(files[0]))[250:450, 500:700, :3], seen(page)
    )


def test_two_files_move_as_one_and_their_names_stay_text(view):
    y, x = np.mgrid[:300, :400]
    wrapped = np.angle(np.exp(1j * ((x - 200) ** 2 + (y - 120) ** 2) / 900))
    name = "<img src=x onerror=document.title=1> & co.npy"
    np.save(name, wrapped.astype(np.float32))
    pellicle("unwrap", name, "-o", "unwrapped.tif")
    page = view(name, "unwrapped.tif", name)
    expect(page.locator("h1")).to_have_text([name, "unwrapped.tif"])
    assert page.locator("img").count() == 0 and page.title().startswith(name)
    page.get_by_label("Zoom in").first.click()
    page.wait_for_timeout(400)
    hover(page, 40, 0)
    expect(page.locator(".values dd:nth-of-type(1)")).to_have_text(["150, 220"] * 2)
    # A cyclic map shows whole cycles alike.
    assert abs(seen(page, 0).astype(int) - seen(page, 1)).max() <= 6
    page.get_by_label("File").nth(1).select_option(index=2)
    expect(page.locator("h1")).to_have_text([name, name])
    assert np.array_equal(seen(page, 0), seen(page, 1))


def test_a_stack_has_a_slider_for_each_axis(view):
    t, z, y, x = np.ogrid[:3, :12, :64, :80]
    np.save(
        "stack.npy",
        (1000 * t + 10 * z + np.hypot(x - 4 * z, y - 20) // 8).astype(np.uint16),
    )
    page = view("stack.npy")
    before = seen(page)
    for slider, place in zip(page.locator("[name=slider]").all(), "27", strict=True):
        slider.fill(place)
    assert not np.array_equal(seen(page), before)
    hover(page, 0, 0)
    expect(page.locator(".values dd")).to_have_text(["32, 40", "2072"])


def test_the_token_goes_into_no_referer_and_no_cookie(view):
    page, asked = view(landsat((60, 80), bands=(2, 3, 4))), []
    page.on("request", lambda request: asked.append(request))
    page.goto(page.url.removesuffix("/"))
    settle(page)
    assert len(asked) > 10 and not page.context.cookies()
    assert not any(request.all_headers().get("referer") for request in asked)
    assert page.goto(urljoin(page.url, "/files")).status == 403


def test_what_a_mask_hides_is_clear(view):
    partly_hidden("scene.tif", "internal mask")
    page = view("scene.tif")
    page.get_by_label("Show").select_option("NDVI")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="picture").click()
    alpha = np.array(Image.open(download.value.path()))[..., 3]
    assert not alpha[:200].any() and alpha[200:].all()


def test_a_missing_band_is_named_and_the_page_goes_on(view):
    scene = landsat((600, 1000), bands=(2, 3, 4, 5))
    Path("B5.TIF").unlink()
    page = view(scene)
    page.get_by_label("Red", exact=True).select_option("B5 nir")
    expect(page.get_by_role("alert")).to_have_text(
        re.compile("B5.TIF: there is no such file")
    )
    page.get_by_label("Red", exact=True).select_option("B4 red")
    assert np.array_equal(seen(page), made("composite", scene))
    expect(page.locator(".error")).to_be_empty()
