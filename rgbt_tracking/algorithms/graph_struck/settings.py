"""Graph-Struck's settings, with the paper's symbols."""

from dataclasses import dataclass

from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class GraphStruckSettings(Settings):
    patch_weights: bool = setting(True, "Weigh each patch by the graph.")
    learned_affinity: bool = setting(True, "Learn the graph's edges; off joins adjacent patches.")
    noise_penalty: float = setting(0.1, "Lambda: cost of calling a patch corrupt.", low=0, high=100)
    sparsity: float = setting(0.1, "Gamma: cost of a dense representation.", low=0, high=100)
    smoothness: float = setting(15.0, "Alpha: how alike joined patches weigh.", low=0, high=1000)
    seed_fit: float = setting(0.15, "Beta: how firmly the seeds hold.", low=0.001, high=1000)
    locality: float = setting(11.0, "Delta: how alike joined patches are coded.", low=0, high=1000)
    affinity_spread: float = setting(1.0, "Omega: evens out a patch's edges.", low=0.001, high=1000)
    neighbours: int = setting(6, "Xi: the most edges that a patch has.", low=1, high=50)
    sigmoid_slope: float = setting(37.0, "Sigma: contrast of the patch weights.", low=0, high=1000)
    graph_interval: int = setting(2, "Model updates between steps of the graph.", low=1, high=1000)
    recent_share: float = setting(
        0.67, "Nu: the current SVM's share beside the first frame's.", low=0, high=1
    )
    confidence_gate: float = setting(
        0.35, "Zeta: the least likeness to past targets that may teach.", low=0, high=1
    )
    svm_slack: float = setting(10.0, "C: the most weight that one frame gets.", low=0.01, high=1000)
    svm_budget: int = setting(100, "The most support vectors a camera keeps.", low=20, high=1000)
