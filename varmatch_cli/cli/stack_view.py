"""How the result of `stack` reads."""

from collections.abc import Iterator

from varmatch_cli.cli.output import Grid, View
from varmatch_cli.cli.views import Parts
from varmatch_cli.results import Stacked


def stacked_view(result: Stacked) -> View:
    def parts() -> Parts:
        for source in result.sources[1:]:
            yield f"{source.path}:"
            for match in source.merged:
                yield f"  merged {match.right} into {match.left}" + ", converted" * (
                    match.right in source.converted
                )
                yield from (f"    {remark}" for remark in match.remarks())
            doubts = {match.right: match for match in source.doubtful}
            for name, own in source.kept_apart.items():
                yield f"  kept {name} apart" + f" as {own}" * (own != name)
                if doubt := doubts.get(name):
                    yield f"    maybe {doubt.left} ({doubt.probability:.2f}); a mapping merges them"
        rows = sum(source.rows for source in result.sources)
        yield f"Wrote {rows:,} rows and {len(result.columns):,} columns to {result.output}."

    def records() -> Iterator[tuple[str, str, str, str]]:
        for source in result.sources:
            yield from ((source.path, m.right, m.left, "merged") for m in source.merged)
            yield from ((source.path, name, own, "kept") for name, own in source.kept_apart.items())

    return View(parts(), Grid(["path", "column", "output_column", "status"], records()))
