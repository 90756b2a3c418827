find_package(benchmark REQUIRED)

add_subdirectory(ffi)

add_executable(uthunk-bench main.cpp calls.cpp hooks.cpp exec.cpp handwritten.cpp)
target_include_directories(uthunk-bench PRIVATE .)
target_link_libraries(uthunk-bench PRIVATE uthunk_bench_ffi uthunk_api sandbox_ue5_6 benchmark::benchmark)

# Only that it runs and that each case computes what it should. Nothing is timed.
add_test(NAME bench.runs COMMAND uthunk-bench --benchmark_min_time=0)
set_tests_properties(bench.runs PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR")
