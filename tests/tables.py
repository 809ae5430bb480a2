"""Seeded tables for the tests, as dictionaries of columns."""

import csv
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"
VARMATCH = [sys.executable, "-m", "varmatch_cli"]
JSON = ("--format", "json")

COUNTRIES = {
    "Germany": "DE",
    "France": "FR",
    "Spain": "ES",
    "Italy": "IT",
    "Japan": "JP",
    "Kenya": "KE",
}


def _table(seed, rows, **makers):
    rng = Random(seed)
    return {name: [str(make(rng)) for _ in range(rows)] for name, make in makers.items()}


def people(seed=0, rows=60):
    return _table(
        seed,
        rows,
        birth_date=lambda r: date(1950, 1, 1) + timedelta(r.randrange(18000)),
        sex=lambda r: r.choice(["male", "female"]),
        country=lambda r: r.choice(list(COUNTRIES)),
        email=lambda r: f"{r.choice(['info', 'post', 'team'])}{r.randrange(999)}@example.org",
        salary=lambda r: f"{r.lognormvariate(10.7, 0.3):.2f}",
        age=lambda r: r.randint(18, 80),
    )


def weather(seed=0, rows=60):
    return _table(
        seed,
        rows,
        pressure=lambda r: f"{r.gauss(1013, 6):.1f}",
        sky=lambda r: r.choice(["clear", "cloudy", "rain", "fog"]),
        wind=lambda r: r.choice(["N", "NE", "SE", "SW", "W"]),
        humidity=lambda r: f"{r.randint(30, 99)}%",
    )


def servers(seed=0, rows=60):
    return _table(
        seed,
        rows,
        ip=lambda r: ".".join(str(r.randrange(256)) for _ in range(4)),
        path=lambda r: f"/api/v{r.randint(1, 3)}/{r.choice(['items', 'users', 'login'])}",
        verb=lambda r: r.choice(["GET", "GET", "POST", "DELETE"]),
        latency=lambda r: f"{r.expovariate(40):.4f}",
    )


def unnamed(table, prefix="col"):
    return {f"{prefix}{i}": cells for i, cells in enumerate(table.values())}


def rows_of(table):
    return [list(table), *map(list, zip(*table.values(), strict=True))]


def write(path, table, header=True, encoding="utf-8", **dialect):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows_of(table)[not header :])
    return path


def read_back(path):
    with open(path, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return {name: [row[i] for row in rows] for i, name in enumerate(header)}


def lake(folder, each=4, rows=40):
    for make in (people, weather, servers):
        for seed in range(1, each + 1):
            write(Path(folder, make.__name__, f"{seed}.csv"), make(seed, rows))
    return Path(folder)
