"""The names of columns that hold a part of something, or the whole of it."""

from functools import cache

from varmatch_cli.lexicon.vocabulary import normal_name

_NAMES = {
    "first_name": "first name, firstname, first, given name, given names, givenname, forename, "
    "fname, vorname, prénom, voornaam, förnamn, fornavn, imię, имя, 名",
    "middle_name": "middle name, middlename, middle, middle initial, mi, tussenvoegsel, отчество",
    "last_name": "last name, lastname, last, surname, family name, familyname, lname, nachname, "
    "familienname, apellido, apellidos, nom de famille, cognome, sobrenome, apelido, achternaam, "
    "efternamn, etternavn, nazwisko, фамилия, 姓",
    "name": "full name, fullname, name, nombre completo, nombre, nom complet, nom, nome completo, "
    "nome, naam, namn, navn, vollständiger name, фио, 姓名, 氏名",
    "debit": "debit, debits, withdrawal, withdrawals, paid out, money out, outflow, soll, "
    "belastung, ausgang, ausgaben, debe, cargo, cargos, débito, dare, uscite, addebiti, af, debet, "
    "дебет, расход",
    "credit": "credit, credits, deposit, deposits, paid in, money in, inflow, haben, gutschrift, "
    "eingang, einnahmen, haber, abono, abonos, crédito, avere, entrate, accrediti, bij, kredit, "
    "кредит, приход",
    "amount": "amount, amt, value, betrag, umsatz, importe, monto, montant, importo, valor, "
    "bedrag, belopp, kwota, сумма, 金额",
    "street": "street address, street, address line, straße, calle, rue, via, rua, straat, улица",
    "city": "city, town, stadt, ort, wohnort, ciudad, localidad, ville, città, comune, cidade, "
    "plaats, woonplaats, город",
    "region": "state, province, region, bundesland, provincia, estado",
    "postcode": "postal code, post code, zip code, postcode, postalcode, zipcode, zip, plz, "
    "postleitzahl, código postal, code postal, cp, cap, cep, индекс",
    "country": "country, land, país, pays, paese, страна",
    "address": "full address, address, addr, adresse, anschrift, dirección, domicilio, indirizzo, "
    "endereço, adres, адрес, 地址",
    "latitude": "latitude, lat, breitengrad, breite, latitud, latitudine, широта, 纬度",
    "longitude": "longitude, lon, lng, long, längengrad, länge, longitud, longitudine, "
    "долгота, 经度",
}
# These say what kind of thing a column holds, and not which one.
FILLER_WORDS = frozenset(
    normal_name(
        "date time datetime timestamp day at on of de du the datum uhrzeit zeit fecha hora heure "
        "data ora tijd дата время location coordinates coords point position geo gps geometry"
    ).split()
)


@cache
def _phrases() -> list[tuple[list[str], str]]:
    phrases = [
        (normal_name(name).split(), role)
        for role, names in _NAMES.items()
        for name in names.split(", ")
    ]
    # `Debit amount` is a debit and `City name` a city, so the general words come last.
    return sorted(
        phrases, key=lambda each: (each[1] in ("name", "amount", "address"), -len(each[0]))
    )


def role_in_name(name: str) -> tuple[str | None, frozenset[str]]:
    """What the column holds, such as "city", and the other words of its name, such as "billing"."""
    words = normal_name(name).split()
    for phrase, role in _phrases():
        for start in range(len(words)) if phrase[0] in words else ():
            if words[start : start + len(phrase)] == phrase:
                others = frozenset(words[:start] + words[start + len(phrase) :])
                if others and phrase in (["first"], ["last"], ["middle"], ["mi"], ["long"]):
                    continue  # as in `last login`
                return role, others - FILLER_WORDS - {"name", "amount", "address", "1"}
    return None, frozenset(words) - FILLER_WORDS
