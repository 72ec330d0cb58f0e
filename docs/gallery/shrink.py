"""Copy the figures that gallery.md shows, made small: shrink.py DEFAULT_RESULTS SAMPLE_RESULTS."""

import re
import sys
from pathlib import Path

from PIL import Image

if __name__ == "__main__":
    here = Path(__file__).parent
    results = dict(zip(("default", "real"), sys.argv[1:], strict=True))
    page = here.with_suffix(".md").read_text(encoding="utf-8")
    for run, study, name in re.findall(r"\(gallery/(\w+)-(\w+)-(.+?\.png)\)", page):
        image = Image.open(Path(results[run], "figures", study, name)).convert("RGB")
        image.thumbnail((1300, 1300), Image.Resampling.LANCZOS)
        small = image.quantize(128, Image.Quantize.FASTOCTREE)
        small.save(here / f"{run}-{study}-{name}", optimize=True)
