"""Li et al.'s weighted sparse representation regularized graph tracker (ACM MM 2017)."""
