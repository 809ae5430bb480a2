"""Makers of the kinds of column that open tables lack: contacts, addresses, prices and so on."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import pycountry

from varmatch_cli.code_lists import SEXES, code_list
from varmatch_cli.training.publishers import Maker, Publisher
from varmatch_cli.training.respelling import DATE_FORMATS

# Variables that tend to share a table.
SUBJECTS = [
    subject.split(",")
    for subject in (
        "identifier,person name,first name,last name,sex,age,birth date,email,phone,street address,city,state,postal code,country,occupation,company,salary,date,honorific,marital status,national id,user name,nationality,department,iban",
        "identifier,company,phone,email,url,street address,city,state code,state,postal code,country code,country,latitude,longitude,opening hours,rating,review count,description,image url,industry,founding year,revenue",
        "product name,product code,price,currency,brand,description,image url,url,availability,product category,rating,review count,colour,weight,dimensions,material,barcode,quantity,date",
        "identifier,date,timestamp,person name,product name,quantity,price,amount,discount,currency,payment method,order status,card number,card type,country,city,tax rate,comment",
        "title,author,publisher,date,year,isbn,pages,language,language code,genre,price,rating,review count,description,image url,url,keywords",
        "title,director,artist,year,date,duration,genre,rating,review count,content rating,country,language,description,image url,url,revenue,rank,platform,company",
        "title,artist,year,life span,birth year,nationality,material,dimensions,product code,identifier,image url,url,description,comment,department,keywords",
        "title,description,timestamp,date,time of day,venue,street address,city,country,url,image url,price,currency,company,availability,duration",
        "occupation,company,description,date,employment type,salary,city,state,country,industry,identifier,url,education,currency",
        "city,city and region,timestamp,date,time of day,temperature,humidity,air pressure,wind speed,wind direction,precipitation,weather,distance,latitude,longitude,elevation,postal code",
        "identifier,age,sex,race,height,weight,body mass index,blood pressure,heart rate,cholesterol,glucose,smoker,diagnosis,diagnosis code,blood type,date,birth date,treatment",
        "timestamp,ip address,user agent,url,user name,uuid,hash,file name,media type,version,mac address,domain name,duration,priority,country code,time zone,email",
        "country,country code,city,state,population,area,population density,gdp,gdp per capita,life expectancy,currency,language,continent,latitude,longitude,elevation,year,rank,percentage,coordinates,airport code,airport",
        "brand,car model,year,price,mileage,fuel type,transmission,horsepower,engine size,colour,vehicle id,licence plate,weight,fuel economy,cylinders",
        "street address,city,postal code,price,bedrooms,bathrooms,floor area,founding year,latitude,longitude,date,description,floors,neighbourhood",
        "person name,team,playing position,height,weight,birth date,nationality,age,games played,goals,points,rank,school,city and region,year,season",
        "title,description,ingredients,duration,calories,protein,fat,author,date,rating,review count,image url,keywords,quantity",
    )
]


def _moment(p: Publisher, first: int, last: int, forms: tuple[str, ...]) -> Maker:
    start = datetime(p.rng.randint(first, last), p.rng.randint(1, 12), 1, tzinfo=UTC)
    days = p.rng.choice([30, 365, 1500, 5000] if first > 1960 else [9000, 18000])
    form = p.rng.choice(forms)
    return lambda: (start + timedelta(days=days * p.rng.random())).strftime(form)


def _duration(p: Publisher) -> Maker:
    minutes = p.skewed(4, 120, 0.5)
    forms = [
        "PT{t}M",
        "PT{h}H{m}M",
        "{t} min",
        "{h}h {m}m",
        "{h}:{m:02}:{s:02}",
        "{t}:{s:02}",
        "{t}",
        "{t} minutes",
        "PT{t}M{s}S",
    ]
    form, step = p.rng.choice(forms), p.rng.choice([1, 1, 5])

    def make() -> str:
        total = max(step, int(minutes()) // step * step)
        return form.format(t=total, h=total // 60, m=total % 60, s=p.rng.randrange(60))

    return make


def _identifier(p: Publisher) -> Maker:
    start = p.rng.choice([0, 0, 1000, 10000, p.rng.randrange(10 ** p.rng.randint(3, 9))])
    numbers = iter(range(start + 1, 1 << 62, p.rng.choice([1, 1, 1, 7])))
    span = 10 ** p.rng.randint(3, 7)
    draw = p.rng.choice([numbers.__next__, lambda: start + p.rng.randrange(span)])
    return p.compose(
        ["{n}"] * 5 + ["{n:06}", f"{p.pattern('?', '??-', '???', 'ID')()}{{n}}"], n=draw
    )


def _money(p: Publisher, low: float, high: float) -> Maker:
    draw, cents = p.skewed(low, high), p.rng.choice([None, 0, 0, 0.99, 0.95, 0.5])
    forms = "{:.2f}|{:.2f}|{:.2f}|{:.0f}|${:,.2f}|${:,.0f}|{:.2f} €|£{:.2f}|{:.2f} USD|{:.0f} руб.|¥{:.0f}"
    return p.measure(draw if cents is None else lambda: int(draw()) + cents, (1, 0, forms))


def _count(
    p: Publisher, low: float, high: float, spread: float = 1.0, forms: str = "{:.0f}"
) -> Maker:
    return p.measure(p.skewed(low, high, spread), (1, 0.5, forms))


def _degrees(p: Publisher, places: list[float]) -> Maker:
    middle = p.rng.choice(places)
    form = f"{{:.{p.rng.choice([2, 4, 5, 6, 7])}f}}"
    return p.measure(
        p.normal(middle - 4, middle + 4, p.rng.choice([0.05, 0.5, 3, 8])), (1, 0, form)
    )


def _url(p: Publisher, paths: list[str]) -> Maker:
    start = p.rng.choice(["https://", "https://", "http://"])
    folder = p.words("products,item,en,wiki,collection,p,news,events,media,static,content,view")()
    return p.compose(
        [start + path.replace("DOMAIN", p.domain).replace("FOLDER", str(folder)) for path in paths],
        slug=p.slug(p.text("title", "bs")),
        n=_identifier(p),
        hex=p.pattern("^" * 8, "^" * 24),
        site=p.fake("domain_name"),
    )


def _span(p: Publisher) -> Maker:
    start, form = p.normal(1750, 1980, 40), p.rng.choice(["{}-{}", "{}–{}", "{} - {}", "({}-{})"])
    return lambda: form.format(year := int(start()), year + p.rng.randint(2, 85))


def _list(p: Publisher, item: Maker) -> Maker:
    joint = p.rng.choice([", ", ",", "; ", "|"])
    return lambda: joint.join(str(item()) for _ in range(p.rng.randint(1, 6)))


def _coded(p: Publisher, name: str, *forms: int) -> Maker:
    form = p.rng.choice(forms)
    return p.among([entry[form] for entry in code_list(name)])


def _country(p: Publisher) -> Maker:
    large = "United States,United Kingdom,Germany,France,Canada,Australia,Italy,Spain,India,Japan"
    names = [entry[0] for entry in code_list("country")]
    return p.rng.choice(
        [
            p.local("iso3166-1", names),
            p.local("iso3166-1", large.split(",")),
            p.words("USA,UK,Canada,U.S.A.,United States of America,England"),
        ]
    )


def _person(p: Publisher) -> Maker:
    forms = ["{full}", "{first} {last}", "{first} {last}", "{last}, {first}", "{first:.1}. {last}"]
    return p.compose(
        forms, full=p.fake("name"), first=p.fake("first_name"), last=p.fake("last_name")
    )


def _inches(p: Publisher) -> Maker:
    draw, form = p.normal(66, 77, 3.5), p.rng.choice(["{}-{}", "{}'{}\"", "{} ft {} in"])
    return lambda: form.format(*divmod(int(draw()), 12))


_LATITUDES: list[float] = [40, 35, 45, 52, 48, 55, 30, 20, -33, -23]
_LONGITUDES: list[float] = [-74, -87, -118, -97, -3, 8, 13, 37, 116, 145, 77, -46]
_STAMPS = (
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S+01:00",
    "%m/%d/%Y %I:%M %p",
    "%d.%m.%Y %H:%M",
    "%Y-%m-%dT%H:00",
    "%a %b %d %H:%M:%S %Y",
    "%s",
)
_FAKED = {
    "first name": "first_name", "last name": "last_name", "user name": "user_name", "honorific": "prefix",
    "email": "email free_email company_email", "phone": "phone_number", "postal code": "postcode",
    "street address": "street_address street_address address", "city": "city", "state": "administrative_unit",
    "occupation": "job", "company": "company", "time zone": "timezone", "iban": "iban", "bank code": "swift",
    "card number": "credit_card_number", "card type": "credit_card_provider", "national id": "ssn",
    "licence plate": "license_plate", "vehicle id": "vin", "ip address": "ipv4 ipv4 ipv4_private ipv6",
    "mac address": "mac_address", "user agent": "user_agent", "uuid": "uuid4", "hash": "md5 sha1 sha256",
    "barcode": "ean13 ean8", "isbn": "isbn13 isbn10", "domain name": "domain_name hostname",
    "file name": "file_name file_path", "media type": "mime_type", "colour": "color_name safe_color_name",
    "colour code": "hex_color", "comment": "sentence", "description": "paragraph",
}  # fmt: skip
_LISTED = {
    "currency": ["USD,EUR,GBP,CAD,AUD,JPY,CHF,INR,RUB,CNY,BRL,SEK", "USD,EUR,GBP", "Euro,US Dollar,Pound sterling,Yen,Peso,Franc,Rupee"],
    "language code": ["en,de,fr,es,it,ru,zh,pt,nl,ja", "en-US,en-GB,de-DE,fr-FR,es-ES", "eng,ger,fre,spa,rus"],
    "availability": ["In stock,Out of stock,Pre-order", "InStock,OutOfStock,SoldOut", "available,unavailable,limited", "auf Lager,ausverkauft"],
    "order status": ["shipped,pending,delivered,cancelled,returned", "Open,Processing,Completed,On Hold,Refunded", "offen,versandt,storniert"],
    "payment method": ["Cash,Credit card,Debit card,PayPal,Bank transfer", "card,cash,check,voucher,wire", "Rechnung,Lastschrift,Kreditkarte,Bar"],
    "employment type": ["Full-time,Part-time,Contract,Internship", "FULL_TIME,PART_TIME,TEMPORARY", "Permanent,Temporary,Freelance", "Vollzeit,Teilzeit"],
    "marital status": ["Single,Married,Divorced,Widowed", "S,M,D,W", "ledig,verheiratet,geschieden", "soltero,casado,viudo"],
    "priority": ["Low,Medium,High,Critical", "P1,P2,P3,P4", "minor,major,blocker,normal"],
    "blood type": ["A+,A-,B+,B-,AB+,AB-,O+,O-", "A,B,AB,O"],
    "clothing size": ["XS,S,M,L,XL,XXL", "Small,Medium,Large,X-Large"],
    "content rating": ["G,PG,PG-13,R,NC-17,Not Rated", "TV-MA,TV-14,TV-PG,TV-G", "U,12A,15,18,PG"],
    "fuel type": ["Petrol,Diesel,Electric,Hybrid,LPG", "gas,diesel", "Benzin,Diesel,Elektro"],
    "transmission": ["Manual,Automatic", "auto,manual,CVT", "Schaltgetriebe,Automatik"],
    "wind direction": ["N,NE,E,SE,S,SW,W,NW", "N,NNE,NE,ENE,E,ESE,SE,SSE,S,SSW,SW,WSW,W,WNW,NW,NNW", "North,South,East,West,Northeast,Southwest,Calm,Variable"],
    "weather": ["Sunny,Cloudy,Rain,Snow,Fog,Thunderstorm,Drizzle", "Clear,Partly Cloudy,Mostly Cloudy,Overcast,Light Rain,Fair,Haze", "sonnig,bewölkt,Regen,Schnee"],
    "material": ["Cotton,Wool,Leather,Polyester,Silk,Linen", "Wood,Steel,Glass,Plastic,Aluminium,Ceramic,Bronze,Marble", "Oil on canvas,Ink on paper,Watercolour,Lithograph,Etching,Acrylic on panel,Bronze"],
    "nationality": ["American,British,French,German,Italian,Spanish,Dutch,Japanese,Chinese,Russian,Mexican,Canadian,Brazilian,Indian,Swiss,Swedish"],
    "department": ["Sales,Marketing,Finance,Engineering,Human Resources,Legal,Support,Operations,IT,Research", "Vertrieb,Einkauf,Personal,Buchhaltung"],
}  # fmt: skip

MAKERS: dict[str, Callable[[Publisher], Maker]] = {
    **{label: lambda p, names=names: p.fake(*names.split()) for label, names in _FAKED.items()},  # type: ignore[misc]
    **{label: lambda p, lists=lists: p.words(*lists) for label, lists in _LISTED.items()},  # type: ignore[misc]
    **dict.fromkeys(["person name", "author", "director", "artist"], _person),
    "identifier": _identifier,
    "duration": _duration,
    "life span": _span,
    "country": _country,
    "country code": lambda p: p.rng.choice([_coded(p, "country", 1, 1, 2), p.words("US,GB,DE,FR,CA,AU,NL,IT,ES")]),
    "state code": lambda p: p.rng.choice([_coded(p, "state", 1), p.fake("state_abbr")]),
    "month": lambda p: _coded(p, "month", 0, 1, 2),
    "weekday": lambda p: _coded(p, "weekday", 0, 1),
    "sex": lambda p: p.among(p.rng.choice(SEXES)),
    "language": lambda p: p.local("iso639-3", [pycountry.languages.lookup(code).name for code in "eng deu fra spa ita rus zho por nld jpn ara hin".split()]),
    "city and region": lambda p: p.compose(["{city}, {state}", "{city} {state}", "{city}, {code}", "{city}, {country}"], city=p.text("city", "city"), state=p.fake("administrative_unit"), code=p.fake("state_abbr"), country=p.fake("country")),
    "date": lambda p: _moment(p, 1995, 2024, DATE_FORMATS[:9]),
    "birth date": lambda p: _moment(p, 1930, 1960, DATE_FORMATS[:9]),
    "timestamp": lambda p: _moment(p, 2008, 2024, _STAMPS[:-1]),
    "time of day": lambda p: _moment(p, 2000, 2001, ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M%p", "%H:00", "%I:%M %p EST", "%Hh%M")),
    "year": lambda p: p.measure(p.normal(1950, 2012, 12), (1, 0, "{:.0f}")),
    "birth year": lambda p: p.measure(p.normal(1850, 1985, 18), (1, 0, "{:.0f}")),
    "age": lambda p: _count(p, 25, 60, 0.3),
    "opening hours": lambda p: p.pattern("Mo-Fr 0#:00-1#:00", "Mon-Sat #:00 AM - #:30 PM", "0#:00-2#:00", "Monday to Friday #am-#pm"),
    "url": lambda p: _url(p, ["DOMAIN/FOLDER/{slug}", "DOMAIN/{slug}/", "DOMAIN/FOLDER/{n}", "DOMAIN/FOLDER.php?id={n}", "DOMAIN/{slug}-{n}.html", "www.{site}/", "{site}"]),
    "image url": lambda p: _url(p, ["DOMAIN/images/{slug}.jpg", "DOMAIN/FOLDER/img/{n}.jpg", "cdn.DOMAIN/{hex}.png", "DOMAIN/uploads/{n}/{slug}-300x200.jpeg", "DOMAIN/FOLDER/{hex}.jpg?w=640"]),
    "product code": lambda p: p.pattern("??-####", "???####", "#####-??", "?##-###-?", "SKU#####", "####.###", "19##.##.#", "20##.###", "##.###?", "#######"),
    "diagnosis code": lambda p: p.pattern("?##.#", "?##", "?###"),
    "flight number": lambda p: p.pattern("??###", "?? ####"),
    "airport code": lambda p: p.pattern("???", "K???"),
    "version": lambda p: p.pattern("#.#.#", "v#.##", "1.#.##"),
    "blood pressure": lambda p: p.rng.choice([p.pattern("1##/8#", "12#/7#"), _count(p, 118, 135, 0.13)]),
    "keywords": lambda p: _list(p, p.text("genre", "word")),
    "ingredients": lambda p: _list(p, p.words("2 eggs,1 cup flour,200 g sugar,1 tsp salt,olive oil,2 cloves garlic,butter,1 onion,milk,black pepper,3 tomatoes")),
    "dimensions": lambda p: p.compose(["{a:.0f} x {b:.0f} cm", "{a:.1f} x {b:.1f} x {c:.1f} cm", "{a:.0f} × {b:.0f} in.", "{a:.0f}x{b:.0f}x{c:.0f}mm", "H {a:.1f} cm, W {b:.1f} cm", "{a:.0f} 1/2 x {b:.0f} in. ({c:.1f} x {c:.1f} cm)"], a=(side := p.skewed(10, 120, 0.6)), b=side, c=side),
    "price": lambda p: _money(p, 5, 900),
    "amount": lambda p: _money(p, 40, 5000),
    "salary": lambda p: p.measure(p.skewed(30, 110, 0.4), (1000, 0, "{:.0f}|${:,.0f}|{:.2f}"), (1, 0, "{:.0f}000|${:.0f}k|{:.0f}.000 €")),
    "quantity": lambda p: _count(p, 1, 20, 0.8),
    "review count": lambda p: _count(p, 2, 3000, 1.5),
    "pages": lambda p: _count(p, 150, 400, 0.5, "{:.0f}|{:.0f}|{:.0f} pages"),
    "calories": lambda p: _count(p, 150, 500, 0.6, "{:.0f}|{:.0f} kcal|{:.0f} calories"),
    "population": lambda p: _count(p, 5e3, 2e7, 1.5, "{:.0f}|{:,.0f}"),
    "mileage": lambda p: _count(p, 3e4, 1.2e5, 0.6, "{:.0f}|{:,.0f} km|{:,.0f} mi"),
    "rating": lambda p: p.measure(lambda: max(1, 5 - p.rng.expovariate(1.3)), (1, 0, "{:.1f}|{:.0f}|{:.2f}|{:.1f}/5"), (1.8, 0, "{:.1f}")),
    "percentage": lambda p: p.measure(lambda: p.rng.betavariate(1.2, 2.5), (100, 0, "{:.1f}%|{:.0f} %|{:.2f}"), (1, 0, "{:.3f}")),
    "discount": lambda p: p.words("0,0.05,0.1,0.15,0.2,0.25", "0%,5%,10%,20%,50%", "0,5,10,15,30"),
    "latitude": lambda p: _degrees(p, _LATITUDES),
    "longitude": lambda p: _degrees(p, _LONGITUDES),
    "coordinates": lambda p: p.compose(["{a}, {b}", "({a}, {b})", "POINT ({b} {a})"], a=_degrees(p, _LATITUDES), b=_degrees(p, _LONGITUDES)),
    "temperature": lambda p: p.measure(p.normal(5, 28, 7), (1, 0, "{:.1f}|{:.0f}|{:.0f}°C|{:.1f} °C|{:.0f}°"), (1.8, 32, "{:.0f}|{:.1f}|{:.0f}°F|{:.0f} F")),
    "humidity": lambda p: p.measure(lambda: p.rng.betavariate(4, 2.5), (100, 0, "{:.0f}|{:.0f}%|{:.1f}"), (1, 0, "{:.2f}")),
    "air pressure": lambda p: p.measure(p.normal(1008, 1018, 7), (1, 0, "{:.1f}|{:.0f} hPa|{:.1f} mb"), (0.02953, 0, "{:.2f}|{:.2f} in")),
    "wind speed": lambda p: p.measure(p.skewed(2.5, 6, 0.6), (1, 0, "{:.1f}|{:.1f} m/s"), (3.6, 0, "{:.0f} km/h"), (2.24, 0, "{:.0f}|{:.0f} mph")),
    "distance": lambda p: p.measure(p.skewed(3, 900), (1, 0, "{:.1f}|{:.1f} km"), (0.62, 0, "{:.0f}|{:.1f} mi|{:.0f} miles")),
    "elevation": lambda p: p.measure(p.skewed(80, 3000, 0.7), (1, 0, "{:.0f}|{:,.0f} m"), (3.28, 0, "{:.0f}|{:,.0f} ft")),
    "height": lambda p: p.rng.choice([_inches(p), *[p.measure(p.normal(163, 195, 9), (1, 0, "{:.0f}|{:.1f}|{:.0f} cm"), (0.01, 0, "{:.2f}|{:.2f} m"), (0.394, 0, "{:.0f}"))] * 3]),
    "weight": lambda p: p.measure(p.normal(62, 100, 13), (1, 0, "{:.0f}|{:.1f}|{:.0f} kg"), (2.2, 0, "{:.0f}|{:.0f} lbs")),
}  # fmt: skip
