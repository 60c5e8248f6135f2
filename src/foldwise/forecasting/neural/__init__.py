"""The paper's two networks, on JAX. JAX uses a GPU where it finds one."""

from foldwise.extras import require

require("neural", "A neural model")
