"""The OpenML download, for which a server on loopback stands in."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.servers import serve
from tests.tables import people, read_back, rows_of
from varmatch_cli.learning.corpus.tables import read_corpus

NAMES = {1: "staff", 2: "staff_v2", 3: "broken", 4: "wages"}
MAINTENANCE = b"<!doctype html><html><body><p>Back soon<br></body></html>"
DOWNLOAD = ("corpus", "openml", "corpus")


def xml(tag, inner, status=200):
    body = f'<oml:{tag} xmlns:oml="http://openml.org/openml">{inner}</oml:{tag}>'
    return status, {}, body.encode()


def element(**fields):
    return "".join(f"<oml:{name}>{value}</oml:{name}>" for name, value in fields.items())


def service(path, address):
    number = path.rpartition("/")[2]
    if "/task/list/" in path:
        kind, sets = (1, [1, 2, 3]) if "/type/1/" in path else (2, [1, 4])
        about = {"task_type_id": kind, "task_type": "t", "status": "active"}
        tasks = (element(task_id=10 * kind + i, did=i, name=NAMES[i], **about) for i in sets)
        return xml("tasks", "".join(element(task=task) for task in tasks))
    if "/estimationprocedure/" in path:
        procedure = element(id=1, ttid=1, name="cv", type="crossvalidation")
        return xml("estimationprocedures", element(estimationprocedure=procedure) * 2)
    if "/data/" in path and number != "3":
        about = {"name": NAMES[int(number)], "version": 1, "format": "ARFF"}
        url = f"{address}/file/{number}"
        return xml("data_set_description", element(id=number, url=url, **about))
    if "/file/" in path:
        lines = ["@relation t", *(f"@attribute {name} string" for name in people()), "@data"]
        lines += [",".join(row) for row in rows_of(people(int(number)))[1:]]
        return 200, {}, "\n".join(lines).encode()
    return xml("error", element(code=112, message="No access granted"), 412)


@pytest.fixture
def openml(monkeypatch, tmp_path):
    """Starts a server and points the client at it. Returns the paths seen."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    from openml import config

    config.set_root_cache_directory(tmp_path / "cache")
    monkeypatch.setattr(config, "connection_n_retries", 1)

    def start(answer):
        address, seen = servers.enter_context(serve(lambda path: answer(path, address)))
        monkeypatch.setattr(config, "server", f"{address}/api/v1/xml")
        return seen

    with ExitStack() as servers:
        yield start
    assert config.get_cache_directory().startswith(str(tmp_path / "cache"))


def test_tables_are_downloaded_resumed_and_skipped(cli, openml):
    seen = openml(service)
    assert "holds 2 tables" in cli(*DOWNLOAD, "--limit", "2").out
    seen.clear()
    second = cli(*DOWNLOAD)
    assert second.code == 0
    assert "holds 3 tables" in second.out and "skipped data set 3" in second.err
    assert [path for path in seen if "/file/" in path] == ["/file/4"]
    assert read_back("corpus/tables/4.csv") == people(4)
    tables = read_corpus(Path("corpus"), {"train", "dev", "test"})
    assert [table.family for table in tables] == ["staff", "staff", "wages"]
    assert not list(Path().rglob("*.arff"))


@pytest.mark.parametrize("status", [200, 503])
@pytest.mark.parametrize(
    ("part", "cause"), [("/", "maintenance"), ("/data/", "none of"), ("/file/", "none of")]
)
def test_a_maintenance_page_is_no_success(cli, openml, status, part, cause):
    page = status, {}, MAINTENANCE
    openml(lambda path, address: page if part in path else service(path, address))
    assert cli(*DOWNLOAD).refused("OpenML", cause)
    assert not [path for path in Path("corpus").rglob("*") if path.is_file()]
