import pytest

from autogen.components.swimming import (
    CharacterComponent,
    GerstnerWave,
    SwimControl,
    SwimmingComponent,
    SwimmingComponentController,
    SwimState,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
)
from autogen.components.swimming import SwimEffect as Effect
from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Prefab, RoleError
from tests.components.swimming.helpers import (
    BAD_LINK,
    PLAYER,
    SOURCES,
    STATUE,
    add_beach,
    add_player,
    character,
    place,
    record_effects,
    session_of,
    spawn_at,
    swimmer,
    teleport,
)

UNDER = SwimState.SWIMMING | SwimState.SUBMERGED
DROWNED = UNDER | SwimState.DROWNING | SwimState.DROWNED
GOING_UNDER = [Effect.ENTERED_WATER, Effect.STARTED_SWIMMING, Effect.SUBMERGED]
DROWNING = [Effect.STARTED_DROWNING, Effect.DROWNED, Effect.STARTED_RAGDOLL]
REVIVAL = [Effect.REVIVED, Effect.STOPPED_DROWNING]
COMING_OUT = [Effect.SURFACED, Effect.STOPPED_SWIMMING, Effect.LEFT_WATER]
DEEP, LAND = (60, 0, -9), (-8, 0, 2)


def test_exactly_four_properties_replicate():
    names = [each.name for each in SwimmingComponent.definition.properties]
    assert names == ["state_tags", "control_tags", "breath", "drown_counter"]


@pytest.mark.parametrize("seed", range(4))
def test_every_peer_sees_the_whole_story_once_and_in_order(seed):
    with session_of(**BAD_LINK, seed=seed) as session:
        server, owner, spectator = session.server, session.connect(), session.connect()
        stories = [record_effects(world) for world in (server, owner, spectator)]
        add_beach(server, SOURCES["spectral"])
        entity, mine = add_player(session, owner, (-2, 0, 0.5))

        def reach(state):
            copies = [world.entities for world in (server, owner, spectator)]
            session.run_until(
                lambda: all(
                    entity.id in each and swimmer(each[entity.id]).state_tags == state
                    for each in copies
                ),
                seconds=20,
            )

        reach(SwimState.DRY)
        character(mine).steer(forward=1)
        session.run_until(lambda: place(mine).x > 1.5)
        character(mine).steer()
        # The owner has predicted its way into the water, and must now do that again.
        teleport(entity, place(entity)._replace(y=1))
        session.run_until(lambda: owner.corrections)
        reach(SwimState.WADING)
        character(mine).steer(forward=1)
        reach(SwimState.SWIMMING)
        session.run_until(lambda: place(mine).x > 30, seconds=20)
        character(mine).steer(up=-1)
        reach(UNDER)
        reach(UNDER | SwimState.DROWNING)
        reach(DROWNED)
        swimmer(entity).controller.revive()
        teleport(entity, LAND)
        reach(SwimState.DRY)
        session.run(1)
        story = [*GOING_UNDER, *DROWNING, *REVIVAL, *COMING_OUT, Effect.STOPPED_RAGDOLL]
        assert stories == [story] * 3


def test_a_peer_walks_through_the_steps_that_it_missed():
    with session_of(latency=0.05) as session:
        client = session.connect()
        story = record_effects(client)
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, LAND)
        session.run(0.5)
        session.link(client).partitioned = True
        teleport(entity, DEEP)
        session.run_until(lambda: swimmer(entity).state_tags == DROWNED)
        assert story == []
        session.link(client).partitioned = False
        session.run(1)
        assert story == GOING_UNDER + DROWNING


def test_late_joiners_compare_with_dry_and_see_no_phantom_revival():
    with session_of(**BAD_LINK, seed=3) as session:
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, DEEP)
        session.run_until(lambda: swimmer(entity).state_tags == DROWNED)
        early = record_effects(session.connect(wait=False))
        session.run(2)
        assert early == GOING_UNDER + DROWNING
        swimmer(entity).controller.revive()
        teleport(entity, (60, 0, -1.3))
        late = record_effects(session.connect(wait=False))
        session.run(2)
        assert early.count(Effect.REVIVED) == 1
        assert late == [Effect.ENTERED_WATER, Effect.STARTED_SWIMMING]


