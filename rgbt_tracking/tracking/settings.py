"""Every setting of the tracker."""

from dataclasses import dataclass, field

from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.rig.geometry.registration import RegistrationSettings
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.tracking.siamese.settings import SiameseSettings


@dataclass(frozen=True)
class TrackingSettings(Settings):
    """What the tracking layer adds to the papers' trackers."""

    published: bool = setting(
        False, "Run the tracker as its paper has it, with no layer around it: see `paper.yaml`."
    )
    camera_motion: bool = setting(True, "Move the search with the camera.")
    velocity: bool = setting(True, "Move the search with the target, and favour nearby boxes.")
    camera_weights: str = setting(
        "measured",
        "Weigh cameras by health and by how well they single out the target, as the paper does, "
        "or equally.",
        choices=("measured", "paper", "equal"),
    )
    size: str = setting(
        "free",
        "Follow width and height, one scale, or neither.",
        choices=("free", "scale", "fixed"),
    )
    likelihood: bool = setting(True, "Use the target's colour and heat to place the box.")
    parallax: bool = setting(True, "Follow the target's shift between the cameras.")
    loss_detection: bool = setting(
        True, "Weigh candidates and detections. Off always follows the best box nearby."
    )
    wide_search: bool = setting(True, "Search the whole frame for an unseen target.")
    look_alikes: bool = setting(True, "Remember look-alikes, and never take one for the target.")
    weights: str = setting(
        "", "A file of the cues' weights, fitted on your own footage. Empty is the shipped one."
    )
    lesson_interval: int = setting(6, "Frames between model updates.", low=1, high=100)
    coast_time: float = setting(
        1.0,
        "How long a target coasts, unseen or doubted, before it is lost.",
        unit="s",
        low=0,
        high=60,
    )


@dataclass(frozen=True)
class TrackerSettings(Settings):
    algorithm: str = setting(
        "graph_struck", "The tracker.", choices=("graph_struck", "compressive_kalman")
    )
    registration: RegistrationSettings = field(default_factory=RegistrationSettings)
    tracking: TrackingSettings = field(default_factory=TrackingSettings)
    graph_struck: GraphStruckSettings = field(default_factory=GraphStruckSettings)
    siamese: SiameseSettings = field(default_factory=SiameseSettings)
    compressive_kalman: CompressiveKalmanSettings = field(default_factory=CompressiveKalmanSettings)
