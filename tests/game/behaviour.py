"""Override classes that log what happens to them, if their world's context is a list."""

import math

from autogen.runtime import Quaternion, Vector3
from tests.game.generated.lab import (
    Health,
    LampControllerBase,
    LedgerBase,
    LedgerControllerBase,
    MoverControllerBase,
    MoverInput,
)


def note(member, *entry):
    if member.world.context is not None:
        member.world.context.append(entry)


class Ledger(LedgerBase):
    def handle_announce(self, sender, number):
        note(self, "announce", sender, number)

    def handle_flash(self, sender, number):
        note(self, "flash", sender, number)

    def handle_download(self, sender, data):
        note(self, "download", sender, data)


class LedgerController(LedgerControllerBase):
    def handle_whisper(self, sender, number):
        note(self, "whisper", sender, number)

    def handle_request(self, sender, number):
        note(self, "request", sender, number)

    def handle_nudge(self, sender, number):
        note(self, "nudge", sender, number)

    def handle_audit(self, sender, number):
        note(self, "audit", sender, number)

    def handle_upload(self, sender, data):
        note(self, "upload", sender, data)


class MoverController(MoverControllerBase):
    forward = turn = 0.0
    shot = None
    refuses = noisy = False
    created = replayed = 0

    def create_input(self, dt):
        self.created += 1
        shot, self.shot = self.shot, None
        return MoverInput(self.forward, self.turn, shot or Vector3())

    def process_input(self, input, dt):
        self.steps += 1
        self.replayed += self.is_replaying
        transform = self.network_transform_controller
        if input.turn:
            turn = Quaternion.from_yaw(input.turn * dt)
            transform.rotation = (transform.rotation * turn).normalized()
        gust = 1 + 0.3 * math.sin(self.input_time)
        thrust = input.forward * self.thrust * gust * (2 if self.sprinting else 1)
        push = transform.rotation.rotate((thrust, 0, 0))
        self.velocity = self.velocity * 0.9 + push * dt
        transform.translation += self.velocity * dt
        if self.noisy and not self.is_authority:
            self.footstep(self.steps)
        if input.shot != Vector3() and self.is_authority:
            for victim in self.world.near(input.shot, 0.05):
                victim.get(Health).controller.hit_points -= 10

    def predict_toggle(self):
        self.sprinting = not self.sprinting

    def handle_toggle(self, sender):
        if not self.refuses:
            self.sprinting = not self.sprinting

    def handle_footstep(self, sender, step):
        note(self, "footstep", step, self.steps)


class LampController(LampControllerBase):
    def predict_flick(self):
        self.lit = not self.lit

    def handle_flick(self, sender):
        self.lit = not self.lit
