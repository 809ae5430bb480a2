"""The review page, in a real browser: open it, correct it, download, stack, and compare cells."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import varmatch_cli as varmatch
from tests.tables import ROOT

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
REPORT = ("--report", "review.html")
DEMO = ("stack", "exports", "-o", "all.csv", "--clean", *REPORT)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = [os.environ.get("CHROMIUM"), *BROWSERS, playwright.chromium.executable_path]
        found = next(filter(None, map(shutil.which, filter(None, names))), None)
        if found is None:
            pytest.skip("the review page was not tested: no Chromium on PATH or in $CHROMIUM")
        quiet = ["--disable-background-networking", "--disable-gpu"]
        chromium = playwright.chromium.launch(executable_path=found, args=quiet)
        yield chromium.new_context(viewport={"width": 1366, "height": 860})


class Reviewer:
    """A person at the page, who goes by what it shows."""

    def __init__(self, page, cli, downloads):
        self.page = page
        self.cli = cli
        self.downloads = downloads
        self.panel = page.get_by_role("complementary")

    def open(self, *arguments, code=0):
        outcome = self.cli(*arguments)
        assert outcome.code == code, outcome
        self.reload()

    def reload(self):
        self.page.goto(Path("review.html").resolve().as_uri())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def cell(self, name):
        return self.page.get_by_role("gridcell").filter(
            has=self.page.locator(f'b:text-is("{name}")')
        )

    def move(self, name, output):
        self.cell(name).click()
        choices = self.panel.get_by_label("Another output column")
        options = choices.locator("option").all_inner_texts()
        choices.select_option(index=[text.split(" (")[0] for text in options].index(output))
        self.panel.get_by_role("button", name="Move", exact=True).click()

    def rename(self, name):
        self.press("F2")
        self.page.keyboard.insert_text(name)
        self.press("Enter")

    @property
    def rows(self):
        return self.page.locator("[role=rowheader] b").all_inner_texts()

    @property
    def chosen(self):
        return self.page.locator("[aria-selected=true]").inner_text()

    def download(self):
        """Save the mapping far from the data, and return its path and the command shown."""
        with self.page.expect_download() as waiting:
            self.press("Control+s")
        path = self.downloads / waiting.value.suggested_filename
        waiting.value.save_as(path)
        assert self.page.locator("#saved-as").input_value().endswith(path.name)
        self.page.fill("#saved-as", str(path))
        command = self.page.locator("#command").text_content()
        self.press("Escape")
        return path, command

    def stack(self, output="all.csv"):
        """Follow the page's command, and return the table that it writes."""
        words = shlex.split(self.download()[1].replace("\\\n", ""))
        assert words[:4] == ["cd", os.getcwd(), "&&", "varmatch"]
        outcome = self.cli(*words[4:])
        assert outcome.code == 0, outcome
        return columns_of(output)


@pytest.fixture
def reviewer(browser, cli, tmp_path_factory):
    page = browser.new_page()
    page.set_default_timeout(20_000)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url.endswith("review.html") or faults.append(sent.url))
    yield Reviewer(page, cli, tmp_path_factory.mktemp("downloads") / "it's $HOME")
    page.close()
    assert faults == []


def write(path, columns):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def columns_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def write_mapping(columns, tables, **more):
    """Write the tables, and a mapping by which the model has no say in where their columns go."""
    for key, table in tables.items():
        write(f"{key}.csv", table)
    stored = {
        "version": 2,
        "columns": [{"name": name, **keys} for name, keys in columns.items()],
        "layouts": {key: {"header": list(table)} for key, table in tables.items()},
    }
    Path("given.json").write_text(json.dumps(stored | more))
    files = [f"{key}.csv" for key in tables]
    return "stack", *files, "-o", "all.csv", "--mapping", "given.json", *REPORT


def trips():
    """Two tables, mapped with start and end crossed and the fare kept apart."""
    tables = {
        "a": {"start": ["Leeds"], "end": ["York"], "price": ["12"]},
        "b": {"origin": ["Bath"], "goal": ["Hull"], "fare": ["30"], "seat": ["4C"]},
    }
    columns = {
        "start": {"from": {"a": "start", "b": "goal"}},
        "end": {"from": {"a": "end", "b": "origin"}},
        "price": {"from": {"a": "price"}},
        "fare": {"from": {"b": "fare"}},
        "seat": {"from": {"b": "seat"}},
    }
    return write_mapping(columns, tables)


