"""Run the benchmarks: python -m benchmarks [NAME ...] [--data FOLDER] [--write]."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import CASES, Row, measure

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
HEADER = "| Work | Through | Time | Peak MB | Baseline | Speed-up | Target | Notes |\n" + "|---" * 8


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def line(row: Row) -> str:
    baseline, gain = row.baseline, ""
    if row.baseline_seconds:
        baseline += f": {duration(row.baseline_seconds)}"
        gain = f"{float(f'{row.baseline_seconds / row.seconds:.3g}'):,g}x"
    target = row.target + {True: ": met", False: ": **missed**", None: ""}[row.met]
    cells = [row.work, row.interface, duration(row.seconds), f"{row.peak_mb:,.0f}"]
    return f"| {' | '.join([*cells, baseline, gain, target, row.note])} |"


def with_table(page: str, module: str, table: str) -> str:
    """`page` with `table` between the module's markers, of which it must have exactly one pair."""
    marker = f"<!-- {module} -->\n"
    before, _, rest = page.partition(marker)
    old, end, after = rest.partition("<!-- end -->")
    if page.count(marker) != 1 or not end or "<!--" in old:
        raise ValueError(f"{PAGE.name} needs one <!-- {module} -->, followed by <!-- end -->.")
    return f"{before}{marker}{table}{end}{after}"


def modules() -> list[str]:
    return sorted(
        {module.name for module in pkgutil.iter_modules([HERE])} - {"__main__", "harness"}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="a module, or module.case; all by default")
    parser.add_argument("--data", type=Path, help="the folder of real samples, for cases on them")
    parser.add_argument("--write", action="store_true", help=f"rewrite the tables in {PAGE.name}")
    arguments = parser.parse_args()
    if arguments.write and any("." in name for name in arguments.names):
        parser.error("--write takes whole modules")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PJRT_NPROC="1")
    data = arguments.data and arguments.data.resolve()
    names = arguments.names or modules()
    for wanted in names if arguments.write else ():  # before any time is spent on measuring
        try:
            with_table(PAGE.read_text("utf-8"), wanted, "")
        except ValueError as error:
            parser.error(str(error))
    for wanted in names:
        importlib.import_module(f"benchmarks.{wanted.partition('.')[0]}")
        lines = [f"{HEADER}|"]
        print(f"\n{wanted}\n\n{lines[0]}")
        for name in [name for name in CASES if f"{name}.".startswith(f"{wanted}.")]:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                for row in process.submit(measure, name, data).result():
                    lines.append(line(row))
                    print(lines[-1], flush=True)
        if arguments.write:
            table = "\n".join(lines) + "\n"
            PAGE.write_text(with_table(PAGE.read_text("utf-8"), wanted, table), "utf-8")


if __name__ == "__main__":
    main()
