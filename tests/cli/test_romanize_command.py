import pytest
from typer.testing import CliRunner

from kwspot.cli.main import app
from kwspot.errors import KwspotError


def run(*arguments, text=""):
    result = CliRunner().invoke(app, ["romanize", *arguments], input=text, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_each_line_in_gives_one_line_out():
    text = "его\nWindows\n\nДобрый день!\nдом\t17\n"
    expected = "его\tyivo\nWindows\t\n\t\nДобрый день!\tdobriy dyen\nдом\tdom\n"
    assert run("--language", "ru", text=text) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "words.txt").write_bytes("null\r\nfür\r\n".encode(encoding))
    assert run(str(tmp_path / "words.txt"), "--language", "de") == "null\tnul\nfür\tfur\n"


def test_the_encoding_can_be_named():
    assert run("--language", "ru", "--encoding", "cp1251", text="да".encode("cp1251")) == "да\tda\n"


def test_an_unknown_language_is_refused():
    with pytest.raises(KwspotError, match="xx"):
        run("--language", "xx", text="word")
