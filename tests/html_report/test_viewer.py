"""The viewer, in headless Chromium."""

import pytest

from pytest_deteval import examples
from pytest_deteval.report.html import write_html
from support import pedestrian
from support.pages import HOSTILE, TRUTH, pets, running_server, write_photo
from support.scenes import score_mot, walker

pytestmark = pytest.mark.slow

LEFT, RIGHT, ENTER = "\ue012", "\ue014", "\ue007"  # as WebDriver spells them
ALL_FOUND = ["cat: found, 0.90", "detection cat 0.90: matched", "detection dog 0.70: matched", "dog: found, 0.70"]
EXAMPLES = examples.load()


class Viewer:
    def __init__(self, browser, report):
        self.browser, self.report = browser, report

    def show(self, candidate, baseline=None, **options):
        write_html(self.report, candidate, baseline, **options)
        self.browser.get(self.report.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})"
        return self.browser.execute_script(script, selector)

    def drawn(self):
        """For each stage, what its boxes say when pointed at."""
        titles = self.each(".stage", "[...node.querySelectorAll('.mark title')].map((title) => title.textContent)")
        return list(map(sorted, titles))

    def name(self):
        return self.find(".toolbar .name").text

    def press(self, keys):
        self.find(".viewer").send_keys(keys)

    def choose(self, menu, text):
        self.browser.find_element("xpath", f"//select[@name='{menu}']/option[normalize-space()='{text}']").click()

    def first_box(self):
        """Its x, y, width and height in pixels of the picture, which is 640 wide."""
        picture, box = (self.each(shape, "node.getBBox()")[0] for shape in (".stage .blank", ".stage .line"))
        sides = box["x"] - picture["x"], box["y"] - picture["y"], box["width"], box["height"]
        return [round(side * 640 / picture["width"]) for side in sides]

    def wait_for(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.browser, 30, 0.02).until(lambda _: condition())


@pytest.fixture
def viewer(browser, report):
    yield Viewer(browser, report)
    assert browser.get_log("browser") == []


def test_it_opens_on_the_worst_image_side_by_side(viewer):
    viewer.show(**pets())
    assert viewer.name() == "3.jpg"
    assert viewer.each(".counts") == ["2 of 2 found, 0 false", "0 of 2 found, 1 false"]
    assert viewer.drawn()[1] == [
        "cat: low score, 0.30 (lost)",
        "dog: not detected (lost)",
        "false fox 0.80: background",
    ]
    assert viewer.first_box() == [20, 20, 100, 100]


def test_the_slider_moves_the_working_point(viewer):
    viewer.show(**pets())
    slider = viewer.find("[name=confidence]")
    slider.send_keys(LEFT * 20)
    assert viewer.find("output").text == "0.3"
    assert viewer.each(".counts") == ["2 of 2 found, 0 false", "1 of 2 found, 1 false"]
    assert "detection cat 0.30: matched" in viewer.drawn()[1]
    slider.send_keys(RIGHT * 51)
    assert viewer.each(".counts") == ["1 of 2 found, 0 false", "0 of 2 found, 0 false"]
    assert viewer.name() == "3.jpg"


def test_switching_the_model_keeps_the_image(viewer):
    viewer.show(**pets())
    viewer.press(RIGHT)
    before, after = viewer.drawn()
    assert after == ["cat: not detected (lost)", *ALL_FOUND[2:]]
    viewer.choose("model", "baseline")
    assert viewer.drawn() == [before]
    viewer.press("m")
    assert (viewer.name(), viewer.drawn()) == ("2.jpg", [after])
    viewer.press("m")
    assert viewer.drawn() == [before, after]


def test_stepping_wraps_round(viewer):
    viewer.show(**pets())
    viewer.find("[name=previous]").click()
    assert (viewer.name(), viewer.drawn()) == ("1.jpg", [ALL_FOUND, ALL_FOUND])
    viewer.find("[name=next]").click()
    assert viewer.name() == "3.jpg"
    viewer.press(LEFT * 2)
    assert viewer.name() == "2.jpg"
    viewer.press(f"g1.j{ENTER}")
    assert viewer.name() == "1.jpg"


def test_filters(viewer):
    viewer.show(**pets())
    viewer.choose("cause", "not detected")
    assert viewer.each(".entries button", "node.firstChild.data") == ["3.jpg", "2.jpg"]
    viewer.choose("class", "cat")
    assert viewer.each(".entries button", "node.firstChild.data") == ["2.jpg"]
    assert viewer.each(".mark:not(.muted) title") == ["cat: not detected (lost)"]


def test_the_legend_switches_a_kind_off_and_on(viewer):
    viewer.show(**pets())
    drawn = viewer.drawn()
    switch = viewer.browser.find_element("xpath", "//label[.='background']")
    switch.click()
    assert viewer.drawn() == [drawn[0], drawn[1][:2]]
    switch.click()
    assert viewer.drawn() == drawn


def test_both_sides_zoom_and_pan_together(viewer):
    from selenium.webdriver import ActionChains

    def pictures():
        return viewer.each(".stage .blank", "[node.getBBox().x, node.getBBox().width]")

    viewer.show(**pets())
    viewer.press("0")
    whole = pictures()
    viewer.press("++")
    left, width = pictures()[0]
    assert width == pytest.approx(2.25 * whole[0][1])
    ActionChains(viewer.browser, duration=0).drag_and_drop_by_offset(viewer.find(".stage"), 40, 0).perform()
    assert pictures() == [pytest.approx([left + 40, width], abs=1)] * 2
    assert viewer.first_box() == [20, 20, 100, 100]
    viewer.find(".whole").click()
    assert pictures() == whole


