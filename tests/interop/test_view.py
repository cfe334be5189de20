"""The viewer's page in Chromium. PELLICLE_SCREENSHOTS may name a folder for a picture of each test."""

import contextlib
import io
import os
import re
import socket
import time
from pathlib import Path
from urllib.parse import parse_qs, urljoin

import networks
import numpy as np
import pytest
import rasterio
from command import pellicle
from PIL import Image
from playwright.sync_api import expect
from satellite import GROUND, chromium, landsat, partly_hidden, save, settle, viewer


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def view(browser, request):
    """Opens files. The page may ask nothing of another host, and its scripts may not fail."""
    pages, faults = [], []
    with contextlib.ExitStack() as servers:

        def start(*arguments, **options):
            size = {"width": 1460, "height": 700}
            page = browser.new_page(**{"viewport": size} | options)
            pages.append(page)
            page.on("pageerror", lambda error: faults.append(error))
            page.on(
                "console",
                lambda said: "Content Security" in said.text and faults.append(said),
            )
            page.on(
                "request",
                lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked),
            )
            page.goto(servers.enter_context(viewer(*arguments)))
            settle(page)
            return page

        yield start
        for page in pages:
            if folder := os.environ.get("PELLICLE_SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{request.node.name}.png"))
            page.close()
    assert not faults


def middle_of(page, pane=0):
    """The middle of a map, clear of the overview and the buttons."""
    # The ring that marks the middle would cover some pixels.
    page.evaluate("document.activeElement.blur()")
    picture = Image.open(io.BytesIO(page.locator(".map").nth(pane).screenshot()))
    x, y = picture.width // 2, picture.height // 2
    return np.array(picture.convert("RGB"))[y - 100 : y + 100, x - 100 : x + 100]


def seen(page, pane=0):
    settle(page)
    return middle_of(page, pane)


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
    assert re.fullmatch(r"MTL_NDVI_row\d+_col\d+_zoom0.png", files[0])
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


def test_what_needs_a_missing_band_is_not_offered(view):
    scene = landsat((600, 1000), bands=(2, 3, 4, 5))
    Path("B5.TIF").unlink()
    page = view(scene)
    red = page.get_by_label("Red", exact=True)
    expect(red.locator("option:disabled")).to_have_text("B5 nir")
    assert "NDVI" not in page.get_by_label("Show").inner_text()
    assert np.array_equal(seen(page), made("composite", scene))
    expect(page.locator(".error")).to_be_empty()


def open_noise(view, shape=(3200, 4000), **options):
    """A colour picture, which is shown unchanged. It opens at zoom 1:8, and its pixels are returned too."""
    pixels = np.random.default_rng(0).integers(40, 256, (*shape, 3), np.uint8)
    Image.fromarray(pixels).save("noise.tif")
    return view("noise.tif", **options), pixels


def exported_region(page):
    """The top, left, rows, columns and step of the view, once it is still."""
    settle(page)
    query = parse_qs(page.locator("a.png").first.get_attribute("href").split("?")[1])
    return [int(query[key][0]) for key in ["top", "left", "rows", "columns", "step"]]


def press(page, *keys):
    for key in keys:
        page.locator(".map").first.press(key)
    settle(page)


def expect_readout(page, row, column):
    expect(page.locator(".values dd").first).to_have_text(f"{row}, {column}")


def hold_tiles(page):
    """Requests for pixels wait in the list that is returned."""
    held = []
    page.route("**/pixels?*", lambda route: held.append(route))
    return held


def test_the_wheel_and_a_double_click_zoom_about_the_cursor(view):
    page, _ = open_noise(view)
    hover(page, 100, -50)
    expect_readout(page, 1200, 2800)
    page.mouse.wheel(0, -100)
    expect(page.locator("a.png")).to_have_attribute("href", re.compile("step=4"))
    assert exported_region(page) == [0, 0, 700, 1000, 4]
    page.locator(".map").dblclick(position={"x": 700, "y": 300})
    assert exported_region(page) == [600, 1400, 700, 1200, 2]
    expect_readout(page, 1200, 2800)
    page.locator(".map").dblclick(position={"x": 700, "y": 300}, modifiers=["Shift"])
    assert exported_region(page) == [0, 0, 700, 1000, 4]