@pytest.mark.usefixtures("examples")
def test_a_day_order_is_settled_by_keyboard_and_the_command_works_in_a_shell(reviewer, tmp_path):
    os.rename("exports", "-Q1 & 'more'")
    reviewer.open("stack", "-o", "all.csv", "--clean", *REPORT, "--", "./-Q1 & 'more'")
    before = columns_of("all.csv")
    assert reviewer.rows[0] == "shipped"
    assert reviewer.chosen.split()[:8] == "Ship Date ▲ day order 03/04/2025 → 2025-03-04".split()
    assert "3640\n→\n3.64" in reviewer.cell("Weight (g)").inner_text()

    reviewer.press("Enter", "Tab", "Tab", "Enter")
    assert "✓ edited" in reviewer.chosen and "2025-04-03" in reviewer.chosen
    reviewer.rename("sent on")
    _, command = reviewer.download()
    program = f'varmatch() {{ {shlex.quote(sys.executable)} -m varmatch_cli "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(
        ["sh", "-c", program + command], cwd=tmp_path.parent, env=environment, check=True
    )

    after = columns_of("all.csv")
    expected = [
        f"{day[:4]}-{day[8:]}-{day[5:7]}" if source.endswith("express.csv") else day
        for day, source in zip(before.pop("shipped"), before["source"], strict=True)
    ]
    assert after.pop("sent on") == expected and after == before
    reviewer.reload()
    assert "sent on" in reviewer.rows and "▲" not in reviewer.cell("Ship Date").inner_text()


@pytest.mark.usefixtures("examples")
def test_doubts_come_first_and_an_unedited_mapping_gives_the_same_table(reviewer):
    reviewer.open(*DEMO)
    table = Path("all.csv").read_bytes()
    everything = reviewer.rows
    reviewer.page.get_by_label("Hide the rest").check()
    doubted = reviewer.rows
    assert doubted == everything[: len(doubted)] and "shipped" in doubted and "city" not in doubted
    reviewer.page.get_by_label("Hide the rest").uncheck()
    reviewer.press("/", *"zielo", "Enter")
    assert reviewer.rows == ["city"] and reviewer.chosen.startswith("Zielort")

    while reviewer.page.get_by_role("button", name="Next").is_enabled():
        reviewer.press("n")
        assert "▲" in reviewer.chosen
        reviewer.press("y")
    assert reviewer.page.locator("#count").inner_text() == "✓ No cell needs a look"
    reviewer.stack()
    assert Path("all.csv").read_bytes() == table


def test_columns_are_swapped_merged_left_out_and_renamed(reviewer):
    reviewer.open(*trips())
    reviewer.move("origin", "start")
    reviewer.move("fare", "price")
    reviewer.cell("seat").click()
    reviewer.press("Delete")
    assert reviewer.rows == ["start", "end", "price", "Left out"]
    reviewer.cell("fare").click()
    reviewer.rename("END")
    assert reviewer.rows[2] == "price"
    reviewer.press("Escape")
    reviewer.rename("cost")
    assert reviewer.stack() == {
        "start": ["Leeds", "Bath"],
        "end": ["York", "Hull"],
        "cost": ["12", "30"],
        "source": ["a.csv", "b.csv"],
    }


