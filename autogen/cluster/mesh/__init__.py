"""The connections between servers.

Every server dials every other as a client would, and so gets its proxies by the same
protocol. `neighbours` is the sending end, and `peer_link` the receiving end. All that a
server has to say to another goes down that connection, in order with its entities' state.
"""
