"""The main uses of the viewer in Firefox. `firefox` and `geckodriver` must be on the PATH."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from command import pellicle
from PIL import Image
from satellite import landsat, viewer
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait


@pytest.fixture(scope="module")
def firefox():
    options, found = webdriver.FirefoxOptions(), Path(shutil.which("firefox"))
    # That of conda-forge is a link or a script beside the program's folder.
    inner = found.with_name("FirefoxApp") / "firefox"
    options.binary_location = str(inner if inner.exists() else found)
    options.add_argument("-headless")
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1460, 800)
        yield driver


def every(driver, selector):
    return driver.find_elements("css selector", selector)


def until(driver, condition):
    WebDriverWait(driver, 20, 0.1).until(lambda _: condition())


def settle(driver):
    until(
        driver,
        lambda: (
            every(driver, "[aria-busy=false]") and not every(driver, "[aria-busy=true]")
        ),
    )


def texts(driver, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
    return driver.execute_script(script, selector)


def test_a_product_is_the_commands_and_can_be_read_by_keyboard(firefox):
    scene = landsat((600, 1000), (2, 3, 4, 5))
    pellicle("spectral", "index", scene, "-o", "made.png")
    with viewer(scene) as address:
        firefox.get(address)
        settle(firefox)
        Select(every(firefox, "[name=preset]")[0]).select_by_visible_text("NDVI")
        settle(firefox)
        (shown,) = every(firefox, ".map")
        picture = np.array(Image.open(io.BytesIO(shown.screenshot_as_png)))
        y, x = picture.shape[0] // 2, picture.shape[1] // 2
        made = np.array(Image.open("made.png"))[250:350, 450:550]
        assert np.array_equal(picture[y - 50 : y + 50, x - 50 : x + 50], made)
        shown.send_keys(Keys.ARROW_RIGHT)
        until(firefox, lambda: texts(firefox, ".values dd")[:1] == ["300, 580"])
        assert texts(firefox, ".values dt")[1:4] == [
            "Easting (m)",
            "Northing (m)",
            "NDVI",
        ]
        every(firefox, "[name=low]")[0].send_keys("-")
        settle(firefox)
        assert texts(firefox, ".error") == [""]
    until(firefox, lambda: "has stopped" in texts(firefox, ".notice")[0])


def test_two_stacks_share_their_slider_and_a_narrow_window(firefox):
    np.save("stack.npy", np.arange(6.0).repeat(2500).reshape(6, 50, 50))
    with viewer("stack.npy", "stack.npy") as address:
        firefox.get(address)
        settle(firefox)
        every(firefox, "[name=slider]")[0].send_keys(Keys.END)
        until(firefox, lambda: texts(firefox, ".sliders output") == ["6", "6"])
        firefox.set_window_size(640, 800)
        until(firefox, lambda: every(firefox, ".map")[1].size["height"] < 400)
        assert all(one.size["width"] > 300 for one in every(firefox, ".map"))
