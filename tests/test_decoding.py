import pytest

from shitlib import web
from shitlib.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["User-agent: *", "Größe – 5 €", ""])
def test_files_and_replies_read_alike(text, encoding):
    content = text.encode(encoding)
    assert decode(content) == web.Response("http://localhost/", 200, {}, content).text == text
