"""Walkers that push each other, kick a ball and fire shots, all along the x axis."""

from autogen.runtime import PredictionHooks, Prefab
from autogen.testing import Session
from tests.game.builds import build, net_input, param, prop, rpc
from tests.game.prefabs import Transform

PREDICTED = {"IsPredictable": "true"}
EVENTS = {"GenerateEventBindings": "true"}
WALKER = (
    net_input("Push")
    + net_input("Fire", "uint8_t")
    + prop("Steps", "int32_t", **PREDICTED, **EVENTS)
    + prop("Motto", "string", to="Autonomous", **PREDICTED)
    + prop("Secret", "string", to="Autonomous")
    + prop("Score", "int32_t", **EVENTS)
    + rpc("Throw", param("Count", "uint8_t"))
    + rpc("Shout")
)
FLIGHT = (
    prop("Speed", to="Autonomous", **PREDICTED)
    + prop("Drag")
    + prop("Mark", "int32_t")
    + rpc("Burst", source="Authority", to="Client")
)
WALK_SPEED, SHOT_SPEED, KICK_SPEED, REACH = 3.0, 30.0, 6.0, 1.0


def x_of(entity):
    return entity.get(Transform).translation.x


def move(entity, distance):
    entity.get(Transform).controller.translation += (distance, 0, 0)


class Arena:
    """One build of the game. `more` goes before the members of both components."""

    def __init__(self, more="", within=8):
        game = build(Walker=more + WALKER, Flight=more + FLIGHT)
        self.Walker, self.Flight = game.Walker, game.Flight

        class Legs(game.WalkerController):
            push, fire, drag = 0.0, 0, 0.0
            ammo, is_noisy = "shot", False

            def create_input(self, dt):
                fire, self.fire = self.fire, 0
                return game.WalkerInput(push=self.push, fire=fire)

            def process_input(self, input, dt):
                self.steps += 1
                move(self.entity, input.push * WALK_SPEED * dt)
                self.touch()
                self.predict_throw(input.fire)
                if self.is_noisy and not self.is_authority:
                    self.shout()

            def touch(self):
                here = x_of(self.entity)
                for other in self.world.each(game.Walker):
                    gap = x_of(other.entity) - here
                    if other.entity.has_controllers and 0 < abs(gap) < REACH:
                        move(other.entity, REACH * gap / abs(gap) - gap)
                for other in self.world.each(game.Flight):
                    entity = other.entity
                    is_ball = entity.prefab.name == "ball" and entity.has_controllers
                    if is_ball and abs(x_of(entity) - here) < REACH:
                        other.controller.speed = KICK_SPEED

            def predict_throw(self, count):
                for mark in range(count):
                    self.launch(self.aim(mark))

            def handle_throw(self, sender, count):
                self.predict_throw(count)

            def launch(self, init):
                return self.world.spawn_predicted(self.ammo, init=init)

            def aim(self, mark):
                def init(entity):
                    move(entity, x_of(self.entity))
                    flight = entity.get(game.Flight).controller
                    flight.speed, flight.drag, flight.mark = SHOT_SPEED, self.drag, mark

                return init

        class Wings(game.FlightController, PredictionHooks):
            def on_unowned_step(self, dt):
                move(self.entity, self.speed * dt)
                self.speed *= 1 - self.drag * dt

        self.Legs, self.Wings = Legs, Wings
        legs = game.Walker.configure(controller=Legs)
        wings = game.Flight.configure(controller=Wings)
        self.prefabs = [
            Prefab("walker", Transform, legs, predict_within=within),
            Prefab("loner", Transform, legs),
            Prefab("ball", Transform, wings, predict_within=within),
            Prefab("shot", Transform, wings),
            Prefab("mine", Transform, game.Flight),
        ]

    def play(self, latency=0.1, **options):
        return Session(self.prefabs, latency=latency, **options)

    def legs(self, world, entity):
        """Return a peer's controller of a walker."""
        return world.entities[entity.id].get(self.Walker).controller
