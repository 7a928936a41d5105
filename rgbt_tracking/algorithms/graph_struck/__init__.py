"""Li et al., "Weighted Sparse Representation Regularized Graph Learning for RGB-T Object Tracking"."""
