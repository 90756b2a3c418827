# The benchmark.
add_subdirectory(ffi)
