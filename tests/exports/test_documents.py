import getpass
import io
import os
import shutil
import socket
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest
from lxml import etree, html
from PIL import Image

import mmdesk
from mmdesk.charts.typeset import typeset
from mmdesk.exports import snippets
from mmdesk.exports.chart_data import chart_tables
from mmdesk.exports.documents import export_chart, export_pages
from mmdesk.exports.equation_layout import equation_lines
from mmdesk.exports.settings import Settings
from mmdesk.exports.table_layout import lay_out
from mmdesk.project.pages import Page
from mmdesk.report import Cells, ChartEdits, Formula, Style, TableBlock, latex
from tests.support.catalog import every_method, example_report

NASTY = "a_b%$x$<b>&=1"
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}


def word_part(path, name="word/document.xml"):
    with zipfile.ZipFile(path) as archive:
        return etree.fromstring(archive.read(name))


def find(element, path):
    return element.xpath(path, namespaces=NAMESPACES)


def of_type(report, kind):
    return [block for block in report.blocks if isinstance(block, kind)]


@pytest.fixture(scope="module")
def nasty_report():
    table = {
        NASTY: [1, 5, 3, 4],
        "=1+1": [2, 1, 4, 9],
        "成本\\{~^#}": [7, 3, 1, 2],
        "name": ["=A1", "_x", "[b]", "\x07"],
    }
    return mmdesk.run("topsis", table, columns=list(table)[:3], label="name")


@every_method
def test_every_example_exports_to_every_format(method, tmp_path):
    report = example_report(method.id, "zh")
    # One chart is enough for each document, since the battery draws them all.
    later_charts = [chart.id for chart in report.charts[1:]]
    page = Page(report.title, [block for block in report.blocks if block.id not in later_charts], report.warnings)
    settings = Settings(Style("zh"), dpi=60)

    word = word_part(export_pages(tmp_path / "a.docx", [page], settings))
    source = export_pages(tmp_path / "a.tex", [page], settings).read_text("utf-8")

    assert len(find(word, "//m:oMathPara")) == sum(len(equation_lines(formula)) for formula in of_type(report, Formula))
    assert len(find(word, "//w:drawing")) == source.count(r"\includegraphics") == len(page.charts)
    assert len(list(tmp_path.glob("a-figures/*.pdf"))) == len(page.charts)
    if tables := of_type(report, TableBlock):
        assert len(openpyxl.load_workbook(export_pages(tmp_path / "a.xlsx", [page], settings)).sheetnames) == len(
            tables
        )
    for data in (table for chart in report.charts for table in chart_tables(chart)):
        assert {len(cells.values) for cells in data.columns} == {data.row_count}


def test_word_has_three_line_tables_and_numbered_captions(tmp_path):
    path = mmdesk.export(example_report("entropy_weight"), tmp_path / "论文 1.docx", language="zh")
    body, styles = word_part(path), word_part(path, "word/styles.xml")

    (style,) = find(styles, "//w:style[@w:styleId='ThreeLineTable']")
    assert [etree.QName(rule).localname for rule in find(style, "w:tblPr/w:tblBorders/*")] == ["top", "bottom"]
    assert len(find(body, "//w:tbl[w:tblPr/w:tblStyle]/w:tr[1]/w:trPr/w:tblHeader")) == 2
    above_tables = find(body, "//w:tbl[w:tblPr/w:tblStyle]/preceding-sibling::*[1]//w:instrText/text()")
    below_pictures = find(body, "//w:p[.//w:drawing]/following-sibling::*[1]//w:instrText/text()")
    assert (above_tables, below_pictures) == ([r" SEQ 表 \* ARABIC "] * 2, [r" SEQ 图 \* ARABIC "] * 2)
    assert find(styles, "//w:style[@w:styleId='Normal']//w:rFonts/@w:eastAsia") == ["宋体"]
    assert docx.Document(path).inline_shapes[0].width.cm == pytest.approx(15)


def test_the_mcm_preset_has_the_team_header_and_no_small_type(tmp_path):
    document = docx.Document(mmdesk.export(example_report("entropy_weight"), tmp_path / "a.docx", preset="mcm"))

    assert document.sections[0].header.paragraphs[0].text.startswith("Team #")
    assert {document.styles[name].font.size.pt for name in ("Normal", "Caption", "TableText", "Note")} == {12}


