# The tests see the sandbox only as bytes and addresses, so one compilation serves every profile.
add_library(sandbox_test_objects OBJECT
    content_test.cpp dump_test.cpp dumper_test.cpp engine_test.cpp layouts.cpp oracle_test.cpp process.cpp view.cpp)
target_include_directories(sandbox_test_objects PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/../../sandbox/include")
target_compile_definitions(sandbox_test_objects PRIVATE TOY_DUMP="${CMAKE_CURRENT_SOURCE_DIR}/toy.jmap")
target_link_libraries(sandbox_test_objects PUBLIC GTest::gtest sandbox_dependencies)
target_compile_options(sandbox_test_objects PRIVATE -O0) # They compile several times faster, and run briefly.

foreach(profile IN LISTS UTHUNK_SANDBOX_PROFILES)
    string(REPLACE "." "_" id "${profile}")
    set(tests sandbox_tests_${id})
    add_executable(${tests})
    target_link_libraries(${tests} PRIVATE sandbox_test_objects sandbox_${id})
    if(WIN32)
        target_link_options(${tests} PRIVATE -static LINKER:--stack,0x800000)
    endif()
    add_dependencies(${tests} uthunk-sandbox-${profile})

    # A process holds one game, so each world is a run of its own.
    add_test(NAME sandbox.${profile}.built_in COMMAND ${tests} built-in)
    add_test(NAME sandbox.${profile}.levels COMMAND ${tests} levels)
    add_test(NAME sandbox.${profile}.toy_dump COMMAND ${tests} toy-dump)
    add_test(NAME sandbox.${profile}.command COMMAND ${tests} command $<TARGET_FILE:uthunk-sandbox-${profile}>)
    if(profile MATCHES "^ue(4\\.27|5\\.6)$")
        add_test(NAME sandbox.${profile}.corpus COMMAND ${tests} corpus "${UTHUNK_CORPUS_DIR}/${profile}.jmap.gz")
        set_tests_properties(sandbox.${profile}.corpus PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endforeach()

add_library(sandbox_ue3_test_objects OBJECT ue3_test.cpp ue3_dump_test.cpp process.cpp)
target_include_directories(sandbox_ue3_test_objects PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/../../sandbox/include")
target_link_libraries(sandbox_ue3_test_objects PUBLIC GTest::gtest)
target_compile_options(sandbox_ue3_test_objects PRIVATE -O0)

foreach(profile IN LISTS UTHUNK_SANDBOX_UE3_PROFILES)
    string(MAKE_C_IDENTIFIER "${profile}" id)
    set(tests sandbox_tests_${id})
    add_executable(${tests})
    target_link_libraries(${tests} PRIVATE sandbox_ue3_test_objects sandbox_${id})
    if(WIN32)
        target_link_options(${tests} PRIVATE -static LINKER:--stack,0x800000)
    endif()
    add_dependencies(${tests} uthunk-sandbox-${profile})

    add_test(NAME sandbox.${profile}.built_in COMMAND ${tests} built-in)
    add_test(NAME sandbox.${profile}.command COMMAND ${tests} command $<TARGET_FILE:uthunk-sandbox-${profile}>)
    add_test(NAME sandbox.${profile}.corpus COMMAND ${tests} corpus "${UTHUNK_CORPUS_DIR}/ue3.jmap.gz")
    set_tests_properties(sandbox.${profile}.corpus PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(NOT WIN32)
    set(command "${CMAKE_CURRENT_SOURCE_DIR}/world.sh" $<TARGET_FILE:uthunk>)
    add_test(NAME sandbox.world COMMAND ${command} built_in ${UTHUNK_SANDBOX_PROFILES} ${UTHUNK_SANDBOX_LIGHT_PROFILES})
    foreach(profile ue4.27 ue5.6)
        add_test(NAME sandbox.world.${profile} COMMAND ${command} corpus "${UTHUNK_CORPUS_DIR}/${profile}.jmap.gz")
    endforeach()
    set_tests_properties(sandbox.world sandbox.world.ue4.27 sandbox.world.ue5.6
                         PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
endif()
