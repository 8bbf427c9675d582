from autogen.runtime import LocalComponent
from generated.depot import RackComponentBase, RackComponentControllerBase


class Paint(LocalComponent):
    colour = "green"


class RackComponent(RackComponentBase):
    def on_activate(self, migrating):
        self.creaks = []

    def handle_creak(self, sender, where):
        self.creaks.append((sender, where))


class RackComponentController(RackComponentControllerBase):
    def __init__(self):
        self.receipts = []

    def handle_store(self, sender, parcel, weight):
        self.last_sender = sender
        self.parcels.append(parcel)
        self.load += weight
        self.receipt(parcel.label)

    def handle_receipt(self, sender, label):
        self.receipts.append(label)

    def handle_empty(self, sender):
        self.parcels.clear()
        self.load = 0
