from autogen.runtime.protocol.stream import StreamWriter
from autogen.runtime.protocol.upstream import Hello


def present_tickets(client, tickets, number):
    """Replace a new client's hello with that of a moved player, or of a server."""
    stream = client._loop_.link.endpoint.outgoing = StreamWriter()
    stream.write(
        Hello(client._loop_.translator.catalog.hash, "", tickets, number).pack()
    )
