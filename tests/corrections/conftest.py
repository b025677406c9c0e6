from xml.sax.saxutils import escape

import pytest

from shitlib.sample import wiki


class Dumps:
    """Writes small exports. A revision is its text, (text, comment), or XML that starts with `<text`."""

    def __init__(self, folder):
        self.folder = folder

    def page(self, title, *revisions, ns=0, first=1):
        elements = []
        for number, revision in enumerate(revisions, first):
            text, comment = revision if isinstance(revision, tuple) else (revision, "")
            content = text if text.startswith("<text") else f"<text>{escape(text)}</text>"
            elements.append(
                f"<revision><id>{number}</id><timestamp>{2000 + number}-01-01T00:00:00Z</timestamp>"
                f"<contributor><id>7</id></contributor><comment>{comment}</comment>{content}</revision>\n"
            )
        namespace = "" if ns is None else f"<ns>{ns}</ns>"
        return f"<page><title>{escape(title)}</title>{namespace}\n{''.join(elements)}</page>\n"

    def xml(self, *pages, schema="0.11", language="de"):
        return (
            f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/" xml:lang="{language}">\n'
            '<siteinfo><dbname>testwiki</dbname><namespaces><namespace key="100">Werkstatt</namespace>'
            f"</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>\n"
        ).encode()

    def write(self, *pages, name="dump.xml", **options):
        (self.folder / name).write_bytes(self.xml(*pages, **options))
        return self.folder / name


@pytest.fixture
def dumps(tmp_path):
    return Dumps(tmp_path)


@pytest.fixture(scope="session")
def wiki_parts(tmp_path_factory):
    return wiki.write(tmp_path_factory.mktemp("wiki"), pages=24, parts=4)
