"""Tables as people save them, seen through the reader of scores."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab.datasets import read_scores
from chainlab.datasets.readers import text
from chainlab.errors import InputError

CLEAN = "id,lower,upper\n007,-1.5,1234.5\nNA,0.25,2\nCafé,3,4\n"
EXPECTED = {"id": ["007", "NA", "Café"], "lower": [-1.5, 0.25, 3], "upper": [1234.5, 2, 4]}
SEMICOLONS = CLEAN.replace(",", ";")
GERMAN = SEMICOLONS.replace(".", ",")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "mark before a quote": "\ufeff" + CLEAN.replace("id", '"id"'),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "semicolons": SEMICOLONS,
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "exponent": CLEAN.replace("1234.5", "1.2345E+03"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "header case and spaces": CLEAN.replace("id,lower,upper", " ID ,Lower,UPPER "),
    "space after separator": CLEAN.replace(",", ", ").replace("0.25", '"0.25"'),
    "blank rows": "\n" + CLEAN.replace("\nNA", "\n\n  \n,,\nNA") + ",,\n\n",
    "title": 'Hotels, by id and "rating\nExported,today,,,\n\n' + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "index column": "," + CLEAN.rstrip().replace("\n", "\n9,"),
    "repeated header": CLEAN.replace("\nNA", "\nid,lower,upper\nNA"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"hotels.csv": CLEAN, "__MACOSX/._hotels.csv": ""}),
    "Parquet": pd.DataFrame(EXPECTED).to_parquet(),
    "Parquet of categories": pd.DataFrame(EXPECTED).astype({"id": "category"}).to_parquet(),
    "Parquet with an index": pd.DataFrame(EXPECTED).set_index("id").to_parquet(),
    "gzipped Parquet": gzip.compress(pd.DataFrame(EXPECTED).to_parquet()),
}


@pytest.mark.parametrize("block_size", [7, text.BLOCK_SIZE])
@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_as_the_clean_file(write, monkeypatch, variant, block_size):
    monkeypatch.setattr(text, "BLOCK_SIZE", block_size)
    assert read_scores(write(SAME[variant])).to_dict("list") == EXPECTED


REFUSED = [
    ("", "is empty"),
    ("\n \n", "is empty"),
    ("id,lower,upper\n", "a header but no rows"),
    (CLEAN.replace("upper", "uper"), 'row 1: there is no column "upper". Did you mean "uper"'),
    ("Hotel;Min;Max\nA;1;2\n", "no scores among the columns Hotel, Min, Max"),
    ("id,lower,Lower,upper,UPPER,ID,id\n", 'two columns are called "id"'),
    ("Title\n\n" + CLEAN + "\nx,n/a,1\n", 'row 8: lower is "n/a", which is not a number'),
    (CLEAN + '"two\nlines",1,2\nx,,1\n', "row 6: lower is empty"),
    (CLEAN + "x,NaN,1\n", 'row 5: lower is "NaN"'),
    (CLEAN + "x,1,1e999\n", 'row 5: upper is "1e999", which is not a finite'),
    (CLEAN + "x,1 kg,2\n", 'row 5: lower is "1 kg"'),
    (CLEAN + ",1,2\n", "row 5: id is empty"),
    (CLEAN + "NA,1,2\n", 'row 5: id is "NA", as in row 3'),
    (CLEAN + "x,1,5,2\n", "row 5: the header has 3 columns, but this row has 4"),
    (CLEAN + "x,1\n", "row 5: the header has 3 columns, but this row has 2"),
    (CLEAN + '"x,1,2\ny,1,2\n', "row 5: a quotation mark"),
    (CLEAN + "Total,1.75,1240.5\n", "row 5: this row is the total"),
    (SEMICOLONS + "x;1,5;2\n", 'row 5: lower is "1,5", but other numbers have the decimal mark'),
    ("id;lower;upper\nx;1;1.234\n", 'row 2: upper is "1.234", which may be a fraction or thou'),
    ('id,lower,upper\nx,1,"1,234"\n', 'row 2: upper is "1,234", which may be a fraction or thou'),
    ("id\twins\tlosses\nx\t1.200\t3\n", "may be a fraction or thousands"),
    (CLEAN.encode("cp1252"), r"not utf-8 text, near .*Caf\\xe9.*`encoding`"),
    (CLEAN.encode("utf-16"), "not utf-8 text"),
    (gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
    (SAME["Parquet"][:-9], "damaged Parquet"),
    (zipped({"xl/workbook.xml": "", "[Content_Types].xml": ""}), "workbook.*CSV"),
]


@pytest.mark.parametrize("block_size", [7, text.BLOCK_SIZE])
@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[why for _, why in REFUSED])
def test_bad_input_names_file_row_and_cause(write, monkeypatch, content, message, block_size):
    monkeypatch.setattr(text, "BLOCK_SIZE", block_size)
    with pytest.raises(InputError, match=rf"data\.csv.*{message}"):
        read_scores(write(content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv does not exist"):
        read_scores(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_scores(tmp_path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_used(write, encoding):
    assert read_scores(write(CLEAN.encode(encoding)), encoding=encoding).to_dict("list") == EXPECTED


@pytest.mark.parametrize(("decimal", "upper"), [(".", 1.234), (",", 1234)])
def test_a_named_decimal_mark_settles_the_doubt(write, decimal, upper):
    assert read_scores(write("id;lower;upper\nx;1;1.234\n"), decimal=decimal).upper[0] == upper


def test_a_named_separator_is_used(write):
    assert read_scores(write(CLEAN.replace(",", ":")), separator=":").to_dict("list") == EXPECTED


def test_a_no_break_space_is_a_space(write):
    assert read_scores(write("id,mean,sd\nOld\u00a0Mill\u00a0,1,1\n")).id[0] == "Old Mill"


def test_an_object_may_be_called_total(write):
    assert read_scores(write(CLEAN + "Total,1,2\n")).id.iloc[-1] == "Total"


AWKWARD = st.sampled_from(["007", "NA", "null", "1e3", "nan", "-1", "=A1", "#x", "戒零", "True"])


@given(
    ids=st.lists(
        AWKWARD | st.text("ab ,;\t\"'\n|é\\", min_size=1).map(lambda text: f"x{text}x"),
        min_size=1,
        unique=True,
    ),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_labels_stay_as_typed(tmp_path_factory, ids, separator, quoting):
    path = tmp_path_factory.mktemp("labels") / "data.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [("mean", "id", "sd"), *((0.5, label, 1) for label in ids)]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert read_scores(path).id.tolist() == ids


def test_parquet_may_have_blank_rows_but_not_unfinished_ones(tmp_path):
    table = pd.DataFrame({"id": ["a", None, "b"], "lower": [1, None, 2], "upper": [3, None, 4]})
    for clean in (table, table.set_axis([7, 3, 9]), table.assign(town=["x", None, "y"])):
        clean.to_parquet(tmp_path / "t.parquet")
        assert list(read_scores(tmp_path / "t.parquet")["id"]) == ["a", "b"]
    table.assign(town="x").to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="row 2"):
        read_scores(tmp_path / "t.parquet")
