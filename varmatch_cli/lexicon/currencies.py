"""The signs and codes of currencies."""

import re
import unicodedata
from functools import cache

# As they are written at home. Most stand for several currencies, so they are kept as they are.
_LOCAL_SIGNS = frozenset(
    "kr Kr zł Kč Ft lei лв руб р грн TL Fr SFr Rs Rp RM R KSh S/ din kn 円 元 원".split()
)
_WORDS = {"euro": "EUR", "euros": "EUR", "eur": "EUR", "usd": "USD", "gbp": "GBP", "chf": "CHF"}
_COMMON_SIGNS = {"€": "EUR", "£": "GBP", "$": "$", "¥": "¥", "US$": "USD", "C$": "CAD"}
_CODE = re.compile("[A-Z]{3}")
_SIGN_WITH_LETTERS = re.compile(r"[A-Z]{0,3}(\W)[A-Z]{0,3}")
# Codes that are words too, so that `TOP 10` and `amount_all` state no currency.
_WORDLIKE_CODES = frozenset("ALL TOP CUP PEN BOB GEL MOP SOS MAD AMD BAM XXX".split())


def currency_spelled(text: str) -> str | None:
    """The ISO code, where the text names one currency; the sign, where it stands for several."""
    if common := _COMMON_SIGNS.get(text) or _WORDS.get(text.lower()):
        return common
    if text.rstrip(".") in _LOCAL_SIGNS:
        return text.rstrip(".")
    if _CODE.fullmatch(text):
        return text if text in _codes() else None
    sign = _SIGN_WITH_LETTERS.fullmatch(text)
    if sign and unicodedata.category(sign[1]) == "Sc":
        return _codes_by_sign().get(text, text)
    return None


def currency_in_name(name: str) -> str | None:
    """As in `Amount (EUR)`, `price_usd` and `Cost $`."""
    *_, last = "", *re.findall(r"[^\s_.()\[\]]+", name)
    if last == name.strip() or last in _LOCAL_SIGNS:
        return None
    return currency_spelled(last) or (currency_spelled(last.upper()) if len(last) == 3 else None)


def distinct_currencies(currencies: set[str]) -> set[str]:
    """Beside USD alone, a dollar sign is no second currency."""
    return {"USD"} if currencies == {"$", "USD"} else currencies


@cache
def _codes() -> frozenset[str]:
    from babel.core import get_global

    in_use = {
        code
        for currencies in get_global("territory_currencies").values()
        for code, _, end, is_tender in currencies
        if is_tender and (end is None or end >= (2010,))
    }
    return frozenset(in_use - _WORDLIKE_CODES)


@cache
def _codes_by_sign() -> dict[str, str]:
    from babel import Locale

    return {sign: code for code, sign in Locale("en").currency_symbols.items()}
