"""`align` on real exports: every pair of a stacking group's files, and its template with each."""

import json
import subprocess
import sys
from collections import Counter
from itertools import combinations

import varmatch_cli as varmatch
from benchmarks.quality import calibration_error
from benchmarks.stacking import read_truth, unpacked
from benchmarks.suites import parser, print_table


def variables_of(path, examples, truth):
    """Each column's label, by its name. An alignment's examples are in the order of the file."""
    return {name: truth.get((path.name, position)) for position, name in enumerate(examples, 1)}


def file_pairs(group, model, judged):
    """F1, precision and crossed ends. A pair of two unlabelled columns is not judged."""
    truth, counts = read_truth(group), Counter()
    for first, second in combinations(sorted((group / "tables").iterdir()), 2):
        result = varmatch.align(first, second, model=model)
        lefts = variables_of(first, result.left_examples, truth)
        rights = variables_of(second, result.right_examples, truth)
        counts["possible"] += len(set(lefts.values()) & set(rights.values()) - {None})
        for match in result.matches:
            left, right = lefts[match.left], rights[match.right]
            if left or right:
                judged.append((match.probability, left == right))
                counts["returned"] += 1
                counts["right"] += left == right
                ends = {str(label).split("_")[0] for label in (left, right)}
                counts["crossed"] += ends == {"start", "end"}
    f1 = 2 * counts["right"] / (counts["returned"] + counts["possible"])
    return [group.name, f1, counts["right"] / counts["returned"], counts["crossed"]]


def templates(group, model):
    """In the form of `stack --format json`, which the independent scorer reads."""
    for path in sorted((group / "tables").iterdir()):
        result = varmatch.align(group / "target.csv", path, model=model)
        fields = result.as_dict()
        names = enumerate(result.right_examples, 1)
        columns = [{"position": position, "output": fields.get(name)} for position, name in names]
        yield {"path": str(path), "columns": columns}


def main():
    arguments = parser(__doc__).parse_args()
    groups, judged = unpacked(arguments.shared, arguments.work, "stack"), []
    rows = [file_pairs(group, arguments.model, judged) for group in sorted(groups.iterdir())]
    print_table(["pairs of files", "F1", "precision", "a start matched to an end"], rows)
    error = calibration_error(*zip(*judged, strict=True))
    print_table(["matches", "calibration error"], [[len(judged), error]])

    results = arguments.work / "results" / "align-target"
    results.mkdir(parents=True, exist_ok=True)
    for target in groups.glob("*/target.csv"):
        sources = list(templates(target.parent, arguments.model))
        (results / f"{target.parent.name}.json").write_text(json.dumps({"sources": sources}))
    scorer = arguments.shared / "bench" / "score_stack.py"
    subprocess.run([sys.executable, scorer, "target", groups, results], check=True)


if __name__ == "__main__":
    main()
