add_library(uthunk-shortage MODULE shortage.cpp)
target_compile_options(uthunk-shortage PRIVATE -fno-sanitize=all) # it runs before a sanitizer has started
target_link_libraries(uthunk-shortage PRIVATE ${CMAKE_DL_LIBS})

set(profiles ue3 ue5.6)
set(policies hot eager)
foreach(profile compile IN ZIP_LISTS profiles policies)
    add_test(NAME soak.${profile} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" $<TARGET_FILE:uthunk> ${profile} 20)
    set_tests_properties(soak.${profile} PROPERTIES ENVIRONMENT
        "ASAN_OPTIONS=verify_asan_link_order=0;TEST_COMPILE=${compile};SOAK_SCRIPTS=$<BOOL:${UTHUNK_ANGELSCRIPT}>")
endforeach()
