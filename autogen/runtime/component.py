"""The base classes of components and controllers.

Their public names are a closed list, which the compiler steers members around. All
else is a _sunder_ name, which no definition can produce, so a later release never
collides with a game's member.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, NoReturn, Self

from .descriptors import ReadOnly, accessor
from .errors import RoleError, UsageError
from .roles import AUTHORITY_BIT, AUTONOMOUS_BIT, Role
from .structs import DEFAULT

if TYPE_CHECKING:
    from .clock import Clock
    from .definition import Definition
    from .entity import Entity
    from .layout import Part
    from .world import World

Recipients = int | Iterable[int] | None
"""The connection ids that an Authority-to-Client call is for. None means everyone."""


class Configured(NamedTuple):
    """A component class with the settings that one prefab gives it."""

    cls: type[Component] | type[LocalComponent]
    settings: Mapping[str, Any]
    controller: type[Controller] | None = None


class Attached:
    """Whatever sits on an entity and has its hooks called."""

    __slots__ = ("__weakref__", "_active_", "_entity_")
    _active_: bool  # Unset until its turn to be activated.
    _entity_: Entity

    @property
    def entity(self) -> Entity:
        return self._entity_

    @property
    def world(self) -> World:
        """The server or client that this copy of the entity lives in."""
        return self._entity_._world

    @property
    def is_authority(self) -> bool:
        """Whether this is the server that decides for the entity."""
        return bool(self._entity_._roles & AUTHORITY_BIT)

    @property
    def is_autonomous(self) -> bool:
        """Whether its owner plays here. A server's bots do: `world.owned` leaves them out."""
        return bool(self._entity_._roles & AUTONOMOUS_BIT)

    def on_activate(self, migrating: bool) -> None:
        """Called when the entity has its initial values, after the components it needs.

        `migrating` is true for a controller that a cluster has handed over or recovered.
        """

    def on_deactivate(self, migrating: bool) -> None:
        """Called before removal, with the final values.

        `migrating` is true for a controller whose entity lives on in a cluster.
        """

    def on_tick(self, dt: float) -> None:
        """Called once a tick on every peer. It is never rewound or replayed."""


class LocalComponent(Attached):
    """A hand-written component that sends nothing: a sprite, a physics body."""

    runs_on: ClassVar[Literal["everywhere", "client", "server"]] = "everywhere"
    """Where it exists. A host that plays counts as both client and server."""

    @classmethod
    def configure(cls, **arguments: Any) -> Configured:
        """Return this component with keyword arguments for its `__init__`, for a prefab."""
        return Configured(cls, arguments)


class Validated:
    """A mixin for a derived component whose settings have rules beyond their types."""

    __slots__ = ()

    def check_settings(self) -> None:
        """Raise ValueError to fail the prefab.

        There is no entity yet. It can read archetype properties, and the starting
        values of the network properties that go to every client.
        """


class Member(Attached):
    """What a networked component and its controller share."""

    __slots__ = ("_base_", "_part_", "_values_")
    definition: ClassVar[Definition]
    _base_: int
    _part_: Part
    _values_: list[Any]

    @classmethod
    def _create_(cls, entity: Entity, part: Part) -> Self:
        """Return a bound instance. A game's `__init__` is run later, when all are bound."""
        self = object.__new__(cls)
        self._entity_ = entity
        self._part_ = part
        self._base_ = part.base
        self._values_ = entity._values
        return self

    def interpolated(self, name: str, /, *more: str) -> Any:
        """Return a network property as it should be drawn in this frame.

        Several names give a list, for little more than the cost of one.
        """
        entity = self._entity_
        slots = self._part_.drawable.get((name, more)) or self._slots_of_(name, more)
        values = entity._world._drawn_values(entity, slots)
        return values if more else values[0]

    def _slots_of_(self, name: str, more: tuple[str, ...]) -> list[int]:
        entity, part = self._entity_, self._part_
        slots = []
        for each in (name, *more):
            slot = part.slots.get(each)
            if slot is None:
                known = ", ".join(part.slots) or "none"
                raise UsageError(
                    f"{self.definition.name} has no network property {each!r}; it has {known}"
                )
            if not entity._roles & entity._layout.properties[slot].readers:
                raise RoleError(
                    f"{self.definition.name}.{each} cannot be read on {entity._describe_role()}"
                )
            slots.append(slot)
        if all(entity._layout.public >> slot & 1 for slot in slots):
            part.drawable[name, more] = slots
        return slots

    def _call_(self, name: str, args: tuple[Any, ...], to: Recipients = None) -> None:
        definition, entity = self.definition, self._entity_
        index = definition.rpc_index[name]
        rpc, label = definition.rpcs[index], f"{definition.name}.{name}"
        if not entity._roles & rpc.callers:
            is_owners = rpc.invoke_from is Role.AUTONOMOUS
            raise RoleError(
                f"{label} is invoked from {rpc.invoke_from.value}, so it cannot be "
                f"called on {entity._describe_role()}. Call it only where "
                f"{'is_autonomous' if is_owners else 'is_authority'} is true"
            )
        pairs = zip(rpc.params, args, strict=True)
        payload = rpc.arguments.pack(tuple([p.check(arg, label) for p, arg in pairs]))
        entity._world._call(entity, self._part_.rpc_base + index, payload, to)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._entity_!r}>"


