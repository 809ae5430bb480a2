import os
import subprocess
from pathlib import Path

from tests.servers import serve
from tests.tables import VARMATCH, people, read_back, rows_of
from varmatch_cli.learning.corpus.tables import read_corpus

NAMES = {1: "staff", 2: "staff_v2", 3: "broken", 4: "wages"}


def xml(tag, inner):
    return 200, {}, f'<oml:{tag} xmlns:oml="http://openml.org/openml">{inner}</oml:{tag}>'.encode()


def element(**fields):
    return "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())


def test_tables_are_downloaded_resumed_and_skipped(tmp_path):
    def answer(path):
        number = path.rpartition("/")[2]
        if "/task/list/" in path:
            kind, sets = (1, [1, 2, 3]) if "/type/1/" in path else (2, [1, 4])
            tasks = (
                element(
                    task_id=10 * kind + i,
                    task_type_id=kind,
                    task_type="t",
                    did=i,
                    name=NAMES[i],
                    status="active",
                )
                for i in sets
            )
            return xml("tasks", "".join(element(task=task) for task in tasks))
        if "/estimationprocedure/" in path:
            return xml(
                "estimationprocedures",
                element(
                    estimationprocedure=element(id=1, ttid=1, name="cv", type="crossvalidation")
                )
                * 2,
            )
        if "/data/" in path and number != "3":
            return xml(
                "data_set_description",
                element(
                    id=number,
                    name=NAMES[int(number)],
                    version=1,
                    format="ARFF",
                    url=f"{address}/file/{number}",
                ),
            )
        if "/file/" in path:
            lines = ["@relation t", *(f"@attribute {name} string" for name in people()), "@data"]
            return (
                200,
                {},
                "\n".join(
                    lines + [",".join(row) for row in rows_of(people(int(number)))[1:]]
                ).encode(),
            )
        return 412, {}, xml("error", element(code=112, message="No access granted"))[2]

    def download(*options):
        environment = os.environ | {
            "XDG_CONFIG_HOME": str(tmp_path),
            "OPENML_CACHE_DIR": str(tmp_path / "cache"),
        }
        return subprocess.run(
            [*VARMATCH, "corpus", "openml", "corpus", *options],
            capture_output=True,
            text=True,
            env=environment,
            check=True,
        )

    with serve(answer) as (address, seen):
        Path("openml").mkdir()
        Path("openml/config").write_text(f"server = {address}/api/v1/xml\n")
        assert "holds 2 tables" in download("--limit", "2").stdout
        seen.clear()
        second = download()
    assert "holds 3 tables" in second.stdout and "skipped data set 3" in second.stderr
    assert [path for path in seen if "/file/" in path] == ["/file/4"]
    assert read_back("corpus/tables/4.csv") == people(4)
    tables = read_corpus(Path("corpus"), {"train", "dev", "test"})
    assert [table.family for table in tables] == ["staff", "staff", "wages"]
