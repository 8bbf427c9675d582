"""Patches a random game at random, and holds four opinions of the result equal.

They are those of `autogen breaking`, the handshake, `load`, and the test's own oracle.
Where a client or a save is accepted, every value must arrive as the oracle says. Each
version takes a turn as the server. AUTOGEN_PATCH_SEEDS=500 runs more cases.
"""

import json
import os
import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from autogen.cli.app import commands
from autogen.runtime import ConnectError, SaveError, Server
from autogen.testing import Session
from tests.breaking import oracle
from tests.breaking.builds import Build, python_name, with_ids
from tests.breaking.edits import EDITS, HARMLESS, patched
from tests.breaking.games import FROM_OWNER, TO_ALL, TO_OWNER, Maker, in_order
from tests.breaking.oracle import carried, paired, start

SEEDS = int(os.environ.get("AUTOGEN_PATCH_SEEDS", len(EDITS) + 8))
TICKS = 8
"""Enough for anything to arrive."""


def edits_for(seed, rng):
    """Return each edit alone first, and then several, of which most are harmless."""
    if seed < len(EDITS):
        return [[*EDITS][seed]]
    risky = rng.choices([name for name in EDITS if name not in HARMLESS], k=seed % 4)
    names = risky + rng.sample(HARMLESS, rng.randint(1, 8))
    return rng.sample(names, len(names))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_breaking_the_handshake_and_load_agree(seed, folders, monkeypatch):
    # Wrapping long lines with black would take a third of the time.
    monkeypatch.setattr("black.format_str", lambda text, **options: text)
    maker = Maker(random.Random(seed))
    game, names = maker.game(), edits_for(seed, maker.rng)
    print("The edits:", names)
    old, new = map(Build, (game, patched(game, maker, names)), folders)
    for today, other, versions in (new, old, (2, 1)), (old, new, (1, 2)):
        monkeypatch.chdir(today.folder)
        rules = broken_rules(other.folder)
        refused = not plays(today, other, versions, maker)
        assert refused == ("breaks-client" in rules)
        assert refused == oracle.client_is_refused(today.game, other.game)
        refused = not loads(today, other, maker)
        assert refused == ("breaks-save" in rules)
        assert refused == oracle.save_is_refused(other.game, today.game)
        if len(names) == 1 and names[0] in HARMLESS:
            assert not rules


def broken_rules(old):
    arguments = "breaking", "--against", str(old), "--format=json"
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    findings = json.loads(result.stdout)
    assert result.exit_code == bool(findings)
    before = {line for p in old.rglob("*.xml") for line in p.read_text().splitlines()}
    for found in findings:
        line = Path(found["path"]).read_text().splitlines()[found["line"] - 1]
        # These change when their children do, or gain a user who cannot have them.
        assert line not in before or re.match("<(Enum|Flags|Set) ", line), found
    return {found["rule"] for found in findings}


class Side(NamedTuple):
    """One entity's component, on one peer."""

    build: Build
    prefab: object
    model: object
    """The test's own description of the component."""
    live: object

    def read(self, members):
        return self.build.read(self.live, members)

    def properties(self, *roles):
        return [each for each in self.model.properties if each.roles in roles]

    def write(self, members, maker, ids):
        values = {each.id: maker.value(each.type, ids) for each in members}
        self.build.write(self.live.controller, members, values)
        return values


def sides(build, prefab, entity):
    """Return an entity's components, by id."""
    return {
        model.id: Side(build, prefab, model, entity.get(build.find(model)))
        for model in prefab.components
    }


def expected(members, values, prefab=None):
    """Return what members hold, if these values have arrived for some of them."""
    return {
        m.id: carried(m.type, values[m.id]) if m.id in values else start(m, prefab)
        for m in members
    }


def loads(today, old, maker):
    with Server(old.prefabs) as server:
        entities = {p.id: server.spawn(p.name) for p in old.game.all_prefabs}
        ids = [entity.id for entity in entities.values()] + [999]
        saved = {}
        for prefab in old.game.all_prefabs:
            values = saved[prefab.id] = {}
            for side in sides(old, prefab, entities[prefab.id]).values():
                members = side.model.properties
                written = [m for m in members[1:] if m.roles != FROM_OWNER]
                now = expected(members, {}, prefab) | side.write(written, maker, ids)
                values |= {m.id: now[m.id] for m in members if m.saved}
        data = server.save()
    with Server(today.prefabs) as server:
        server.spawn("Everything")  # So that the ids differ.
        try:
            new_ids, dropped = server.load(data)
        except SaveError as error:
            assert "pass a converter" in str(error)
            assert len(server.entities) == 1
            return False
        kept = [prefab for prefab in today.game.all_prefabs if prefab.id in saved]
        assert len(server.entities) == 1 + len(kept)
        for prefab in kept:
            entity = server.entities[new_ids[entities[prefab.id].id]]
            assert entity.prefab.name == prefab.name
            for side in sides(today, prefab, entity).values():
                members, stored = side.model.properties, saved[prefab.id]
                values = {
                    m.id: with_ids(stored[m.id], new_ids)
                    for m in members
                    if m.saved and m.id in stored
                }
                assert side.read(members) == expected(members, values, prefab)
                archetypes = side.model.archetypes
                assert side.read(archetypes) == expected(archetypes, {}, prefab)
    # The report also has fields, components and prefabs.
    properties = {each for each in dropped if each.count(".") == 1}
    assert properties == oracle.dropped_properties(old.game, today.game)
    return True


