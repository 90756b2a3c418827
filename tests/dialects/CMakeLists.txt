# Usage: add_dialect_test(DIALECT PROFILE COMPILE). Skips a profile that this system does not build.
function(add_dialect_test dialect profile compile)
    if(TARGET uthunk-sandbox-${profile})
        add_test(NAME ${dialect}.${profile}
                 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${dialect}.sh" $<TARGET_FILE:uthunk> ${profile})
        # A preloaded library comes before the sanitizer's own.
        set_tests_properties(${dialect}.${profile} PROPERTIES
                             ENVIRONMENT "ASAN_OPTIONS=verify_asan_link_order=0;TEST_COMPILE=${compile}")
    endif()
endfunction()

add_dialect_test(h7 ue3 hot)
add_dialect_test(h7 ue4.27 eager)
add_dialect_test(ue4ss ue4.27 eager)
add_dialect_test(ue4ss ue5.6 hot)