def test_any_edits_give_a_valid_mapping_and_undo_takes_them_all_back(reviewer):
    reviewer.open(*trips())
    untouched = json.loads(reviewer.download()[0].read_text())
    actions = st.sampled_from(["Leave out", "A column of its own", "start", "end", "price"])

    @settings(max_examples=3)
    @given(
        st.lists(
            st.tuples(st.sampled_from(["origin", "goal", "fare"]), actions), min_size=3, max_size=5
        )
    )
    def check(steps):
        for name, action in steps:
            reviewer.cell(name).dispatch_event("click")
            offered = reviewer.panel.locator("button, option").all_text_contents()
            if action in offered and action[0].isupper():
                reviewer.panel.get_by_role("button", name=action).dispatch_event("click")
            elif action in [text.split(" (")[0] for text in offered]:
                reviewer.move(name, action)
        edited = varmatch.Mapping.load(reviewer.download()[0])
        placed = [recipe.columns[0] for recipe in edited.recipes_of("b").values()]
        assert len(placed) == len(set(placed)) and edited.outputs_of("a").keys() == {
            "start",
            "end",
            "price",
        }
        reviewer.page.focus("#grid")
        reviewer.press(*["Control+z"] * len(steps))
        assert json.loads(reviewer.download()[0].read_text()) == untouched

    check()


def test_a_moved_column_is_cleaned_for_its_new_place(reviewer):
    tables = {
        "a": {"weight_kg": ["1.5", "2"]},
        "b": {"Mass (g)": ["250", "1200"], "id": ["x", "y"]},
    }
    columns = {
        "weight_kg": {"type": "decimal", "unit": "kg", "from": {"a": "weight_kg"}},
        "mass": {"type": "integer", "from": {"b": "Mass (g)"}},
    }
    reviewer.open(*write_mapping(columns, tables))
    reviewer.move("Mass (g)", "weight_kg")
    assert list(map(float, reviewer.stack()["weight_kg"])) == [1.5, 2, 0.25, 1.2]


def test_an_unsure_value_offers_its_candidates_first_and_is_settled(reviewer):
    tables = {
        "a": {"size": ["Small", "Medium", "Large"]},
        "b": {"sz": ["M", "?x", "Large"], "n": "123"},
    }
    recipe = {"columns": ["sz"], "unsure": {"M": ["Medium"]}}
    columns = {"size": {"type": "category", "from": {"a": "size", "b": recipe}}}
    reviewer.open(*write_mapping(columns, tables))
    reviewer.cell("sz").click()
    reviewer.panel.get_by_text("Change its values").click()
    unsure = reviewer.panel.get_by_label("M", exact=True)
    assert unsure.locator("option").all_inner_texts()[:3] == ["▲ choose…", "Medium", "M"]
    unsure.select_option(label="Medium")
    reviewer.panel.get_by_label("?x").select_option(label="(empty)")
    assert reviewer.stack()["size"] == ["Small", "Medium", "Large", "Medium", "", "Large"]


def test_one_choice_settles_a_layouts_dates_even_if_only_the_last_is_open(reviewer):
    times = [f"1/1/2024 10:{minute}" for minute in range(10, 40)]
    write("a.csv", {"opened": [*times, "1/2/2024 9:00"], "closed": [*times, "1/3/2024 9:00"]})
    reviewer.open("stack", "a.csv", "-o", "all.csv", "--clean", *REPORT)
    reviewer.panel.get_by_role("button", name="Day first").click()
    assert reviewer.page.locator("#count").inner_text() == "✓ No cell needs a look"
    stacked = reviewer.stack()
    assert [stacked[name][-1][:10] for name in ("opened", "closed")] == ["2024-02-01", "2024-03-01"]


def test_a_join_that_is_left_out_frees_its_columns(reviewer):
    tables = {"a": {"town": ["Leeds"], "county": ["Yorkshire"]}}
    columns = {"place": {"from": {"a": {"columns": ["town", "county"], "join": "text"}}}}
    reviewer.open(*write_mapping(columns, tables, fixed_columns=True))
    reviewer.cell("town + county").click()
    assert "Leeds Yorkshire" in reviewer.chosen
    reviewer.press("Delete")
    reviewer.move("county", "place")
    assert reviewer.stack()["place"] == ["Yorkshire"]


