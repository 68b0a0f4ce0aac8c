"""The page of `explain`, in a real browser."""

import pytest
from browser import BROWSER, browser_tab
from support import SAMPLES, spec_text

import opgen
from opgen.api.explaining import explain

needs_browser = pytest.mark.skipif(BROWSER is None, reason="no Chromium is on PATH")
TIP = "(tip => tip.hidden ? null : tip.innerText)(document.getElementById('tip'))"
MARKUP = '</title></pre></script><img src="x" onerror="document.title = 1"> & {{ 7 * 7 }}'


def marked_up(page=None):
    attrs = {"mode": {"type": "str", "default": MARKUP}}
    spec = spec_text(f"y = x if mode == '{MARKUP}' else -x", attrs=attrs, description=f"{MARKUP}\x1b[2J")
    return explain(opgen.parse_spec(spec), {"x": [9]}, html=page, timed=False)


def test_a_users_text_is_escaped():
    told = marked_up()
    assert ("<img" in told.to_html(), "\x1b" in str(told), str(told).count(MARKUP) >= 3) == (False, False, True)


@needs_browser
def test_in_a_browser(tmp_path):
    """One test, since starting the browser costs more than all that it does."""
    with browser_tab(tmp_path / "profile") as tab:

        def assert_clean(page):
            assert [each["request"]["url"] for each in tab.seen("Network.requestWillBeSent")] == [page.as_uri()]
            assert tab.seen("Runtime.exceptionThrown") + tab.seen("Log.entryAdded") == []

        def show(name, shapes, lang="en"):
            page = tmp_path / f"{name}.html"
            told = explain(SAMPLES / f"{name}.yaml", shapes, lang=lang, html=page)
            tab.open(page)
            assert tab.evaluate("[...document.querySelectorAll('figure')].map(it => it.id)") == [
                "tiles",
                "ub",
                "timeline",
            ]
            assert_clean(page)
            return told.to_json()

        def tip_at(selector, index):
            tab.point_at(selector, index)
            return tab.evaluate(TIP)

        tiling = show("relu", {"x": [10**9]})["tiling"]
        share, length = tiling["core_length"], tiling["tile_length"]
        whole, tail = divmod(10**9 - 47 * share, length)
        assert tip_at(".tile", 1) == f"Core 0, tile 1\nx, y: offset {length:,}, length {length:,}"
        assert tip_at(".tile", -1) == f"Core 47, tile {whole} (a tail)\nx, y: offset {10**9 - tail:,}, length {tail:,}"
        assert tip_at("#ub rect", 0) == f"xQueue_\noffset 0, {2 * length:,} bytes"
        assert "estimate" in tip_at("#timeline [data-tip]", -1)
        assert tip_at("h1", 0) is None

        rows, _ = show("scaled_add", {"a": [1000, 300], "b": [300]}, "zh")["tiling"]["box"]
        assert tip_at(".tile", 1).splitlines()[1:3] == [
            f"范围 [{rows}:{2 * rows}, 0:300]",
            f"a、y：偏移 {rows * 300:,}，长度 {rows * 300:,}",  # noqa: RUF001
        ]

        marked_up(page := tmp_path / "markup.html")
        tab.open(page)
        assert tab.evaluate("document.getElementById('description').textContent").startswith(MARKUP)
        assert tab.evaluate("[document.images.length, document.scripts.length]") == [0, 1]
        assert_clean(page)
