"""mavlink_node on real sockets, with the real MAVSDK as the ground station."""

import contextlib
import os
import random
import signal
import socket
import sys
import threading
import time

import pytest

pytest.importorskip("pymavlink")

import pymap3d
from sensor_msgs.msg import JointState, NavSatFix
from simulations import drone as sim

from live import PATIENCE, wait_for
from live_rig import Rig, box_of
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.installed import shipped
from rgbt_tracking.nodes.drone.link import Link
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera

CONFIG = ["--params-file", str(shipped("config/drone.yaml"))]
LEFT = 0.2  # rad from the nose to the target


@contextlib.contextmanager
def filming(rig, scene):
    """A standing target, stamped by the clock that the telemetry is put on."""
    done, pairs = threading.Event(), [scene.pair(index / 997) for index in range(8)]

    def film():
        while not done.wait(0.05):
            pairs.append(pairs.pop(0))
            stamp_ns = time.time_ns()
            rig.send(
                Frame(c, each, stamp_ns, 0, "optical") for c, each in zip(Camera, pairs[0].images)
            )

    thread = threading.Thread(target=film)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextlib.contextmanager
def ground_station(address):
    mavsdk = pytest.importorskip("mavsdk")
    from mavsdk.plugins.camera import Camera as Cameras

    kind = mavsdk.ComponentType.GROUND_STATION
    with mavsdk.Mavsdk(mavsdk.Configuration.create_with_component_type(kind)) as station:
        station.add_any_connection(f"udpout://{address}")
        yield Cameras(wait_for(station.get_systems, "the vehicle")[0])


def accepted(command, *arguments):
    """MAVSDK gives a busy machine up within two seconds, and a pilot would then try again."""
    from mavsdk.plugins.camera import CameraError

    with contextlib.suppress(CameraError):
        command(100, *arguments)
        return True


def test_mavsdk_finds_the_camera_and_tracks_through_it(graph):
    # This gimbal never moves, so the picture stays the same however late a command comes.
    router = graph.enter_context(sim.Router(sim.Autopilot("PX4", lag=1e6)))
    optics = {"field_of_view": FIELD_OF_VIEW, "target_height": 1.7}
    tracker = graph.start("tracker_node", optics, CONFIG)
    node = graph.start("mavlink_node", {"url": f"udpout:{router.address}"}, CONFIG)
    cameras = graph.enter_context(ground_station(router.address))
    scene = Scene((320, 240), path=lambda _: (LEFT, 0.0), story=False)
    rig, truth = Rig(graph, tracker), scene.box(0)
    joints = graph.listen(JointState, "joint_states")
    graph.enter_context(filming(rig, scene))

    def heard(kind, condition, since=0.0):
        def found():
            return next((m for _, m in router.heard(kind, since) if condition(m)), None)

        return wait_for(found, kind)

    def start(command, *arguments, after=0):
        """A repeat starts nothing new, so it may be sent until the target shows."""
        wait_for(lambda: accepted(command, *arguments) and rig.tracks[-1].primary_id > after)
        return rig.tracks[-1].primary_id

    (camera,) = wait_for(lambda: cameras.camera_list().cameras, "the camera")
    assert (camera.component_id, camera.vendor_name) == (100, "rgbt_tracking")
    wait_for(lambda: joints and rig.tracks, "angles and tracks")
    assert joints[-1].name == ["pan", "tilt"]
    router.send(random.Random(0).randbytes(3000))
    assert not any(sim.is_steering(message) for _, message in router.autopilot.heard[:])

    x, y, width, height = (pixels / side for pixels, side in zip(truth, scene.size * 2))
    first = start(cameras.track_rectangle, x, y, x + width, y + height)
    box = heard("CAMERA_TRACKING_IMAGE_STATUS", lambda m: m.tracking_status == 1)
    shown = Box(box.rec_top_x, box.rec_top_y, 2 * box.radius, box.rec_bottom_y - box.rec_top_y)
    assert overlap(shown, (x, y, width, height)) > 0.6
    heard("GIMBAL_MANAGER_SET_ATTITUDE", lambda m: m.angular_velocity_z < 0)
    place = heard("CAMERA_TRACKING_GEO_STATUS", lambda m: m.tracking_status == 1)
    azimuth, _, _ = pymap3d.geodetic2aer(place.lat / 1e7, place.lon / 1e7, place.alt, *sim.HOME)
    assert azimuth == pytest.approx(168.5, abs=2)  # LEFT of south
    assert place.alt == pytest.approx(sim.HOME[2], abs=0.5)

    start(cameras.track_point, x + width / 2, y + height / 2, 0.05, after=first)
    (track,) = rig.next_tracks(lambda m: m.primary_id > first and len(m.tracks) == 1).tracks
    assert overlap(box_of(track), truth) > 0.3

    stopped = router.now
    heard("CAMERA_TRACKING_IMAGE_STATUS", lambda m: m.tracking_status == 1, stopped)
    wait_for(lambda: accepted(cameras.track_stop))
    rig.next_tracks(lambda tracks: not tracks.tracks)
    heard("CAMERA_TRACKING_IMAGE_STATUS", lambda m: m.tracking_status == 0, stopped)
    wait_for(lambda: router.autopilot.owner == (0, 0), "control to be given back")

    start(cameras.track_rectangle, x, y, x + width, y + height)
    wait_for(lambda: router.autopilot.owner == sim.CAMERA, "control to be taken")
    node.send_signal(signal.SIGINT)
    assert node.wait(20) == 0 and "Ignoring" not in node.output() + tracker.output()
    wait_for(lambda: router.autopilot.owner == (0, 0), "control to be given back")


