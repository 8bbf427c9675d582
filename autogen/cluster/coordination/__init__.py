"""Deciding which server has what: leases on zones, recovery, hand-overs and time."""
