from generated.depot import StallComponentBase, StallComponentControllerBase


class StallComponent(StallComponentBase):
    heard = frozenset()

    def on_replicated(self, changed):
        self.heard |= changed


class StallComponentController(StallComponentControllerBase):
    def handle_buy(self, sender, item):
        return self.prices.pop(item) + self.tax
