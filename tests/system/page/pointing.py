"""Finding what a chart has drawn, and dragging over it."""

_MIDDLES = """all => all
    .map(element => element.getBoundingClientRect())
    .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])"""


def middles(elements):
    """The middle of each, in the window."""
    return elements.evaluate_all(_MIDDLES)


def drag(user, start, end):
    user.page.mouse.move(*start)
    user.page.mouse.down()
    user.page.mouse.move(*end, steps=3)
    user.page.mouse.up()
