"""Stacking into the user's own schema."""

import json
from enum import StrEnum
from pathlib import Path

import polars as pl
import pytest
from pydantic import BaseModel, Field

import varmatch_cli as varmatch
from tests.exports import renamed
from tests.tables import JSON, people, read_back, unnamed, weather, write


def outputs(result):
    return [
        {column.name: column.output for column in source.columns if column.output}
        for source in result.sources
    ]


def test_a_template_without_rows_gives_exactly_its_columns(cli):
    write("in/a.csv", people(1))
    write("in/b.csv", renamed(people(2), email="E-Mail", birth_date="dob"))
    Path("in/template.csv").write_text("email_address,shoe_size,date_of_birth\n")
    outcome = cli("stack", "in", "--target", "in/template.csv", "-o", "out.csv", "--save", "m.json")
    assert read_back("out.csv") == {
        "email_address": people(1)["email"] + people(2)["email"],
        "shoe_size": [""] * 120,
        "date_of_birth": people(1)["birth_date"] + people(2)["birth_date"],
        "source": ["in/a.csv"] * 60 + ["in/b.csv"] * 60,
    }
    assert "left empty: shoe_size" in outcome.out
    assert "left out: sex, country, salary, age" in outcome.out

    write("c.csv", people(3) | weather())
    later = cli("stack", "c.csv", "--mapping", "m.json", "--dry-run", *JSON).json
    assert later["columns"] == list(read_back("out.csv"))


def test_a_templates_rows_are_evidence_and_are_not_stacked():
    write("template.csv", {"f1": people(9)["email"], "f2": people(9)["country"]})
    result = varmatch.stack(write("a.csv", unnamed(people(1))), target="template.csv")
    assert outputs(result) == [{"col3": "f1", "col2": "f2"}] and result.frame.height == 60


def test_all_that_a_table_schema_says_is_evidence():
    fields = [
        {"name": "f1", "title": "E-mail address"},
        {"name": "f2", "description": "Annual salary"},
        {"name": "f3", "constraints": {"enum": ["male", "female"]}},
    ]
    Path("schema.json").write_text(json.dumps({"fields": fields}))
    result = varmatch.stack(write("a.csv", people(1)), target="schema.json", dry_run=True)
    assert outputs(result) == [{"email": "f1", "salary": "f2", "sex": "f3"}]


def test_a_type_chooses_between_like_names():
    table = {"visit note": weather()["sky"], "visit day": people()["birth_date"]}
    target = {"fields": [{"name": "visit", "type": "date"}]}
    assert outputs(varmatch.stack(write("a.csv", table), target=target)) == [{"visit day": "visit"}]


def test_a_json_schema_with_references_and_optional_fields():
    class Sex(StrEnum):
        MALE = "male"
        FEMALE = "female"

    class Person(BaseModel):
        gender: Sex
        age: int | None = Field(None, ge=0)

    result = varmatch.stack(write("a.csv", people(1)), target=Person.model_json_schema())
    assert outputs(result) == [{"sex": "gender", "age": "age"}]
    gender, age = result.mapping.columns
    assert (gender.type, gender.permitted, gender.required) == (
        "category",
        ["male", "female"],
        True,
    )
    assert (age.type, age.minimum, age.required) == ("integer", "0", False)


def test_a_required_field_left_empty_needs_a_look(cli):
    schema = {"properties": {"email": {}, "iban": {}}, "required": ["iban"]}
    Path("schema.json").write_text(json.dumps(schema))
    outcome = cli(
        "stack", write("a.csv", people()), "--target", "schema.json", "--strict", "-o", "o.csv"
    )
    assert outcome.code == 3 and 'the required "iban" is left empty' in outcome.out
    assert not Path("o.csv").exists()


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"columns": []}, "has neither"),
        ({"fields": [{"title": "x"}]}, "fields, entry 1, name: field required"),
        ({"fields": [{"name": "x"}, {"name": "x"}]}, 'two columns are named "x"'),
        ({"properties": {"x": {"type": "object"}}}, '"x" is nested'),
        ({"properties": {"x": {"$ref": "other.json"}}}, "not within this file"),
        ({"properties": {"x": {"$ref": "#/properties/x"}}}, "circle"),
    ],
)
def test_a_bad_target_is_refused(cli, schema, cause):
    Path("schema.json").write_text(json.dumps(schema))
    outcome = cli("stack", write("a.csv", people()), "--target", "schema.json", "--dry-run")
    assert outcome.refused("schema.json", cause)


def test_a_frame_as_target_gives_its_types():
    schema = pl.Schema({"age": pl.Int64, "birth_date": pl.Date, "salary": pl.String})
    frame = varmatch.stack(write("a.csv", people()), target=schema.to_frame()).frame
    assert frame.drop("source").schema == schema


def test_a_table_that_fills_no_field_keeps_its_rows_and_needs_a_look():
    files = [write("a.csv", weather()), write("b.csv", people())]
    result = varmatch.stack(iter(files), target={"fields": [{"name": "email", "type": "string"}]})
    assert result.frame["email"].to_list() == [None] * 60 + people()["email"]
    assert [(each.topic, each.layout) for each in result.concerns] == [("unplaced", "a")]


def test_a_templates_rows_keep_out_a_column_that_only_its_name_would_take(examples):
    result = varmatch.stack("exports", target="orders.csv")
    assert result.frame["quantity"].null_count() == result.frame.height  # not `tracking_number`
    assert result.frame["city"].null_count() == 0
