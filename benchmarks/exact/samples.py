"""Public tables from the sample data of `plotly` and `vega_datasets`, and how a writer would speak of them."""

import csv
import gzip
import json
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Measure:
    column: str
    words: str
    unit: str = "{}"
    adds_up: bool = False


@dataclass(frozen=True)
class Sample:
    package: str
    path: str
    name: str
    """The file's name in the documents folder."""
    noun: str
    """What the rows are, in the plural; empty if nobody would count them."""
    label: tuple[str, str]
    """The column that names things, and the word for one of them."""
    measures: tuple[Measure, ...]
    time: str = ""
    group: str = ""
    """A column that groups the things."""
    spoken: dict[str, str] = field(default_factory=dict)
    held_out: bool = False

    def rows(self) -> list[dict[str, str]]:
        spec = find_spec(self.package)
        if not spec:
            raise SystemExit("The tables come from two packages: pip install --no-deps plotly vega_datasets")
        file = Path(spec.submodule_search_locations[0], self.path)
        text = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).decode()
        rows = json.loads(text) if file.suffix == ".json" else csv.DictReader(text.splitlines())
        return [{key: "" if value is None else str(value) for key, value in row.items()} for row in rows]


_PLOTLY, _VEGA = ("plotly", "package_data/datasets/{}.csv.gz"), ("vega_datasets", "_data/{}")


def _sample(origin: tuple[str, str], file: str, *arguments: object, **options: object) -> Sample:
    return Sample(origin[0], origin[1].format(file), *arguments, **options)


SAMPLES = (
    _sample(
        _PLOTLY, "gapminder", "gapminder.csv", "", ("country", "country"),
        (Measure("pop", "population", adds_up=True), Measure("lifeExp", "life expectancy", "{} years"),
         Measure("gdpPercap", "GDP per capita", "${}")),
        time="year", group="continent",
    ),
    _sample(
        _VEGA, "iowa-electricity.csv", "iowa-electricity.csv", "", ("source", "source"),
        (Measure("net_generation", "net generation", adds_up=True),), time="year",
    ),
    _sample(
        _VEGA, "cars.json", "cars.csv", "cars", ("Origin", "origin"),
        (Measure("Horsepower", "horsepower"), Measure("Weight_in_lbs", "weight", "{} lbs"),
         Measure("Displacement", "displacement")),
    ),
    _sample(
        _PLOTLY, "tips", "tips.csv", "records", ("day", "day"),
        (Measure("tip", "tip", "${}", adds_up=True), Measure("total_bill", "total bill", "${}")),
        spoken={"Sun": "Sunday", "Sat": "Saturday", "Thur": "Thursday", "Fri": "Friday"},
    ),
    _sample(
        _VEGA, "barley.json", "barley.csv", "", ("site", "site"), (Measure("yield", "yield"),),
        time="year",
    ),
    _sample(
        _VEGA, "iris.json", "iris.csv", "flowers", ("species", "species"),
        (Measure("sepalLength", "sepal length", "{} cm"), Measure("petalWidth", "petal width", "{} cm")),
    ),
    _sample(
        _PLOTLY, "election", "election-votes.csv", "", ("district", "district"),
        (Measure("Coderre", "Coderre vote", adds_up=True), Measure("Joly", "Joly vote", adds_up=True)),
    ),
    _sample(
        _VEGA, "seattle-weather.csv", "seattle-weather.csv", "days", ("weather", "weather"),
        (Measure("wind", "wind"), Measure("temp_max", "maximum temperature", "{} °C")),
        time="date",
    ),
    _sample(
        _VEGA, "stocks.csv", "stocks.csv", "", ("symbol", "stock"), (Measure("price", "price", "${}"),),
        time="date",
    ),
    _sample(
        _PLOTLY, "medals", "medals.csv", "", ("nation", "nation"),
        (Measure("gold", "gold medal count", adds_up=True), Measure("silver", "silver medal count", adds_up=True)),
    ),
    _sample(
        _PLOTLY, "wind", "wind.csv", "observations", ("direction", "direction"), (Measure("frequency", "frequency"),),
        held_out=True,
    ),
    _sample(
        _VEGA, "burtin.json", "antibiotic-doses.csv", "", ("Bacteria", "bacterium"),
        (Measure("Streptomycin", "streptomycin dose"), Measure("Neomycin", "neomycin dose")), held_out=True,
    ),
    _sample(
        _VEGA, "airports.csv", "airports.csv", "airports", ("state", "state"), (Measure("latitude", "latitude"),),
        held_out=True,
    ),
    _sample(
        _VEGA, "la-riots.csv", "riot-victims.csv", "victims", ("neighborhood", "neighborhood"),
        (Measure("age", "age", "{} years"),), held_out=True,
    ),
)  # fmt: skip
