add_executable(uthunk_angelscript_tests preprocessor_test.cpp)
target_compile_definitions(uthunk_angelscript_tests PRIVATE SCRIPTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(uthunk_angelscript_tests PRIVATE -O0)
target_link_libraries(uthunk_angelscript_tests PRIVATE GTest::gtest_main uthunk_angelscript)
add_test(NAME angelscript.preprocessor COMMAND uthunk_angelscript_tests)

add_test(NAME angelscript.explain COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/explain.sh" $<TARGET_FILE:uthunk>
                                          "${UTHUNK_CORPUS_DIR}/ue5.6.jmap.gz")
add_test(NAME angelscript.corpus COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/corpus.sh" $<TARGET_FILE:uthunk>
                                         "${UTHUNK_CORPUS_DIR}/ue5.6.jmap.gz")
set_tests_properties(angelscript.corpus PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(angelscript.explain angelscript.corpus PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)

add_executable(uthunk_script_tests scripts_test.cpp)
target_compile_options(uthunk_script_tests PRIVATE -O0)
target_link_libraries(uthunk_script_tests PRIVATE GTest::gtest_main uthunk_angelscript uthunk_api sandbox_ue5_6)
add_test(NAME angelscript.compiling COMMAND uthunk_script_tests)

set(command "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" $<TARGET_FILE:uthunk>)
set(names angelscript.host)
add_test(NAME angelscript.host COMMAND ${command} ue5.6 jit host)
foreach(profile ue4.27 ue5.6)
    foreach(mode jit generic)
        list(APPEND names angelscript.${profile}.${mode})
        add_test(NAME angelscript.${profile}.${mode} COMMAND ${command} ${profile} ${mode})
    endforeach()
endforeach()
set_tests_properties(${names} PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
