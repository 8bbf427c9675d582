from tests.compiler.support import INITS, add_inits


def test_inits_have_their_values(project):
    add_inits(project)
    game = project.load()
    assert [a.init for a in game.Inits.definition.archetypes] == [i[2] for i in INITS]
    assert (game.MAX_HITS, game.Hit().team, game.Hit(replace_=3).replace_) == (2, 5, 3)
    assert [member.value for member in game.Wide] == [-4, -3]
    assert game.Huge.TOP == 2**64 - 1
