# The stand-in game: per engine profile, a static library and a stripped executable.
find_package(RapidJSON CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(utf8cpp CONFIG REQUIRED)

set(UTHUNK_SANDBOX_PROFILES "ue4.27;ue5.6")
set(UTHUNK_SANDBOX_PROFILES "${UTHUNK_SANDBOX_PROFILES}" PARENT_SCOPE)

# As a shipped game: optimised and uninstrumented, whatever the build type.
# Engine objects are zeroed bytes viewed through non-standard-layout structs, hence the last two.
add_compile_options(-O2 -g0 -fno-sanitize=all -fcf-protection=none -fno-strict-aliasing -Wno-invalid-offsetof)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# What does not depend on the profile is compiled once.
add_library(sandbox_schema STATIC
    schema/declarer.cpp
    schema/dump_file.cpp
    schema/dump_reader.cpp
    schema/dump_version.cpp
    schema/flag_names.cpp
    schema/layout.cpp
    schema/merge.cpp
    schema/resolve.cpp
    schema/schema.cpp
    schema/unicode.cpp)
target_include_directories(sandbox_schema PRIVATE .)
target_include_directories(sandbox_schema SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIRS} ${RapidJSON_INCLUDE_DIRS})
target_link_libraries(sandbox_schema PRIVATE ZLIB::ZLIB utf8cpp)

add_library(sandbox_main OBJECT main.cpp)
target_include_directories(sandbox_main PRIVATE . include)

set(profile_sources
    boot.cpp
    content/blueprints.cpp
    content/core_types.cpp
    content/crowd.cpp
    content/engine_types.cpp
    content/kismet.cpp
    content/made_at_run_time.cpp
    content/odd_structs.cpp
    content/script_writer.cpp
    content/test_library.cpp
    content/test_types.cpp
    engine/abi.cpp
    engine/arguments.cpp
    engine/binned_allocator.cpp
    engine/bodiless.cpp
    engine/calls.cpp
    engine/collector.cpp
    engine/delegates.cpp
    engine/fields.cpp
    engine/frame.cpp
    engine/loader.cpp
    engine/memory.cpp
    engine/names.cpp
    engine/object.cpp
    engine/object_array.cpp
    engine/opcodes.cpp
    engine/reflection.cpp
    engine/set.cpp
    engine/soft_pointer.cpp
    engine/text.cpp
    engine/values.cpp
    engine/world.cpp
    oracle/catalog.cpp
    oracle/describe.cpp
    oracle/invent.cpp
    oracle/oracle.cpp
    oracle/random_function.cpp)

foreach(profile IN LISTS UTHUNK_SANDBOX_PROFILES)
    string(REPLACE "." "_" id "${profile}")
    add_library(sandbox_${id} STATIC ${profile_sources})
    target_include_directories(sandbox_${id} PUBLIC include PRIVATE .)
    target_compile_definitions(sandbox_${id} PRIVATE SANDBOX_PROFILE_HEADER="profiles/${id}.hpp")
    target_link_libraries(sandbox_${id} PRIVATE sandbox_schema Threads::Threads)

    add_executable(uthunk-sandbox-${profile} $<TARGET_OBJECTS:sandbox_main>)
    target_link_libraries(uthunk-sandbox-${profile} PRIVATE sandbox_${id})
    target_link_options(uthunk-sandbox-${profile} PRIVATE
        -s "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/no_exports.map")
endforeach()

# clang-tidy checks a file once per entry in the compilation database, and the profiles share all their code.
set_target_properties(sandbox_ue4_27 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
