# `cmake --install` installs both components. `cpack` packs "programs": a zip for Windows, a tarball for Linux.
include(GNUInstallDirs)

if(WIN32)
    # Laid out as it is copied beside a game.
    set(programs .)
    set(documents .)
    set(root uthunk)
    install(TARGETS uthunk_proxy_dwmapi LIBRARY DESTINATION . COMPONENT programs)
    install(TARGETS uthunk_proxy_version uthunk_proxy_dinput8 LIBRARY DESTINATION proxies COMPONENT programs)
else()
    set(programs ${CMAKE_INSTALL_BINDIR})
    set(documents ${CMAKE_INSTALL_DATADIR}/doc/uthunk)
    set(root ${CMAKE_INSTALL_DATADIR}/uthunk)
endif()

# The command looks for all of these in its own folder.
set(sandboxes ${UTHUNK_SANDBOX_UE3_PROFILES} ${UTHUNK_SANDBOX_PROFILES} ${UTHUNK_SANDBOX_LIGHT_PROFILES})
list(TRANSFORM sandboxes PREPEND uthunk-sandbox-)
if(modular IN_LIST UTHUNK_SANDBOX_LIGHT_PROFILES)
    list(APPEND sandboxes sandbox_modular_Core sandbox_modular_CoreUObject sandbox_modular_Engine)
endif()
foreach(target IN ITEMS uthunk uthunk-lua uthunk_preload ${sandboxes})
    install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION ${programs} COMPONENT programs)
endforeach()
install(FILES src/loader/uthunk.ini DESTINATION ${root} COMPONENT programs)
install(DIRECTORY examples/mods DESTINATION ${root} COMPONENT programs)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION ${documents} COMPONENT programs)
install(DIRECTORY docs DESTINATION ${documents} COMPONENT programs)

# The notices are those of the very copies that were compiled in. Without one there is no package.
set(UTHUNK_NOTICES_DIR /usr/share/doc CACHE PATH "Has PACKAGE/copyright for each packaged library, as on Debian")
set(notices "asmjit=${UTHUNK_ASMJIT_DIR}/LICENSE.md" "Zydis=${UTHUNK_ZYDIS_DIR}/LICENSE" "Lua=${UTHUNK_LUA_DIR}/src/lua.h"
            "cpp-httplib=${UTHUNK_HTTPLIB_DIR}/LICENSE")
if(UTHUNK_ANGELSCRIPT)
    list(APPEND notices "AngelScript=${UTHUNK_ANGELSCRIPT_DIR}/angelscript/include/angelscript.h")
endif()
set(packaged Zycore=libzycore-dev fmt=libfmt-dev utfcpp=libutfcpp-dev CLI11=libcli11-dev
             RapidJSON=rapidjson-dev zlib=zlib1g-dev)
if(WIN32)
    list(APPEND packaged "MinGW-w64's runtime=mingw-w64-common")
endif()
list(TRANSFORM packaged REPLACE "=(.*)" "=${UTHUNK_NOTICES_DIR}/\\1/copyright")
set(notices_file "${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES.txt")
install(CODE "set(NOTICES \"${notices};${packaged}\")\nset(OUTPUT \"${notices_file}\")" COMPONENT programs)
install(SCRIPT cmake/WriteNotices.cmake COMPONENT programs)
install(FILES "${notices_file}" DESTINATION ${documents} COMPONENT programs)

# Appends the static libraries that `target` needs to `archives`.
function(uthunk_collect_archives target)
    get_target_property(needed ${target} LINK_LIBRARIES)
    list(FILTER needed INCLUDE REGEX "^uthunk_")
    foreach(other IN LISTS needed)
        uthunk_collect_archives(${other})
    endforeach()
    list(APPEND archives ${target})
    list(REMOVE_DUPLICATES archives)
    set(archives ${archives} PARENT_SCOPE)
endfunction()

include(CMakePackageConfigHelpers)
set(archives "")
uthunk_collect_archives(uthunk_api)
list(REVERSE archives) # each before those that it needs
set(archive_folder ${CMAKE_INSTALL_LIBDIR}/uthunk)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/uthunk)
configure_package_config_file(cmake/uthunk-config.cmake.in uthunk-config.cmake INSTALL_DESTINATION ${config_folder}
                              PATH_VARS archive_folder CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(uthunk-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS ${archives} ARCHIVE DESTINATION ${archive_folder} COMPONENT development)
install(DIRECTORY include/uthunk TYPE INCLUDE COMPONENT development)
install(FILES "${PROJECT_BINARY_DIR}/uthunk-config.cmake" "${PROJECT_BINARY_DIR}/uthunk-config-version.cmake"
        DESTINATION ${config_folder} COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    else()
        set(CPACK_GENERATOR TGZ)
    endif()
    set(CPACK_PACKAGE_FILE_NAME uthunk-${PROJECT_VERSION}-${uthunk_system}-x64)
    set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};uthunk;programs;/")
    include(CPack)
endif()
