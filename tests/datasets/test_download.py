import gzip
import hashlib
import io
import json
import os
import shutil
import socket
import tarfile
import zipfile
from pathlib import Path

import pytest
from driver import Project
from loopback import serving

from chainlab.data import store
from chainlab.datasets import download, transfer
from chainlab.datasets.download import fetch
from chainlab.errors import InputError

TEXT = b"a b c a\nb c a\n" * 50
SHA256 = hashlib.sha256(TEXT).hexdigest()
PACKED = gzip.compress(TEXT, mtime=0)
PAGE = b"\xef\xbb\xbf\n<!DOCTYPE html>\n<title>Sign in</title>"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", [0] * len(download.PAUSES))


def tarred(name, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        if link:
            member.type, member.linkname = tarfile.SYMTYPE, link
        else:
            member.size, member.mode = len(TEXT), 0o600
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


@pytest.mark.parametrize("headers", [{}, {"ETag": None}])
def test_a_transfer_resumes_however_often_it_is_cut(tmp_path, headers):
    with serving({"t.txt": TEXT}, cuts=99, headers=headers) as server:
        assert fetch(f"{server.url}/t.txt", tmp_path)["sha256"] == SHA256
    assert (len(server.requests), server.sent) == (14, len(TEXT))
    assert files_in(tmp_path) == ["t.txt"]


@pytest.mark.parametrize(
    "later", [TEXT, TEXT.upper(), TEXT * 2, b"a b"], ids=["same", "edited", "longer", "shorter"]
)
def test_a_later_run_resumes_only_the_same_version(tmp_path, later):
    with serving({"t.txt": TEXT}, cuts=99, ranges=False) as server:
        with pytest.raises(InputError, match="was cut"):
            fetch(f"{server.url}/t.txt", tmp_path)
        assert not (tmp_path / "t.txt").exists()
        server.files["t.txt"], server.cuts, server.ranges, server.sent = later, 0, True, 0
        assert Path(fetch(f"{server.url}/t.txt", tmp_path)["path"]).read_bytes() == later
    assert later != TEXT or server.sent == len(TEXT) - 50


@pytest.mark.parametrize("trouble", [{"cuts": 3, "ranges": False}, {"errors": [503, 429, 500]}])
def test_passing_trouble_is_outlasted(tmp_path, trouble):
    with serving({"t.txt": TEXT}, **trouble) as server:
        assert fetch(f"{server.url}/t.txt", tmp_path)["sha256"] == SHA256


@pytest.mark.parametrize(
    ("name", "content"), [("t.txt", TEXT), ("t.txt.gz", PACKED)], ids=["txt", "gz"]
)
def test_compression_in_transit_is_undone_but_a_files_own_is_not(tmp_path, name, content):
    encoded = {"Content-Encoding": "gzip"}
    with serving({name: PACKED}, cuts=1, cut_after=30, headers=encoded) as server:
        assert Path(fetch(f"{server.url}/{name}", tmp_path)["path"]).read_bytes() == content


def test_addresses_are_tried_in_order_until_one_gives_the_data(tmp_path):
    files = {"page": PAGE, "other": TEXT * 2, "right": TEXT, "spare": TEXT}
    names = ["t.txt?download=1", *files]
    with serving(files) as server:
        receipt = fetch([f"{server.url}/{name}" for name in names], tmp_path, f"sha256:{SHA256}")
    assert server.requests == [f"/{name}" for name in names[:4]]
    assert (receipt["url"], receipt["sha256"]) == (f"{server.url}/right", SHA256)
    assert files_in(tmp_path) == ["t.txt"]


def test_a_failure_names_each_address_with_its_cause(tmp_path):
    with serving({"page": PAGE}) as server, pytest.raises(InputError) as refusal:
        fetch([f"{server.url}/absent", f"{server.url}/page"], tmp_path)
    assert f"{server.url}/absent: the server answered 404" in str(refusal.value)
    assert f"{server.url}/page: it is a web page" in str(refusal.value)
    assert len(server.requests) == 2


def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "SECONDS_OF_SILENCE", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/t.txt"
        with pytest.raises(InputError, match="cannot be reached"):
            fetch(url, tmp_path)


@pytest.mark.parametrize("checksum", [None, f"sha256:{SHA256}"], ids=["bare", "checksum"])
@pytest.mark.parametrize(
    ("name", "body", "headers"),
    [
        ("t.txt", PAGE, {}),
        ("t.txt", b"Please <br/>sign in", {"Content-Type": "text/html"}),
        ("t.txt", b"", {}),
        ("t.zip", PAGE, {}),
        ("t.txt.gz", b"Too many requests", {}),
        ("t.txt.gz", PACKED[:-9], {"Content-Length": None}),
    ],
    ids=["page", "fragment", "empty", "page for zip", "text for gz", "cut unseen"],
)
def test_what_is_not_the_data_is_not_kept(tmp_path, name, body, headers, checksum):
    with serving({name: body}, headers=headers) as server, pytest.raises(InputError):
        fetch(f"{server.url}/{name}", tmp_path, checksum)
    assert files_in(tmp_path) == []


@pytest.mark.parametrize(
    ("body", "media_type"), [(b"<s> a b\n", "text/html"), (b"a <html> b\n", "text/plain")]
)
def test_data_may_look_a_little_like_markup(tmp_path, body, media_type):
    with serving({"t.txt": body}, headers={"Content-Type": media_type}) as server:
        assert Path(fetch(f"{server.url}/t.txt", tmp_path)["path"]).read_bytes() == body


def test_a_file_placed_by_hand_is_checked_but_never_deleted(tmp_path):
    (tmp_path / "t.txt").write_bytes(PAGE)
    with serving({"t.txt": TEXT}) as server, pytest.raises(InputError, match="web page"):
        fetch(f"{server.url}/t.txt", tmp_path)
    assert (tmp_path / "t.txt").read_bytes() == PAGE


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_files_follow_the_umask(tmp_path, umask):
    before = os.umask(umask)
    try:
        with serving({"t.tar.gz": tarred("set/t.txt")}) as server:
            fetch(f"{server.url}/t.tar.gz", tmp_path)
    finally:
        os.umask(before)
    assert len(files_in(tmp_path)) == 2
    for path in tmp_path.rglob("*"):
        assert path.stat().st_mode & 0o777 == (0o777 if path.is_dir() else 0o666) & ~umask


def test_progress_goes_to_the_given_stream_only(tmp_path, capfd):
    stream = io.StringIO()
    with serving({"t.txt": TEXT}, errors=[503]) as server:
        fetch(f"{server.url}/t.txt", tmp_path / "shown", progress=stream)
        fetch(f"{server.url}/t.txt", tmp_path / "quiet")
    assert "503" in stream.getvalue() and "700/700 bytes" in stream.getvalue()
    assert capfd.readouterr() == ("", "")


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
        ("t.tar.gz", tarred("t.txt")[:-8] + bytes(8)),
        ("t.zip", zipped("../../out.txt")),
        ("t.zip", b"Moved"),
    ],
    ids=["tar path", "tar link", "short tar", "wrong crc", "zip path", "no zip"],
)
def test_an_unsound_archive_is_refused(tmp_path, name, body):
    with serving({name: body}) as server, pytest.raises(InputError, match="cannot be unpacked"):
        fetch(f"{server.url}/{name}", tmp_path / "downloads")
    assert files_in(tmp_path) == []


