# The tests see the sandbox only through <sandbox/game.hpp>, so one compilation serves every profile.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_library(uthunk_test_objects OBJECT ${sources})
target_include_directories(uthunk_test_objects PRIVATE . "${PROJECT_SOURCE_DIR}/sandbox/include")
target_compile_definitions(uthunk_test_objects PRIVATE LUA_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/lua")
target_compile_options(uthunk_test_objects PRIVATE -O0) # they compile several times faster, and run briefly
target_link_libraries(uthunk_test_objects PUBLIC GTest::gtest uthunk_api uthunk_check uthunk_mods uthunk_asmjit)

foreach(profile IN LISTS UTHUNK_SANDBOX_PROFILES)
    string(REPLACE "." "_" id "${profile}")
    add_executable(uthunk_tests_${id})
    target_link_libraries(uthunk_tests_${id} PRIVATE uthunk_test_objects sandbox_${id})
    add_test(NAME runtime.${profile} COMMAND uthunk_tests_${id})

    # As users run it: the library preloaded into the stripped sandbox.
    set(command "${CMAKE_CURRENT_SOURCE_DIR}/cli/run.sh" $<TARGET_FILE:uthunk> ${profile})
    add_test(NAME command.${profile}.lua_suite COMMAND ${command} lua_suite)
    add_test(NAME command.${profile}.usage COMMAND ${command} usage)
    add_test(NAME command.${profile}.corpus COMMAND ${command} corpus "${UTHUNK_CORPUS_DIR}/${profile}.jmap.gz")
    # A preloaded library comes before the sanitizer's own.
    set_tests_properties(command.${profile}.lua_suite command.${profile}.usage command.${profile}.corpus PROPERTIES
                         SKIP_RETURN_CODE 77 ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
endforeach()

add_test(NAME command.mods COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/mods.sh" $<TARGET_FILE:uthunk> ue5.6)
set_tests_properties(command.mods PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)

add_subdirectory(ffi)
