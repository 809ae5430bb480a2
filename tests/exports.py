"""Tables on one subject, as unlike systems would export them."""

from hypothesis import strategies as st

from tests.tables import people, weather

SPELLINGS = {
    "birth_date": ["Birth Date", "dob", "date"],
    "sex": ["Gender", "SEX", "V1"],
    "country": ["nation", "Country", "col2"],
    "email": ["E-mail", "contact", "source"],
    "salary": ["income", "value", "amount"],
    "age": ["Age", "years", "n"],
    "pressure": ["hPa", "Value", "reading"],
    "sky": ["weather", "Sky", "type"],
}


def renamed(table, **names):
    return {names.get(name, name): cells for name, cells in table.items()}


@st.composite
def exports(draw):
    """Labelled tables, each with some of the variables, in any order and under any spelling."""
    tables = {}
    for seed in range(draw(st.integers(3, 6))):
        rows = draw(st.integers(1, 30))
        cells = people(seed, rows) | weather(seed, rows)
        kept = draw(st.lists(st.sampled_from(list(SPELLINGS)), min_size=2, unique=True))
        names = [draw(st.sampled_from([name, *SPELLINGS[name]])) for name in kept]
        tables[f"t{seed}"] = {own: cells[name] for own, name in zip(names, kept, strict=True)}
    return tables
