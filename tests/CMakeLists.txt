# The tests see the sandbox only through <sandbox/game.hpp>, so one compilation serves every profile.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp builder/*.cpp compiler/*.cpp engine/*.cpp jit/*.cpp lua/*.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
add_library(uthunk_test_objects OBJECT ${sources})
target_include_directories(uthunk_test_objects PRIVATE . "${PROJECT_SOURCE_DIR}/sandbox/include")
target_compile_definitions(uthunk_test_objects PRIVATE LUA_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/lua")
target_compile_options(uthunk_test_objects PRIVATE -O0) # they compile several times faster, and run briefly
target_link_libraries(uthunk_test_objects PUBLIC GTest::gtest uthunk_api uthunk_tools_check uthunk_mods uthunk_asmjit)

# The profiles that real games' dumps are for get everything. The others leave out the back end that only
# checks the emitters, and the command's own cases.
set(main_profiles ue4.27 ue5.6)
# The eager compiler takes minutes for these under the sanitizers, which cannot see into the code that it makes.
set(slow_eager_tests hooks_test.eager:signatures_test.eager:model_test.eager)
set(newest_filter *)
set(ue3_filter Ue3*:*_test.*-*.jit_win64)
if(UTHUNK_SANITIZE)
    set(newest_filter -*.jit_win64:${slow_eager_tests}:Discovery.ChecksWhatAnEmbedderGives*)
    set(ue3_filter Ue3*:*_test.jit:*_test.generic)
endif()
foreach(profile IN LISTS UTHUNK_SANDBOX_PROFILES)
    string(REPLACE "." "_" id "${profile}")
    add_executable(uthunk_tests_${id})
    target_link_libraries(uthunk_tests_${id} PRIVATE uthunk_test_objects sandbox_${id})

    # As users run it: the library preloaded into the stripped sandbox.
    set(command "${CMAKE_CURRENT_SOURCE_DIR}/cli/run.sh" $<TARGET_FILE:uthunk> ${profile})
    if(profile IN_LIST main_profiles)
        # One is enough for the eager compiler on System V, since the Win64 back end has it too.
        add_test(NAME runtime.${profile} COMMAND uthunk_tests_${id}
                 --gtest_filter=$<IF:$<STREQUAL:${profile},ue5.6>,${newest_filter},-*.eager:Compiler.AgreesWithTheInterpreter:Compiler.AgreesOnWhole*>)
        set(groups lua_suite usage corpus)
    else()
        add_test(NAME runtime.${profile} COMMAND uthunk_tests_${id} --gtest_filter=Discovery.*:CppHooks.*:Builder.*:*.generic)
        set(groups lua_suite)
    endif()
    foreach(group IN LISTS groups)
        add_test(NAME command.${profile}.${group} COMMAND ${command} ${group} "${UTHUNK_CORPUS_DIR}/${profile}.jmap.gz")
        # A preloaded library comes before the sanitizer's own.
        set_tests_properties(command.${profile}.${group} PROPERTIES
                             SKIP_RETURN_CODE 77 ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
    endforeach()
endforeach()

foreach(profile IN LISTS UTHUNK_SANDBOX_LIGHT_PROFILES)
    add_test(NAME command.${profile}.lua_suite
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/run.sh" $<TARGET_FILE:uthunk> ${profile} lua_suite)
endforeach()
if(NOT UTHUNK_SANITIZE)
    foreach(profile IN LISTS UTHUNK_SANDBOX_PROFILES UTHUNK_SANDBOX_LIGHT_PROFILES)
        add_test(NAME discovery.${profile} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/engine/judge.sh"
                                                   $<TARGET_FILE:uthunk-sandbox-${profile}> $<TARGET_FILE:uthunk_preload>)
    endforeach()
    # A game may export LLVM's unwinder, whose entry points then take the place of GCC's.
    file(GLOB unwinders /usr/lib/llvm-*/lib/libunwind.so.1)
    if(unwinders)
        list(GET unwinders 0 unwinder)
        add_test(NAME discovery.other_unwinder COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/engine/judge.sh"
                                                       $<TARGET_FILE:uthunk-sandbox-ue5.6> $<TARGET_FILE:uthunk_preload>)
        set_tests_properties(discovery.other_unwinder PROPERTIES ENVIRONMENT LD_PRELOAD=${unwinder})
    endif()
    add_test(NAME discovery.files COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/engine/discovery.sh" $<TARGET_FILE_DIR:uthunk>)
endif()

add_test(NAME harness COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/harness.sh" $<TARGET_FILE:uthunk_tests_ue5_6>)
add_test(NAME command.mods COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/run.sh" $<TARGET_FILE:uthunk> ue5.6)
add_test(NAME command.sharing COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/sharing.sh" $<TARGET_FILE:uthunk> ue5.6)
add_test(NAME command.everyday COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/everyday.sh" $<TARGET_FILE:uthunk> "${UTHUNK_CORPUS_DIR}")
add_test(NAME command.limits COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/limits.sh" $<TARGET_FILE:uthunk> ue5.6)
add_test(NAME command.exit COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/exit.sh" $<TARGET_FILE:uthunk> ue5.6 ue4.27 ue3)
add_test(NAME command.ini COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/mods/ini.sh" $<TARGET_FILE:uthunk> ue5.6)
add_test(NAME command.compiler COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compiler/command.sh" $<TARGET_FILE:uthunk> ue5.6)
add_test(NAME docs.examples COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/examples.sh" $<TARGET_FILE:uthunk> ue5.6)
set_tests_properties(command.mods command.sharing command.everyday command.limits command.exit command.ini
                     command.compiler docs.examples PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)

add_test(NAME live.looking COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/live/looking.sh" $<TARGET_FILE:uthunk> ue5.6 deviant ue4.22 ue3)
add_test(NAME live.attach COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/live/attach.sh" $<TARGET_FILE:uthunk>)
set_tests_properties(live.looking live.attach PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)
if(NOT UTHUNK_SANITIZE) # which would take the faults for itself
    add_test(NAME live.crash COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/live/crash.sh" $<TARGET_FILE:uthunk> "${CMAKE_C_COMPILER}"
                                     $<$<BOOL:${UTHUNK_ANGELSCRIPT}>:angelscript>)
endif()

add_subdirectory(base)
add_subdirectory(dialects)
foreach(profile IN LISTS UTHUNK_SANDBOX_UE3_PROFILES)
    string(REPLACE "-" "_" id "${profile}")
    add_executable(uthunk_tests_${id})
    target_link_libraries(uthunk_tests_${id} PRIVATE uthunk_test_objects sandbox_${id})
endforeach()
add_test(NAME runtime.ue3 COMMAND uthunk_tests_ue3 --gtest_filter=${ue3_filter})
add_test(NAME runtime.ue3-pack8 COMMAND uthunk_tests_ue3_pack8 --gtest_filter=Ue3*:*.jit:*.generic)
add_test(NAME command.ue3.corpus COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/ue3.sh" $<TARGET_FILE:uthunk> corpus
                                         "${UTHUNK_CORPUS_DIR}/ue3.jmap.gz")
add_test(NAME command.ue3.usage COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/cli/ue3.sh" $<TARGET_FILE:uthunk> usage)

set(command "${CMAKE_CURRENT_SOURCE_DIR}/tools/run.sh" $<TARGET_FILE:uthunk>)
add_test(NAME tools.usage COMMAND ${command} usage)
add_test(NAME tools.dumps COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tools/dumps.sh" $<TARGET_FILE:uthunk>)
foreach(profile ue3 ue5.6)
    add_test(NAME tools.round_trip.${profile} COMMAND ${command} round_trip "${UTHUNK_CORPUS_DIR}/${profile}.jmap.gz")
endforeach()
set_tests_properties(command.ue3.corpus command.ue3.usage tools.usage tools.dumps tools.round_trip.ue3
                     tools.round_trip.ue5.6 PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)

add_subdirectory(../examples/native_mod native_mod)
add_test(NAME command.building COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/builder/run.sh" $<TARGET_FILE:uthunk> ue5.6
                                       $<TARGET_FILE:medkit> "${CMAKE_C_COMPILER}")
set_tests_properties(command.building PROPERTIES ENVIRONMENT ASAN_OPTIONS=verify_asan_link_order=0)

add_subdirectory(soak)
add_subdirectory(ffi)
# LuaJIT itself passes the same script.
add_test(NAME luajit.library COMMAND uthunk-lua --luajit "${CMAKE_CURRENT_SOURCE_DIR}/luajit/library.lua")
add_test(NAME luajit.library.oracle COMMAND luajit "${CMAKE_CURRENT_SOURCE_DIR}/luajit/library.lua")
if(UTHUNK_ANGELSCRIPT)
    add_subdirectory(angelscript)
endif()
