add_library(uthunk_preload SHARED loader.cpp discovery_file.cpp ini.cpp ue4ss_files.cpp entry_${uthunk_system}.cpp)
uthunk_make_private(uthunk_preload)
set_target_properties(uthunk_preload PROPERTIES OUTPUT_NAME uthunk)
target_link_libraries(uthunk_preload PRIVATE uthunk_api uthunk_tools_check uthunk_dialects_h7 uthunk_dialects_ue4ss uthunk_tools_commands)
if(UTHUNK_ANGELSCRIPT)
    target_link_libraries(uthunk_preload PRIVATE uthunk_angelscript)
endif()

if(WIN32)
    set_target_properties(uthunk_preload PROPERTIES PREFIX "")
    target_link_options(uthunk_preload PRIVATE -s LINKER:--exclude-all-symbols)

    add_library(uthunk_proxy OBJECT proxy/proxy_windows.cpp)
    target_include_directories(uthunk_proxy PRIVATE ..)
    target_compile_options(uthunk_proxy PRIVATE -fno-exceptions)
    uthunk_add_proxy(dwmapi 100 199)
    uthunk_add_proxy(version 1 20)
    uthunk_add_proxy(dinput8 1 10)
    add_dependencies(uthunk_preload uthunk_proxy_dwmapi)
    # Only one proxy lies beside the sandbox, as beside a game.
    set_target_properties(uthunk_proxy_version uthunk_proxy_dinput8 PROPERTIES
                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/proxies")
else()
    # libgcc stays shared: thunks must register their unwind data with the unwinder that the game uses.
    target_link_options(uthunk_preload PRIVATE
        "LINKER:--gc-sections,-z,defs,-z,noexecstack,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    if(NOT UTHUNK_SANITIZE)
        target_link_options(uthunk_preload PRIVATE -static-libstdc++)
    endif()
endif()
