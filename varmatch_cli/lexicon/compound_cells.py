"""How names, addresses and points are written. The patterns suit polars and Python's `re` alike.

Of several patterns, the first that fits a cell reads it.
"""

_PARTICLES = "van|von|vom|de|del|della|der|den|di|da|dos|das|du|la|le|ten|ter|bin|ibn|al|el|zu"
_SUFFIXES = r"jr\.?|sr\.?|ii|iii|iv"
_SURNAME = rf"(?i:(?:{_PARTICLES}) +)*[^ ,]+(?i:,? +(?:{_SUFFIXES}))?"
SURE_PERSON_NAMES = (
    rf"^(?P<first_name>[^ ,]+(?: +[A-Z]\.?)*) +(?P<last_name>{_SURNAME})$",
    r"^(?P<last_name>[^,]+), *(?P<first_name>[^,]+)$",
)
# A middle word may be a second given name or a first surname.
PERSON_NAMES = (*SURE_PERSON_NAMES, rf"^(?P<first_name>[^,]+?) +(?P<last_name>{_SURNAME})$")

ADDRESS_PARTS = ("street", "city", "region", "postcode", "country")
_POSTCODE = (
    r"(?P<postcode>[0-9]{4} ?[A-Z]{2}|[0-9]{2,5}-[0-9]{3,4}|[0-9]{3} [0-9]{2}|[0-9]{4,6}"
    r"|[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z][A-Z0-9])"
)
_STREET = r"^(?P<street>.+?), *"
_CITY = r"(?P<city>[^,0-9]+?)"
_COUNTRY = r"(?:, *(?P<country>[^,0-9]+))?$"
ADDRESSES = (
    rf"{_STREET}{_CITY},? +(?P<region>[A-Z]{{2,3}}),? +{_POSTCODE}{_COUNTRY}",
    rf"{_STREET}{_CITY}, *(?P<region>[^,0-9]+?),? +{_POSTCODE}{_COUNTRY}",
    rf"{_STREET}{_POSTCODE},? +{_CITY}{_COUNTRY}",
    rf"{_STREET}{_CITY},? +{_POSTCODE}{_COUNTRY}",
    rf"{_STREET}{_CITY}, *(?P<region>[A-Z]{{2}})$",
    rf"^(?P<street>[^,]+), *{_CITY}$",
)

_DEGREES = r"([-+]?[0-9]{1,3}(?:\.[0-9]+)?)"
POINT = rf"^(?:(?i:point) *)?[(\[]? *{_DEGREES}(?: *[,;] *| +){_DEGREES} *[)\]]?$"
