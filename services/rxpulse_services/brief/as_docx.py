"""A brief as a Word document. It uses Word's own styles, so that it can be restyled or edited."""

from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from rxpulse_services.brief.document import (
    TEXT_WIDTH,
    Bar,
    Block,
    Chart,
    Document,
    Heading,
    Headlines,
    Note,
    Quote,
    Table,
    plain,
)
from rxpulse_services.brief.pictures import COLOURS, MARKERS, bar_picture, chart_picture
from rxpulse_services.db.tables.base import now

_INK, _MUTED, _ACCENT = "17212E", "556375", "1D63AB"
_A4 = 21.0, 29.7
_LONGEST_PROPERTY = 255
# Size, colour, and the space before and after, in points.
_STYLES = {
    "Normal": (10, _INK, 0, 4),
    "Title": (19, _INK, 0, 6),
    "Subtitle": (10, _MUTED, 0, 2),
    "Heading 1": (12.5, _ACCENT, 10, 3),
    "List Bullet": (10, _INK, 0, 3),
    "Quote": (10, _INK, 0, 4),
    "Caption": (8.5, _INK, 0, 2),
    "Body Text 2": (8.5, _INK, 1, 1),
    "Body Text 3": (8.5, _MUTED, 0, 3),
    "Footer": (8, _MUTED, 0, 0),
}
_CELL, _NOTE = "Body Text 2", "Body Text 3"
_RULES = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="DDE3EA"/>' for side in ("bottom", "insideH"))
_MARGINS = '<w:left w:w="0" w:type="dxa"/><w:right w:w="60" w:type="dxa"/>'


def as_docx(document: Document) -> bytes:
    file = docx.Document()
    _set_up(file, document)
    file.add_paragraph(plain(document.title), "Title")
    for line in document.subtitles:
        file.add_paragraph(plain(line), "Subtitle")
    for block in document.blocks:
        _add(file, block)
    file.save(content := BytesIO())
    return content.getvalue()


def _set_up(file: WordFile, document: Document) -> None:
    about = file.core_properties
    about.title = plain(document.title)[:_LONGEST_PROPERTY]
    about.author, about.comments = "RxPulse", ""
    about.created = about.modified = now()
    page = file.sections[0]
    page.page_width, page.page_height = map(Cm, _A4)
    page.left_margin = page.right_margin = Cm((_A4[0] - TEXT_WIDTH) / 2)
    page.top_margin, page.bottom_margin, page.footer_distance = Cm(1.6), Cm(1.8), Cm(0.9)
    for name, (size, colour, before, after) in _STYLES.items():
        style = file.styles[name]
        for unwanted in style.element.xpath(".//w:contextualSpacing | .//w:rPr/w:spacing | .//w:tabs"):
            unwanted.getparent().remove(unwanted)
        style.font.name, style.font.size, style.font.italic = "Calibri", Pt(size), False
        style.font.color.rgb = RGBColor.from_string(colour)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    file.styles["Quote"].paragraph_format.left_indent = Cm(0.4)
    footer = page.footer.paragraphs[0]
    footer.text = f"{document.notice} Page "
    footer._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    )


def _add(file: WordFile, block: Block) -> None:
    match block:
        case Heading(text):
            file.add_heading(plain(text))
        case Headlines(items):
            for item in items:
                _led(file.add_paragraph(style="List Bullet"), item.lead, item.text)
        case Note(text, lead):
            _led(file.add_paragraph(style=_NOTE), lead, text)
        case Quote(text, source):
            font = file.add_paragraph(f"“{plain(text)}” ", "Quote").add_run(plain(source)).font
            font.size, font.color.rgb = Pt(8.5), RGBColor.from_string(_MUTED)
        case Chart():
            _add_chart(file, block)
        case Table():
            _add_table(file, block)


def _led(paragraph: Paragraph, lead: str, text: str) -> None:
    if lead:
        paragraph.add_run(f"{plain(lead)}. ").bold = True
    paragraph.add_run(plain(text))


def _add_chart(file: WordFile, chart: Chart) -> None:
    caption = file.add_paragraph(plain(chart.title), "Caption")
    caption.paragraph_format.keep_with_next = True
    for series, colour, marker in zip(
        chart.series if chart.series[1:] else (), COLOURS, MARKERS, strict=False
    ):
        caption.add_run(f"    {marker} ").font.color.rgb = RGBColor.from_string(colour[1:])
        caption.add_run(plain(series.name)).bold = False
    _add_picture(file.add_paragraph(), chart_picture(chart), TEXT_WIDTH, chart.title)


def _add_picture(paragraph: Paragraph, png: bytes, width: float, description: str) -> None:
    inline = paragraph.add_run().add_picture(BytesIO(png), Cm(width))._inline
    inline.docPr.set("descr", plain(description))
    inline.attrib.update({"distL": "0", "distR": "0"})  # else LibreOffice adds margins


def _add_table(file: WordFile, table: Table) -> None:
    grid = file.add_table(0, len(table.headings))
    grid.autofit = False
    # The schema fixes the order of a table's properties.
    [layout] = grid._tbl.tblPr.xpath("w:tblLayout")
    layout.addprevious(parse_xml(f"<w:tblBorders {nsdecls('w')}>{_RULES}</w:tblBorders>"))
    layout.addnext(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{_MARGINS}</w:tblCellMar>"))
    for column, width in zip(grid.columns, table.widths, strict=True):
        column.width = Cm(width)
    style = file.styles[_CELL].style_id
    for number, row in enumerate([table.headings, *table.rows]):
        for cell, content in zip(grid.add_row().cells, row, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by name, each cell would search all the styles
            paragraph.paragraph_format.keep_with_next = number < len(table.rows)
            if isinstance(content, Bar):
                _add_picture(paragraph, bar_picture(content), content.width, "")
            text = f"  {content.text}" if isinstance(content, Bar) else plain(content)
            paragraph.add_run(text).bold = not number
    gap = file.add_paragraph().paragraph_format  # without one, Word joins two tables
    gap.line_spacing, gap.space_after = Pt(7), Pt(0)
