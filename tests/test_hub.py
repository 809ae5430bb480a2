"""Models from the Hub, for which a server on loopback stands in."""

import hashlib
import json
from contextlib import ExitStack

import pytest
from huggingface_hub import close_session, constants, file_download

from tests.servers import serve
from tests.tables import JSON, people, write
from varmatch_cli.model.loading import bundled_folder

COMMIT = "5" * 40
MODEL = {file.name: file.read_bytes() for file in bundled_folder().iterdir()}


def repository(files, cut=None):
    """Answers as the Hub does for team/model. Downloads of the file `cut` stop short."""
    tags = {name: hashlib.sha1(body).hexdigest() for name, body in files.items()}

    def answer(path):
        name = path.rpartition("/")[2]
        if path == "/api/models/team/model/revision/v1":
            siblings = [{"rfilename": name} for name in files]
            about = {"id": "team/model", "sha": COMMIT, "siblings": siblings}
            return 200, {}, json.dumps(about).encode()
        if path.startswith("/api/models/team/model/tree/"):
            tree = [
                {"type": "file", "path": name, "size": len(body), "oid": tags[name]}
                for name, body in files.items()
            ]
            return 200, {}, json.dumps(tree).encode()
        if path.startswith(f"/team/model/resolve/{COMMIT}/") and name in files:
            body = files[name]
            headers = {
                "X-Repo-Commit": COMMIT,
                "ETag": f'"{tags[name]}"',
                "Content-Length": len(body),
            }
            return 200, headers, b"" if name == cut else body
        return 404, {"X-Error-Code": "RepoNotFound"}, b"{}"

    return answer


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Starts a server and points the client at it. Returns its address and the paths seen."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(file_download.time, "sleep", lambda seconds: None)  # between retries
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)

    def start(answer):
        address, seen = servers.enter_context(serve(answer))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        return address, seen

    close_session()
    with ExitStack() as servers:
        yield start
    close_session()


@pytest.fixture
def align(cli):
    tables = write("a.csv", people(1)), write("b.csv", people(2))
    return lambda *options: cli("align", *tables, *JSON, *options)


def test_a_model_is_downloaded_and_then_cached(hub, align):
    _, seen = hub(repository(MODEL))
    expected = align().json
    assert align("--model", "team/model@v1").json == expected
    seen.clear()
    assert align("--model", "team/model@v1").json == expected
    assert not any("/resolve/" in path for path in seen)
    assert align("--model", "team/other").refused("error: team/other")
    assert constants.HF_HUB_DISABLE_TELEMETRY


def test_a_cut_download_is_refused_and_then_finished(hub, align):
    hub(repository(MODEL, cut="vocab.txt"))
    assert align("--model", "team/model@v1").refused("team/model", "did not give it")
    hub(repository(MODEL))
    assert align("--model", "team/model@v1").json == align().json


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named(hub, align, monkeypatch, scheme):
    address, _ = hub(lambda path: (407, {}, b""))
    monkeypatch.setattr(constants, "ENDPOINT", address.replace("http", scheme))
    monkeypatch.setenv(f"{scheme}_proxy", address)
    assert align("--model", "team/model@v1").refused("team/model", "407")


@pytest.mark.parametrize("config", [{"config.json": b'{"model_type": "bert"}'}, {}])
def test_another_kind_of_model_is_refused_before_its_weights_come(hub, align, config):
    _, seen = hub(repository({"model.safetensors": b"weights", "vocab.txt": b"a"} | config))
    assert align("--model", "team/model@v1").refused("team/model", "no varmatch model")
    assert {path.rpartition("/")[2] for path in seen if "/resolve/" in path} == set(config)
