import pytest

from tools.api import listing, public, reader, type_hints
from tools.api.interfaces import interface_facts
from tools.api.listing import BrokenPromiseError, Fact
from tools.api.python_api import python_facts

LISTED = listing.read(listing.LISTING)


@pytest.fixture(scope="module")
def facts():
    return [*python_facts(), *interface_facts()]


def test_all_that_was_promised_still_holds(facts):
    assert LISTED, "the listing is missing: restore it from version control"
    listing.require_kept(LISTED, facts)


def test_all_that_is_public_is_listed(facts):
    new = "\n  ".join(listing.unlisted(LISTED, facts))
    assert not new, f"make these private, or run `make generate` to keep them:\n  {new}"


def test_no_two_facts_have_one_subject(facts):
    assert len({fact.subject for fact in facts}) == len(facts)


def test_the_types_that_users_meet_are_exported():
    exported = {f"{c.__module__}.{c.__qualname__}" for c in reader.public_classes()}
    met = {
        (f"{item.name}.{each.name}", cls.name)
        for module in public.MODULES
        for item in reader.exports(module).values()
        for each in (item, *item.members.values())
        for hint in (each.hint, *[p.annotation for p in each.parameters or ()])
        for cls in type_hints.classes(hint)
        if cls.path not in exported
    }
    # A Session gives a Cluster a Directory in place of a URL. A VectorView is used as
    # a list, and `configure` takes a subclass of the exported controller.
    unnamed = {"Directory", "VectorView"} | {n for _, n in met if "ControllerBase" in n}
    places = {place for place, name in met if name not in unnamed}
    assert places == {path.removesuffix("[i]") for path in public.REACHED}


def test_griffe_finds_every_base_class_that_python_does():
    # It passes over a base that it cannot resolve, whose members would go unlisted.
    for cls in reader.public_classes():
        bases = [b for b in cls.__mro__[1:] if b.__module__.startswith("autogen")]
        assert reader.source_of(cls).mro() == list(map(reader.source_of, bases)), cls


def test_plumbing_is_not_promised(facts):
    subjects = {fact.subject.removeprefix("autogen.") for fact in facts}
    rider = "components.mounting.RiderComponentController"
    assert f"{rider}.eject" in subjects
    assert not subjects & {f"{rider}.{name}" for name in ("ask", "handle_ask")}
    assert "runtime.Server.__init__" in subjects
    assert "runtime.Entity.__init__" not in subjects


WIDENINGS = [
    ("method (a)", "method (a, b=1)"),
    ("method (a)", "method (a, *, b=1)"),
    ("method (a)", "method (a=1)"),
    ("method (a)", "method (a, *more)"),
    ("method (a)", "method (a, **more)"),
    ("method (a, /)", "method (b)"),
    ("method (*, a)", "method (a)"),
    ("readable", "assignable"),
    ("one", "any number"),
    ("requires Name Type", "requires Name"),
    ("requires Name", "requires nothing"),
    ("at least 9", "at least 10"),
]
BREAKS = [
    *[(new, old) for old, new in WIDENINGS],
    ("method (a)", "method (b)"),
    ("method (a)", "method (a, b)"),
    ("method (a)", "method (a, *, b)"),
    ("method (a, b)", "method (b, a)"),
    ("method (a=1)", "method (b=1, a=1)"),
    ("method (a=1)", "method (a=2)"),
    ("method (a=None)", "method (a)"),
    ("method (*rest)", "method (a=1, *rest)"),
    ("class method (a)", "method (a)"),
    ("readable", "method ()"),
    ("enum member = 1", "enum member = 2"),
    ("event of 1 argument", "event of 2 arguments"),
    ("x, y", "x, y, z"),
    ("flag", "takes a value"),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "listing.txt"


@pytest.mark.parametrize(("old", "new"), WIDENINGS)
def test_a_line_may_widen(file, old, new):
    listing.update(file, [Fact("thing", old)])
    facts = [Fact("other"), Fact("thing", new)]
    assert listing.unlisted(listing.read(file), facts) == ["other", f"thing: {new}"]
    listing.update(file, facts)
    assert listing.read(file) == facts


@pytest.mark.parametrize(("old", "new"), [*BREAKS, ("class", None)])
def test_the_updater_lets_no_break_through(file, old, new):
    listing.update(file, [Fact("thing", old)])
    facts = [Fact("other"), *([Fact("thing", new)] if new else [])]
    with pytest.raises(BrokenPromiseError, match=r"every later release.*\n  thing"):
        listing.update(file, facts)
    assert listing.read(file) == [Fact("thing", old)]


def test_a_member_may_move_to_a_base_and_stays_promised(file):
    listing.update(file, [Fact("Server.tick", "readable")])
    moved = [
        Fact("Client.tick", "readable", is_implied=True),
        Fact("Server.tick", "readable", is_implied=True),
        Fact("World.tick", "readable"),
    ]
    listing.update(file, moved)
    assert [f.subject for f in listing.read(file)] == ["Server.tick", "World.tick"]
