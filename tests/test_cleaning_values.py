"""Dates, numbers, units and labels, each in one spelling."""

import pytest

from tests.cleaned import clean, numbered, one_column, renamed, target


def check(cleaned, type_, expected, name="x"):
    assert "|".join(cleaned.table[name]) == expected
    assert (cleaned.column(name).type, cleaned.rejects) == (type_, [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["2024-01-31|31.01.2024|01/31/24|Jan 31, 2024|31JAN2024|2024年1月31日"], ["01-31"] * 6),
        (["02/01/2024|01/13/2024|03.02.2024"], ["02-01", "01-13", "02-03"]),
        (["02/01/2024|01/13/2024", "02/01/2024|13/01/2024"], ["02-01", "01-13", "01-02", "01-13"]),
        (["15 de fev. de 2024|13 Ekim 2024 Pazar"], ["02-15", "10-13"]),
        (["13/01/2024", "02/01/2024"], ["01-13", "01-02"]),
        (
            ["1er août 2024|3 de marzo de 2024", "5 января 2024 г.|7 мая 2024"],
            ["08-01", "03-03", "01-05", "05-07"],
        ),
        (["2024-01-31 00:00:00|Mittwoch, 31. Januar 2024"], ["01-31"] * 2),
        (["2024-01-31", "45322", "1706659200", "1706659200000", "20240131"], ["01-31"] * 5),
    ],
)
def test_dates(files, expected):
    cleaned = one_column(*files)
    check(cleaned, "date", "|".join(f"2024-{day}" for day in expected))
    assert not cleaned.doubts


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1/31/2024 3:05 PM|2024-02-01", "2024-01-31T15:05:00|2024-02-01T00:00:00"),
        ("2024-01-31 10:00:00.250|2024-01-31 10:00", "2024-01-31T10:00:00.250|2024-01-31T10:00:00"),
        (
            "2024-01-31T10:00+0530|Wed Jan 31 10:00:00 EST 2024",
            "2024-01-31T10:00:00+05:30|2024-01-31T10:00:00-05:00",
        ),
    ],
)
def test_no_time_or_zone_is_dropped(cells, expected):
    check(one_column(cells), "datetime", expected)


def test_a_files_other_dates_settle_the_day_order():
    cleaned = clean(
        {"ordered": ["01/02/2024", "03/04/2024"], "shipped": ["05/02/2024", "20/04/2024"]}
    )
    assert (cleaned.table["ordered"], cleaned.doubts) == (["2024-02-01", "2024-04-03"], "")


def test_an_open_day_order_needs_a_look():
    assert "no date shows the order" in one_column("01/02/2024|03/04/2024").doubts
    assert not one_column("01/01/2024|03/03/2024").doubts


def test_two_digit_years_stay_together():
    check(one_column("13/1/38|13/1/99", name="dob"), "date", "1938-01-13|1999-01-13", "dob")
    check(one_column("13/1/45|13/1/55|13/1/70"), "date", "1945-01-13|1955-01-13|1970-01-13")
    check(one_column("13/1/98|13/1/03"), "date", "1998-01-13|2003-01-13")


@pytest.mark.parametrize(
    ("files", "type_", "expected"),
    [
        (["1,234.50|(40)|7-|.5|−3|1e-3"], "decimal", "1234.50|-40|-7|0.5|-3|0.001"),
        (["1.234,50|1.000|2 500,1", "1.000|0.25"], "decimal", "1234.50|1000|2500.1|1.000|0.25"),
        (["1'234.50|12.-|1,23,456.7|１２"], "decimal", "1234.50|12|123456.7|12"),
        (["40|134|77|1,234|n/a|5.0"], "integer", "40|134|77|1234||5"),
        (["0|3|12|1,186|27,311|5,000|7,100"], "integer", "0|3|12|1186|27311|5000|7100"),
        (["$420.10|-$5|($1,000.00)"], "decimal", "420.10|-5|-1000.00"),
        (["12345678901234567890.123|1"], "decimal", "12345678901234567890.123|1"),
        (["12%|7,5 %", "0.25|0.031"], "decimal", "12|7.5|25|3.1"),
        (["12%|7%", "25|3"], "integer", "12|7|25|3"),
        (["12 kg|500 g|10 lb"], "decimal", "12|0.5|4.535924"),
        (["$1.5M|$200k|$30"], "decimal", "1500000|200000|30"),
    ],
)
def test_numbers(files, type_, expected):
    check(one_column(*files), type_, expected)


