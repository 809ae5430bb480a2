"""Placing the columns of new layouts in output columns that a target or a mapping gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from varmatch_cli.matching.alignment import assign
from varmatch_cli.matching.comparison import Matcher
from varmatch_cli.profiling.profile import Profile, profile_tables
from varmatch_cli.stacking.agreement import kinds
from varmatch_cli.stacking.belonging import (
    JOINING,
    NAMESAKE_FLOOR,
    PASSES,
    PLAUSIBLE,
    with_namesake,
    with_odds,
    with_popularity,
)
from varmatch_cli.stacking.headers import namesake_keys
from varmatch_cli.stacking.layouts import Layout
from varmatch_cli.stacking.links import Links, likeness
from varmatch_cli.stacking.mapping import MappedColumn, Mapping
from varmatch_cli.stacking.pairs import NAMESAKE, pair_probabilities
from varmatch_cli.support.arrays import Array
from varmatch_cli.support.progress import track
from varmatch_cli.tables.table import Sample

LEFT_OUT = -1  # in place of an output column's position
NEAREST_KNOWN = 8  # layouts of a mapping that a new one is compared with

# How a column's kind changes the odds that it fills a field of some type.
_NUMBER_ODDS = {"words": 0.1, "date": 0.1, "number": 1.5}
_DATE_ODDS = {"words": 0.1, "date": 4.0, "number": 0.3}
_TYPE_ODDS: dict[str | None, dict[str, float]] = {
    "integer": _NUMBER_ODDS,
    "decimal": _NUMBER_ODDS,
    "date": _DATE_ODDS,
    "datetime": _DATE_ODDS,
    "boolean": {"date": 0.1},
}


@dataclass(frozen=True)
class Witness:
    """A table whose columns have their places already, so that new ones can be compared with it."""

    profile: Profile
    outputs: Array  # for each of its columns, the output column's position, or LEFT_OUT


@dataclass(frozen=True)
class Given:
    """What is known of the given columns."""

    mapping: Mapping
    described: list[Witness]  # the columns themselves: their names, titles and examples
    known: list[Witness]  # the layouts that fill them

    @classmethod
    def of(
        cls, mapping: Mapping, template: Sample | None, present: Sequence[Layout], matcher: Matcher
    ) -> Given:
        place = {column.name: position for position, column in enumerate(mapping.columns)}
        described = _descriptions(mapping.columns) if mapping.columns else []
        if template:
            # Its bare names would outvote its rows: `quantity` is near `tracking number`.
            described = [each for each in described if each != Sample(template.names, [])]
            described.append(template)
        witnesses = [
            Witness(profile, np.arange(len(place)))
            for profile in profile_tables(described, matcher.model)
        ]
        with_rows = {layout.key: layout for layout in present}
        samples = (
            with_rows[key].sample if key in with_rows else Sample(stored.header, [])
            for key, stored in mapping.layouts.items()
        )
        known = []
        for key, profile in zip(
            mapping.layouts, profile_tables(samples, matcher.model), strict=True
        ):
            whole = _whole_columns(mapping, key)
            known.append(
                Witness(profile, np.array([whole.get(n, LEFT_OUT) for n in profile.names]))
            )
        return cls(mapping, witnesses, known)

    def scores(self, profiles: Sequence[Profile], links: Links, matcher: Matcher) -> Array:
        """All columns of the new layouts x the given columns."""
        nearest: list[list[int]] = [list(range(len(self.known)))] * len(profiles)
        if len(self.known) > NEAREST_KNOWN:
            nearness = likeness(profiles, [witness.profile for witness in self.known], matcher)
            nearest = np.argsort(-nearness, axis=1, kind="stable")[:, :NEAREST_KNOWN].tolist()
        alone = [
            self._alone(profiles[layout], nearest[layout], matcher)
            for layout in track(range(len(profiles)), "Placing columns")
        ]
        own_scores = np.concatenate(alone)
        scores = _with_fillers(_with_partners(own_scores, links), links)
        if not matcher.values_only:
            keys = [key for profile in profiles for key in namesake_keys(profile.names)]
            self._keep_namesakes(scores, own_scores, keys)
            self._follow_earlier_names(scores, keys)
        return scores

    def _keep_namesakes(self, scores: Array, own_scores: Array, keys: list[str]) -> None:
        """Other layouts may sway a column, but not talk it out of the field of its own name."""
        names = namesake_keys([column.name for column in self.mapping.columns])
        place = {key: output for output, key in enumerate(names) if key}
        for column, key in enumerate(keys):
            if key in place and own_scores[column, place[key]] >= NAMESAKE_FLOOR:
                scores[column, place[key]] = with_namesake(scores[column, place[key]])

    def _alone(self, profile: Profile, nearest: list[int], matcher: Matcher) -> Array:
        """One layout's columns x the given columns, on the word of the best witness."""
        witnesses = self.described + [self.known[i] for i in nearest]
        scores = np.zeros((len(profile.names), len(self.mapping.columns)), np.float32)
        matrices = pair_probabilities(profile, [each.profile for each in witnesses], matcher)
        for witness, matrix in zip(witnesses, matrices, strict=True):
            is_placed = witness.outputs != LEFT_OUT
            outputs = witness.outputs[is_placed]
            scores[:, outputs] = np.maximum(scores[:, outputs], matrix[:, is_placed])
        column_kinds = kinds(profile.sketches).tolist()
        for position, column in enumerate(self.mapping.columns):
            if odds_by_kind := _TYPE_ODDS.get(column.type):
                factor = np.array([odds_by_kind.get(kind, 1) for kind in column_kinds])
                scores[:, position] = with_odds(scores[:, position], factor)
        return scores

    def _follow_earlier_names(self, scores: Array, keys: list[str]) -> None:
        """A name that the mapping always sent to one place goes there again."""
        places = self.places_by_name()
        for column, key in enumerate(keys):
            if len(places.get(key, ())) == 1:
                [output] = places[key]
                scores[column] = 0
                if output != LEFT_OUT:
                    scores[column, output] = NAMESAKE

    def places_by_name(self) -> dict[str, set[int]]:
        """Where the mapping sends each name: to output columns, or LEFT_OUT."""
        places = defaultdict(set)
        for key, witness in zip(self.mapping.layouts, self.known, strict=True):
            names = witness.profile.names
            used = self.mapping.outputs_of(key)
            for name, name_key, output in zip(
                names, namesake_keys(names), witness.outputs.tolist(), strict=True
            ):
                if name_key and (output != LEFT_OUT or name not in used):
                    places[name_key].add(output)
        return dict(places)


