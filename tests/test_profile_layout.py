"""Pins what an index stores of a file, so that no change to it goes unnoticed.

After a change that is meant, raise PROFILE_VERSION in varmatch_cli/index/segment.py, which makes
users' indexes be built again, and pin the new profile:

    python -m tests.test_profile_layout
"""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

import varmatch_cli as varmatch
from tests.release_0_1 import unpack
from tests.tables import people, servers, weather, write
from varmatch_cli.index.segment import PROFILE_LAYOUT, Segment

PINNED = Path(__file__).with_name("pinned_profile.npz")
SPELLINGS = {
    "Betrag (€)": ["1.234,50", "-7,25", "12", "", "0,5", "99,99"],
    "when": ["3 März 2021", "01/02/55", "2020-02-30", "2021-06-01T12:00:00Z", "n/a", "May 5, 1999"],
    "grade": ["none", "mild", "severe", "NA", "Mild ", "-"],
    "名前": ["東京", "Zürich", "Казань", 'a "b", c', "ü" * 200, "two\nlines"],
    "size": ["5 kg", "1e3", "(12)", "$4.50", "007", "50%"],
    "blank": [""] * 6,
}


def stored_profile(folder, model):
    """By the stored model of 0.1, so that a new bundled model changes nothing here."""
    table = (
        people() | weather() | servers() | {name: 10 * cells for name, cells in SPELLINGS.items()}
    )
    write(folder / "lake" / "table.csv", table)
    info = varmatch.build_index(folder / "lake", index=folder / "index", model=model)
    [path] = Path(info.index).glob("segment-*")
    with closing(Segment(path)) as segment:
        profile = segment.profile(0)
    return {
        "names": np.frombuffer(json.dumps(profile.names).encode(), np.uint8).astype(np.int64),
        "h": profile.h,
        "g": profile.g,
        **fields_of(profile.sketches, "sketch"),
        **fields_of(profile.topic, "topic"),
    }


def fields_of(records, path):
    if not records.dtype.names:
        return {path: np.array(records)}
    return {
        key: array
        for name in records.dtype.names
        for key, array in fields_of(records[name], f"{path}.{name}").items()
    }


def is_same(pinned, found):
    """Hashes and ids must be equal. What was rounded may differ as two processors do."""
    if (pinned.dtype, pinned.shape) != (found.dtype, found.shape):
        return False
    if pinned.dtype.kind == "f":
        return np.allclose(pinned, found, rtol=2e-3, atol=5e-4)
    if pinned.dtype.itemsize == 1:
        steps = np.abs(pinned.astype(int) - found)
        return steps.max() <= 1 and steps.mean() < 0.02
    return np.array_equal(pinned, found)


def compare_with_pinned(profile):
    """The pinned layout, and the fields that differ."""
    with np.load(PINNED) as stored:
        pinned = dict(stored)
    layout = str(pinned.pop("layout"))
    changed = {
        name for name in pinned if name in profile and not is_same(pinned[name], profile[name])
    }
    return layout, sorted(changed | (pinned.keys() ^ profile.keys()))


def test_the_profile_is_the_pinned_one(tmp_path, release_0_1):
    profile = stored_profile(tmp_path, release_0_1 / "model")
    assert compare_with_pinned(profile) == (PROFILE_LAYOUT, []), __doc__


def pin():
    arguments = argparse.ArgumentParser()
    arguments.add_argument("--unreleased", action="store_true", help="no release has this layout")
    is_unreleased = arguments.parse_args().unreleased
    with tempfile.TemporaryDirectory() as folder:
        profile = stored_profile(Path(folder), unpack(Path(folder, "0.1")) / "model")
    if not is_unreleased:
        layout, changed = compare_with_pinned(profile)
        if changed and layout == PROFILE_LAYOUT:
            raise SystemExit(f"{changed} changed: raise PROFILE_VERSION, or pass --unreleased")
    np.savez_compressed(PINNED, layout=PROFILE_LAYOUT, **profile)


if __name__ == "__main__":
    pin()
