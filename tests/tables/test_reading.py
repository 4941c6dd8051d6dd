import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mmdesk
from mmdesk.exports.documents import export_table
from mmdesk.tables import Table
from mmdesk.tables.kinds import read_values
from mmdesk.tables.reading import limits, read_all, read_file
from mmdesk.tables.splicing import write_texts

CLEAN = "城市,日期,产量\n北原,2024-03-15,1200.5\n南湾,2024-03-16,7\n东港,2024-03-17,-3\n"
CLEAN_CELLS = {
    "城市": ["北原", "南湾", "东港"],
    "日期": [datetime(2024, 3, day) for day in (15, 16, 17)],
    "产量": [1200.5, 7, -3],
}


def cells(frame):
    return {name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame}


def notes(frame):
    return " ".join(frame.attrs["notes"])


@pytest.fixture
def read_text(tmp_path):
    def read(text, written_as="utf-8", **choices):
        path = tmp_path / "附件 1.csv"
        path.write_bytes(text.encode(written_as))
        return mmdesk.read(path, **choices)

    return read


@pytest.fixture
def workbook(tmp_path):
    def write(rows, merged=(), more=None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for area in merged:
            book.active.merge_cells(area)
        if more:
            more(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize(
    ("text", "encoding", "told"),
    [
        (CLEAN, "gb18030", "GB18030"),
        (CLEAN, "utf-8-sig", "UTF-8"),
        (CLEAN.replace(",", "\t"), "utf-16", "tab"),
        (CLEAN.replace("\n", "\r\n"), "utf-8", "comma"),
        (CLEAN.replace("\n", "\r"), "utf-8", "comma"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8", "decimal mark"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8", "semicolon"),
        (CLEAN.replace(",", "   "), "utf-8", "spaces"),
        (CLEAN.replace(",", " , ").replace("\n", "\u3000\n"), "utf-8", "comma"),
        (CLEAN.replace("\n", ",\n"), "utf-8", "comma"),
        ("\n\n" + CLEAN.replace("\n", "\n\n") + ",,\n,,", "utf-8", "comma"),
        ("产量统计表\n\n" + CLEAN + "注：虚构\n", "utf-8", "产量统计表"),
        (CLEAN + "Source: made up,,\n", "utf-8", "made up"),
        (CLEAN.replace("1200.5", '"1,200.5"').replace("-3\n", "－３\n"), "utf-8", "comma"),
        (CLEAN.replace("2024-03-", "2024/3/"), "utf-8", "comma"),
        (CLEAN.replace("2024-03-15", "2024年3月15日").replace("2024-03-16", "16-Mar-2024"), "utf-8", "comma"),
        (CLEAN.replace("2024-03-15", "3/15/2024").replace("2024-03-16", "03/16/2024"), "utf-8", "month/day/year"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read_text, text, encoding, told):
    frame = read_text(text, encoding)

    assert cells(frame) == CLEAN_CELLS
    assert told in notes(frame)


def test_points_that_may_mark_thousands_are_not_read_as_decimals(read_text):
    frame = read_text("rate;people;output;share;town\n0,5;2.189;1.200,5;0.125;St. Ives\n1,5;950;7;1.250;Ely\n", "utf-8")

    assert cells(frame) == {
        "rate": [0.5, 1.5],
        "people": ["2.189", "950"],
        "output": ["1.200,5", "7"],
        "share": [0.125, 1.25],
        "town": ["St. Ives", "Ely"],
    }
    assert notes(frame).count("may mark thousands") == 2
    assert cells(read_text("a;b\n2.189;1\n3.125;2\n", "utf-8"))["a"] == [2.189, 3.125]


def test_editing_a_cell_does_not_turn_points_that_may_mark_thousands_into_decimals(tmp_path):
    (tmp_path / "a.csv").write_text("rate;people\n0,5;2.189\n1,5;950\n")

    edited = write_texts(read_file(tmp_path / "a.csv").table["people"], 1, pa.array(["951"]))

    assert edited.cells.to_pylist() == ["2.189", "951"]


def test_a_clean_file_needs_no_note(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, "utf-8")

    assert read_file(tmp_path / "a.csv").notes == ()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1", "n/a", "#DIV/0!", "——", "2e3"], [1, None, None, None, 2000]),
        (["NA", "CN"], ["NA", "CN"]),
        (["1.1%", "-7 %"], [0.011, -0.07]),
        (["35%", "28"], ["35%", "28"]),
        (["1,2", "3"], ["1,2", "3"]),
        (["0,435", "3"], ["0,435", "3"]),
        (["007", "12"], ["007", "12"]),
        (["0", "0.5", "+3"], [0, 0.5, 3]),
        (["1234567890123456", "1"], ["1234567890123456", "1"]),
        (["inf", "1"], ["inf", "1"]),
        (["1e999", "1"], ["1e999", "1"]),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"]),
        (["2023-02-30", "2023-02-01"], ["2023-02-30", "2023-02-01"]),
        (["2023-01", "2023年2月"], [datetime(2023, 1, 1), datetime(2023, 2, 1)]),
        (["2023.1.5 8:30", "2023/1/5 1:02:03 PM"], [datetime(2023, 1, 5, 8, 30), datetime(2023, 1, 5, 13, 2, 3)]),
        (["01/02/2023", "03/04/2023"], ["01/02/2023", "03/04/2023"]),
        (["13/9/70", "1/2/68"], [datetime(1970, 9, 13), datetime(2068, 2, 1)]),
        (["06:30:00", "07:00:00"], ["06:30:00", "07:00:00"]),
    ],
)
def test_the_kind_of_a_column(texts, expected):
    assert read_values("x", texts).cells.to_pylist() == expected


def test_one_late_cell_keeps_a_long_column_text_and_is_named(read_text):
    frame = read_text("a,b\n" + "1,2\n" * 5000 + "≥3,4\n")

    assert (frame["a"].iloc[0], frame["b"].dtype.kind) == ("1", "i")
    assert "“≥3” in row 5001" in notes(frame)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_keep_every_digit(numbers):
    assert read_values("x", [f"{number:.16e}" for number in numbers]).cells.to_pylist() == numbers
    assert read_values("x", numbers).cells.to_pylist() == numbers


@given(st.lists(st.text("0123456789-+.,/:%e年月 x０"), min_size=1))
def test_a_column_that_stays_text_is_not_rewritten(texts):
    column = read_values("x", texts)

    assert len(column) == len(texts)
    assert column.kind != "text" or column.cells.to_pylist() == [text.strip() or None for text in texts]


def test_merged_cells_titles_and_two_header_rows(workbook):
    head = [["成绩表"], ["班级", "语文", None], [None, "均分", "人数"]]
    body = [["一班", 81.5, 40], [None, 79, None], ["合计", 80, 40]]
    frame = mmdesk.read(workbook(head + body, ["A1:C1", "A2:A3", "B2:C2", "A4:A5"]))

    assert cells(frame) == {"班级": ["一班", "一班", "合计"], "语文_均分": [81.5, 79, 80], "语文_人数": [40, None, 40]}
    assert all(told in notes(frame) for told in ("成绩表", "2 header rows", "4 merged", "合计"))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["V1", "V2"], 2),
        ("2021,2022,2023\n1,2,3\n", ["2021", "2022", "2023"], 1),
        ("t,T,p\ns,℃,kPa\n0,20,101\n1,21,102\n", ["t_s", "T_℃", "p_kPa"], 2),
        (",a,a,a_2\nx,1,2,3\n", ["V1", "a", "a_3", "a_2"], 1),
        ("a,b,c\n1,2\n3,4,5\n", ["a", "b", "c"], 2),
        ('a,b\n"two\nlines",1\n"say ""x""",2\n', ["a", "b"], 2),
        ("name,score,\n,math,art\nx,1,2\ny,3,4\n", ["name", "score_math", "score_art"], 2),
        ("a,b\n1,2\n   \n3,4\n", ["a", "b"], 2),
        ("only\n1\n\n3\n", ["only"], 3),
    ],
)
def test_headers(read_text, text, names, rows):
    frame = read_text(text)

    assert (list(frame), len(frame)) == (names, rows)