def test_names_come_out_as_typed(nasty_report, tmp_path):
    cells = find(word_part(mmdesk.export(nasty_report, tmp_path / "a.docx")), "//w:tc//w:t/text()")
    source = mmdesk.export(nasty_report, tmp_path / "a.tex").read_text("utf-8")
    book = openpyxl.load_workbook(mmdesk.export(nasty_report, tmp_path / "a.xlsx"))
    _, markup = snippets.table_for_word(of_type(nasty_report, TableBlock)[0], Style(), 3)

    assert NASTY in cells
    assert r"a\_b\%\$x\$\textless{}b\textgreater{}\&=1" in source
    assert [(cell.value, cell.data_type) for cell in book.worksheets[0]["A"][1:3]] == [(NASTY, "s"), ("=1+1", "s")]
    assert NASTY in html.fromstring(markup).xpath("//td//text()")


def test_names_inside_formulas_come_out_as_typed(tmp_path):
    name = NASTY + " 成本{~^#}"
    formula = Formula("f", "f", [latex.text(name)])
    word = word_part(export_pages(tmp_path / "a.docx", [Page("t", [formula])], Settings(Style())))

    assert "".join(find(word, "//m:t/text()")) == name
    assert typeset(formula.lines[0]).any()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="TeX Live is not installed")
def test_latex_compiles_with_every_character(nasty_report, tmp_path):
    path = mmdesk.export(nasty_report, tmp_path / "论文 1.tex", language="zh")

    subprocess.run(["xelatex", "-halt-on-error", "-no-pdf", path.name], cwd=tmp_path, capture_output=True, check=True)

    assert "Missing character" not in path.with_suffix(".log").read_text("utf-8", "replace")


