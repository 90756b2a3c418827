find_package(benchmark REQUIRED)
find_path(UTHUNK_LIBFFI_INCLUDE_DIR ffi.h REQUIRED)
find_library(UTHUNK_LIBFFI ffi REQUIRED)

add_library(uthunk_bench_ffi OBJECT cases.cpp)
target_include_directories(uthunk_bench_ffi PRIVATE ..)
target_include_directories(uthunk_bench_ffi SYSTEM PRIVATE "${UTHUNK_LIBFFI_INCLUDE_DIR}")
target_link_libraries(uthunk_bench_ffi PUBLIC uthunk_ffi_ir benchmark::benchmark "${UTHUNK_LIBFFI}")