def test_a_strict_run_into_a_target_offers_to_fill_a_required_field(reviewer):
    os.mkdir("in")
    write("in/a.csv", {"city": ["Leeds", "York"], "zz": ["k1", "k2"]})
    fields = [{"name": "city"}, {"name": "birth_date", "constraints": {"required": True}}]
    Path("schema.json").write_text(json.dumps({"fields": fields}))
    options = ("--target", "schema.json", "--strict", "--save", "kept.json")
    reviewer.open("stack", "in", "-o", "all.csv", *options, *REPORT, code=3)
    assert not Path("all.csv").exists() and "▲ required" in reviewer.chosen
    reviewer.panel.get_by_label("A column of this layout").select_option(label="zz (unplaced)")
    reviewer.panel.get_by_role("button", name="Fill", exact=True).click()
    assert reviewer.stack()["birth_date"] == ["k1", "k2"]
    kept = json.loads(Path("kept.json").read_text())
    assert kept["fixed_columns"] and kept["layouts"]["a"]["files"] == ["in/a.csv"]


def test_a_dry_run_names_a_new_output_and_reads_neither_it_nor_the_template(reviewer):
    write("stacked.csv", {"city": ["Leeds", "York"]})
    write("template.csv", {"city": ["Bath"]})
    reviewer.open("stack", ".", "--target", "template.csv", "--dry-run", *REPORT)
    for _ in range(2):
        assert reviewer.stack("stacked_2.csv")["city"] == ["Leeds", "York"]


def test_layouts_that_the_run_lacks_stay_in_the_mapping(reviewer):
    reviewer.open(*(word for word in trips() if word != "a.csv"))
    reviewer.move("fare", "price")
    path, _ = reviewer.download()
    frame = varmatch.stack(["a.csv", "b.csv"], mapping=path).frame
    assert frame["price"].to_list() == ["12", "30"]


def test_leaving_asks_first_only_with_unsaved_edits(reviewer):
    asked = []
    reviewer.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    reviewer.open(*trips())
    reviewer.cell("seat").click()
    reviewer.press("Delete")
    reviewer.download()
    reviewer.reload()
    reviewer.press("ArrowRight", "Delete")
    reviewer.page.get_by_role("button", name="Undo").click()
    reviewer.reload()
    assert asked == []
    reviewer.press("ArrowRight", "Delete")
    reviewer.reload()
    assert asked == ["beforeunload"]


def test_names_and_cells_stay_text(reviewer):
    names = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "__proto__", "a\u202e{{b}}\\"]
    table = {name: [name, "constructor"] for name in names} | {"n": ["1", "2"]}
    write("__proto__.csv", table)
    reviewer.open("stack", "__proto__.csv", "--header", "-o", "<b>.csv", *REPORT)
    assert reviewer.rows == [*names[:3], "a\\u202e{{b}}\\", "n"]
    assert reviewer.page.locator("img, h1 b").count() == 0
    reviewer.cell("__proto__").click()
    reviewer.panel.get_by_text("Change its values").click()
    reviewer.panel.get_by_label("__proto__").select_option(label="(empty)")
    reviewer.press("Escape")
    reviewer.rename("<i>")
    table["<i>"] = ["", table.pop("__proto__")[1]]
    assert reviewer.stack("<b>.csv") == table | {"source": ["__proto__.csv"] * 2}


def test_frames_get_an_argument_in_place_of_a_command(reviewer):
    frame = pl.DataFrame({"city": ["Leeds"]})
    varmatch.stack({"north": frame}, report="review.html")
    reviewer.reload()
    reviewer.rename("town")
    _, argument = reviewer.download()
    result = eval(
        f"varmatch.stack(frame, {argument})", {"Path": Path, "varmatch": varmatch, "frame": frame}
    )
    assert result.frame["town"].to_list() == ["Leeds"]


def test_a_large_grid_draws_only_what_is_in_view(reviewer):
    tables = {f"t{n}": {f"c{i}_{n}": [f"{i}/{n}"] for i in range(60)} for n in range(30)}
    columns = {f"c{i}": {"from": {key: f"c{i}_{key[1:]}" for key in tables}} for i in range(60)}
    reviewer.open(*write_mapping(columns, tables))
    reviewer.press(*["PageDown"] * 9, "End")
    assert reviewer.chosen.split() == ["c59_29", "59/29"]
    assert reviewer.page.get_by_role("gridcell").count() < 150
    names = reviewer.page.get_by_role("rowheader").last.bounding_box()
    assert names["x"] == 0 and 0 < names["y"] < 860