def test_the_wheel_zooms_at_the_pointer(viewer):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    viewer.show(**pets())
    viewer.press("0")
    stage, whole = viewer.find(".stage"), viewer.each(".stage .blank", "node.getBBox().width")[0]
    stage.click()
    ActionChains(viewer.browser, duration=0).move_to_element_with_offset(stage, 100, 0).perform()
    pointed = viewer.find(".pointer").text
    ActionChains(viewer.browser, duration=0).scroll_from_origin(ScrollOrigin(stage, 100, 0), 0, -100).perform()
    viewer.wait_for(lambda: viewer.each(".stage .blank", "node.getBBox().width")[0] > whole)
    ActionChains(viewer.browser, duration=0).move_by_offset(9, 0).move_by_offset(-9, 0).perform()
    assert viewer.find(".pointer").text == pointed
    assert int(pointed.split()[1].rstrip(",")) == pytest.approx(320 + 100 * 640 / whole, abs=2)


def test_tables_sort(viewer):
    viewer.show(**pets())
    names, heading = ".sortable tbody th", viewer.find(".sortable thead button")
    heading.click()
    assert viewer.each(names)[:2] == ["cat", "dog"]
    heading.click()
    assert viewer.each(names)[:2] == ["dog", "cat"]


def test_dark_and_light(viewer):
    viewer.show(**pets())
    for scheme, background in {"dark": "rgb(17, 20, 23)", "light": "rgb(243, 244, 246)"}.items():
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        viewer.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        assert viewer.each("body", "getComputedStyle(node).backgroundColor") == [background]


def test_names_stay_text(viewer):
    images = [image | {"file_name": HOSTILE + image["file_name"]} for image in TRUTH["images"]]
    viewer.show(
        **pets(TRUTH | {"images": images, "categories": [{"id": 1, "name": HOSTILE}, *TRUTH["categories"][1:]]})
    )
    assert viewer.name() == HOSTILE + "3.jpg"
    assert f"{HOSTILE}: low score, 0.30" in viewer.each(".tag")
    assert not viewer.each("[onerror]")


def test_a_photograph_or_else_a_blank_frame(viewer, tmp_path):
    viewer.show(**pets(), images=write_photo(tmp_path / "images/3.jpg").parent)
    assert viewer.find(".stage image").is_displayed()
    viewer.press(RIGHT)
    assert not viewer.find(".stage image").is_displayed()


def test_frames_and_an_identity_switch(viewer):
    truth = walker(1, range(1, 41))
    before, after = truth, walker(1, range(1, 31)) + walker(7, range(31, 41))
    viewer.show(score_mot({"a": (40, truth, after)}), score_mot({"a": (40, truth, before)}))
    assert viewer.name() == "a, frames 31-40: frame 31"
    assert viewer.drawn()[1] == ["#1: identity switch (lost)", "switch to #7"]
    viewer.press(".")
    assert viewer.drawn()[1] == ["#1: identity switch (lost)", "detection #7: matched"]
    viewer.press(",,")
    assert viewer.name() == "a, frames 1-30: frame 30"
    assert viewer.drawn() == [["#1: found", "detection #1: matched"]] * 2


def test_the_eight_categories_of_pedestrians_have_eight_colours(viewer):
    hidden = [pedestrian.IN_CROWD, pedestrian.BEHIND_CAR, pedestrian.AMBIGUOUS]
    people = [pedestrian.person(100 * n, ratios=ratios) for n, ratios in enumerate(hidden)]
    people += [pedestrian.person(400), pedestrian.person(600, 200)]
    too_tall = pedestrian.box(0, 0.9) | {"bbox": [390, -70, 60, 240]}
    viewer.show(pedestrian.score(people, [too_tall, pedestrian.box(620, 0.8, 200), pedestrian.box(900, 0.7)], images=3))
    assert viewer.drawn() == [
        [
            *["ambiguousOcclusion", "clearBackground", "clearForeground", "crowdOcclusion", "envOcclusion"],
            *["false 0.70: ghostDetections", "false 0.80: localizationErrors", "false 0.90: scaleErrors"],
        ]
    ]
    assert len(set(viewer.each(".stage .line", "getComputedStyle(node).stroke"))) == 8


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_protocol_draws_what_was_lost(viewer, name):
    example = EXAMPLES[name]
    best, *_, worst = example.predictions
    viewer.show(example.evaluate(worst), example.evaluate(best))
    before, after = ({title for title in stage if title.endswith("(lost)")} for stage in viewer.drawn())
    assert after - before
    assert set(viewer.each(".plots img", "node.naturalWidth > 0")) == {True}
    corners = viewer.each(".stage .changed .line", "node.getAttribute('d').split('L').length")
    assert (max(corners) > 4) == (name in ("coco-masks", "mots", "robmots"))
    assert ({"sea edge", "danger zone"} <= set(viewer.drawn()[1])) == name.startswith("mods")


def test_a_served_page_fetches_its_images(viewer, tmp_path):
    with running_server(pets(), write_photo(tmp_path / "images/2.jpg").parent) as server:
        viewer.browser.get(server.address)
        viewer.wait_for(lambda: viewer.name() == "3.jpg")
        viewer.press(RIGHT)
        viewer.wait_for(lambda: viewer.name() == "2.jpg")
        assert viewer.drawn()[1] == ["cat: not detected (lost)", *ALL_FOUND[2:]]
        statuses = "return performance.getEntriesByName(arguments[0]).map((entry) => entry.responseStatus)"
        viewer.wait_for(lambda: 200 in viewer.browser.execute_script(statuses, f"{server.address}photo/1/0"))