def _whole_columns(mapping: Mapping, layout: str) -> dict[str, int]:
    """The position of the output column that each column of the layout fills alone and whole."""
    positions: dict[str, int] = {}
    for position, column in enumerate(mapping.columns):
        recipe = column.recipes.get(layout)
        if recipe and len(recipe.columns) == 1 and not recipe.part:
            positions.setdefault(recipe.columns[0], position)
    return positions


def _descriptions(columns: Sequence[MappedColumn]) -> list[Sample]:
    """The columns as tables: under their names, titles and descriptions, and with their values."""
    names = [column.name for column in columns]
    titles = [column.title or column.name for column in columns]
    descriptions = [column.description or column.title or column.name for column in columns]
    headers = [list(header) for header in dict.fromkeys(map(tuple, (names, titles, descriptions)))]
    samples = [Sample(header, []) for header in headers]
    values = [column.permitted or column.examples for column in columns]
    if length := max(map(len, values)):
        cells = [list(islice(cycle(each or [""]), length)) for each in values]
        samples.append(Sample(titles, list(zip(*cells, strict=True))))
    return samples


def _with_partners(scores: Array, links: Links) -> Array:
    """Average each column's scores with those of the columns that it probably is."""
    weights = 1 + np.bincount(links.source, links.probability, len(scores))[:, None]
    return (scores + links.sums(scores)) / weights


def _with_fillers(scores: Array, links: Links) -> Array:
    """Weigh in how well each column fits those that fill each given column in other layouts."""
    layouts = range(len(links.compared))
    others = [np.flatnonzero(links.is_compared(layout)) for layout in layouts]
    current, threshold = scores, PLAUSIBLE
    for _ in range(PASSES):
        fills = np.zeros_like(scores)
        for layout in layouts:
            rows, outputs = assign(current[links.columns(layout)], threshold)
            fills[links.starts[layout] + rows, outputs] = 1
        by_layout = np.add.reduceat(fills, links.starts[:-1])
        # The given column itself is a witness too.
        witnesses = 1 + np.array([by_layout[each].sum(axis=0) for each in others])[links.layout_of]
        with_fillers = (scores + links.sums(fills)) / witnesses
        current = with_popularity((scores + with_fillers) / 2, witnesses)
        threshold = JOINING
    return current
