"""The experiments of section 5.3 of Zhang et al. (2017), on any table."""
