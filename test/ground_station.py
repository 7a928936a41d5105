"""The MAVLink component on a desk: the test plays the link, the clock and the tracker."""

from pymavlink.dialects.v20 import common as mav
from simulations.drone import AUTOPILOT, STATION, command, packed, parsed

from rgbt_tracking.box import Box
from rgbt_tracking.mavlink.component import TICK, Component
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.tracking.track import State

EPOCH = 1000.0
HEARTBEAT = mav.MAVLink_heartbeat_message(2, 3, 0, 0, 4, 3)
EMPTY = Picture(0, "optical", (640, 480), True)


def showing(track_id, state=State.TRACKING, box=Box(64, 96, 128, 240)):  # noqa: B008
    return EMPTY._replace(ids=(track_id,), primary_id=track_id, state=state, box=box)


class Desk:
    """`starts` and `stops` are what the tracker was asked. It answers a start when told to."""

    def __init__(self, vehicle=True, **settings):
        self.is_ready, self.starts, self.stops, self.located = True, [], [], None
        self.component = Component(MavlinkSettings().updated(settings), self, lambda: self.located)
        self.component.telemetry.set_clock(round(EPOCH * 1e9), 0.0)
        self.now, self.reading, self._answers = 0.0, None, []
        if vehicle:
            self.hear(HEARTBEAT)

    def start(self, place, stamp_ns, done):
        self.starts.append((place, stamp_ns))
        self._answers.append(done)

    def stop(self, track_id, done=lambda: None):
        self.stops.append(track_id)
        done()

    def answer(self, track_id, refusal=""):
        self._answers.pop(0)(track_id, refusal)
        return self.sent()

    def hear(self, message, sender=AUTOPILOT):
        self.component.receive(parsed(packed(message, sender))[0], self.now)
        return self.sent()

    def ask(self, *numbers, **options):
        return self.hear(command(*numbers, **options), STATION)

    def run(self, seconds=TICK, picture=None):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            stamped = picture and picture._replace(stamp_ns=round((EPOCH + self.now) * 1e9))
            self.reading = self.component.tick(stamped, self.now)
        return self.sent()

    def sent(self):
        """As a peer would read them."""
        component = self.component
        return parsed(b"".join(packed(m, component.address) for m in component.outbox.take()))


def only(kind, messages):
    return [message for message in messages if message.get_type() == kind]


def results(messages):
    names = mav.enums["MAV_RESULT"]
    return [names[m.result].name.removeprefix("MAV_RESULT_") for m in only("COMMAND_ACK", messages)]


def text_of(messages):
    return "".join(message.text for message in only("STATUSTEXT", messages))
