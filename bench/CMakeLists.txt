find_package(benchmark REQUIRED)

# So that how a baseline is inlined does not depend on which files are its neighbours.
set(CMAKE_UNITY_BUILD OFF)

add_subdirectory(ffi)

file(GLOB sources CONFIGURE_DEPENDS baselines/*.cpp bodies/*.cpp programs/*.cpp)
add_library(uthunk_bench OBJECT main.cpp calls.cpp embedded_scripts.cpp exec.cpp first_use.cpp hooks.cpp ${sources})
uthunk_embed_lua(uthunk_bench bench_scripts . baselines/luajit_binding.lua bodies/bodies.lua
                 bodies/long_hooks.lua programs/plain.lua)
target_include_directories(uthunk_bench PRIVATE . "${PROJECT_SOURCE_DIR}/sandbox/include")
target_link_libraries(uthunk_bench PUBLIC uthunk_api benchmark::benchmark)
if(UTHUNK_ANGELSCRIPT)
    target_sources(uthunk_bench PRIVATE scripts.cpp)
    target_link_libraries(uthunk_bench PUBLIC uthunk_angelscript)
endif()

add_executable(uthunk-bench)
target_link_libraries(uthunk-bench PRIVATE uthunk_bench uthunk_bench_ffi sandbox_ue5_6)
add_executable(uthunk-bench-ue3)
target_link_libraries(uthunk-bench-ue3 PRIVATE uthunk_bench sandbox_ue3)

# Only that it runs and that each case computes what it should. Nothing is timed.
set(once --benchmark_min_time=0)
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
    string(APPEND once s) # which older versions refuse, and newer ones ask for
endif()
add_test(NAME bench.runs COMMAND uthunk-bench ${once})
add_test(NAME bench.runs.ue3 COMMAND uthunk-bench-ue3 ${once})
add_test(NAME bench.compiles COMMAND uthunk-bench --compiling)
set_tests_properties(bench.runs.ue3 bench.runs PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR")