def prepared(project, name):
    (file,) = project.results.glob(f"data/{name}/*/data")
    return file


@pytest.mark.slow
def test_an_unreachable_data_set_leaves_the_others_results_and_a_gap_in_the_report(tmp_path):
    project = Project(tmp_path)
    study = {"datasets": ["wiki-like", "far"], "methods": ["popularity", "inversion"]}
    with serving({}) as server:
        entry = {"format": "entree", "url": f"{server.url}/far.tar.gz"}
        project.configure(
            {"studies": ["inversion"], "datasets": {"far": entry}, "inversion": study}
        )
        output = project.run("--cores", 1, presets=["quick"], succeeds=False)
    assert "could not be downloaded: far" in output
    assert any(b"wiki-like" in table for table in project.tables().values())
    page = (project.results / "report.html").read_text("utf-8")
    assert f"{server.url}/far.tar.gz: the server answered 404" in page


@pytest.mark.slow
def test_the_workflow_prints_terms_and_takes_a_file_placed_by_hand(tmp_path):
    project = Project(tmp_path)
    with serving({}) as server:
        url = f"{server.url}/trails.txt"
        entry = {"format": "trails", "url": url, "terms": "For research only."}
        project.configure(
            {"studies": ["lamp"], "datasets": {"far": entry}, "lamp": {"datasets": ["far"]}}
        )
        output = project.run("download", succeeds=False)
    assert "For research only." in output
    assert f"{url}: the server answered 404" in output
    place = Path(output.partition("save it as ")[2].partition(" and run again")[0])
    place.write_bytes(TEXT)
    project.run("--until", "prepare", "--cores", 1)
    assert json.loads(place.with_name("receipt.json").read_text())["sha256"] == SHA256
    trails = store.load_trails(prepared(project, "trails/far")).sequences()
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
        studies = {study: {"datasets": names} for study, names in lists.items()}
        project.configure({"studies": list(lists), "datasets": datasets} | studies)
        # Any further download would go to its publisher.
        assert project.planned("download", presets=["real"]) == {"fetch": 3}
        assert "For research only" in project.run("download", presets=["real"])
    assert len(server.requests) == 3

    shutil.rmtree(project.results)  # and the server is gone
    project.run("--until", "prepare", presets=["real"])
    graphs = [prepared(project, f"graph/{name}") for name in lists["inversion"]]
    assert [len(store.load_graph(file).edges) for file in graphs] == [51_711, 32_724]
    assert len(store.load_trails(prepared(project, "trails/reuters"))) == 7_769 + 3_019
