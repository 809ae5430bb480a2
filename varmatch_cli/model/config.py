"""The settings that a model folder keeps in config.json. docs/models.md has the format."""

import json
from dataclasses import asdict, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, ValidationError
from pydantic.dataclasses import dataclass

from varmatch_cli.errors import VarmatchError
from varmatch_cli.model import features
from varmatch_cli.model.known_names import KnownNames
from varmatch_cli.options import Method, NumberInput, Preset

CONFIG_FILE = "config.json"
NAMES_FILE = "names.safetensors"
WEIGHTS_FILE = "networks.safetensors"
SCORER_FILE = "scorer.onnx"
TABLES_FILE = "tables.safetensors"
VOCABULARY_FILE = "vocab.txt"
WORDS_FILE = "words.safetensors"
FORMAT_VERSION = 2

# A fused match is more likely right than wrong. The embedding's p is not calibrated so.
THRESHOLDS: dict[Method, float] = {"fused": 0.5, "embedding": 0.1}
JOINT_WIDTH = 128
SEPARATE_SPACES_WIDTH = 303  # the paper's 300, and three places that keep its spaces apart

Thresholds = Annotated[dict[Method, Annotated[float, Field(ge=0, le=1)]], Field(min_length=2)]


@dataclass(frozen=True)
class Config:
    """The defaults are those of a model that is trained today."""

    preset: Preset = "default"
    number_input: NumberInput = "bits"
    commonness: bool = True  # whether there is a g
    values_per_column: PositiveInt = 48
    min_probability: Thresholds = field(default_factory=THRESHOLDS.copy)
    checksums: dict[str, int] = field(default_factory=dict)  # CRC-32 of each file that is run
    version: int = FORMAT_VERSION
    name_encoder: bool = True  # whether there is a trained one
    # What the scorer takes, in its order. features.py explains each kind.
    evidence: tuple[str, ...] = features.DEFAULT_EVIDENCE
    traits: tuple[str, ...] = features.TRAITS
    links: tuple[str, ...] = features.LINKS
    contested: tuple[str, ...] = features.CONTESTED
    needed_without_values: tuple[str, ...] = features.NEEDED_WITHOUT_VALUES
    vocabulary: KnownNames = field(default_factory=KnownNames.current)

    @property
    def branches(self) -> int:
        return 3 if self.preset == "paper" else 1

    @property
    def width(self) -> int:
        """Of h."""
        return SEPARATE_SPACES_WIDTH if self.preset == "paper" else JOINT_WIDTH

    def profile_files(self) -> list[str]:
        """The files that decide what a profile holds."""
        graphs = [
            f"{part}_{i}.onnx" for i in range(self.branches) for part in ("values", "columns")
        ]
        return [*graphs, VOCABULARY_FILE, WORDS_FILE]

    def files(self) -> list[str]:
        names = [NAMES_FILE] if self.name_encoder else []
        return [*self.profile_files(), *names, SCORER_FILE, WEIGHTS_FILE, TABLES_FILE]

    @classmethod
    def load(cls, folder: Path) -> Config:
        too_new = f"{folder}: this model needs a newer varmatch"
        damaged = f"{folder}: the model's {CONFIG_FILE} is damaged"
        try:
            stored = json.loads((folder / CONFIG_FILE).read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise VarmatchError(too_new)
            config = cls(**_migrated(stored))
        except OSError as error:
            raise VarmatchError(f"{folder}: is not a model folder (no {CONFIG_FILE})") from error
        except ValidationError as error:
            [first, *_] = error.errors()
            raise VarmatchError(f"{damaged} ({first['loc'][0]}: {first['msg']})") from error
        except (ValueError, TypeError, KeyError) as error:
            raise VarmatchError(damaged) from error
        if unknown := {*config.evidence, *config.traits, *config.links} - features.KNOWN:
            raise VarmatchError(f"{too_new}, which can compute {min(unknown)}")
        if not {*config.contested, *config.needed_without_values} <= set(config.evidence):
            raise VarmatchError(damaged)
        return config

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / CONFIG_FILE).write_text(text + "\n", encoding="utf-8")


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 listed no inputs, because all of its models took those in format_1.json."""
    if stored["version"] > 1:
        return stored
    inputs = json.loads(Path(__file__).with_name("format_1.json").read_bytes())
    return stored | inputs | {"version": FORMAT_VERSION}
