import json
import os
import sys
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, UsageError
from steadyhand.toolkits.knowledge import Knowledge
from steadyhand.toolkits.knowledge.passages import Block, passages
from tests.cli.command import as_json, steadyhand
from tests.scripted import call

HANDBOOK = """---
title: Staff
---
# 员工手册

## 差旅
出差回来后十天内提交报
销单，住宿每晚不超过五百元。

```sh
# not a heading
```

## 假期
年假为十五天。办公室的猫每天喂两次。

Equipment
---------
Broken laptops are replaced by IT within three days.
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "handbook.md").write_text(HANDBOOK, encoding="utf-8")
    (folder / "notes.txt").write_text("周五提交报告。\nThe offsite is in May.\n", encoding="utf-8")
    return folder


@pytest.fixture
def knowledge(tmp_path, folder):
    knowledge = Knowledge(tmp_path / "knowledge.db")
    knowledge.add([folder])
    return knowledge


def write_pdf(path, *pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica")
    if password is not None:
        pdf.set_encryption(owner_password="owner", user_password=password)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, text=text)
    pdf.output(path)


def indexed(knowledge):
    return [os.path.split(row["file"])[1] for row in knowledge.documents()]


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("报销", "员工手册 > 差旅, lines 6-12"),
        ("请问出差住酒店一晚最多能报销多少钱？", "员工手册 > 差旅, lines 6-12"),
        ("猫", "员工手册 > 假期, lines 14-15"),
        ("猫吃什么", "员工手册 > 假期, lines 14-15"),
        ("Who is replacing my laptop?", "员工手册 > Equipment, lines 17-19"),
        ("Where is IT?", "员工手册 > Equipment, lines 17-19"),
        ("notes", "lines 1-2"),
    ],
)
def test_words_and_questions_find_their_place(knowledge, query, place):
    assert knowledge.search(query)[0]["place"] == place


def test_a_word_does_not_match_half_of_another(knowledge):
    assert len(knowledge.search("报销")) == 1
    assert knowledge.search("报纸") == knowledge.search("zebra") == knowledge.search(" ?") == []


def test_any_query_is_safe(knowledge):
    syntax = st.sampled_from(['"', "*", " NOT ", "NEAR(", "body:", "^", "-", "\0", "\ud800", "'"])

    @given(st.lists(syntax | st.text(max_size=5), max_size=8).map("".join))
    def check(text):
        assert any("offsite" in hit["text"] for hit in knowledge.search(f"{text} offsite", 20))

    check()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends(knowledge, folder, encoding, newline):
    (clean,) = knowledge.search("报销")
    (folder / "handbook.md").write_bytes(HANDBOOK.replace("\n", newline).encode(encoding))
    assert knowledge.add([folder]).updated == 1
    assert knowledge.search("报销") == [clean]


def test_a_pdf_is_cited_by_page(knowledge, folder):
    write_pdf(
        folder / "a.PDF", "Welcome.", "", "Parking permits are re-\nnewed yearly.", password=""
    )
    knowledge.add([folder])
    assert [hit["place"] for hit in knowledge.search("renew")] == ["page 3"]


def test_word_headings_tables_and_tracked_changes(knowledge, folder):
    document = docx.Document()
    document.add_heading("价格", 1)
    changed = document.add_paragraph("Delivery takes ")._p
    changed.append(
        parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>ages</w:delText></w:r></w:del>")
    )
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>a fortnight</w:t></w:r></w:ins>"))
    document.add_heading("配件", 2)
    table = document.add_table(0, 2)
    for row in [("名称", "单价"), *[("螺丝", "1")] * 100, ("键盘", "199")]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(folder / "prices.docx")
    knowledge.add([folder])
    (delivery,), (row,) = knowledge.search("fortnight"), knowledge.search("键盘")
    assert delivery["text"] == "价格\nDelivery takes a fortnight"
    assert row["place"].startswith("价格 > 配件, paragraphs")
    assert row["text"].startswith("名称 | 单价\n") and row["text"].endswith("键盘 | 199")


def test_word_text_boxes_form_fields_and_footnotes(knowledge, folder):
    def paragraph(text, inner=""):
        return f"<w:p><w:r><w:t>{text}</w:t>{inner}</w:r></w:p>"

    box = f"<w:txbxContent>{paragraph('boxed')}</w:txbxContent>"
    drawn = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = f"<w:sdt><w:sdtContent>{paragraph('zebra', drawn)}</w:sdtContent></w:sdt>"
    with zipfile.ZipFile(folder / "form.docx", "w") as archive:
        for name, xml in (("document", body), ("footnotes", paragraph("noted"))):
            root = f"<w:{name} {nsdecls('w')} xmlns:mc='mc'>{xml}</w:{name}>"
            archive.writestr(f"word/{name}.xml", root)
    knowledge.add([folder])
    assert knowledge.search("zebra")[0]["text"] == "zebra\nboxed\nnoted"


def test_bad_files_are_named_and_the_rest_go_on(knowledge, folder):
    write_pdf(folder / "locked.pdf", "Text", password="secret")
    write_pdf(folder / "scan.pdf", "")
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7 and no more")
    (folder / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (folder / "cut.docx").write_bytes(b"PK")
    with zipfile.ZipFile(folder / "deep.docx", "w") as archive:
        archive.writestr("word/document.xml", "<a>" * 5000 + "</a>" * 5000)
    (folder / "image.txt").write_bytes(bytes(range(256)) * 4)
    (folder / "empty.md").touch()
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(21 << 20)
    (folder / "z.md").write_text("Fine, \x1b[32mgreen\0.")
    report = knowledge.add([folder])
    reasons = {path.name: why for path, why in report.skipped.items()}
    expected = {"locked": "encrypted", "scan": "OCR", "cut": "damaged", "deep": "damaged"}
    expected |= {"image": "not hold text", "empty": "empty", "huge": "20 MB"}
    assert len(reasons) == 9 and report.added == 1
    assert knowledge.search("green")[0]["text"] == "Fine, green."
    assert all(expected[name.split(".")[0]] in why for name, why in reasons.items())


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in a name")
def test_what_is_left_out(knowledge, folder, tmp_path):
    (folder / ".git").mkdir()
    for name in (".git/a.md", ".env", "~$open.docx", "photo.jpg", "../outside.md", "odd\udcff.md"):
        (folder / name).write_text("zebra")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    report = knowledge.add([folder, folder / ".env"])
    assert {path.name for path in report.skipped} == {"link.md", "loop", "pipe.txt", ".env"}
    assert "passwords" in report.skipped[folder / ".env"]
    assert [hit["file"][-7:] for hit in knowledge.search("zebra")] == ["odd?.md"]


def test_keys_are_not_indexed(knowledge, folder):
    key = f"-----BEGIN PRIVATE KEY-----\n{'zebra' * 10}"
    write_pdf(folder / "server.pdf", key)
    (folder / "notes.txt").write_text(key)
    (folder / "id_rsa.txt").write_text("zebra")
    report = knowledge.add([folder])
    assert ["passwords" in why for why in report.skipped.values()] == [True] * 3
    assert indexed(knowledge) == ["handbook.md"]


def test_changes_are_taken_in_and_other_folders_stay(knowledge, folder, tmp_path):
    (tmp_path / "docs2").mkdir()
    (tmp_path / "docs2" / "other.md").write_text("Elsewhere.")
    assert knowledge.add([folder, tmp_path / "docs2"]).unchanged == 2
    (folder / "notes.txt").write_text("The retreat is in June.")
    (folder / "handbook.md").unlink()
    assert "changed" in knowledge.search("offsite")[0]["note"]
    report = knowledge.add([folder])
    assert (report.added, report.updated, report.dropped) == (0, 1, 1)
    assert knowledge.search("offsite 报销") == [] and "note" not in knowledge.search("retreat")[0]
    with pytest.raises(UsageError, match="nothing was removed"):
        knowledge.remove([folder, tmp_path / "typo"])
    assert knowledge.remove([folder]) == 1
    assert indexed(knowledge) == ["other.md"] and (folder / "notes.txt").exists()


def test_an_interrupted_run_keeps_what_it_did(folder, tmp_path):
    def interrupted(files):
        yield files[0]
        raise KeyboardInterrupt

    knowledge = Knowledge(tmp_path / "new.db")
    with pytest.raises(KeyboardInterrupt):
        knowledge.add([folder], progress=interrupted)
    report = knowledge.add([folder])
    assert (report.unchanged, report.added) == (1, 1)


@given(st.lists(st.tuples(st.text("ab 。报\n", max_size=9), st.integers(0, 300)), max_size=6))
def test_passages_are_short_and_lose_nothing(repeats):
    lines = [text * times for text, times in repeats]
    cut = list(passages([Block(line, n) for n, line in enumerate(lines)], "line"))
    assert all(0 < len(each.text.encode()) <= 900 for each in cut)
    assert "".join("".join(each.text for each in cut).split()) == "".join("".join(lines).split())


def test_the_model_gets_cited_passages_of_its_own_user(knowledge, server):
    agent = Agent(server.model(), [knowledge])
    server.play([call("search_documents", query="年假有几天")], then="好的。")
    best = agent.run_sync("年假有几天？").calls[0].result[0]
    assert best["file"].endswith("handbook.md") and "十五天" in best["text"]
    assert "假期, 第 14-15 行" in server.results[0]
    assert "cite the file and place" in json.dumps(server.requests[0]["tools"])
    server.play([call("search_documents", query="年假")], then="Sorry.")
    agent.run_sync("Leave?", user="someone else")
    assert "No documents are indexed" in server.results[0]


def test_the_commands(folder):
    (folder / "cut.pdf").write_text("no")
    (folder / "escape.txt").write_text("zebra \x1b[2J")
    added = steadyhand("knowledge", "add", folder)
    assert "3 added" in added.stdout and "cut.pdf: It is damaged" in added.stderr
    found = steadyhand("knowledge", "search", "报销", "zebra").stdout
    assert "handbook.md · 员工手册 > 差旅" in found and "zebra \\u001b" in found
    assert "no file or folder" in steadyhand("knowledge", "add", folder / "typo", status=1).stderr
    steadyhand("knowledge", "remove", folder / "notes.txt", folder / "escape.txt")
    assert as_json("knowledge", "list") == [{"file": str(folder / "handbook.md"), "passages": 5}]
