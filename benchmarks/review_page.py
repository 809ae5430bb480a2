"""Time the review page with every cell filled, at 100 layouts and 200 columns.

    python benchmarks/review_page.py

It needs Playwright, and `chromium` on PATH.
"""

import csv
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

import varmatch_cli as varmatch

LAYOUTS = 100
COLUMNS = 200
ROWS = 20
REPEATS = 5
CELLS: dict[str, Callable[[Random], str]] = {
    "date": lambda rng: f"{rng.randint(1, 28)}.{rng.randint(1, 12)}.2024",
    "decimal": lambda rng: f"{rng.randint(1, 999)},{rng.randint(10, 99)} €",
    "category": lambda rng: rng.choice(["Zürich", "Málaga", "Cork", "Łódź"]),
    "text": lambda rng: f'Order "{rng.randrange(10**6)}", by post',
}
KEYS = {
    "go to the next cell": "ArrowRight",
    "go a screen down": "PageDown",
    "leave a column out": "Delete",
    "undo": "Control+z",
}
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

Times = tuple[float, float]  # seconds elapsed, and seconds of processor time


def make_job(folder: Path) -> varmatch.Mapping:
    """Write the tables, and return a mapping that cleans them."""
    rng = Random(0)
    types = [list(CELLS)[number % len(CELLS)] for number in range(COLUMNS)]
    headers = {f"t{n}": [f"field {i} of {n}" for i in range(COLUMNS)] for n in range(LAYOUTS)}
    for key, header in headers.items():
        with (folder / f"{key}.csv").open("w", newline="", encoding="utf-8") as file:
            rows = ([CELLS[kind](rng) for kind in types] for _ in range(ROWS))
            csv.writer(file).writerows([header, *rows])
    spellings = {"date": {"day_order": "dmy"}, "decimal": {"decimal": ","}}
    columns = [
        {
            "name": f"field {i}",
            "type": kind,
            "from": {
                key: {"columns": [header[i]], **spellings.get(kind, {})}
                for key, header in headers.items()
            },
        }
        for i, kind in enumerate(types)
    ]
    layouts = {key: {"header": header} for key, header in headers.items()}
    return varmatch.Mapping.model_validate({"columns": columns, "layouts": layouts})


def measure(action: Callable[[], object], processor_time: Callable[[], float]) -> Times:
    elapsed, used = time.perf_counter(), processor_time()
    action()
    return time.perf_counter() - elapsed, processor_time() - used


def show(label: str, times: list[Times]) -> None:
    elapsed, used = map(statistics.median, zip(*times, strict=True))
    print(f"| {label} | {elapsed:.2f} s | {used:.2f} s |", flush=True)


def time_browser(report: Path) -> None:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def main_thread_time() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def press(key: str) -> None:
            page.keyboard.press(key)
            page.evaluate(NEXT_FRAME)

        show("open it", [measure(lambda: page.goto(report.as_uri()), main_thread_time)])
        times: dict[str, list[Times]] = {label: [] for label in KEYS}
        for _ in range(REPEATS):
            for label, key in KEYS.items():
                times[label].append(measure(partial(press, key), main_thread_time))
        for label, taken in times.items():
            show(label, taken)
        show("download the mapping", [measure(partial(press, "Control+s"), main_thread_time)])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report = folder / "review.html"
        stack = partial(varmatch.stack, folder, mapping=make_job(folder), dry_run=True)
        print("| to | elapsed | processor time |\n| --- | --- | --- |")
        show("stack without the page", [measure(stack, time.process_time)])
        with_page = measure(partial(stack, report=report), time.process_time)
        show(f"stack with it ({report.stat().st_size / 1e6:.0f} MB)", [with_page])
        time_browser(report)


if __name__ == "__main__":
    main()
