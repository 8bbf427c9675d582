"""A server and its clients in one process, over a simulated network, on a manual clock."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Self, Unpack
from weakref import WeakKeyDictionary

from autogen.runtime import Client, ConnectError, Prefab, Server
from autogen.transport.conditions import Conditions, check_conditions
from autogen.transport.simulated import Link, SimulatedNetwork

__all__ = ["Session"]


class Session:
    """The real Server and Client, for tests. The same seed gives the same run.

    Other keywords go to the Server: `tick_rate`, `host_plays`, `context` and so on.
    An exception in a handler is raised once the tick that it happened in is over.
    """

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        *,
        latency: float = 0.0,
        jitter: float = 0.0,
        loss: float = 0.0,
        burst: float = 1.0,
        duplication: float = 0.0,
        reordering: float = 0.0,
        bandwidth: float | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._conditions = Conditions(
            latency=latency,
            jitter=jitter,
            loss=loss,
            burst=burst,
            duplication=duplication,
            reordering=reordering,
            bandwidth=bandwidth,
        )
        check_conditions(self._conditions)
        self._network = SimulatedNetwork(seed)
        self._raise_errors = settings.pop("raise_errors", True)
        self.server = Server(
            prefabs, self._network.server, raise_errors=self._raise_errors, **settings
        )
        self._links: WeakKeyDictionary[Client, Link] = WeakKeyDictionary()
        self._speeds: dict[Client, float] = {}
        self._stalls: dict[Server | Client, tuple[float, float]] = {}

    @property
    def clients(self) -> tuple[Client, ...]:
        """The clients that are connected."""
        return tuple(client for client in self._speeds if client.is_connected)

    def connect(
        self,
        *,
        token: str = "",
        context: Any = None,
        prefabs: Iterable[Prefab] | None = None,
        drift: float = 0.0,
        wait: bool = True,
        **conditions: Unpack[Conditions],
    ) -> Client:
        """Add a client and step until it is connected. Raise ConnectError if it is refused.

        `drift` is how much faster its clock runs: 0.01 is one percent. Link conditions
        given here replace the session's for this client.
        """
        if not drift > -1:
            raise ValueError(f"drift must be above -1, not {drift!r}")
        transport, link = self._network.join(**self._conditions | conditions)
        client = Client(
            self.server._catalog.prefabs if prefabs is None else prefabs,
            transport,
            token=token,
            context=context,
            timeout=self.server._settings.timeout,
            raise_errors=self._raise_errors,
        )
        client._lockstep = not drift
        client.disconnected.connect(lambda disconnect: self._speeds.pop(client, None))
        self._links[client], self._speeds[client] = link, 1 + drift
        while wait and not client.is_connected:
            if client.ended is not None:
                raise ConnectError(client.ended)
            self.step()
        return client

    def link(self, client: Client) -> Link:
        """Return a client's link, to change its conditions or to cut it."""
        return self._links[client]

    def stall(self, world: Server | Client, seconds: float) -> None:
        """Freeze a peer's process. Its next update then gets all the time that passed."""
        self._stalls[world] = self._network.now, self._network.now + seconds

    def step(self, ticks: int = 1) -> None:
        """Run ticks: the server's first, and then each client's."""
        for _ in range(ticks):
            self.frame(self.server.dt)

    def run(self, seconds: float) -> None:
        self.step(round(seconds / self.server.dt))

    def run_until(
        self, condition: Callable[[], object], *, seconds: float = 10.0
    ) -> None:
        """Step until `condition()` holds. Raise TimeoutError if `seconds` are not enough."""
        for _ in range(round(seconds / self.server.dt)):
            if condition():
                return
            self.step()
        if not condition():
            raise TimeoutError(
                f"the condition did not hold within {seconds:g} simulated seconds"
            )

    def frame(self, seconds: float) -> None:
        """Update every peer once, by any time at all: to test drawing between ticks."""
        now = self._network.now = self._network.now + seconds
        errors = []
        for world, speed in [(self.server, 1.0), *self._speeds.items()]:
            elapsed = seconds
            if world in self._stalls:
                if now < self._stalls[world][1]:
                    continue
                elapsed = now - self._stalls.pop(world)[0]
            try:
                world.update(elapsed * speed)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def close(self) -> None:
        try:
            for client in list(self._speeds):
                client.close()
        finally:
            self.server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
