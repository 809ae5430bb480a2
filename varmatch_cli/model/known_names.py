"""The vocabulary that a model was trained with, which later edits of the lexicon do not reach."""

from dataclasses import dataclass
from functools import cached_property

from varmatch_cli.lexicon.vocabulary import VAGUE_NAMES, informative_name, normal_name, variables

# `Q1`, `H2`, `W12` and `T0` count quarters, questions, halves, weeks and times. `V1` is any column.
SERIES_LETTERS = "qhwt"
SERIES_DIGITS = 2


@dataclass(frozen=True)
class KnownNames:
    series: str  # the letters that make a name of a short number
    vague_names: tuple[str, ...]
    personal: tuple[str, ...]  # the variables that are personal data
    variables: dict[str, str]  # each label's other names, between commas

    @classmethod
    def current(cls) -> KnownNames:
        known = variables().values()
        return cls(
            series=SERIES_LETTERS,
            vague_names=tuple(sorted(VAGUE_NAMES)),
            personal=tuple(variable.label for variable in known if variable.personal),
            variables={variable.label: ", ".join(variable.names[1:]) for variable in known},
        )

    def meaningful(self, name: str) -> str:
        """A name's normal form, or nothing for a placeholder."""
        normal = normal_name(name)
        number = normal[1:].strip()
        if number.isdecimal() and len(number) <= SERIES_DIGITS and normal[0] in self.series:
            return normal
        return informative_name(name)

    def variable(self, normal: str) -> str:
        """The label of the longest ending of a name that is a known one, or nothing."""
        words = normal.split()
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next((self._labels[ending] for ending in endings if ending in self._labels), "")

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels: dict[str, str] = {}
        for label, others in self.variables.items():
            for name in (label, *others.split(", ")):
                labels.setdefault(name if name.isascii() else normal_name(name), label)
        return labels
