from tools.api import public, reader, reference


def test_the_pages_are_current():
    written = {p.name: p.read_text("utf-8") for p in reference.FOLDER.glob("*.md")}
    assert written == reference.pages(), "run `make generate`"


def test_every_exported_name_has_a_docstring():
    assert not [
        f"{module}.{name}"
        for module in public.MODULES
        for name, item in reader.exports(module).items()
        if not item.doc
    ]