def test_a_files_other_numbers_settle_the_decimal_mark():
    cleaned = clean({"count": ["1.200", "3.450"], "price": ["2,50", "10,00"]})
    assert (cleaned.table["count"], cleaned.doubts) == (["1200", "3450"], "")
    assert "between thousands" in one_column("1,200|3,450").doubts


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", "007|12|345"),
        ("zip", "10115|80331"),
        ("x", "+4420794600|+4420794601"),
        ("x", "1234567890123456789|1234567890123456780"),
        ("version", "1.10|1.1"),
        ("x", "1.2.10|1.3.11|2.1.12"),
        ("x", "1980s|1990s|2000s"),
        ("x", "R12|R13|R14"),
        ("x", "1,2|1,2,3|2,4,5|3"),
        ("x", "3:45|4:10"),
        ("x", "1994-|2007-|1980"),
        ("x", "Apr 15 - 18|Nov 25 - 28"),
        ("x", "M|T|W|F|M|T|W|F|W"),
        ("x", "10²|10³"),
        ("order id", "20240101|20240102|A7"),
        ("x", "S1|S2|s3|S20|S21"),
        ("comment", "ok|OK|ok|n/a|Ok"),
        ("x", "AA|Aa|aa|AA|Aa|aa"),
    ],
)
def test_codes_ids_and_free_text_stay_as_written(name, cells):
    cleaned = one_column(cells, name=name)
    assert cleaned.column(name).type in ("text", "category")
    check(cleaned, cleaned.column(name).type, cells, name)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"duration_s": "1.5|20", "duration_ms": "2500|31"}, "1.5|20|2.5|0.031"),
        ({"weight_kg": "70|80", "Weight (lb)": "150|200"}, "70|80|68.038856|90.718474"),
        ({"temp_c": "20|0.5", "Temp °F": "98.6|32"}, "20|0.5|37|0"),
        ({"revenue": "1500|2500", "Revenue (thousands)": "1.5|3"}, "1500|2500|1500|3000"),
        ({"sales_week": "700|770", "sales_day": "100|110"}, "700|770|100|110"),
        ({"temp_min": "0.6|3.8|2.8", "low": "10.5|8.5|12.2"}, "0.6|3.8|2.8|10.5|8.5|12.2"),
    ],
)
def test_units_that_names_state(files, expected):
    assert "|".join(renamed(files).table[next(iter(files))]) == expected


def test_a_thousandfold_gap_is_converted_only_where_one_side_states_a_unit():
    seconds = [str(number) for number in range(300, 900, 50)]
    thousandfold = [f"{number}000" for number in seconds]
    assert renamed({"duration_s": seconds, "time": thousandfold}).table["duration_s"] == seconds * 2
    unstated = renamed({"duration": seconds, "time": thousandfold})
    assert unstated.table["duration"] == seconds + thousandfold
    assert "a thousand times larger" in unstated.doubts


def test_mixed_currencies_are_kept_beside_their_amounts():
    table = renamed({"price": "$5.00|€1,200.50|7", "Preis (CHF)": "3,50"}).table
    assert list(table)[1:3] == ["price", "price_currency"]
    assert table["price"] == ["5.00", "1200.50", "7", "3.50"]
    assert table["price_currency"] == ["$", "EUR", "", "CHF"]
    assert "mixes currencies" in one_column("$5|€6", target=target(key="string", x="number")).doubts


@pytest.mark.parametrize(
    ("files", "type_", "expected"),
    [
        (
            ["yes|No|Y", "1|0", "ja|nein", "OUI"],
            "boolean",
            "true|false|true|true|false|true|false|true",
        ),
        (["N|S|N|S"], "category", "N|S|N|S"),
        (
            ["In transit|In transit|Lost", "IN_TRANSIT| lost "],
            "category",
            "In transit|In transit|Lost|In transit|Lost",
        ),
        (["male|female|male", "F|M"], "category", "male|female|male|female|male"),
        (
            ["Germany|France|Namibia", "DE|NA", "Spanien|Frankreich"],
            "category",
            "Germany|France|Namibia|Germany|Namibia|Spain|France",
        ),
        (
            ["Stage I|Stage II|Stage II|Stage I", "II|I|IV"],
            "category",
            "Stage I|Stage II|Stage II|Stage I|Stage II|Stage I|Stage IV",
        ),
        (
            ["Full time|Part time|Full time", "PT|FT"],
            "category",
            "Full time|Part time|Full time|Part time|Full time",
        ),
        (["Low|High|Low", "L|H"], "category", "Low|High|Low|Low|High"),
        (["Jan|Feb|Feb", "1|3"], "category", "Jan|Feb|Feb|Jan|Mar"),
        (["none|mild|none|n/a|severe"], "category", "none|mild|none||severe"),
        (["A+|A-|A+|A-|<5|>5|<5|>5"], "category", "A+|A-|A+|A-|<5|>5|<5|>5"),
    ],
)
def test_labels(files, type_, expected):
    check(one_column(*files), type_, expected)


def test_an_unsure_label_stays_and_its_candidates_are_in_the_mapping():
    cleaned = one_column("Stage I|Stage II|Stage II|Stage I", "II|I|IIb")
    [recipe] = cleaned.column("x").recipes.values()
    assert cleaned.table["x"][-1] == "IIb" and "Stage II" in recipe.unsure["IIb"]
    numbers = one_column("Male|Female|Male", "1|2|2|1")
    assert numbers.table["x"][3:] == ["1", "2", "2", "1"] and "left as written" in numbers.doubts


def test_a_targets_text_has_one_spelling_too():
    cleaned = one_column("Open|Shut|Open", "OPEN", target=target(key="string", x="string"))
    assert cleaned.table["x"] == ["Open", "Shut", "Open", "Open"]


def test_labels_take_the_targets_permitted_values():
    field = {"type": "string", "constraints": {"enum": ["Female", "Male"]}}
    cleaned = clean(numbered("m|F|MALE|robot", "sex"), target=target(key="string", sex=field))
    assert cleaned.table["sex"] == ["Male", "Female", "Male", ""]
    assert cleaned.rejects == [("1.csv", "4", "sex", "robot", "is not one of the permitted values")]