def test_the_simulated_cameras_put_their_target_on_the_map(graph):
    router = graph.enter_context(sim.Router(sim.Autopilot("ArduPilot")))
    graph.start("tracker_node", {}, [*CONFIG, "--params-file", str(shipped("config/demo.yaml"))])
    graph.start("mavlink_node", {"url": f"udpout:{router.address}"}, CONFIG)
    fixes, joints = graph.listen(NavSatFix, "target/fix"), graph.listen(JointState, "joint_states")
    wait_for(lambda: joints, "telemetry")
    graph.meet("tracker_node")
    graph.start("simulator_node")
    fix = wait_for(lambda: fixes, "a fix")[0]
    azimuth, _, _ = pymap3d.geodetic2aer(fix.latitude, fix.longitude, fix.altitude, *sim.HOME)
    assert abs(azimuth - 180) < 23  # the walker keeps within 21 degrees of the nose


def talks_through_garbage(link, write, read):
    def commands():
        link.open()
        write(sim.packed(sim.command(2010), sim.STATION))
        return [message.command for message in link.read()]

    link.open()
    write(random.Random(0).randbytes(2000))
    assert set(wait_for(commands, "a command")) == {2010}
    link.send([sim.command(511)], sim.CAMERA)
    assert sim.parsed(read(300))[0].get_srcComponent() == 100


def test_a_tcp_link_is_opened_again_when_its_server_restarts():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"tcp:127.0.0.1:{server.getsockname()[1]}"
        with contextlib.closing(Link(url)) as link:
            link.open()
            server.accept()[0].close()
            wait_for(lambda: link.read() or "closed" in link.problem)
            wait_for(lambda: link.open() or not link.problem)
            with server.accept()[0] as peer:
                peer.settimeout(PATIENCE)
                talks_through_garbage(link, peer.sendall, peer.recv)


def test_a_serial_link():
    pytest.importorskip("serial")
    with contextlib.ExitStack() as stack:
        ours, theirs = (stack.enter_context(open(end, "r+b", 0)) for end in os.openpty())
        link = Link(f"{os.ttyname(theirs.fileno())},921600")
        stack.callback(link.close)
        talks_through_garbage(link, ours.write, ours.read)


def test_without_pymavlink_it_says_what_to_install(graph, tmp_path):
    (tmp_path / "pymavlink.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "rgbt_tracking.nodes.main", "mavlink_node"]
    path = os.pathsep.join([str(tmp_path), *sys.path])
    process = graph.run(command, env=os.environ | {"PYTHONPATH": path})
    assert process.wait(40) == 1
    assert "pip install" in process.output() and len(process.output().splitlines()) == 1
