file(READ ../loader/uthunk.ini ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../loader/uthunk.ini)
file(CONFIGURE OUTPUT uthunk_ini.inc CONTENT "R\"ini(@ini@)ini\"\n" @ONLY)

add_executable(uthunk main.cpp game_folder.cpp sandbox_run.cpp process_${uthunk_system}.cpp)
list(JOIN UTHUNK_SANDBOX_PROFILES "\",\"" profiles)
set_source_files_properties(sandbox_run.cpp PROPERTIES COMPILE_DEFINITIONS "UTHUNK_PROFILES=\"${profiles}\"")
target_compile_options(uthunk PRIVATE -O0 -fno-sanitize=all) # it only starts programs, and CLI11 is slow to compile
target_include_directories(uthunk SYSTEM PRIVATE "${UTHUNK_CLI11_INCLUDE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(uthunk PRIVATE uthunk_os)
list(TRANSFORM UTHUNK_SANDBOX_PROFILES PREPEND uthunk-sandbox- OUTPUT_VARIABLE sandboxes)
add_dependencies(uthunk uthunk_preload ${sandboxes})
