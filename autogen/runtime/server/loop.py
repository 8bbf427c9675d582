"""A server's parts, and the order in which a tick runs them."""

from collections.abc import Collection
from functools import partial
from itertools import compress
from operator import attrgetter
from typing import Any

from .. import limits
from ..catalog import Catalog
from ..prefabs.layout import Layout
from ..recording.blocks import File
from ..schema.roles import AUTHORITY_BIT
from ..simulation import hooks
from ..simulation.clock import Clock
from ..simulation.drawing import Drawing
from ..simulation.lifecycle import Removal
from ..simulation.loop import Loop
from ..simulation.state import Environment
from ..transport import Transport
from .admission import Accept, Admission
from .cluster_hooks import ClusterHooks
from .connections import Connections
from .network.link import Link
from .network.link_table import LinkTable
from .network.sessions import Sessions
from .network.traffic import TrafficMeter
from .ownership import Ownership
from .players.input_processing import InputProcessor
from .players.player_table import PlayerTable
from .probe import Probe
from .recorder import ServerRecorder
from .replication.encoding import SharedEncoder
from .replication.entity import ServerEntity
from .replication.interest import Interest
from .replication.neighbours import Neighbours
from .rpc_router import RpcRouter
from .saving import Saver
from .settings import Settings
from .spawner import Spawner

_owner_of = attrgetter("owner")


