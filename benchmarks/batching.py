"""What sending a player's packets in one system call saves, over QUIC on loopback."""

from random import Random
from statistics import median

from autogen.runtime import Opened, Received
from autogen.transport import connect, listen
from benchmarks.timing import cpu_seconds, report

PEERS, ROUNDS = 64, 200


def main() -> None:
    server, random = listen(), Random(1)
    if not server._batches.can_batch:
        report("Batches", "this system has none")
        return
    clients = [connect(server.join_string) for _ in range(PEERS)]
    peers: list[int] = []

    def receive() -> int:
        """Let every end read and answer. Return how many datagrams the clients got."""
        count = 0
        for client in clients:
            count += sum(isinstance(event, Received) for event in client.poll())
            client.flush()
        peers.extend(each.peer for each in server.poll() if isinstance(each, Opened))
        server.flush()
        return count

    while len(peers) < PEERS:
        receive()
    for packets in 6, 16:
        times: dict[bool, list[float]] = {False: [], True: []}
        for turn in range(ROUNDS):
            server._batches.can_batch = can_batch = turn % 2 == 1
            for peer in peers:
                for _ in range(packets - 1):
                    server.send(peer, bytes(random.randrange(1020, 1150)))
                server.send(peer, bytes(random.randrange(100, 1020)))
            times[can_batch].append(cpu_seconds(server.flush) / PEERS)
            if receive() != PEERS * packets:
                raise RuntimeError("a datagram was lost")
        singly, batched = median(times[False]), median(times[True])
        report(
            f"Encrypting and sending {packets} packets singly: {singly * 1e6:.0f} µs",
            f"in one call {batched / singly:.2f} times that",
        )


if __name__ == "__main__":
    main()
