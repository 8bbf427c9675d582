"""Three ways to bring a world back, perhaps in a patched build."""

import pytest

from autogen.cluster import Zone
from tests.components.mounting.helpers import Street

CLEAN = {"latency": 0.03, "jitter": 0, "loss": 0}


class Build(Street):
    """A session that has only the given prefabs, so that a patch can change any of them."""

    def __init__(self, *prefabs, **settings):
        super(Street, self).__init__(prefabs, **CLEAN | settings)

    def copy_of(self, entity):
        """Return what has become of an entity from before `restart`."""
        return self.server.entities[self.ids.get(entity.id, entity.id)]

    def joiner(self):
        client = self.connect()
        self.run_until(lambda: len(client.entities) == len(self.server.entities))
        self.step(2)
        return client


class Saved(Build):
    """Restarts by loading a save into a fresh server."""

    def restart(self, *prefabs):
        data = self.server.save()
        self.close()
        self.__init__(*prefabs)
        self.ids = self.server.load(data).ids


class Checkpointed(Build):
    """Restarts a cluster of one server, which recovers its checkpoint."""

    def __init__(self, *prefabs):
        super().__init__(*prefabs, zones=[Zone("all")])
        self.ids = {}

    def restart(self, *prefabs):
        self.step()
        self.server.close()
        self.kill(self.server)
        self._prefabs = prefabs
        self.server = self.start_server("all")
        self.run_until(lambda: self.clusters["all"].zones)


RESTARTS = pytest.mark.parametrize("kind", [Saved, Checkpointed])


def running(*prefabs, **settings):
    """Return a session whose time and entity ids are not those of any save."""
    session = Build(*prefabs, **settings)
    for _ in range(7):
        session.server.despawn(session.server.spawn(prefabs[0]))
    session.run(9)
    return session