def test_choices_overrule_the_rules(read_text):
    text = "x|x\n\n1|2\ncode|day\n007|01/02/2023\n"
    frame = read_text(text, separator="|", cell_range="A4:B", date_order="dmy", kinds={"code": "number"})

    assert cells(frame) == {"code": [7], "day": [datetime(2023, 2, 1)]}
    assert list(read_text("a,b\n1,2\n", header_rows=0)["V1"]) == ["a", "1"]
    assert list(read_text("縣市,人口\n臺北,1\n", "big5", encoding="big5")) == ["縣市", "人口"]
    assert "“x” in row 2" in notes(read_text("a\n1\nx\n", kinds={"a": "number"}))


def test_each_visible_sheet_with_data_is_a_table(workbook):
    def more(book):
        book.create_sheet("blank")
        for name, state in (("secret", "hidden"), ("second", "visible")):
            sheet = book.create_sheet(name)
            sheet.sheet_state = state
            sheet["A1"], sheet["A2"] = name, 1

    path = workbook([["a"], [1]], more=more)

    assert [imported.table.names for imported in read_all(path)] == [["a"], ["second"]]
    assert list(mmdesk.read(path, sheet="secret")) == ["secret"]
    with pytest.raises(mmdesk.InputError, match=r"third.*second"):
        mmdesk.read(path, sheet="third")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("<html><table>", "web page"),
        ("a,b\n\n1,2\n3,4,5\n6,7\n", "Line 4"),
        ('a,b\n1,2\n"x,3\n4,5\n6,7\n', "quotation"),
        ('a,b\n1,2\n3,"x\n4,5\n6,7\n', "quotation"),
        ("PK\x03\x04 cut short", "damaged"),
        ("\x00\x01\x02\x03" * 50, "neither"),
    ],
)
def test_refusals_name_the_cause(read_text, text, told):
    with pytest.raises(mmdesk.InputError, match=told):
        read_text(text)