def test_no_export_names_the_user_or_the_machine(tmp_path):
    for name in ("a.docx", "a.xlsx", "a.tex", "pictures"):
        mmdesk.export(example_report("entropy_weight"), tmp_path / name)
    export_chart(tmp_path / "a.svg", example_report("entropy_weight").charts[0], ChartEdits(), Settings(Style()))
    secrets = [str(tmp_path), str(Path.cwd()), f">{getpass.getuser()}<", f">{socket.gethostname()}<"]

    for path in filter(Path.is_file, tmp_path.rglob("*")):
        contents = [path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents = list(map(archive.read, archive.namelist()))
        assert not [secret for secret in secrets for content in contents if secret.encode() in content], path
    assert docx.Document(tmp_path / "a.docx").core_properties.author == ""
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert b"openpyxl" not in archive.read("docProps/core.xml")


def test_excel_keeps_every_digit(tmp_path):
    numbers = [0.1 + 0.2, 1 / 3, 1e-300, 880000011026618.0]
    page = Page("t", [TableBlock("t", "a/b", [Cells("x", numbers), Cells("share", numbers, "percent")])])
    path = export_pages(tmp_path / "a.xlsx", [page], Settings(Style()))

    sheet = openpyxl.load_workbook(path)["a_b"]
    assert list(sheet.values)[1:] == list(zip(numbers, numbers, strict=True))
    assert sheet["B3"].number_format == "0.00%"


@pytest.mark.parametrize(("language", "footnote"), [("en", "Note: p < 0.05"), ("zh", "注：p < 0.05")])
def test_a_note_stands_under_its_table_in_excel_and_is_no_data_when_reopened(language, footnote, tmp_path):
    page = Page("t", [TableBlock("t", "t", [Cells("x", [1, 2]), Cells("y", [3, 4])], "p < 0.05")])
    path = export_pages(tmp_path / "a.xlsx", [page], Settings(Style(language)))

    assert openpyxl.load_workbook(path)["t"]["A5"].value == footnote
    assert mmdesk.read(path).to_dict("list") == {"x": [1, 2], "y": [3, 4]}


@pytest.mark.parametrize(("suffix", "dpi"), [(".png", 300), (".tiff", 600)])
def test_a_picture_has_the_chosen_size_and_resolution(suffix, dpi, tmp_path):
    chart, edits = example_report("topsis").charts[0], ChartEdits(width_cm=7.62, height_cm=5.08)

    with Image.open(export_chart(tmp_path / f"a{suffix}", chart, edits, Settings(Style(), dpi=dpi))) as picture:
        assert picture.size == (3 * dpi, 2 * dpi)
        assert list(map(float, picture.info["dpi"])) == pytest.approx([dpi, dpi], abs=0.1)


def test_vector_pictures_have_the_chosen_size(tmp_path):
    chart, edits = example_report("topsis", "zh").charts[0], ChartEdits(width_cm=7.62, height_cm=5.08)
    svg, pdf = (export_chart(tmp_path / name, chart, edits, Settings(Style("zh"))) for name in ("a.svg", "a.pdf"))

    assert b'width="216pt" height="144pt"' in svg.read_bytes()
    assert b"/MediaBox [ 0 0 216 144 ]" in pdf.read_bytes()


def test_the_gray_theme_has_no_color():
    for chart in example_report("kmeans").charts:
        pixels = np.array(Image.open(io.BytesIO(snippets.chart_picture(chart, ChartEdits(), Style(theme="gray")))))
        assert np.ptp(pixels[..., :3], axis=2).max() <= 1


def test_a_long_ranking_is_folded_and_a_wide_table_is_split():
    names = Cells("Supplier", [f"S{i:03}" for i in range(50)])
    long = TableBlock("a", "a", [names, *[Cells("Score", np.linspace(0, 1, 50))] * 3])
    wide = TableBlock("b", "b", [Cells("Row", ["x"]), *(Cells(f"W{i:02}", [i + 0.5]) for i in range(30))])

    (folded,) = lay_out(long, Style(), 16, 10.5)
    parts = lay_out(wide, Style(), 16, 10.5)

    assert (len(folded.rows), folded.rows[0][0], folded.rows[0][4]) == (25, "S000", "S025")
    assert len(parts) > 1 and {part.headers[0] for part in parts} == {"Row"}
    assert [header for part in parts for header in part.headers[1:]] == [f"W{i:02}" for i in range(30)]


def test_each_part_of_a_split_table_names_its_rows_and_stars_stay_with_p():
    figures = [Cells(f"W{i}", [1000.5, 2000.5]) for i in range(12)]
    starred = [cells for each in figures for cells in (each, Cells("", ["***", "*"]))]
    table = TableBlock("t", "t", [Cells("Rank", [1, 2]), Cells("Model", ["Forest", "Tree"]), *starred])

    parts = lay_out(table, Style(), 16, 12)

    assert len(parts) > 1
    assert {(*part.headers[:2], part.headers[-1]) for part in parts} == {("Rank", "Model", "")}


def test_text_wraps_before_a_table_is_split_and_decimal_points_line_up():
    names = Cells("Model", ["Negative binomial regression", "Poisson regression"])
    table = TableBlock("t", "t", [names, *(Cells(f"W{i}", [-223.5718, 4.7662]) for i in range(6))])

    (whole,) = lay_out(table, Style(), 16, 12)

    assert [shape.alignment for shape in whole.shapes] == ["center"] + ["right"] * 6
    assert sum(shape.width for shape in whole.shapes) == pytest.approx(16 / 2.54 * 72)


def test_a_long_equation_is_broken_between_terms_and_numbered_once(tmp_path):
    terms = [rf"+ 1.2345\,\left(x_{{{i}}} - 3\right)" for i in range(14)]
    formula = Formula("f", "f", ["y = 1 " + " ".join(terms[:12]), " ".join(terms[12:]), r"- 3 \le x"])
    *long, other = equation_lines(formula)
    word = word_part(export_pages(tmp_path / "a.docx", [Page("t", [formula])], Settings(Style())))

    assert " ".join(line.source for line in long) == "y = 1 " + " ".join(terms)
    assert len(long) > 2 and all(line.source.endswith(r"\right)") for line in long)
    assert other.source == r"- 3 \le x"
    assert len(find(word, "//w:instrText")) == 2


def test_a_system_taller_than_a_page_takes_several_braces():
    lines = equation_lines(Formula("f", "f", [f"x_{{{i}}} = 0" for i in range(50)], brace=""))

    assert [(line.source.count("= 0"), line.is_numbered) for line in lines] == [(20, False), (20, False), (10, True)]


def test_an_out_of_date_result_says_so_in_every_format(tmp_path):
    page = replace(Page.of(example_report("entropy_weight")), is_out_of_date=True)
    word, tex, excel, folder = (
        export_pages(tmp_path / name, [page], Settings(Style(), dpi=50)) for name in ("a.docx", "a.tex", "a.xlsx", "p")
    )

    assert docx.Document(word).paragraphs[1].text.startswith("Out of date")
    assert "Out of date" in tex.read_text("utf-8")
    assert openpyxl.load_workbook(excel).worksheets[0]["A1"].value.startswith("Out of date")
    assert {"out of date" in path.name for path in folder.iterdir()} == {True}


def test_a_target_that_is_open_in_word_is_named_and_left_whole(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "The process cannot access the file")

    (tmp_path / "a.xlsx").write_text("earlier")
    monkeypatch.setattr(os, "replace", locked)

    with pytest.raises(mmdesk.InputError, match=r"a\.xlsx.*open in Word"):
        mmdesk.export(example_report("topsis"), tmp_path / "a.xlsx")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.xlsx", "earlier")]