def _controller_of(self: Component) -> Controller:
    controller = self._controller_
    if controller is None:
        raise RoleError(
            f"{self.definition.name} has no controller on "
            f"{self._entity_._describe_role()}: only the authority and the owner have "
            "one. Check is_authority or is_autonomous first"
        )
    return controller


class _CalledOnController:
    """Stands on a component where its controller has an RPC, to say so.

    A `__getattr__` would do, but it makes every other attribute slower.
    """

    def __init__(self, owner: type[Component], name: str) -> None:
        self._owner = owner
        self._name = name

    def __get__(self, component: Component | None, cls: type) -> Any:
        try:
            # A game's mixin may have a member of that name.
            return getattr(super(self._owner, component or cls), self._name)
        except AttributeError:
            raise AttributeError(
                f"{self._owner.definition.name}.{self._name} is called on the "
                f"controller: use .controller.{self._name}"
            ) from None


class Component(Member):
    """The side of a networked component that every peer has. It only reads."""

    __slots__ = ("_clock_", "_controller_")
    _clock_: Clock
    _controller_: Controller | None

    controller: ReadOnly[Controller] = accessor(_controller_of)
    """The side that writes. Raises RoleError except on the authority and the owner."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "definition" in vars(cls):
            cls.definition.component_class = cls
            for rpc in cls.definition.rpcs:
                if not hasattr(cls, rpc.name):
                    setattr(cls, rpc.name, _CalledOnController(cls, rpc.name))

    @classmethod
    def _configure_(
        cls, controller: type[Controller] | None, /, **settings: object
    ) -> Configured:
        definition = cls.definition
        members = {m.name: m for m in (*definition.archetypes, *definition.properties)}
        checked = {
            name: members[name].check(value, definition.name)
            for name, value in settings.items()
            if value is not DEFAULT
        }
        return Configured(cls, checked, controller)


class Controller(Member):
    """The side that the authority and the owner have. It reads and writes the present."""

    __slots__ = ("_component_", "_roles_")
    _component_: Component
    # The entity's roles while this controller is in charge, and none afterwards.
    _roles_: int

    component: ReadOnly[Component] = accessor(lambda self: self._component_)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "definition" in vars(cls):
            cls.definition.controller_class = cls

    @property
    def is_replaying(self) -> bool:
        """Whether inputs are being run again after a correction. Skip effects if so."""
        return self._entity_._world._clock.replaying

    @property
    def input_tick(self) -> int:
        """The tick of the input or owner's RPC being run, and otherwise the present one."""
        clock = self._entity_._world._clock
        return clock.tick if clock.input_tick is None else clock.input_tick

    @property
    def input_time(self) -> float:
        """`input_tick` in seconds: the same in prediction, in replay and on the authority."""
        return self.input_tick * self._entity_._world._clock.dt

    def _call_(self, name: str, args: tuple[Any, ...], to: Recipients = None) -> None:
        if self._component_._controller_ is not self:
            raise RoleError(
                f"{self.definition.name}.{name} cannot be called on a controller that has "
                f"lost {self._entity_!r}: ask the component for its present one"
            )
        super()._call_(name, args, to)

    def _refuse_write_(self, index: int) -> NoReturn:
        prop = self.definition.properties[index]
        label = f"{self.definition.name}.{prop.name}"
        if not self._roles_:
            cause = (
                "is no longer owned here" if self._entity_.alive else "was despawned"
            )
            raise RoleError(f"{label} cannot be written: {self._entity_!r} {cause}")
        hint = ""
        if prop.replicate_from is Role.AUTHORITY:
            hint = '. Ask with an RPC, or mark the property IsPredictable="true"'
        raise RoleError(
            f"{label} replicates from {prop.replicate_from.value}, so it cannot be "
            f"written on {self._entity_._describe_role()}{hint}"
        )
