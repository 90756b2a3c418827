function(uthunk_add_ffi_test name)
    add_test(NAME ffi.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" $<TARGET_FILE_DIR:uthunk-lua> ${ARGN})
endfunction()

foreach(name IN ITEMS oracle behaviour headers detours command)
    uthunk_add_ffi_test(${name} ${name})
endforeach()
uthunk_add_ffi_test(gcc compilers gcc)
uthunk_add_ffi_test(mingw compilers mingw)
if(NOT UTHUNK_SANITIZE) # the system's lua5.4 cannot load an instrumented module
    uthunk_add_ffi_test(stock_lua stock_lua)
endif()

add_executable(uthunk_ffi_api_test api_test.cpp)
target_link_libraries(uthunk_ffi_api_test PRIVATE uthunk_ffi)
add_test(NAME ffi.api COMMAND uthunk_ffi_api_test)