@pytest.mark.parametrize("seed", range(6))
def test_a_revival_keeps_its_place_whichever_of_tags_and_rpc_comes_first(seed):
    with session_of(latency=0.05, loss=0.4, seed=seed) as session:
        story = record_effects(session.connect())
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, DEEP)
        session.run_until(lambda: Effect.DROWNED in story)
        swimmer(entity).controller.revive()
        teleport(entity, LAND)
        session.run(3)
        assert story[6:] == [*REVIVAL, *COMING_OUT, Effect.STOPPED_RAGDOLL]


def test_a_drowning_that_is_revived_at_once_still_reaches_clients():
    with session_of() as session:
        story = record_effects(session.connect())
        add_beach(session.server)
        swimming = swimmer(spawn_at(session.server, STATUE, DEEP))
        swimming.effect.connect(lambda effect: swimming.controller.revive())
        session.run(5)
        assert story[3:] == [Effect.STARTED_DROWNING, Effect.DROWNED, *REVIVAL]


def test_clearing_the_tags_by_hand_is_a_revival_too():
    with session_of() as session:
        story = record_effects(session.connect())
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, DEEP)
        session.run_until(lambda: Effect.DROWNED in story)
        teleport(entity, LAND)
        swimmer(entity).controller.state_tags = SwimState.DRY
        session.run(0.5)
        assert story[6:] == REVIVAL + COMING_OUT


def test_breath_drains_once_and_recovers_and_surfacing_ends_the_drowning():
    with session_of(**BAD_LINK, seed=1) as session:
        owner = session.connect()
        add_beach(session.server)
        entity, mine = add_player(session, owner, LAND)
        teleport(entity, DEEP)
        session.run(1)
        assert owner.stats.corrections
        assert swimmer(entity).breath == pytest.approx(0.5)
        session.run(2)
        assert swimmer(entity).drown_counter == pytest.approx(0.5)
        swimmer(entity).controller.revive()
        assert swimmer(entity).breath == 0
        with pytest.raises(RoleError, match="only the server"):
            swimmer(mine).controller.revive()
        teleport(entity, (60, 0, -1.35))
        session.run(0.5)
        assert swimmer(entity).breath == pytest.approx(0.5)
        session.run(1.5)
        for copy in map(swimmer, (entity, mine)):
            assert (copy.state_tags, copy.breath, copy.drown_counter) == (
                SwimState.SWIMMING,
                1,
                0,
            )


@pytest.mark.parametrize("prefab", [PLAYER, STATUE], ids=["character", "statue"])
def test_waves_passing_a_threshold_cause_no_flicker(prefab):
    with session_of() as session:
        add_beach(
            session.server,
            gerstner_waves(GerstnerWave(length=15, amplitude=0.8, choppiness=0)),
        )
        stories = []
        for depth in (0.2, 0.29, 0.31, 0.9, 1.1, 1.19, 1.21, 1.4, 1.7, 1.8):
            entity = spawn_at(session.server, prefab, (depth * 4, 0, -depth))
            stories.append([])
            swimmer(entity).effect.connect(stories[-1].append)
        session.run(12)
        assert stories[0] == [] and stories[3] == GOING_UNDER[:1]
        assert stories[7] == GOING_UNDER[:2]
        for story in stories:
            assert len(set(story)) == len(story)


def start_swimming(session, prefab=PLAYER):
    owner = session.connect()
    add_beach(session.server, SOURCES["gerstner"])
    entity, mine = add_player(session, owner, (60, 0, -1.35), prefab)
    session.run(1)
    return owner, entity, mine


