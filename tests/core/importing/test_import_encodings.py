"""Text files that are not UTF-8."""

import pytest
from support.data import ballots

import relook


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Сегодня очень хорошая погода"),
        ("cp1250", "Każdy człowiek może się pomylić"),
        ("cp1254", "Bugün hava çok güzel dışarı çıkalım"),
        ("cp1252", "A café in São Paulo"),
        ("mac-roman", "I don’t think it’s fine"),
        ("cp1256", "الطقس جميل جدا في هذا اليوم"),
        ("cp932", "今日はいい天気ですね"),
    ],
)
def test_other_scripts(save, encoding, text):
    report = relook.import_data(save("x.csv", f"text,label\n{text},ok\n".encode(encoding)), "d")
    assert ballots() == [(text, "", "ok")] and f"the encoding is {encoding}" in str(report)


@pytest.mark.parametrize("name", ["x.csv", "x.jsonl"])
def test_a_named_encoding_outranks_the_guess(save, name):
    content = "text,label\nPeña,ok" if name == "x.csv" else '{"text": "Peña", "label": "ok"}'
    file = save(name, content.encode("cp850"))
    for encoding, message in {"ascii": "line . is not ascii", "hex": "no encoding 'hex'"}.items():
        with pytest.raises(relook.RelookError, match=message):
            relook.import_data(file, "d", encoding=encoding)
    relook.import_data(file, "d", encoding="cp850")
    assert ballots() == [("Peña", "", "ok")]


def test_an_unclear_encoding_is_asked_about(save):
    with pytest.raises(
        relook.RelookError, match=r"unclear.*'It is Nuńez.*'It is Nuñez.*--encoding"
    ):
        relook.import_data(save("x.csv", "text,label\nIt is Nuñez,ok\n".encode("cp1252")), "d")
