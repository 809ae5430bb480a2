"""Make this folder's fixtures: a model, an index, a mapping and answers, all by release 0.1.

Run it as a script, with a checkout of that release (commit e0bda4a) first on PYTHONPATH.
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import fasttext

import varmatch_cli as varmatch
from tests.tables import EXAMPLES, lake, people, rows_of, servers, unnamed, weather, write

HERE = Path(__file__).parent.resolve()
PAIRS = [("orders.csv", "export.csv"), ("people.csv", "unnamed.csv"), ("people.csv", "renamed.csv")]
SETTINGS = [{}, {"values_only": True}, {"method": "embedding"}]


def write_tables():
    for name in ("orders.csv", "export.csv"):
        shutil.copy(EXAMPLES / name, name)
    write("people.csv", people(8))
    write("unnamed.csv", unnamed(people(9)))
    names = ["DOB", "gender", "Land", "e-mail", "wage", "years"]
    write("renamed.csv", dict(zip(names, people(10).values(), strict=True)))
    lake("lake", each=2, rows=20)
    # That release refuses so many columns, and its index remembers the failure.
    lines = (",".join(row) + "," * 6_000 + "\n" for row in rows_of(weather(3, 20)))
    Path("lake/padded.csv").write_text("".join(lines))


def train_model():
    """Its word table has only the words of the test tables, which keeps it small."""
    lines = [" ".join(row) for make in (people, weather, servers) for row in rows_of(make()) * 3]
    lines += 3 * Path("orders.csv").read_text().replace(",", " ").splitlines()
    Path("text.txt").write_text("\n".join(lines))
    words = fasttext.train_unsupervised(
        "text.txt", dim=16, epoch=20, minCount=3, bucket=1_000, thread=1, verbose=0
    )
    words.save_model("words.bin")
    varmatch.train(lake("corpus", each=3, rows=16), "model", steps=80, word_vectors="words.bin")


def answers():
    alignments = []
    for left, right in PAIRS:
        for settings in SETTINGS:
            found = varmatch.align(left, right, candidates=True, model="model", **settings)
            alignments.append(
                {
                    "tables": [left, right],
                    "settings": settings,
                    "matches": found.as_dict(),
                    "probabilities": {
                        f"{p.left}={p.right}": p.probability for p in found.candidates
                    },
                }
            )
    ranking = varmatch.union("people.csv", "lake", index="index", model="model")
    labels = varmatch.label("unnamed.csv", model="model")
    return {
        "align": alignments,
        "union": {table.path: table.score for table in ranking.tables},
        "label": [[column.label, column.probability] for column in labels.columns],
    }


def stack_by_mapping():
    varmatch.align("orders.csv", "export.csv", save="mapping.json")
    reviewed = Path("mapping.json").read_text().replace('"apply": false', '"apply": true')
    Path("mapping.json").write_text(reviewed)
    varmatch.stack(["orders.csv", "export.csv"], "stacked.csv", mapping="mapping.json")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_tables()
        train_model()
        Path("answers.json").write_text(json.dumps(answers()))
        stack_by_mapping()
        kept = ["model", "index", "lake", *Path().glob("*.csv"), *Path().glob("*.json")]
        # The model holds each weight twice, which xz stores once.
        with tarfile.open(HERE / "stored.tar.xz", "w:xz") as archive:
            for name in kept:
                archive.add(name, filter=without_owner)


if __name__ == "__main__":
    main()