def test_a_box_zooms_and_escape_cancels_it(view):
    page, _ = open_noise(view)
    page.keyboard.down("Shift")
    for key, region in [
        ("Escape", [0, 0, 400, 500, 8]),
        ("a", [1450, 1800, 700, 1200, 1]),
    ]:
        hover(page, 0, 0)
        page.mouse.down()
        hover(page, 100, 50)
        page.keyboard.press(key)
        page.mouse.up()
        assert exported_region(page) == region


def test_the_readout_follows_a_keyboard_pan(view):
    page, pixels = open_noise(view)
    press(page, "+", "+", "+", "ArrowRight", "Shift+ArrowDown")
    expect_readout(page, 1840, 2080)
    expect(page.locator(".crosshair")).to_be_visible()
    hover(page, 10, 20)
    expect_readout(page, 1860, 2090)
    expect(page.locator(".crosshair")).to_be_hidden()
    press(page, "ArrowLeft")
    expected = ["1860, 2010", *map(str, pixels[1860, 2010])]
    expect(page.locator(".values dd")).to_have_text(expected)
    press(page, "Home", "-", "-")
    assert exported_region(page) == [0, 0, 200, 250, 16]
    expect(page.get_by_label("Zoom out")).to_be_disabled()


def test_a_finger_pans_two_pinch_and_a_double_tap_zooms(view):
    page, _ = open_noise(view, has_touch=True)
    session = page.context.new_cdp_session(page)

    def gesture(*moments):
        """Each moment has the distances of the fingers to the right of the middle of the map."""
        kinds = ["touchStart"] + ["touchMove"] * (len(moments) - 1)
        for kind, fingers in zip([*kinds, "touchEnd"], [*moments, []], strict=True):
            points = [{"x": 860 + x, "y": 350} for x in fingers]
            event = {"type": kind, "touchPoints": points}
            session.send("Input.dispatchTouchEvent", event)
            # A finger that rests before it lifts leaves the image still.
            page.wait_for_timeout(100)

    gesture([-50, 50], [-100, 100], [-180, 180])
    assert exported_region(page) == [900, 800, 700, 1200, 2]
    gesture([0], [-50], [-100])
    assert exported_region(page) == [900, 1000, 700, 1200, 2]
    page.touchscreen.tap(960, 350)
    expect_readout(page, 1600, 2400)
    # With explicit times, a busy machine cannot part the two taps.
    start = time.time() + 1
    for index, points in enumerate([[{"x": 860, "y": 350}], []] * 2):
        kind = "touchStart" if points else "touchEnd"
        event = {"type": kind, "touchPoints": points, "timestamp": start + index / 20}
        session.send("Input.dispatchTouchEvent", event)
    assert exported_region(page) == [1250, 1600, 700, 1200, 1]


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_pixels_are_sharp_and_tiles_leave_no_seam(view, ratio):
    page, pixels = open_noise(view, (512, 1024), device_scale_factor=ratio)
    press(page, "+", "+", "+")
    side = int(8 * ratio)
    enlarged = pixels[236:276, 492:532].repeat(side, 0).repeat(side, 1)
    middle = slice(20 * side - 100, 20 * side + 100)
    assert np.array_equal(seen(page), enlarged[middle, middle])


def test_coarse_tiles_fill_in_and_tiles_that_leave_are_cancelled(view):
    page, pixels = open_noise(view)
    held, cancelled = hold_tiles(page), []
    page.on(
        "requestfailed",
        lambda request: "/pixels?" in request.url and cancelled.append(request),
    )
    page.get_by_label("Zoom in").click()
    means = pixels[1200:2000, 1600:2400].reshape(100, 8, 100, 8, 3).mean((1, 3))
    coarse = means.repeat(2, 0).repeat(2, 1)
    page.wait_for_timeout(1000)
    assert held and not cancelled
    assert abs(middle_of(page) - coarse).max() < 0.6
    left_behind = [route.request for route in held]
    with page.expect_event("requestfailed", lambda _: len(cancelled) == len(held)):
        page.get_by_label("Zoom out").click()
    assert set(cancelled) == set(left_behind)
    settle(page)


