"""A namespace loads a component's module when it is first used."""

import importlib
import pickle
import sys
from pathlib import Path

import pytest

NAMES = ["Cart", "CartController", "CartInput", "Raft", "RaftController", "Team"]


@pytest.fixture
def game(project):
    project.types('<Enum Name="Team"><Value Name="Red"/></Enum>')
    project.component("Cart", '<NetworkInput Type="Team" Name="Team"/>')
    project.component("Raft", '<ComponentRelation Constraint="Weak" Name="Cart"/>')
    return project.load()


def loaded(game):
    prefix = f"{game.__name__}."
    return {
        name.removeprefix(prefix) for name in sys.modules if name.startswith(prefix)
    }


def test_one_class_loads_one_module_even_if_it_has_relations(game):
    assert loaded(game) == set()
    assert game.Raft.definition.name == "Raft"
    assert loaded(game) == {"_raft"}


def test_dir_lists_every_name_and_loads_nothing(game):
    assert [name for name in dir(game) if name[0] != "_"] == NAMES
    assert loaded(game) == set()


def test_a_star_imports_every_name(game):
    scope = {}
    exec(f"from {game.__name__} import *", scope)
    assert sorted(scope.keys() - {"__builtins__"}) == NAMES


def test_a_missing_name_is_the_usual_error(game):
    with pytest.raises(AttributeError, match="has no attribute 'Kart'"):
        _ = game.Kart
    with pytest.raises(ImportError, match="cannot import name 'Kart'"):
        exec(f"from {game.__name__} import Kart", {})


def test_pickles_load_where_nothing_has_been_imported(game, project):
    data = pickle.dumps((game.Raft, game.CartInput(game.Team.RED)))
    for name in [name for name in sys.modules if name.startswith(project.package)]:
        del sys.modules[name]

    restored = pickle.loads(data)

    again = importlib.import_module(game.__name__)
    assert again is not game
    assert restored == (again.Raft, again.CartInput(again.Team.RED))


def test_an_attribute_error_in_a_module_is_not_taken_for_a_missing_name(game):
    with Path(game.__file__).with_name("_cart.py").open("a") as module:
        module.write("Team.GREEN\n")

    with pytest.raises(ImportError, match=r"_cart.*GREEN") as caught:
        exec(f"from {game.__name__} import Cart", {})

    assert isinstance(caught.value.__cause__, AttributeError)
