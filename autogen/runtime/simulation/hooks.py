"""The methods that the runtime calls on components and controllers.

`lifecycle.py` calls those of `LifecycleHooks`. The functions here call the methods that a
definition generates, such as RPC handlers and `process_input`. The hooks that a definition
asks for with `Hooks` are declared in `prefabs/hook_mixins.py`.
"""

from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Any

from ..errors import ReplyError
from ..schema.members import Rpc
from ..schema.roles import CLIENT_BIT, Role
from .dispatcher import Dispatcher
from .replies import NO_VALUE, RAISED, Answer, Outcome, Status
from .state import EntityState

_FAILED = object()


class LifecycleHooks:
    """Declares the hooks that every component and controller may override."""

    __slots__ = ("_active_",)
    _active_: bool  # Unset until its turn to be activated.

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


def controller_hooks(entity: EntityState, name: str) -> list[Any]:
    """Return the controllers and local components that override a hook of the mixins."""
    components = [entity.components[position] for position in entity.layout.hooks[name]]
    return [
        each if each._controller_ is None else each._controller_
        for each in components
        if each is not None
    ]


def save_prediction(
    dispatcher: Dispatcher, entity: EntityState, skip: Container[int] = ()
) -> dict[int, Any]:
    """Call `on_save_prediction`, and return each state by the `id` of its keeper."""
    saved = {}
    for member in controller_hooks(entity, "on_save_prediction"):
        # A client's controller for another's entity is never activated.
        is_ready = getattr(member, "_active_", False) or entity.roles & CLIENT_BIT
        if id(member) not in skip and is_ready:
            try:
                saved[id(member)] = member.on_save_prediction()
            except Exception as error:
                dispatcher.report(error)
                saved[id(member)] = _FAILED
    return saved


def restore_prediction(
    dispatcher: Dispatcher, entity: EntityState, saved: Mapping[int, Any]
) -> None:
    """Call `on_restore_prediction`, except where a state should be there and is not."""
    savers = {id(each) for each in controller_hooks(entity, "on_save_prediction")}
    for member in controller_hooks(entity, "on_restore_prediction"):
        state = saved.get(id(member), _FAILED if id(member) in savers else None)
        if state is not _FAILED and entity.alive:
            dispatcher.call(member.on_restore_prediction, state)


def handle_rpc(
    dispatcher: Dispatcher,
    entity: EntityState,
    number: int,
    sender: int | None,
    args: tuple[Any, ...],
    answer: Answer | None = None,
) -> None:
    """Run an RPC's handler and its `received` event, and then give the outcome to `answer`."""
    rpc, part, _ = entity.layout.procedures[number]
    target = entity.components[part.position]
    if rpc.handle_on is not Role.CLIENT:
        target = target._controller_
    handler = getattr(target, rpc.handler_name)
    if rpc.returns is None:
        dispatcher.call(handler, sender, *args)
        outcome = NO_VALUE
    else:
        label = f"the result of {type(target).__name__}.{rpc.handler_name}"
        outcome = _outcome_of(partial(handler, sender, *args), rpc, label, dispatcher)
    if entity.events and (event := entity.events.get(("received", number))):
        dispatcher.emit(event, *args)
    if answer:
        answer(outcome)


def _outcome_of(
    handler: Callable[[], object], rpc: Rpc, label: str, dispatcher: Dispatcher
) -> Outcome:
    """Run a handler that returns a value. Only a refusal's words are for the caller."""
    assert rpc.returns is not None
    try:
        value = rpc.returns.checked(handler(), label)
    except Exception as error:
        if isinstance(error, ReplyError) and error.cause == "refused":
            return Outcome.refusal(str(error))
        dispatcher.report(error)
        return RAISED
    return Outcome(Status.RETURNED, rpc.returns.pack(value))


def predict_rpc(
    dispatcher: Dispatcher, entity: EntityState, number: int, args: tuple[Any, ...]
) -> None:
    """Run an RPC's `predict_` method, and round what it wrote as the wire will."""
    rpc, part, _ = entity.layout.procedures[number]
    controller = entity.components[part.position]._controller_
    dispatcher.call(getattr(controller, rpc.predictor_name), *args)
    entity.round_predictable()


def create_inputs(
    dispatcher: Dispatcher, entity: EntityState, dt: float
) -> tuple[Any, ...]:
    """Ask each controller for its input. One that fails gives the default."""
    layout, inputs = entity.layout, []
    for part, kind in zip(layout.input_parts, layout.inputs.parts, strict=True):
        controller = entity.components[part.position]._controller_
        label = f"{type(controller).__name__}.create_input"
        try:
            inputs.append(kind.checked(controller.create_input(dt), label))
        except Exception as error:
            dispatcher.report(error)
            inputs.append(kind.default)
    return tuple(inputs)


def process_inputs(
    dispatcher: Dispatcher,
    entity: EntityState,
    inputs: tuple[Any, ...],
    dt: float,
    skip: Container[object] = (),
) -> None:
    """Give each controller its input, and round what they wrote as the wire will."""
    for index, part in enumerate(entity.layout.input_parts):
        controller = entity.components[part.position]._controller_
        if entity.alive and controller not in skip:
            try:
                controller.process_input(inputs[index], dt)
            except Exception as error:
                dispatcher.report(error)
    entity.round_predictable()


def step(dispatcher: Dispatcher, entity: EntityState, dt: float) -> None:
    """Call `on_unowned_step` on an entity that nobody owns, and round what it wrote."""
    for member in controller_hooks(entity, "on_unowned_step"):
        if entity.alive:
            dispatcher.call(member.on_unowned_step, dt)
    entity.round_predictable()