@pytest.mark.parametrize("seed", range(3))
def test_toggles_apply_at_once_and_never_flicker_back(seed):
    with session_of(**BAD_LINK, reordering=0.3, seed=seed) as session:
        owner, entity, mine = start_swimming(session)
        story, wanted = [], SwimControl(0)
        swimmer(mine).effect.connect(story.append)
        character(mine).steer(forward=1, up=-1)
        for tick in range(75):
            if tick % 3 == 0 and tick < 45:
                wanted ^= SwimControl.SPRINTING
                swimmer(mine).controller.set_control(
                    SwimControl.SPRINTING, bool(wanted)
                )
            assert swimmer(mine).control_tags == wanted
            session.step()
            assert swimmer(mine).control_tags == wanted
        assert swimmer(entity).control_tags == SwimControl.SPRINTING
        assert Effect.SUBMERGED in story
        assert story.count(Effect.STARTED_SPRINTING) == 8
        assert story.count(Effect.STOPPED_SPRINTING) == 7
        assert owner.corrections == ()


class Tired(SwimmingComponentController):
    def allow_control(self, control, enabled):
        return SwimControl.SPRINTING not in control


TIRED = Prefab(
    "tired",
    Transform,
    SwimmingComponent.configure(controller=Tired),
    CharacterComponent,
)


def test_the_server_can_refuse_a_toggle():
    with session_of(TIRED, **BAD_LINK, seed=1) as session:
        owner, entity, mine = start_swimming(session, TIRED)
        story = []
        swimmer(mine).effect.connect(story.append)
        swimmer(mine).controller.set_control(SwimControl.SPRINTING)
        session.run(1.5)
        assert story == [Effect.STARTED_SPRINTING, Effect.STOPPED_SPRINTING]
        assert not swimmer(entity).control_tags
        assert owner.stats.corrections == 1


def test_a_host_toggles_at_once_and_is_revived_once():
    with session_of(TIRED, host_plays=True) as session:
        server = session.server
        add_beach(server)
        tired = swimmer(spawn_at(server, TIRED, LAND, server.id))
        tired.controller.set_control(SwimControl.SPRINTING)
        tired.controller.set_control(SwimControl.SURFACE_LOCKED)
        assert tired.control_tags == SwimControl.SURFACE_LOCKED
        story = record_effects(server)
        entity = spawn_at(server, PLAYER, DEEP, server.id)
        session.run_until(lambda: Effect.DROWNED in story)
        swimmer(entity).controller.set_control(SwimControl.RAGDOLL, False)
        assert swimmer(entity).control_tags == SwimControl.RAGDOLL
        swimmer(entity).controller.revive()
        session.run(0.5)
        assert story == [*GOING_UNDER, *DROWNING, *REVIVAL, Effect.STOPPED_RAGDOLL]


@pytest.mark.parametrize("link", [{}, *({**BAD_LINK, "seed": n} for n in range(3))])
def test_a_respawn_into_view_is_no_phantom_revival(link):
    with session_of(interest_radius=20, **link) as session:
        client = session.connect()
        session.server.connections[client.id].viewpoint = LAND
        story = record_effects(client)
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, (150, 0, -9))
        session.run_until(lambda: swimmer(entity).state_tags == DROWNED)
        swimmer(entity).controller.revive()
        teleport(entity, LAND)
        session.run(2)
        assert entity.id in client.entities and story == []


def test_a_revival_undone_within_its_tick_does_not_swallow_the_next():
    with session_of() as session:
        stories = [record_effects(each) for each in (session.server, session.connect())]
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, DEEP)
        controller = swimmer(entity).controller
        session.run_until(lambda: Effect.DROWNED in stories[1])
        controller.revive()
        controller.state_tags = DROWNED
        session.run(0.5)
        teleport(entity, LAND)
        controller.state_tags = SwimState.DRY
        session.run(0.5)
        assert stories[0] == stories[1]
        assert stories[1][-5:] == REVIVAL + COMING_OUT


def test_a_swimmer_dropped_near_the_bed_by_a_trough_keeps_swimming():
    with session_of() as session:
        add_beach(session.server, fft_waves(WaveSpectrum(significant_height=3)))
        entity, story = spawn_at(session.server, PLAYER, (7, 0, 0)), []
        session.run(8)
        swimmer(entity).effect.connect(story.append)
        session.run(22)
        assert story == [] and swimmer(entity).state_tags == SwimState.SWIMMING
