"""Every public verb can be used from `help()`, and stands alone."""

import inspect
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

import varmatch_cli as varmatch

VERBS = [name for name in varmatch.__all__ if name.islower()]


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_documents_each_argument_and_imports_no_other(name):
    verb = getattr(varmatch, name)
    parameters = inspect.signature(verb).parameters
    assert [each for each in parameters if f" {each}: " not in verb.__doc__] == []
    assert verb.__module__.startswith("varmatch_cli.verbs.")
    assert "varmatch_cli.verbs" not in Path(inspect.getfile(verb)).read_text(encoding="utf-8")


def test_every_result_shows_its_fields_to_inspect():
    for result in filter(is_dataclass, (getattr(varmatch, name) for name in varmatch.__all__)):
        assert list(inspect.signature(result).parameters) == [each.name for each in fields(result)]
