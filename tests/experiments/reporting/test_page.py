"""The web page, as headless Chromium sees it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from stunts import made_up

import tilesat

HOSTILE = "</script></svg><img src=x onerror=\"document.title='owned'\">"

#: Added to the page: clicks on headings, and writes down what the browser then holds.
PROBE = """<script>
const column = (id, at) => [...document.querySelectorAll(`#${id} tbody tr`)].map(
  (row) => row.cells[at].textContent);
const clicked = (id, at) => {
  document.querySelectorAll(`#${id} th button`)[at].click();
  return column(id, at);
};
const seen = {
  title: document.title,
  first: document.querySelector("h2").textContent,
  alarm: document.querySelector("#disagreements li").textContent,
  ranking: column("ranking", 0),
  rising: clicked("instances", 6),
  falling: clicked("instances", 6),
  beside: column("instances", 0),
  names: clicked("instances", 0),
  plots: [...document.querySelectorAll("svg")].map((svg) => svg.getBoundingClientRect().height),
  foreign: document.querySelectorAll("img, link, iframe, [src]").length,
  fetched: performance.getEntriesByType("resource").length,
};
document.body.innerHTML = "<pre id=seen></pre>";
document.querySelector("pre").textContent = JSON.stringify(seen);
</script>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("needs Chromium")
    results = {"n10": 9.5, "n9": 10.0, "n2": "timeout", HOSTILE: 0.25}
    runs = [made_up(name, "good", result, family=name) for name, result in results.items()]
    runs += [made_up(HOSTILE, HOSTILE, status="untileable", machine={"cpu": HOSTILE})]
    runs += [made_up("n2", HOSTILE, "crash", detail=HOSTILE)]
    folder = tmp_path_factory.mktemp("page")
    page = folder / "report.html"
    page.write_text(tilesat.report(runs).html() + PROBE, encoding="utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--dump-dom",
    ] + ["--no-sandbox"] * (os.geteuid() == 0)
    command = [browser, *flags, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search('<pre id="seen">(.*)</pre>', dom)[1]))


def test_disagreements_come_first(seen):
    assert seen["first"] == "Disagreements"
    assert seen["alarm"].endswith(f"wrong: {HOSTILE}")


def test_names_stay_text_and_nothing_is_fetched(seen):
    assert seen["ranking"] == ["good", HOSTILE, "virtual best"]
    assert (seen["title"], seen["foreign"], seen["fetched"]) == ("tilesat report", 0, 0)


def test_all_three_plots_are_drawn(seen):
    assert len(seen["plots"]) == 3 and min(seen["plots"]) > 100


def test_tables_sort_by_value_and_keep_their_rows_together(seen):
    assert seen["rising"] == ["0.250", "9.50", "10.0", "timeout"] == seen["falling"][::-1]
    assert seen["beside"] == ["n2", "n9", "n10", HOSTILE]
    assert seen["names"] == [HOSTILE, "n2", "n9", "n10"]
