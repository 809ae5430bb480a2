"""How names, and the order within rows, decide between columns whose values look alike."""

from datetime import date, timedelta
from random import Random

import polars as pl
import pytest

import varmatch_cli as varmatch
from tests.tables import JSON, people, servers, unnamed, weather, write
from tests.test_align import matches

TOWNS = ["Graz", "Linz", "Bern", "Genf", "Gent", "Lyon", "Porto", "Turin"]


def cells(kind, seed, rows=40):
    rng = Random(seed)
    make = {
        "money": lambda: f"{rng.uniform(1, 90):.2f}",
        "count": lambda: str(rng.randint(1, 30)),
        "day": lambda: str(date(2024, 1, 1) + timedelta(rng.randrange(365))),
        "town": lambda: rng.choice(TOWNS),
    }[kind]
    return [make() for _ in range(rows)]


def table(seed, kind, *names):
    alike = {name: cells(kind, f"{seed} {name}") for name in names}
    return {"email": people(seed, 40)["email"]} | alike


@pytest.mark.parametrize(
    ("kind", "left", "right"),
    [
        ("day", ["valid_from", "valid_to"], ["Start of validity", "End of validity"]),
        ("day", ["start_date", "end_date"], ["Startdatum", "Enddatum"]),
        ("day", ["start_date", "end_date"], ["Дата начала", "Дата окончания"]),
        ("town", ["billing_city", "shipping_city"], ["InvoiceTown", "DeliveryTown"]),
        ("money", ["min_temp", "max_temp"], ["lowest temperature", "highest temperature"]),
        ("money", ["net_amount", "gross_amount"], ["amt net", "amt gross"]),
        ("money", ["unitprice", "taxamount"], ["Price per unit", "VAT"]),
        ("count", ["Q1", "Q2", "Q3"], ["Q1", "Q2", "Q3"]),
        ("count", ["Jan", "Jun", "Jul"], ["January", "June", "July"]),
    ],
)
def test_siblings_go_to_their_own_partners(kind, left, right):
    found = matches(table(1, kind, *left), table(2, kind, *reversed(right)))
    assert found == {"email": "email"} | dict(zip(left, right, strict=True))


@pytest.mark.parametrize(
    ("kind", "left", "right"),
    [
        ("day", "start_date", "end_date"),
        ("day", "created_on", "cancelled_on"),
        ("town", "home_town", "work_town"),
        ("money", "weight", "price"),
        ("count", "2019", "2023"),
    ],
)
def test_clear_names_that_differ_stay_apart_though_both_are_left_over(kind, left, right):
    assert matches(table(1, kind, left), table(2, kind, right)) == {"email": "email"}


@pytest.mark.parametrize(
    "names",
    [
        ["Menge", "Preis", "Rabatt"],
        ["cantidad", "precio", "descuento"],
        ["ilość", "cena", "rabat"],
        ["количество", "цена", "скидка"],
        ["数量", "価格", "割引"],
        ["수량", "가격", "할인"],
        ["الكمية", "السعر", "خصم"],
        ["qty", "prc", "dscnt"],
    ],
)
def test_a_template_without_rows_is_filled_by_names_in_any_language(names):
    fields = ["quantity", "price", "discount"]
    template = pl.DataFrame(schema=dict.fromkeys(fields, pl.String))
    export = {name: cells("count", name) for name in reversed(names)}
    assert matches(template, export) == dict(zip(fields, names, strict=True))


def test_ids_and_dates_match_by_name_though_they_share_no_value():
    left = {"Customer.ID": range(100, 140), "Order.Date": cells("day", 1)}
    right = {"order day": [f"{day}.03.2019" for day in range(1, 21)], "cust_no": range(9000, 9020)}
    assert matches(left, right) == {"Customer.ID": "cust_no", "Order.Date": "order day"}


def test_without_names_the_order_within_rows_tells_a_start_from_an_end():
    def stays(seed, year):
        rng = Random(seed)
        starts = [date(year, 1, 1) + timedelta(rng.randrange(365)) for _ in range(60)]
        return starts, [start + timedelta(rng.randint(1, 5)) for start in starts]

    for seed in range(4):
        left = people(seed) | dict(zip(["start", "end"], stays(seed, 2023), strict=True))
        right = people(9) | dict(zip(["start", "end"], stays(seed + 9, 2024), strict=True))
        found = matches(left, right, values_only=True)
        assert (found["start"], found["end"]) == ("start", "end")


def test_less_likely_pairs_are_maybes_outside_the_matches(cli):
    paths = write("a.csv", unnamed(people(1))), write("b.csv", unnamed(people(2)))
    weakest = min(cli("align", *paths, *JSON).json["matches"], key=lambda m: m["probability"])
    stricter = ("align", *paths, "--min-probability", weakest["probability"] + 1e-6)
    result = cli(*stricter, *JSON).json
    assert result["maybe"] == [{key: weakest[key] for key in ("left", "right", "probability")}]
    assert weakest["left"] in result["unmatched_left"]
    assert f"Maybe: {weakest['left']} = {weakest['right']}" in cli(*stricter).out


def test_no_default_match_is_under_a_half():
    left, right = pl.DataFrame(people(1) | weather(1)), pl.DataFrame(servers(2) | people(2))
    found = varmatch.align(left, right, values_only=True)
    assert min(match.probability for match in found.matches) >= 0.5
    assert all(pair.probability < 0.5 for pair in found.maybe)


def test_an_explanation_is_true_and_says_what_decided():
    def month(seed, year, number):
        days = [str(date(year, number, 1 + day % 28)) for day in range(40)]
        return pl.DataFrame(table(seed, "money", "fee", "tip") | {"paid_on": days})

    found = varmatch.align(month(1, 2023, 12), month(2, 2024, 1), explain=True).matches
    evidence = {match.left: match.evidence for match in found}
    assert (
        "both hold dates, in separate ranges: 2023-12-01 to 2023-12-28 and 2024-01-01 to 2024-01-28"
        in evidence["paid_on"]
    )
    assert evidence["email"][0].startswith("the values suffice")
    swapped = month(1, 2023, 12).rename({"fee": "tip", "tip": "fee"})
    found = varmatch.align(month(1, 2023, 12), swapped.head(3), explain=True).matches
    [fee] = [match for match in found if match.left == "fee"]
    assert fee.right == "fee" and fee.evidence[0].startswith("the names decided")


def test_a_topic_and_one_unsure_pair_list_no_table():
    query = pl.DataFrame(weather(1))
    for seed in range(6):
        notes = {"remark": [f"{sky} sky, wind and pressure" for sky in weather(seed)["sky"]]}
        write(
            f"lake/{seed}.csv", notes | {"x": weather(seed)["pressure"][:seed] + [""] * (60 - seed)}
        )
    write("lake/more.csv", weather(9))
    listed = varmatch.union(query, "lake").tables
    assert listed[0].path == "more.csv"
    assert all(table.c > 1 or table.matches[0].probability >= 0.8 for table in listed)
