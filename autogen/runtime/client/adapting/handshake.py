"""What a client does with a server's answer that their builds differ."""

from ...descriptions.description import Description
from ...descriptions.differences import differing_members, differing_names
from ...descriptions.matching import summary
from ...descriptions.reader import read_description
from ...errors import ProtocolError
from ...protocol.downstream import Described, Mismatch
from ...transport import SERVER_IS_OLDER, UPDATE_THE_GAME
from .translator import Translator


class BuildCheck:
    """Adapts a translator to the server, or words the refusal.

    A reason is the player's message, a colon, and the developer's.
    """

    def __init__(self, translator: Translator, version: int | None) -> None:
        self._translator = translator
        self._version = version
        self._server: Description | None = None
        self._advice = UPDATE_THE_GAME

    def take(self, message: Described) -> str:
        """Take the server's description. Return why this client cannot play, if so."""
        if self._server is not None:
            raise ProtocolError("a second description")
        self._server = read_description(message.data)
        if 0 < message.version < (self._version or 0):
            self._advice = SERVER_IS_OLDER
        if not message.may_adapt:
            return ""
        problem = self._translator.adapt(
            self._server, (message.hash, message.full_hash)
        )
        return problem and f"{self._advice}: {problem}"

    def explain(self, message: Mismatch) -> str:
        """Return the reason for a refusal."""
        catalog = self._translator.catalog
        found = [differing_names(message.manifest, catalog.manifest)]
        if self._server is not None:
            found.append(summary(list(differing_members(self._server, catalog))))
        details = (
            "; ".join(filter(None, found)) or "in a component that the handshake omits"
        )
        return (
            f"{self._advice}: the definitions differ ({details}): generate both sides "
            "from the same files, or give both a version"
        )
