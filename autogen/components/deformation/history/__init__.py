"""The history system: the server sends numbered hits, and every machine replays them."""
