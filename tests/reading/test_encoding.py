import pytest
from reading.samples import refusal

from vcgibbs import InputError, read_groups


def test_an_encoding_is_obeyed_or_refused(saved):
    content = "g,y\nZürich,0\nZürich,1\nЖ,4\n"
    russian = saved(content.replace("ü", "u").encode("cp1251"))
    assert read_groups(russian, "g", "y", encoding="cp1251").labels == ["Zurich", "Ж"]
    mixed = content.encode() + "Zürich,5\n".encode("cp1252")
    for data, encoding, cause in [
        (mixed, "utf-8", "not text in utf-8: line 5 has the byte 0xfc"),
        (mixed, None, "partly UTF-8: line 5"),
        (content.encode("utf-8-sig"), "cp1252", "byte-order mark"),
        (content.encode("utf-16-le"), None, "give its encoding"),
        (mixed, "base64", "unknown encoding"),
        ("g,y\na\0".encode("utf-8-sig"), None, "null character"),
        (b"abc", "utf-16", "not text in utf-16"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_groups(saved(data), "g", "y", encoding=encoding)


@pytest.mark.parametrize("step", [2**20, 3])
def test_letters_and_lines_are_followed_across_steps(step, saved, monkeypatch):
    monkeypatch.setattr("vcgibbs.reading.encoding._STEP", step)
    content = "g,y\né€,1\né€,2\n\nb,4".encode()
    assert read_groups(saved(content), "g", "y").labels == ["é€", "b"]
    for ending in b"\xc3", b"a\xc3", b"aa\xc3":
        assert "line 5" in refusal(read_groups, saved(content + ending), "g", "y", encoding="UTF8")


@pytest.mark.parametrize(
    ("written", "given"), [("utf-8-sig", None), ("utf-32", None), ("utf-16", "UTF-16LE")]
)
def test_a_byte_order_mark_settles_the_encoding(written, given, saved):
    path = saved("g,y\né,1\né,2\nb,4\n".encode(written))
    assert read_groups(path, "g", "y", encoding=given).labels == ["é", "b"]
