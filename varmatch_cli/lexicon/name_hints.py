"""What a column's name says about how its cells should be treated."""

from collections.abc import Callable, Sequence

from varmatch_cli.lexicon.vocabulary import normal_name, variables_named


def _words(text: str) -> frozenset[str]:
    return frozenset(normal_name(text).split())


_CODE_WORDS = _words(
    "zip zipcode postcode postal plz cep phone telephone tel mobile fax telefon telefono telefone "
    "telefoon телефон ssn iban isbn issn ean upc gtin barcode sku fips version icd icd9 icd10"
)
_ID_WORDS = _words("id ids identifier key uuid guid ref nr no num number nummer numero code codigo")
_FREE_TEXT_WORDS = _words(
    "comment comments note notes remark remarks memo message text email url password "
    "username bemerkung kommentar comentario commentaire"
)
_NAME_LABELS = {"first name", "last name", "user name"}
_PERSON_LABELS = _NAME_LABELS | {"person name"}
_DATE_WORDS = _words(
    "date dt day datum fecha data dato dia jour tag дата 日期 日付 timestamp dob created updated"
)
_BIRTH_WORDS = _words("birth born dob birthday birthdate geburtsdatum nacimiento naissance nascita")


def _labels(name: str) -> set[str]:
    return {variable.label for variable in variables_named(normal_name(name))}


def mostly(hint: Callable[[str], bool], names: Sequence[str]) -> bool:
    """Whether it holds of half the names that one column goes by."""
    return 2 * sum(map(hint, names)) >= len(names)


def names_a_code(name: str) -> bool:
    """Whether its digits are no quantity: a postcode, a telephone number or a version."""
    words = normal_name(name).split()
    while len(words) > 1 and (words[-1] in _ID_WORDS or words[-1].isdigit()):
        words.pop()
    is_listed = _labels(name) & {"phone", "postal code", "card number", "national id"}
    return bool(is_listed) or bool(words and words[-1] in _CODE_WORDS)


def names_an_id(name: str) -> bool:
    words = normal_name(name).split()
    return bool(words) and (words[-1] in _ID_WORDS or words[0] == "id")


def names_free_text(name: str) -> bool:
    """Text that is someone's own, such as a comment or a name, and so has no better spelling."""
    words = normal_name(name).split()
    # A `contact` or a `driver` may be a person, but as well one of a few kinds.
    is_person = _labels(name) & _PERSON_LABELS if len(words) > 1 else _labels(name) & _NAME_LABELS
    return bool(is_person or (words and words[-1] in _FREE_TEXT_WORDS))


def names_a_date(name: str) -> bool:
    is_listed = any(variable.kind == "d" for variable in variables_named(normal_name(name)))
    words = _words(name)
    return is_listed or any(w in _DATE_WORDS or w.endswith(("date", "datum")) for w in words)


def names_a_birth(name: str) -> bool:
    return bool(_words(name) & _BIRTH_WORDS) or "birth date" in _labels(name)
