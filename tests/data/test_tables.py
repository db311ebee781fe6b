import csv
import io
import json
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef
from verimodal.data.readers.table import stream_uploaded
from verimodal.data.reading import ReadOptions, read
from verimodal.data.spreadsheets import csv_bytes


@pytest.fixture
def posts_of(tmp_path):
    def posts_of(content, name="posts.csv", labels="optional", needs_dates=True, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, ReadOptions(**options), labels=labels, needs_dates=needs_dates)

    return posts_of


def table_bytes(suffix, rows, separator=","):
    file, records = io.BytesIO(), [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if suffix == "csv":
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        return text.getvalue().encode()
    if suffix.startswith("json"):
        return "\n".join(map(json.dumps, records if suffix == "jsonl" else [records])).encode()
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(records), file)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    return file.getvalue()


def uploaded(name, content):
    return [(post.id, post.text) for post in stream_uploaded(name, content, ReadOptions(), {})]


TEXTS = st.text('ab ,;|\t\n"é震😱', max_size=12).map(str.strip) | st.sampled_from(["NA", "text"])
ROWS = st.lists(st.tuples(st.text("0123456789", min_size=1, max_size=19), TEXTS), min_size=1)


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet", "xlsx"])
@given(rows=ROWS, separator=st.sampled_from(",;\t|"))
def test_ids_and_texts_come_back_as_typed(suffix, rows, separator):
    assert uploaded(f"t.{suffix}", table_bytes(suffix, [("id", "text"), *rows], separator)) == rows


@given(st.lists(st.text("'=+-@1a ,\"\n", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_exported_text_is_no_formula_and_reads_back(texts):
    content = csv_bytes([("id", "text"), *enumerate(texts)], first=True)
    for _, cell in csv.reader(io.StringIO(content.decode("utf-8-sig"))):
        assert cell[0] not in "=+-@" or cell[1:].isdigit()
    assert [text for _, text in uploaded("t.csv", content)] == texts


@given(st.sampled_from(["csv", "json", "xlsx"]), st.integers(0, 5000), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_with_its_name(suffix, at, damage):
    content = table_bytes(suffix, [("id", "text"), ("1", "a, b"), ("2", "c")])
    at %= len(content)
    try:
        assert uploaded(f"t.{suffix}", content[:at] + damage + content[at + 4 :])
    except InputError as error:
        assert f"t.{suffix}" in str(error)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_people_save_it(posts_of, caplog, encoding):
    table = (
        'My posts;;\r\n\r\n ID ;Text;LABEL\r\n007;"Café\r\nflooded"; Non-Rumor\r\n;;\r\n;NA;FAKE'
    )
    posts = [(one.id, one.text, one.label) for one in posts_of(table.encode(encoding))]
    assert posts == [("007", "Café\nflooded", "real"), ("2", "NA", "fake")]
    assert ("--encoding" in caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize("label", ["Fake.", "ｆａｋｅ", " RUMOUR "])
def test_label_spellings(posts_of, label):
    assert posts_of(f"text,label\na,{label}")[0].label == "fake"


def test_a_workbook_cell_means_what_it_shows(posts_of):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text", "sum"], [7, "a", "=1+1"]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(file)
    assert posts_of(file.getvalue(), "t.xlsx")[0].id == "007"
    with pytest.raises(InputError, match=r"row 2.*no saved value"):
        posts_of(file.getvalue(), "t.xlsx", columns={"text": "sum"})


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(posts_of, orient):
    frame = pytest.importorskip("pandas").DataFrame({"id": ["007", "8"], "text": ["a", "b"]})
    posts = posts_of(frame.to_json(orient=orient), "t.json")
    assert [(one.id, one.text) for one in posts] == [("007", "a"), ("8", "b")]


def test_utf8_after_a_long_start_in_ascii(posts_of):
    assert posts_of("text\n" + ("a" * 600_000 + "\n") * 2 + "Café")[-1].text == "Café"


def test_a_tsv_without_quoting_loses_no_row(posts_of):
    posts = posts_of('id\ttext\n1\t"Shark\n2\there"\n', "posts.tsv")
    assert [one.text for one in posts] == ['"Shark', 'here"']


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\na,0\nb,1", {}, "row 2.*--fake-label"),
        ("text,label\na,true", {}, "--fake-label"),
        ("text,label\na,0\nb,1\nc,2", {"fake_label": 0}, "row 4.*only one"),
        ("text,label\na,fake\nb,", {"labels": "required"}, "row 3"),
        ("title,label\na,fake", {}, "--column text=title"),
        ("text\na", {"columns": {"image": "photo"}}, "no column 'photo'"),
        ("text,date\na,03/04/2020", {}, "row 2.*--date-order"),
        ("text,date\na,25/04/2020\nb,04/25/2020", {}, "row 3"),
        ("text,label\na, b,fake", {}, "row 2 has 3 cells"),
        ('text,label\n"a,fake\nb,real', {}, "row 2.*quote"),
        ("text,image\na,gone.jpg", {}, "--image-root"),
        (b"text\nCaf\xe9 x", {"encoding": "utf-8"}, "--encoding"),
        ("", {}, "empty"),
    ],
)
def test_a_fault_names_its_place_and_remedy(posts_of, content, options, message):
    with pytest.raises(InputError, match=f"posts.csv.*{message}"):
        posts_of(content, **options)


def test_columns_that_a_job_does_not_need_cannot_stop_it(posts_of):
    [post] = posts_of("text,label,date\na,7,03/04/2020", labels="ignored", needs_dates=False)
    assert (post.text, post.label, post.date) == ("a", None, None)


@pytest.mark.parametrize(
    "spelling",
    ["2020-04-03", "03/04/2020", "3.4.20", "3 April 2020", "Apr 3, 2020", "1585872000", "43924",
     "1585872000000", "20200403", "2020年4月3日", "Fri Apr 03 02:00:00 +0200 2020"],
)  # fmt: skip
def test_dates(posts_of, spelling):
    posts = posts_of(f'text,date\na,"{spelling}"\nb,25/04/2020')
    assert posts[0].date == datetime(2020, 4, 3, tzinfo=UTC)


def test_picture_cells(posts_of, tmp_path):
    (tmp_path / "p").mkdir()
    (picture := tmp_path / "p" / "a.jpg").touch()
    cells = ["p\\a.jpg | p/a.jpg", "['p/a.jpg']", "C:\\Users\\x\\p\\a.jpg", "https://x.test/a.jpg"]
    posts = posts_of("\n".join(["image", *cells]))
    found = [[ref.content for ref in post.images] for post in posts]
    assert found == [[picture, picture], [picture], [picture], []]
    assert "only with --download-images" in posts[3].error


def test_an_uploaded_table_never_reaches_the_disk():
    sent = ImageRef("a.jpg", b"sent")
    table = f"text,image\na,p/a.jpg\nb,{__file__}".encode()
    posts = stream_uploaded("t.csv", table, ReadOptions(), {"a.jpg": sent})
    assert [post.images for post in posts] == [(sent,), ()]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames(library):
    frame = pytest.importorskip(library).DataFrame({"Text": ["NA", None], "label": [0, 1]})
    posts = read(frame, ReadOptions(fake_label=0))
    assert [(one.text, one.label) for one in posts] == [("NA", "fake"), ("", "real")]


def test_limits(posts_of):
    assert "over the limit" in posts_of("text\n" + "a" * 1_000_001)[0].error
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51 * 2**20))
    with pytest.raises(InputError, match="unpacks to 51 MiB"):
        posts_of(file.getvalue(), "posts.xlsx")
