import hashlib
import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from driver import Project
from loopback import serving

from chainlab.data import store
from chainlab.datasets.download import fetch
from chainlab.errors import InputError

TEXT = b"a b c a\nb c a\n" * 50
SHA256 = hashlib.sha256(TEXT).hexdigest()


def tarred(name, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        if link:
            member.type, member.linkname = tarfile.SYMTYPE, link
        else:
            member.size = len(TEXT)
        tar.addfile(member, io.BytesIO(TEXT))
    return buffer.getvalue()


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, TEXT)
    return buffer.getvalue()


def files_in(folder):
    return [file.name for file in folder.rglob("*") if file.is_file()]


@pytest.mark.parametrize("checksum", [None, f"sha256:{SHA256.upper()}"])
def test_a_file_is_fetched_once_and_its_checksum_recorded(tmp_path, checksum):
    with serving({"t.txt": TEXT}) as server:
        for _ in range(2):
            receipt = fetch(f"{server.url}/t.txt", tmp_path, checksum)
    assert Path(receipt["path"]).read_bytes() == TEXT
    assert receipt["sha256"] == SHA256
    assert len(server.requests) == 1


@pytest.mark.parametrize(("name", "pack"), [("t.tar.gz", tarred), ("t.zip", zipped)])
def test_an_archive_is_unpacked_and_its_member_checked(tmp_path, name, pack):
    md5 = f"md5:{hashlib.md5(TEXT).hexdigest()}"
    with serving({name: pack("set/t.txt")}) as server:
        receipt = fetch(f"{server.url}/{name}", tmp_path, md5, "set/t.txt")
        assert Path(receipt["path"], "set/t.txt").read_bytes() == TEXT
        with pytest.raises(InputError, match="md5 checksum"):
            fetch(f"{server.url}/{name}", tmp_path, "md5:00", "set/t.txt")


def test_a_connection_cut_once_is_tried_again(tmp_path):
    with serving({"t.txt": TEXT}, cuts=1) as server:
        assert fetch(f"{server.url}/t.txt", tmp_path)["sha256"] == SHA256


@pytest.mark.parametrize(("name", "cause"), [("t.txt", "was cut"), ("absent.txt", "404")])
def test_a_failed_transfer_leaves_no_file(tmp_path, name, cause):
    with serving({"t.txt": TEXT}, cuts=9) as server, pytest.raises(InputError, match=cause):
        fetch(f"{server.url}/{name}", tmp_path)
    assert files_in(tmp_path) == []


def test_a_wrong_checksum_is_refused_every_time(tmp_path):
    with serving({"t.txt": TEXT + b"x"}) as server:
        for _ in range(2):
            with pytest.raises(InputError, match=f"not {SHA256}"):
                fetch(f"{server.url}/t.txt", tmp_path, f"sha256:{SHA256}")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("t.tar.gz", tarred("../../out.txt")),
        ("t.tar.gz", tarred("link", link="../../out.txt")),
        ("t.tar.gz", tarred("t.txt")[:60]),
        ("t.zip", zipped("../../out.txt")),
        ("t.zip", b"<html>Moved</html>"),
    ],
    ids=["tar path", "tar link", "short tar", "zip path", "no zip"],
)
def test_an_unsound_archive_is_refused(tmp_path, name, body):
    with serving({name: body}) as server, pytest.raises(InputError, match="cannot be unpacked"):
        fetch(f"{server.url}/{name}", tmp_path / "downloads")
    assert files_in(tmp_path) == [name]


def test_the_workflow_prints_terms_and_takes_a_file_placed_by_hand(tmp_path):
    with serving({}) as server:
        url = f"{server.url}/trails.txt"
    project = Project(tmp_path)
    entry = {"format": "trails", "url": url, "terms": "For research only."}
    project.configure(
        {"studies": ["lamp"], "datasets": {"far": entry}, "lamp": {"datasets": ["far"]}}
    )
    output = project.run("download", succeeds=False)
    assert "For research only." in output
    assert f"{url}: the server cannot be reached" in output
    place = Path(output.partition("save it as ")[2].partition(" and run again")[0])
    place.write_bytes(TEXT)
    project.run("results/data/trails/far.parquet")
    assert json.loads(place.with_name("receipt.json").read_text())["sha256"] == SHA256
    trails = store.load_trails(project.results / "data/trails/far.parquet").sequences()
    assert sorted(trails) == sorted(line.split() for line in TEXT.decode().splitlines())


@pytest.mark.real
def test_the_real_preset_reads_the_publishers_archives(shared, tmp_path):
    archives = {"reuters.zip": (shared / "data/reuters/reuters.zip").read_bytes()}
    for name in ("wikispeedia", "entree"):
        with tarfile.open(tmp_path / "packed", "w:gz", compresslevel=1) as tar:
            tar.add(shared / "data" / name, name)
        archives[f"{name}.tar.gz"] = (tmp_path / "packed").read_bytes()
    project = Project(tmp_path)
    with serving(archives) as server:
        datasets = {
            name.partition(".")[0]: {
                "url": f"{server.url}/{name}",
                "checksum": f"sha256:{hashlib.sha256(body).hexdigest()}",
            }
            for name, body in archives.items()
        }
        lists = {"lamp": ["wikispeedia", "reuters"], "inversion": ["wikispeedia", "entree"]}
        project.configure({"datasets": datasets} | {s: {"datasets": lists[s]} for s in lists})
        assert "For research only" in project.run("download", presets=["real"])
    assert len(server.requests) == 3

    shutil.rmtree(project.results)  # and the server is gone
    files = ["graph/wikispeedia", "graph/entree", "trails/reuters"]
    files = [f"results/data/{name}.parquet" for name in files]
    project.run(*files, presets=["real"])
    assert [len(store.load_graph(tmp_path / file).edges) for file in files[:2]] == [51_711, 32_724]
    assert len(store.load_trails(tmp_path / files[2])) == 7_769 + 3_019
