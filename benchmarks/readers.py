"""The readers: their growth with the rows, and Last.fm's format at its full size."""

import functools
import io
import tempfile
import tracemalloc
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.harness import Row, best, case
from chainlab import datasets
from chainlab.datasets.upstream import choices, logs, reuters, wikispeedia

LASTFM_LINES, LASTFM_USERS, LASTFM_ARTISTS = 19_150_868, 992, 175_000
MOST_GROWTH = 15

_POOLS = []  # A pool must outlive its buffers.


def _items(rng: np.random.Generator, count: int) -> list[int]:
    return (rng.zipf(1.2, count) % max(count // 10, 10)).tolist()


def _stamps(seconds: np.ndarray) -> list[str]:
    return np.datetime_as_string(np.datetime64("2005-02-14") + seconds.astype("m8[s]")).tolist()


def _scores(rng: np.random.Generator, n: int) -> str:
    lines = (f"o{i},{x:.6f},{x + 0.1:.6f}\n" for i, x in enumerate(rng.random(n).tolist()))
    return "id,lower,upper\n" + "".join(lines)


def _spreadsheet(rng: np.random.Generator, n: int) -> str:
    lines = (f'"Hôtel {i}";{x},25;{x}.001,5\r\n' for i, x in enumerate(rng.integers(1, 99, n)))
    return "Hotels\r\n\r\nID;Lower;Upper\r\n" + "".join(lines)


def _events(rng: np.random.Generator, n: int) -> str:
    rows = (
        rng.integers(n // 20, size=n),
        _items(rng, n),
        _stamps(np.sort(rng.integers(1e8, size=n))),
    )
    return "trail,item,time\n" + "".join(map("u{},page{},{}\n".format, *rows))


def _grouped(form: str, separator: str, size: int) -> Callable[[np.random.Generator, int], str]:
    """A writer of lines that each put `size` items into `form`."""

    def write(rng: np.random.Generator, n: int) -> str:
        items = list(map(str, _items(rng, n * size)))
        return "".join(form.format(separator.join(items[i::n])) for i in range(n))

    return write


def _edges(rng: np.random.Generator, n: int) -> str:
    return "source,target\n" + "".join(
        f"n{a},n{b}\n" for a, b in rng.integers(n // 10, size=(n, 2))
    )


def _check_ins(rng: np.random.Generator, n: int) -> str:
    rows = np.arange(n) // 100, _stamps(np.arange(n)[::-1] * 200), _items(rng, n)
    return "".join(map("{}\t{}Z\t39.7\t-104.9\tf{:031x}\n".format, *rows))


def _read_graph(path: Path) -> object:
    visits = path.with_suffix(".visits")
    visits.write_text("node,visits\nn1,1\nn2,1\n")
    return datasets.read_graph(path, visits=visits)


def _pandas_table(path: Path) -> object:
    return pd.read_csv(path, keep_default_na=False, dtype={"id": str, "source": str, "target": str})


def _pandas_events(path: Path) -> object:
    table = pd.read_csv(path, keep_default_na=False, dtype=str, parse_dates=["time"])
    return pd.factorize(table.sort_values(["trail", "time"], kind="stable")["item"])


def _json_events(rng: np.random.Generator, n: int) -> str:
    rows = np.arange(n) // 20, _items(rng, n)
    return "".join(map('{{"trail": {}, "item": "page{}"}}\n'.format, *rows))


def _with_ids(rng: np.random.Generator, n: int) -> str:
    lines = _grouped("{}\n", " ", 10)(rng, n).splitlines(keepends=True)
    return "".join(map("{} {}".format, range(n), lines))


def _ratings(rng: np.random.Generator, n: int) -> str:
    rows = np.arange(n) // 100, _items(rng, n), rng.integers(1e9, 2e9, n)
    return "".join(map("{}::{}::5::{}\n".format, *rows))


def _draws(rng: np.random.Generator, n: int) -> str:
    return pd.DataFrame(rng.random((n, 200)).round(5)).add_prefix("o").to_csv(index=False)


def _matches(rng: np.random.Generator, n: int) -> str:
    winners, steps = rng.integers(n // 50, size=(2, n))
    return "winner,loser\n" + "".join(map("p{},p{}\n".format, winners, winners + steps + 1))


def _workbook(rng: np.random.Generator, n: int) -> bytes:
    table = pd.read_csv(io.StringIO(_scores(rng, n)))
    table.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


def _trails(**options: Any) -> Callable[[Path], object]:
    return functools.partial(datasets.read_trails, **options)


_BY_PLACE = _trails(no_header=True, columns={"trail": "1", "item": "2", "time": "4"})

READERS = [
    ("scores", 1_000_000, _scores, datasets.read_scores, _pandas_table),
    ("scores with quotes and decimal commas", 300_000, _spreadsheet, datasets.read_scores, None),
    ("event table", 1_000_000, _events, datasets.read_trails, _pandas_events),
    ("trails of 10 items a line", 200_000, _grouped("{}\n", " ", 10), datasets.read_trails, None),
    ("graph from such trails", 200_000, _grouped("{}\n", " ", 10), datasets.read_clicks, None),
    ("edges", 1_000_000, _edges, _read_graph, _pandas_table),
    ("events as JSON Lines", 300_000, _json_events, datasets.read_trails, None),
    ("trails as JSON lists", 100_000, _grouped("[{}]\n", ",", 10), _trails(layout="lines"), None),
    ("trails after an id", 100_000, _with_ids, _trails(leading_id=True), None),
    (
        "a column of whole trails",
        100_000,
        _grouped("{},1\n", " > ", 10),
        _trails(no_header=True, columns={"items": "1"}),
        None,
    ),
    ("events with no header", 500_000, _ratings, _BY_PLACE, None),
    (
        "draws of 200 objects",
        10_000,
        _draws,
        functools.partial(datasets.read_scores, draws=True),
        None,
    ),
    ("match results", 500_000, _matches, datasets.read_graph, None),
    ("scores in a workbook", 50_000, _workbook, datasets.read_scores, None),
    ("BrightKite's format", 1_000_000, _check_ins, logs.read_brightkite, None),
    (
        "Wikispeedia's format",
        50_000,
        _grouped("-\t-\t-\t{}\n", ";", 7),
        wikispeedia.read_graph,
        None,
    ),
    ("Entree's format", 50_000, _grouped("-\t-\t0\t{}\n", "L\t", 4), choices.read_entree, None),
    ("Comedy's format", 100_000, _grouped("{},left\n", ",", 2), choices.read_comedy, None),
]


def _allocated_mb(work: Callable[[], object]) -> float:
    """The most that Python and NumPy held during `work`, plus the most that Arrow did."""
    usual = pa.default_memory_pool()
    _POOLS.append(pa.proxy_memory_pool(usual))
    pa.set_memory_pool(_POOLS[-1])
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] + _POOLS[-1].max_memory()
    tracemalloc.stop()
    pa.set_memory_pool(usual)
    return peak / 2**20


def _growth(work: str, small: Callable[[], object], large: Callable[[], object], **peer) -> Row:
    seconds, memory = best(large, 2), _allocated_mb(large)
    slower, larger = seconds / best(small), memory / _allocated_mb(small)
    return Row(
        work,
        seconds,
        target=f"ten times the rows: about 10x, at most {MOST_GROWTH}x",
        met=max(slower, larger) <= MOST_GROWTH,
        note=f"{slower:.1f}x the time and {larger:.1f}x the memory of a tenth of the rows",
        peak_mb=memory,
        **peer,
    )


@case
def growth(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        for name, rows, write, read, peer in READERS:
            for path, count in ((small, rows // 10), (large, rows)):
                content = write(rng, count)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            baseline = {}
            if peer:
                seconds = best(functools.partial(peer, large), 2)
                baseline = {"baseline": "pandas, with no checks", "baseline_seconds": seconds}
            readings = (functools.partial(read, path) for path in (small, large))
            yield _growth(f"Read {name}, {rows:,} rows", *readings, **baseline)
        for path, documents in ((small, 1_000), (large, 10_000)):
            text = _grouped("{}\n", " ", 100)(rng, documents)
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                words = text.translate(str.maketrans("0123456789", "abcdefghij"))
                for number, line in enumerate(words.splitlines()):
                    archive.writestr(
                        f"reuters/{'training' if number % 4 else 'test'}/{number}", line
                    )
        readings = (functools.partial(reuters.read_trails, path) for path in (small, large))
        yield _growth("Read Reuters' format, 10,000 documents", *readings)


def _write_plays(path: Path) -> None:
    """Made-up plays, with as many lines, users and bytes a line as the real file."""
    rng = np.random.default_rng(0)
    plays = -(-LASTFM_LINES // LASTFM_USERS)
    stamps = _stamps(np.arange(plays)[::-1] * 7000)
    tracks = np.array(
        [f"Z\t{n:036x}\tArtiste n° {n}\t{n:036x}\tTrack {n}\n" for n in range(LASTFM_ARTISTS)],
        object,
    )
    with path.open("w", encoding="utf-8") as file:
        for user in range(LASTFM_USERS):
            count = min(plays, LASTFM_LINES - user * plays)
            cells = np.empty((count, 3), object)
            cells[:, 0], cells[:, 1] = f"user_{user:06}\t", stamps[:count]
            cells[:, 2] = tracks[(LASTFM_ARTISTS ** rng.random(count)).astype(int)]
            file.write("".join(cells.ravel().tolist()))


@case
def lastfm(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "plays.tsv")
        _write_plays(path)
        seconds = best(lambda: logs.read_lastfm(path), 1)
        note = f"made-up lines, {path.stat().st_size / 1e9:.1f} GB"
    yield Row(
        f"Read Last.fm's format, {LASTFM_LINES:,} lines",
        seconds,
        target="60 s",
        met=seconds < 60,
        note=note,
    )