def test_a_stray_far_cell_is_refused_but_mere_formatting_is_not(workbook):
    def far(value):
        return lambda book: setattr(book.active.cell(100_000, 16_000, value), "number_format", "0.00")

    with pytest.raises(mmdesk.InputError, match="stray cells"):
        mmdesk.read(workbook([["a"], [1]], more=far(1)))
    assert list(mmdesk.read(workbook([["a"], [1]], more=far(None)))["a"]) == [1]


def test_the_row_limit_counts_only_rows_of_data(read_text, workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 3)

    assert cells(read_text("产量统计表\n" + CLEAN + "注：虚构\n", "utf-8")) == CLEAN_CELLS
    assert list(mmdesk.read(workbook([["a"], [1], [2], [3]]))["a"]) == [1, 2, 3]
    with pytest.raises(mmdesk.InputError, match="spans 4 rows"):
        read_text(CLEAN + "西岭,2024-03-18,5\n", "utf-8")


def test_limits_are_checked_before_reading(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(3_000_000))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(mmdesk.InputError, match="unpacks to 3 MB"):
        mmdesk.read(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(mmdesk.InputError, match="Split it"):
        mmdesk.read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_a_saved_table_reads_back_and_its_text_stays_text(tmp_path, suffix):
    columns = {
        "=名称": ["=1+1", "+x", "-y", "@z", 'a,"b"\nc', "#N/A", "_x0041_"],
        "编号": ["990000202301050017", "007", None, "1", "2", "3", "4"],
        "值": [0.1 + 0.2, 1e-20, 880000011026618.0, None, -1, 0, 5e18],
        "日期": [datetime(2023, 1, day, 8, 30) for day in range(1, 8)],
    }
    path = export_table(tmp_path / f"a{suffix}", Table.of(columns), "表")

    assert cells(mmdesk.read(path)) == columns
    if suffix == ".csv":
        assert path.read_bytes().startswith('\ufeff"\t=名称",编号,值,日期\r\n"\t=1+1","\t990000202301050017"'.encode())
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}


def test_a_data_frame_is_read_like_a_file():
    columns = {2023: ["1", " 2 ", "NA"], "b": pd.array([1, None, 3], "Int64"), "c": pd.Categorical(["x", "y", None])}

    values = mmdesk.run("describe", pd.DataFrame(columns), columns=[2023, "b", "c"]).values

    assert (values["summary"]["2023"]["mean"], values["summary"]["b"]["mean"]) == (1.5, 2)
    assert values["frequencies"] == {"c": {"x": 1, "y": 1}}


def test_editing_a_data_frame_later_leaves_the_report_alone():
    frame = pd.DataFrame({"x": [1.0, 2.0], "name": ["a", "b"]})
    report = mmdesk.run("filter_rows", frame, formula="x > 0")

    frame.loc[0, ["x", "name"]] = [9.0, "z"]

    assert report.table.to_pandas().to_dict("list") == {"x": [1, 2], "name": ["a", "b"]}


@pytest.mark.parametrize("space", " \t\n\x85\xa0\u1680\u2003\u2028\u202f\u3000")
@pytest.mark.parametrize("word", ["a b", "北京"])
def test_white_space_is_trimmed_at_either_end_of_any_cell(space, word):
    for padded in (space + word, word + space):
        for position in range(3):
            texts = [word, None, word]
            texts[position] = padded

            assert read_values("x", texts).cells.drop_null().unique().to_pylist() == [word]


@pytest.mark.parametrize("rows", [3, 300_000])
def test_a_frame_that_was_read_can_be_edited(read_text, rows):
    frame = read_text("x,n,day\n" + "0.5,7,2024-03-15\n" * rows)

    frame.loc[0] = [1.5, 8, datetime(2020, 1, 1)]

    assert frame.iloc[0].tolist() == [1.5, 8, datetime(2020, 1, 1)]