def plays(server, client, versions, maker):
    with Session(server.prefabs, version=versions[0]) as session:
        try:
            player = session.connect(prefabs=client.prefabs, version=versions[1])
        except ConnectError as error:
            assert " on the server, but " in str(error)
            return False
        client.inputs = {
            each.id: maker.value(each.type)
            for component in client.game.components
            for each in component.inputs
        }
        entities = {
            prefab.id: session.server.spawn(prefab.name, owner=player.id)
            for prefab in server.game.all_prefabs
        }
        session.step(TICKS)
        links = links_to(player, server, client, entities)
        for link in links:
            link.check_down(TO_ALL, TO_OWNER)
        # The second round changes containers that are no longer as they started.
        for _ in range(2):
            for link in links:
                link.act(maker)
            session.step(TICKS)
            for link in links:
                link.check_down(TO_ALL, TO_OWNER)
                link.check_up_and_calls()
        # Calls on a prefab that the client lacks are counted too.
        lost = sum(id not in link.works for link in links for _, id in link.sent)
        assert player.stats.drops["unknown RPC"] >= 2 * lost
        late = session.connect(prefabs=client.prefabs, version=versions[1])
        session.step(TICKS)
        late_links = links_to(late, server, client, entities)
        for link, first in zip(late_links, links, strict=True):
            link.down = first.down
            link.check_down(TO_ALL)
    return True


def links_to(player, server, client, entities):
    links = []
    shared = paired(server.game.all_prefabs, client.game.all_prefabs)
    assert len(player.entities) == len(shared)
    for theirs, mine in shared:
        entity = entities[theirs.id]
        assert player.entities[entity.id].prefab.name == mine.name
        there = sides(server, theirs, entity)
        here = sides(client, mine, player.entities[entity.id])
        links += [Link(there.get(id), here.get(id)) for id in there | here]
    return links


class Link:
    """One entity's component on the server and on a client. Either may lack it."""

    def __init__(self, server, client):
        self.server, self.client = server, client
        self.sides = [side for side in (server, client) if side]
        self.works = set()
        """The ids of the properties and RPCs that get through."""
        self.settings, self.inputs_work = {}, False
        self.down = (
            expected(server.model.properties, {}, server.prefab) if server else {}
        )
        self.up, self.sent, self.received = {}, {}, []
        self.is_listening = False
        if server and client:
            theirs, mine = server.model, client.model
            properties = paired(theirs.properties, mine.properties)
            self.works = {a.id for a, b in properties if oracle.property_works(a, b)}
            rpcs = paired(theirs.rpcs, mine.rpcs)
            self.works |= {a.id for a, b in rpcs if oracle.rpc_works(a, b)}
            self.inputs_work = oracle.fields_fit(mine.inputs, theirs.inputs)
            if not (theirs.omitted or mine.omitted):
                self.settings = expected(theirs.archetypes, {}, server.prefab)

    def _rpcs(self, side, sending):
        is_up = (side is self.client) == sending
        roles = [FROM_OWNER] if is_up else [TO_ALL, TO_OWNER]
        return [rpc for rpc in side.model.rpcs if rpc.roles in roles]

    def _listen(self, side, rpc):
        def receive(*args):
            params = zip(in_order(rpc.params), args, strict=True)
            values = {p.id: side.build.neutral(p.type, arg) for p, arg in params}
            self.received.append((rpc.id, values))

        holder = side.live if rpc.roles == TO_ALL else side.live.controller
        getattr(holder, f"{python_name(rpc)}_received").connect(receive)

    def act(self, maker):
        """Write every property and call every RPC, on both sides."""
        ids = [1, 77]
        if server := self.server:
            self.down = server.write(server.properties(TO_ALL, TO_OWNER), maker, ids)
        if client := self.client:
            self.up = client.write(client.properties(FROM_OWNER), maker, ids)
        self.received.clear()
        for side in self.sides:
            for rpc in () if self.is_listening else self._rpcs(side, sending=False):
                self._listen(side, rpc)
            for rpc in self._rpcs(side, sending=True):
                values = {p.id: maker.value(p.type, ids) for p in rpc.params}
                self.sent[side is server, rpc.id] = values
                call = getattr(side.live.controller, python_name(rpc))
                call(**side.build.arguments(rpc.params, values))
        self.is_listening = True

    def _check(self, side, members, written):
        values = {id: value for id, value in written.items() if id in self.works}
        assert side.read(members) == expected(members, values, side.prefab)

    def check_down(self, *roles):
        if client := self.client:
            self._check(client, client.properties(*roles), self.down)
            members = client.model.archetypes
            wanted = expected(members, self.settings, client.prefab)
            assert client.read(members) == wanted

    def check_up_and_calls(self):
        calls = [
            (rpc.id, expected(rpc.params, self.sent[side is self.client, rpc.id]))
            for side in self.sides
            for rpc in self._rpcs(side, sending=False)
            if rpc.id in self.works
        ]
        assert (len(self.received), dict(self.received)) == (len(calls), dict(calls))
        if not (server := self.server):
            return
        self._check(server, server.properties(FROM_OWNER), self.up)
        if members := server.model.inputs:
            sent = self.client.build.inputs if self.inputs_work else {}
            ran = server.build.processed[server.live.entity.id, server.model.id]
            assert server.build.read(ran, members) == expected(members, sent)
