file(READ ../loader/uthunk.ini ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../loader/uthunk.ini)
file(CONFIGURE OUTPUT uthunk_ini.inc CONTENT "R\"ini(@ini@)ini\"\n" @ONLY)

add_executable(uthunk main.cpp game_folder.cpp mod_folder.cpp mod_tests.cpp new_mod.cpp sandbox_run.cpp zip.cpp
                      process_${uthunk_system}.cpp live/attach.cpp live/debug.cpp live/game_client.cpp live/inspect.cpp)
file(GLOB files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
uthunk_embed_lua(uthunk page_files page ${files})
# The HTTP library brings Windows' macros with it.
set_source_files_properties(live/inspect.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(uthunk SYSTEM PRIVATE "${UTHUNK_HTTPLIB_DIR}")
if(WIN32)
    target_link_libraries(uthunk PRIVATE ws2_32)
endif()
file(GLOB scripts CONFIGURE_DEPENDS template/*.lua)
uthunk_embed_lua(uthunk template_scripts template ${scripts})
file(GLOB scripts CONFIGURE_DEPENDS types/*.lua)
uthunk_embed_lua(uthunk api_types types ${scripts})
set(all_profiles ${UTHUNK_SANDBOX_UE3_PROFILES} ${UTHUNK_SANDBOX_PROFILES})
list(JOIN all_profiles "\",\"" profiles)
list(APPEND all_profiles ${UTHUNK_SANDBOX_LIGHT_PROFILES})
list(JOIN all_profiles "\",\"" every_profile)
set_source_files_properties(sandbox_run.cpp PROPERTIES
    COMPILE_DEFINITIONS "UTHUNK_PROFILES=\"${every_profile}\";UTHUNK_OPTIMISED_PROFILES=\"${profiles}\"")
target_compile_options(uthunk PRIVATE -O0 -fno-sanitize=all) # it only starts programs, and CLI11 is slow to compile
target_include_directories(uthunk SYSTEM PRIVATE "${UTHUNK_CLI11_INCLUDE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(uthunk PRIVATE uthunk_tools_control uthunk_tools_diff uthunk_tools_terminal -l:libz.a)
list(TRANSFORM all_profiles PREPEND uthunk-sandbox- OUTPUT_VARIABLE sandboxes)
add_dependencies(uthunk uthunk-lua uthunk_preload ${sandboxes})
