import numpy as np
from playwright.sync_api import expect

# Two greys that eight bits cannot tell apart, between a black and a white border.
DARKER, LIGHTER = 32_738, 32_798
PIXELS = np.full((300, 400), DARKER, np.uint16)
PIXELS[:, 200:] = LIGHTER
PIXELS[:20], PIXELS[-20:] = 0, 65_535

READ_ROW = """async (canvas, [shares, row]) => {
  await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
  const at = (share) => [share * canvas.width, row * canvas.height];
  return shares.map((share) => [...canvas.getContext("2d").getImageData(...at(share), 1, 1).data]);
}"""


def greys(canvas):
    return [red for red, *_ in canvas.evaluate(READ_ROW, [[0.4, 0.6], 0.5])]


def drag(page, canvas, right, down, button="left"):
    box = canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down(button=button)
    page.mouse.move(x + right, y + down)
    page.mouse.up(button=button)


def test_window_invert_pan_zoom_heat_map_and_reset(page_as, add_study):
    study = add_study(pixels=PIXELS, WindowCenter=32_768, WindowWidth=65_536, lateral=True)
    page = page_as("radiologist")
    page.goto(f"/studies/{study.id}")
    canvas, readout = page.locator("canvas").first, page.locator(".readout").first
    expect(readout).to_contain_text("400 \N{MULTIPLICATION SIGN} 300")
    at_first, opening_greys = readout.text_content(), greys(canvas)
    assert abs(opening_greys[0] - opening_greys[1]) <= 1

    for _ in range(10):
        drag(page, canvas, -200, 0)
    darker, lighter = greys(canvas)
    assert lighter - darker > 100

    page.keyboard.press("i")
    assert greys(canvas) == [255 - darker, 255 - lighter]
    drag(page, canvas, 120, 0, button="right")
    assert greys(canvas) == [255 - darker] * 2
    page.keyboard.press("a")
    expect(readout).to_contain_text("100%")
    page.keyboard.press("+")
    expect(readout).to_contain_text("125%")

    page.keyboard.press("r")
    expect(readout).to_have_text(at_first)
    assert greys(canvas) == opening_greys

    page.keyboard.press("h")
    expect(page.locator("figcaption").first).to_contain_text("heat map")
    (cold,), (hot,) = (canvas.evaluate(READ_ROW, [[0.5], row]) for row in (0.3, 0.7))
    assert cold[0] == cold[2]
    assert hot[0] > hot[2] + 30

    page.keyboard.press("2")
    expect(canvas).to_be_hidden()


def test_a_thumbnail_never_passes_for_an_image_that_failed(page_as, add_study):
    page = page_as("radiologist")
    page.route("**/pixels", lambda route: route.abort(), times=1)
    page.goto(f"/studies/{add_study().id}")
    expect(page.locator(".viewport .state")).to_contain_text("did not load")
    assert greys(page.locator("canvas")) == [0, 0]
    page.keyboard.press("r")
    expect(page.locator(".readout")).to_contain_text("320")
