"""The classes that a game holds. Each checks its arguments and passes the work down.

A component has an entity, which has a world and a prefab, which lists components. So
those four modules name each other's types, and they are the runtime's only cycle.
"""
