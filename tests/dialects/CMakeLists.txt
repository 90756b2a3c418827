# Usage: add_dialect_test(DIALECT PROFILE). Skips a profile that this system does not build.
function(add_dialect_test dialect profile)
    if(TARGET uthunk-sandbox-${profile})
        add_test(NAME ${dialect}.${profile}
                 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${dialect}.sh" $<TARGET_FILE:uthunk> ${profile})
        # A preloaded library comes before the sanitizer's own.
        set_tests_properties(${dialect}.${profile} PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
    endif()
endfunction()

add_dialect_test(h7 ue3)
add_dialect_test(h7 ue4.27)
add_dialect_test(ue4ss ue4.27)
add_dialect_test(ue4ss ue5.6)