class ServerLoop(Loop[ServerEntity]):
    """Builds a server's parts and runs its ticks."""

    def __init__(
        self,
        world: Any,
        catalog: Catalog,
        transport: Transport,
        settings: Settings,
        accept: Accept | None,
        host_plays: bool,
        raise_errors: bool,
        record: File | None,
    ) -> None:
        clock = Clock(settings.tick_rate)
        sides = ["server", "client"] if host_plays else ["server"]
        super().__init__(clock, sides, raise_errors)
        dispatcher, entities = self.dispatcher, self.entities.by_id
        self.catalog = catalog
        self.cluster: ClusterHooks | None = None
        self.probe: Probe | None = None
        self.wants_pause = self._was_paused = False
        """`is_paused` follows it as a tick begins, so that no tick is half paused."""
        self.drawing = Drawing(clock, dispatcher)
        self.meter = TrafficMeter(catalog)
        self._link_factory = partial(
            Link,
            transport,
            clock=clock,
            catalog=catalog,
            meter=self.meter,
            bytes_per_second=settings.bytes_per_second,
        )
        sessions = Sessions(clock, settings.resume_seconds)
        self.links = links = LinkTable(
            transport,
            self._new_link,
            dispatcher,
            settings.timeout,
            settings.max_connections,
            sessions,
        )
        self.interest = interest = Interest(
            settings.interest_radius, settings.far_radius, entities
        )
        self.encoder = SharedEncoder()
        self.players = players = PlayerTable()
        self.inputs = InputProcessor(entities, clock, dispatcher, settings.max_rewind)
        self._stepped = [each for each in catalog.own if each.hooks["on_unowned_step"]]
        self._shared = [each for each in catalog.own if each.prefab.predict_within]
        radii = [each.prefab.predict_within for each in self._shared]
        self._neighbours = Neighbours(interest, clock, max(radii, default=1.0))
        self.rpcs = RpcRouter(players, dispatcher, lambda: self.inputs.acting)
        self.ownership = Ownership(players, dispatcher, self.owner_changed)
        environment = Environment(
            world=world,
            clock=clock,
            changes=self.changes,
            history_length=self.history_length,
            send_rpc=self.rpcs.call,
            drawn_values=self.drawing.values,
            when_drawn=self.drawing.when_drawn,
            setting_changed=self._setting_changed,
        )
        self.spawner = Spawner(
            environment,
            catalog.number,
            dispatcher,
            self.lifecycle,
            interest,
            players,
            self.ownership,
            self.rpcs,
            self.inputs.note_spawn,
        )
        self.saver = Saver(catalog, entities, clock, self.spawner)
        self.connections = Connections(
            players,
            links,
            interest,
            self.encoder,
            entities,
            self.changes,
            dispatcher,
            catalog,
            settings,
            self.spawner.release_owned,
            self.rpcs.waiting_for,
        )
        self.admission = Admission(
            links, self.connections, dispatcher, catalog, settings, accept
        )
        if host_plays:
            players.host = self.connections.add_local("host", "")
        self._unannounced_host = players.host
        self._recorder: ServerRecorder | None = None
        if record is not None:
            self._recorder = ServerRecorder(
                record, self, catalog, players, self.encoder
            )

    def join_cluster(self, hooks: ClusterHooks) -> None:
        """Give a cluster's hooks to the parts that call them."""
        self.cluster = self.admission.cluster = hooks
        self.spawner.cluster = self.rpcs.cluster = self.inputs.forwarder = hooks
        self.connections.on_leave = hooks.left

    def advance(self, dt: float) -> None:
        """Read the network, run the ticks that fall due in `dt` seconds, and send."""
        if probe := self.probe:
            probe.frame_began()
        self.links.poll(self.clock.now)
        if self.cluster:
            dt = self.cluster.pace(dt)
        for _ in range(self.clock.advance(dt, limits.SERVER_CATCH_UP_SECONDS)):
            if not self.dispatcher.is_closed:
                self._tick()
                if probe:
                    probe.tick_ended()
        if not self.dispatcher.is_closed:
            self.links.transport.flush()
        if probe:
            probe.frame_ended()

    def shut_down(self) -> None:
        """Disconnect everyone, remove every entity and release the transport."""
        if self.cluster:
            self.connections.flush()  # The cluster sends its players elsewhere.
            self.cluster.shut_down()
        self.connections.close()
        self._stop_recording()
        for entity in list(self.entities.by_id.values()):
            if entity.alive:
                self.spawner.remove(entity, Removal.DISCONNECTED)
        self.rpcs.close()
        self.links.transport.close()

    def _tick(self) -> None:
        self.clock.begin_tick()
        cluster = self.cluster
        self.is_paused = cluster.holds_game_back() if cluster else self.wants_pause
        self._receive()
        self._run_players()
        self.run_game()
        self.lifecycle.pre_replicate()
        self._finish_writes(self.changes.changed)
        changed = self.changes.close()
        self._send(changed)
        self.clock.close_tick()
        self.change_events.announce(changed)

    def _receive(self) -> None:
        if host := self._unannounced_host:  # Now the game has connected its handlers.
            self._unannounced_host = None
            self.dispatcher.emit(self.connections.connected, host.facade)
        if self.cluster:
            self.cluster.receive()
        self.links.receive(self.clock.now, self.admission.handshake)
        self.change_events.announce_updates()

    def _run_players(self) -> None:
        self.rpcs.run_local()
        paused = self.is_paused
        if not paused:
            with self.clock.stepping():
                for player in list(self.players.local.values()):
                    self.inputs.run_local(player)
        for client in self.players.clients_on(self.links.by_peer.values()):
            self.inputs.run_remote(client, paused, self.links.is_closing(client.link))
        self.links.end_closed(self.clock.now)
        if not paused:
            with self.clock.stepping():
                self._step_without_input()

    def _step_without_input(self) -> None:
        self.inputs.missing.run([each.player for each in self.players.remote.values()])
        for entity in self.entities.of_prefabs(self._stepped):
            if entity.owner is None and entity.roles & AUTHORITY_BIT:
                hooks.step(self.dispatcher, entity, self.clock.dt)

    def _finish_writes(self, changed: Collection[ServerEntity]) -> None:
        """Work out who sees what. Hooks on the way may still add to `changed`."""
        for storage in self.spawner.storages.values():
            storage.finish_writes()
        self.interest.update(changed)
        if self.cluster and self.cluster.hand_over(changed):
            self.interest.update(changed)
        for client in self.players.clients_on(self.links.by_peer.values()):
            if client.is_attached:  # An earlier filter's error may have ended it.
                client.update_view(self.dispatcher)
        for entity in compress(changed, map(_owner_of, changed)):
            entity.round_predictable()
            if entity.dirty & entity.layout.private and (
                owner := self.players.client_of(entity.owner)
            ):
                owner.scheduler.urgent[entity] = None
        for entity in changed if self._shared else ():
            if entity.layout.prefab.predict_within:
                entity.round_predictable()  # Clients go on from the values as sent.
        self.proximity.end_tick()
        if self.cluster:
            self.cluster.commit(changed)

    def _send(self, changed: Collection[ServerEntity]) -> None:
        if recorder := self._recorder:
            recorder.note_hidden(changed)
        self.encoder.encode(changed, self.clock.tick)
        for storage in self.spawner.storages.values():
            storage.encode()
        calls = self.rpcs.route()
        self.interest.announce_removals()
        if self.cluster:
            self.cluster.send(calls)
        if self.is_paused or self._was_paused:
            self._was_paused = self.is_paused
            for client in self.players.clients_on(self.links.by_peer.values()):
                client.view.tell_of_pause(self.is_paused)
        if self._shared:
            shared = () if self.is_paused else self.entities.of_prefabs(self._shared)
            clients = self.players.clients_on(self.links.by_peer.values())
            views = [each.view for each in clients if not each.link.is_first_release]
            self._neighbours.choose(shared, views)
        self.links.send()
        if recorder:
            recorder.write_tick(calls, self.is_paused)
            if not recorder.is_open:
                self._stop_recording()
        self.encoder.clear()
        self.interest.finish_removals()

    def _new_link(self, peer: int, address: str) -> Link:
        link = self._link_factory(peer, address)
        if self._recorder:
            self._recorder.watch(link)
        return link

    def _stop_recording(self) -> None:
        if self._recorder:
            self._recorder.close()
        self._recorder = None

    def _setting_changed(self, entity: ServerEntity) -> None:
        if entity.id in self.entities.by_id:
            self.interest.place_later(entity)
            if self.cluster:
                self.cluster.touched(entity)

    @staticmethod
    def history_length(layout: Layout) -> int:
        """Return how many past states an entity keeps."""
        # Without rewindable properties, the past is only read to draw between two ticks.
        return limits.REWIND_TICKS + 2 if layout.rewindable else 2
