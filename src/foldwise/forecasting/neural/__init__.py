"""The two networks of Zhang et al. (2017), on JAX. JAX uses a GPU where it finds one."""

from foldwise.extras import require

require("neural", "A neural model")
