# uthunk_as_library gives <angelscript.h>, in the namespace AngelScript. On Windows it has the generic calling
# convention only.
uthunk_provide_source(angelscript "-DUTHUNK_ANGELSCRIPT=OFF builds uthunk without AngelScript.")

include("${CMAKE_CURRENT_LIST_DIR}/PatchAngelScript.cmake")
set(patched "${PROJECT_BINARY_DIR}/patched_angelscript")
uthunk_patch_angelscript("${patched}")

file(GLOB sources "${patched}/source/*.cpp")
uthunk_add_amalgam(uthunk_as_library angelscript.cpp ${sources})
target_sources(uthunk_as_library PRIVATE "${CMAKE_CURRENT_LIST_DIR}/angelscript_dialect.cpp")
set_target_properties(uthunk_as_library PROPERTIES UNITY_BUILD OFF)
target_include_directories(uthunk_as_library SYSTEM PRIVATE "${patched}/source")
target_include_directories(uthunk_as_library PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(uthunk_as_library SYSTEM INTERFACE "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/include")
target_compile_definitions(uthunk_as_library PUBLIC AS_USE_NAMESPACE $<$<BOOL:${WIN32}>:AS_MAX_PORTABILITY>)
target_compile_options(uthunk_as_library PRIVATE -fno-strict-aliasing)
target_link_libraries(uthunk_as_library PUBLIC Threads::Threads)
