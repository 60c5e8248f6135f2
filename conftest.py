from foldwise.kernels import kernel_sources

# pytest would import a kernel's source in place of its compiled module. `test_kernels` runs their doctests.
collect_ignore = [str(source) for source in kernel_sources()]
