import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilesat import InputError
from tilesat.files import decode, read_text, replacing

TEXT = "#.█\n###\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_encodings_and_line_ends(encoding, newline):
    assert decode(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_its_byte_order_mark(tmp_path, encoding):
    assert decode(("\ufeff" + TEXT).encode(encoding)) == TEXT
    (tmp_path / "board").write_bytes(TEXT.encode(encoding))
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark: save it as UTF-8"):
        read_text(tmp_path / "board")


def test_windows_code_page():
    assert decode("Pièces\n#·#\x1a".encode("cp1252")) == "Pièces\n#·#"


def test_the_content_and_not_the_name_says_how_a_file_is_compressed(tmp_path):
    for name, pack in ("plain.gz", bytes), ("other.gz", lzma.compress):
        (tmp_path / name).write_bytes(pack(TEXT.encode()))
        assert read_text(tmp_path / name) == TEXT


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_archives_are_unpacked_and_damage_is_named(tmp_path, pack):
    path, data = tmp_path / "board", pack(TEXT.encode())
    path.write_bytes(data)
    assert read_text(path) == TEXT
    path.write_bytes(data[:-9])
    with pytest.raises(InputError, match="cannot unpack"):
        read_text(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_size_limit_holds_for_files_archives_and_pipes(tmp_path, monkeypatch, pack):
    monkeypatch.setenv("TILESAT_MAX_FILE_BYTES", "1000")
    data = pack(b"#" * 1001)
    (tmp_path / "big").write_bytes(data)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    for source in (tmp_path / "big", "-"):
        with pytest.raises(InputError, match="TILESAT_MAX_FILE_BYTES"):
            read_text(source)


def test_what_is_no_text_file(tmp_path):
    (tmp_path / "photo").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0")
    causes = {"photo": "not a text file", "absent": "No such file", ".": "directory", "a\0": "null"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"]), st.binary())
def test_any_bytes_give_clean_text_or_an_input_error(tmp_path_factory, mark, data):
    (path := tmp_path_factory.getbasetemp() / "file").write_bytes(mark + data)
    try:
        text = read_text(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert "\r" not in text and "\0" not in text


def test_an_empty_file_is_read_in_silence(tmp_path, caplog):
    (path := tmp_path / "empty").touch()
    assert read_text(path) == "" and not caplog.records


def test_a_draft_is_named_after_its_file_so_that_one_left_by_a_kill_can_be_found(tmp_path):
    target = tmp_path / ("é" * 100 + ".npz")
    with replacing(target):
        [draft] = tmp_path.iterdir()
    assert draft.name.startswith(f".{target.name}.")
