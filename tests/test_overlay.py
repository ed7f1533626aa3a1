"""The pages that `leafturn inspect` draws."""

from itertools import combinations

from PIL import ImageDraw

from leafturn.offline import open_document
from leafturn.offline.exports.overlay import draw_reading, note_name


def test_every_head_is_named_and_no_name_lies_on_another(demo, demo_sheet, monkeypatch):
    written = []
    monkeypatch.setattr(
        ImageDraw.ImageDraw,
        "text",
        lambda pen, at, text, _, font, anchor, **__: written.append((text, pen.textbbox(at, text, font, anchor))),
    )
    draw_reading(open_document(demo.score), demo_sheet, 0)
    on_page = demo_sheet.strips["page"][demo_sheet.columns["strip"][demo_sheet.heads["column"]]] == 0
    names = list(map(note_name, demo_sheet.heads[on_page]))
    assert [text for text, _ in written if text in names] == names
    for (left, top, right, bottom), other in combinations([box for text, box in written if text in names], 2):
        assert right <= other[0] or other[2] <= left or bottom <= other[1] or other[3] <= top
