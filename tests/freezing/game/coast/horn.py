from coast.generated.coast import HornComponentBase


class HornComponent(HornComponentBase):
    sound = "honk"
