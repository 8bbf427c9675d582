"""The mixins that give a component hooks into replication, rewind and prediction.

A definition asks for them with its `Hooks` attribute. A hand-written class lists them as
bases. A prefab notes which hooks are overridden, so the others are never called.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ..errors import PrefabError

F = TypeVar("F", bound=Callable[..., Any])


def stub(hook: F) -> F:
    """Mark a hook that does nothing. The runtime skips it, and calls only an override."""
    # The mark is the function itself, as `functools.wraps` copies it to an override.
    vars(hook)["_stub_"] = hook
    return hook


class ReplicationHooks:
    """Lets a component feed replication before values are sent, and act once they arrive."""

    __slots__ = ()

    @stub
    def on_pre_replicate(self) -> None:
        """Called on the authority's controller in each tick, after `after_tick`.

        What it writes is sent in this tick. Use it to copy a physics body in.
        """

    @stub
    def on_replicated(self, changed: frozenset[str]) -> None:
        """Called on the component when a received update has changed these properties.

        The whole entity is up to date, and its change events have yet to fire. It is not
        called for the initial state. A LocalComponent gets the names of all the entity's
        properties that changed.
        """


class RewindHooks:
    """Lets a component move what it keeps outside its properties into the past and back."""

    __slots__ = ()

    @stub
    def on_rewind_begin(self) -> None:
        """Called on the component by `world.sync_rewind`. Properties read the past."""

    @stub
    def on_rewind_end(self) -> None:
        """Called on the component when that rewind ends. Properties read the present."""


class PredictionHooks:
    """Lets a controller step without an input, and replay state outside its properties."""

    __slots__ = ()

    @stub
    def on_save_prediction(self) -> Any:
        """Called on the owner's controller after each predicted input or RPC.

        Return a copy of the state. It is also called before an input or RPC if no earlier
        one is unconfirmed, so that a replay always has a state to start from. An entity
        with no predictable property is never replayed, and so never saved.
        """

    @stub
    def on_restore_prediction(self, state: Any) -> None:
        """Called on the owner's controller before a replay, with the state to start from.

        The properties already have the server's values. Don't edit `state`: a later
        replay may start from it again.
        """

    @stub
    def on_missing_input(self, dt: float) -> None:
        """Called on the authority in each tick, once the owner has been silent for 0.5 s.

        This controller then skips as many of the inputs that come late. An attribute
        `input_timeout` sets another number of seconds.
        """

    @stub
    def on_unowned_step(self, dt: float) -> None:
        """Called in each tick while nobody owns the entity, after the players' inputs.

        It runs on the authority, and on a client that predicts the entity. So it follows
        the rules of `process_input`.
        """


HOOKS: dict[str, tuple[type, str]] = {
    "on_pre_replicate": (ReplicationHooks, "controller"),
    "on_replicated": (ReplicationHooks, "component"),
    "on_rewind_begin": (RewindHooks, "component"),
    "on_rewind_end": (RewindHooks, "component"),
    "on_save_prediction": (PredictionHooks, "controller"),
    "on_restore_prediction": (PredictionHooks, "controller"),
    "on_missing_input": (PredictionHooks, "controller"),
    "on_unowned_step": (PredictionHooks, "controller"),
}
"""Each hook's mixin, and the side of a networked component that it is called on."""


def overridden_hooks(
    cls: type, side: str | None, other: type = object
) -> Iterator[str]:
    """Yield the hooks that a class overrides, and refuse one that would never be called.

    A LocalComponent's side is None. `other` is the class on a networked one's other side.
    """
    for name, (mixin, called_on) in HOOKS.items():
        hook = getattr(cls, name, None)
        if hook is None or getattr(hook, "_stub_", None) is hook:
            continue
        if not (issubclass(cls, mixin) or issubclass(other, mixin)):
            continue  # The component did not ask for this group, so the name is free.
        if side not in (None, called_on):
            problem = f"it is called on the {called_on}"
        elif not issubclass(cls, mixin):
            problem = f"add {mixin.__name__} to the bases of {cls.__name__}"
        else:
            yield name
            continue
        raise PrefabError(f"{cls.__name__}.{name} would never be called: {problem}")