def test_the_old_picture_stays_until_the_new_one_arrives(view):
    page, _ = open_noise(view)
    press(page, "+", "+", "+")
    before, held = seen(page), hold_tiles(page)
    page.get_by_label("Gain").fill("-1")
    page.wait_for_timeout(300)
    assert held and np.array_equal(middle_of(page), before)
    for route in held:
        route.continue_()
    page.unroute("**/pixels?*")
    assert (seen(page) < before).all()
    # Nothing that was drawn or cached before the change comes back.
    for keys in [["Shift+ArrowRight"] * 2, ["Shift+ArrowRight"], ["Home"]]:
        press(page, *keys)
        assert seen(page).max() <= 128


def test_a_resize_keeps_the_centre_or_fits_the_image_again(view):
    page, pixels = open_noise(view, viewport={"width": 260, "height": 700})
    page.set_viewport_size({"width": 1460, "height": 700})
    link = page.locator("a.png")
    expect(link).to_have_attribute("href", re.compile("step=8$"))
    press(page, "+", "+", "+")
    page.set_viewport_size({"width": 1660, "height": 900})
    expect(link).to_have_attribute("href", re.compile("rows=900&columns=1400"))
    assert np.array_equal(seen(page), pixels[1500:1700, 1900:2100])


def test_a_networks_folder_shows_the_time_series_under_the_cursor(view):
    stack = networks.make("bowl", 96, dates=6)
    networks.write(stack, Path("pairs"))
    networks.unwrap(stack, Path("pairs"), "--wavelength", 0.056)
    page = view("pairs/out")
    page.locator(".map").first.hover()
    points = page.locator(".pane").nth(1).locator(".series circle")
    expect(points).to_have_count(6)
    place = page.locator(".pane").nth(1).locator(".values dd").first.inner_text()
    row, column = map(int, place.split(","))
    with rasterio.open("pairs/out/displacement.tif") as file:
        series = file.read()[:, row, column]
    heights = np.array([-float(point.get_attribute("cy")) for point in points.all()])
    assert np.corrcoef(heights, series)[0, 1] > 0.9999
    expect(page.locator(".sliders output").last).to_have_text(str(stack.dates[-1]))


def test_quantities_units_and_the_coordinate_system_are_named(view):
    np.full((40, 60), -99, np.int8).tofile("phase.i8")
    pellicle("unwrap", "phase.i8", "--width", 60, "-o", "unwrapped.tif")
    page = view("phase.i8", "unwrapped.tif", "--width", 60)
    hover(page, 0, 0)
    for pane in page.locator(".pane").all():
        expect(pane.locator(".values dt").nth(1)).to_have_text("Phase (rad)")
        value = float(pane.locator(".values dd").nth(1).inner_text())
        assert np.exp(1j * value) == pytest.approx(np.exp(-99j * np.pi / 128), abs=1e-4)
    page = view(landsat((60, 80), bands=(2, 3, 4)))
    hover(page, 0, 0)
    expect(page.locator(".about")).to_contain_text("UTM zone 32N, EPSG:32632")
    names = ["Easting (m)", "Northing (m)", "B4 red reflectance"]
    expect(page.locator(".values dt")).to_contain_text(names)


def test_a_stack_has_one_range_and_stacks_share_their_sliders(view):
    ramp = np.linspace(0, 1, 6400).reshape(80, 80)
    np.save("stack.npy", [ramp * (1 + z) for z in range(5)])
    page = view("stack.npy", "stack.npy", "--colour-map", "grey")
    dim, ticks = seen(page), page.locator(".ticks").first.inner_text()
    page.locator("[name=slider]").first.fill("4")
    expect(page.locator(".sliders output")).to_have_text(["5", "5"])
    assert seen(page, 1).mean() == pytest.approx(5 * dim.mean(), rel=0.1)
    assert page.locator(".ticks").first.inner_text() == ticks
    page.locator("[name=slider]").last.fill("0")
    page.get_by_label("by itself").first.check()
    assert seen(page).mean() == pytest.approx(128, abs=5)


def test_the_page_notices_another_run_on_its_port(browser):
    with socket.create_server(("127.0.0.1", 0)) as free:
        job = [landsat((60, 80), bands=(2, 3, 4)), "--port", free.getsockname()[1]]
    page = browser.new_page()
    with viewer(*job) as address:
        page.goto(address)
        settle(page)
    expect(page.locator(".notice")).to_contain_text("has stopped")
    with viewer(*job):
        expect(page.locator(".notice")).to_contain_text("Another run")
        expect(page.locator(".map")).to_be_hidden()
    page.close()


def test_the_panel_names_what_is_shown_and_offers_what_works(view):
    page = view(landsat((600, 1000)))
    shown = page.get_by_label("Show").locator("option:checked")
    page.get_by_label("Show").select_option("NDVI")
    page.get_by_label("Plus", exact=True).select_option("B2 blue")
    expect(shown).to_have_text("Custom")
    page.get_by_label("Plus", exact=True).select_option("B5 nir")
    expect(shown).to_have_text("NDVI")
    page.get_by_label("Show").select_option("Temperature")
    expect(page.get_by_label("Rayleigh")).to_be_hidden()
    for name, text in [("high", "320"), ("low", "-2.5e2"), ("low", "0")]:
        page.locator(f"[name={name}]").fill("")
        for key in text:
            page.locator(f"[name={name}]").press(key)
            assert seen(page).any() and not page.locator(".error").inner_text()
    expect(page.locator(".ticks span")).to_have_text(["0", "160", "320"])


def test_a_small_window_keeps_the_pictures_and_the_exports(view):
    scene = landsat((600, 1000))
    page = view(
        scene, scene, "--sun-zenith", 80, viewport={"width": 640, "height": 625}
    )
    for one in page.locator(".map").all():
        assert min(one.bounding_box()[side] for side in ("width", "height")) > 300
    page.set_viewport_size({"width": 1366, "height": 625})
    page.get_by_label("Rayleigh").first.check()
    page.locator("a.tif").first.focus()
    page.keyboard.press("Tab")
    expect(page.locator(".values dd").first).to_have_text(re.compile(r"30\d, 500"))
    for part in (".remarks", "a.png", "a.tif"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    before = seen(page)
    press(page, *["Shift+ArrowRight"] * 4)
    page.get_by_label("Fit the whole").first.click()
    assert np.array_equal(seen(page), before)


def test_a_zoomed_picture_is_exported_as_large_as_it_is_shown(view):
    page, pixels = open_noise(view, (41, 41))
    with page.expect_download() as download:
        page.get_by_role("link", name="picture").click()
    picture = np.array(Image.open(download.value.path()))[..., :3]
    assert np.array_equal(picture, pixels.repeat(16, 0).repeat(16, 1))


@pytest.mark.parametrize("step", [2, 4, 8])
def test_phase_is_averaged_as_phasors(view, step):
    noise = np.random.default_rng(0).normal(0, 0.3, (3200, 4000))
    phasors = np.exp(1j * (np.pi + noise))
    np.save("phase.npy", np.angle(phasors).astype("f4"))
    page = view("phase.npy")
    press(page, *"+" * {8: 0, 4: 1, 2: 2}[step])
    top, left, rows, columns, _ = exported_region(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="values").click()
    part = phasors[top : top + rows * step, left : left + columns * step]
    means = part.reshape(rows, step, columns, step).mean((1, 3))
    with rasterio.open(download.value.path()) as file:
        assert abs(np.angle(means * np.exp(-1j * file.read(1)))).max() < 0.05


def test_a_files_own_overviews_are_used(view):
    save("in.tif", np.full((1, 3201, 4003), 7, "u2"), tiled=True)
    with rasterio.open("in.tif", "r+") as file:
        file.build_overviews([2, 4])
        # The overviews keep the old value.
        file.write(np.full((1, 3201, 4003), 9, "u2"))
    page = view("in.tif")
    with page.expect_download() as download:
        page.get_by_role("link", name="values").click()
    with rasterio.open(download.value.path()) as file:
        assert (file.read() == 7).all()
    hover(page, 0, 0)
    expect(page.locator(".values dd").last).to_have_text("9")
