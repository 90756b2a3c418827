# The pinned sources of the libraries that uthunk compiles itself. Whichever server delivers one, it is taken only
# if it has the SHA-256 or the commit named here.
#
#   HEADER, PATTERN  A file of the source, and a line in it that tells this version from others
#   DEBIAN           The upstream tarball in the pool of Debian's mirrors, and its SHA-256
#   UPSTREAM         A tarball and its SHA-256, or a git repository and a commit
#   BELOW            The source's folder in that repository
set(uthunk_pin_asmjit TITLE asmjit VERSION 1.9.0
    HEADER src/asmjit/core/api-config.h PATTERN "ASMJIT_LIBRARY_VERSION 0x0109"
    DEBIAN a/asmjit/asmjit_0.0~git20221210.5b5b0b3.orig.tar.xz
           c05b9b913f3be6f22d1452cfa6a7f87372090242cc9526685d02880277b7641f
    UPSTREAM https://github.com/asmjit/asmjit.git 5b5b0b38775938df4d3779604ff1db60b9a9dcbf)
set(uthunk_pin_lua TITLE Lua VERSION 5.4.9
    HEADER src/lua.h PATTERN "LUA_VERSION_RELEASE_NUM.*100 \\+ 9\\)"
    DEBIAN l/lua5.4/lua5.4_5.4.9.orig.tar.gz 2335b6c582a52654f94612bf10d2f4672805d05329aa6568b1d8cd9e5c6fb8e6
    UPSTREAM https://www.lua.org/ftp/lua-5.4.9.tar.gz 2335b6c582a52654f94612bf10d2f4672805d05329aa6568b1d8cd9e5c6fb8e6)
set(uthunk_pin_zydis TITLE Zydis VERSION 4.0.0
    HEADER include/Zydis/Zydis.h PATTERN "ZYDIS_VERSION .*0x00040000"
    DEBIAN z/zydis/zydis_4.0.0.orig.tar.gz e990107f80c62afc1deb51de230023a1098db801b8ea6bf483e296d45459e234
    UPSTREAM https://github.com/zyantific/zydis.git 1ba75aeefae37094c7be8eba07ff81d4fe0f1f20)
set(uthunk_pin_zycore TITLE Zycore VERSION 1.4.1
    HEADER include/Zycore/Zycore.h PATTERN "ZYCORE_VERSION .*0x00010004"
    UPSTREAM https://github.com/zyantific/zycore-c.git 1401fb85ac313f6605ec795c52bf99ea3f292a69)
set(uthunk_pin_angelscript TITLE AngelScript VERSION 2.35.1
    HEADER angelscript/include/angelscript.h PATTERN "define ANGELSCRIPT_VERSION[ \t]+235[0-9][0-9]"
    DEBIAN a/angelscript/angelscript_2.35.1+ds.orig.tar.xz
           74a966d50c3342f204b4311f3c040d6255cc5753d19716f285a19ee693ceeb91
    UPSTREAM https://github.com/anjo76/angelscript.git f7f7e86a44855ef9e61f73d37e2804f464753ba5 BELOW sdk)
set(uthunk_pin_httplib TITLE cpp-httplib VERSION 0.41.0
    HEADER httplib.h PATTERN "define CPPHTTPLIB_VERSION .0.41.0"
    DEBIAN c/cpp-httplib/cpp-httplib_0.41.0+ds.orig.tar.xz
           7acb492bffdd95165677d22145c2c4890e6432c5ef53d0f781defe8dec48f567
    UPSTREAM https://github.com/yhirose/cpp-httplib.git 073b58796205b928b61f4cae89ab4130b7f1aee0)

# All build folders of a checkout share its sources. A subproject writes nothing into its checkout.
if(PROJECT_IS_TOP_LEVEL)
    set(uthunk_sources "${PROJECT_SOURCE_DIR}/build/deps")
else()
    set(uthunk_sources "${PROJECT_BINARY_DIR}/deps")
endif()

# Each uthunk_unpack_* and uthunk_fetch_* works in the empty folder `work`. It sets `tree` to the source, or
# `problem` to why there is none.
function(uthunk_unpack_tarball work sha256)
    file(SHA256 "${work}/tarball" found)
    if(NOT found STREQUAL sha256)
        set(problem "its SHA-256 is ${found}, not ${sha256}")
        return(PROPAGATE problem)
    endif()
    file(ARCHIVE_EXTRACT INPUT "${work}/tarball" DESTINATION "${work}/unpacked")
    file(GLOB tree "${work}/unpacked/*")
    return(PROPAGATE tree)
endfunction()

# apt's downloader knows the system's proxies and mirror lists, and needs no root.
function(uthunk_fetch_with_apt work url sha256)
    execute_process(COMMAND /usr/lib/apt/apt-helper download-file "${url}" "${work}/tarball"
                    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE output)
    if(status EQUAL 0)
        uthunk_unpack_tarball("${work}" ${sha256})
    else()
        set(problem "${status}: ${output}")
    endif()
    return(PROPAGATE tree problem)
endfunction()

function(uthunk_fetch_tarball work url sha256)
    file(DOWNLOAD "${url}" "${work}/tarball" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    if(status MATCHES "^0;")
        uthunk_unpack_tarball("${work}" ${sha256})
    else()
        list(GET status 1 problem)
    endif()
    return(PROPAGATE tree problem)
endfunction()

function(uthunk_fetch_commit work url commit below)
    foreach(step IN ITEMS "init;--quiet;." "fetch;--quiet;--depth=1;--;${url};${commit}" "checkout;--quiet;${commit}")
        execute_process(COMMAND git --git-dir=${work}/git --work-tree=. ${step} WORKING_DIRECTORY "${work}/unpacked"
                        RESULT_VARIABLE status ERROR_VARIABLE output)
        if(NOT status EQUAL 0)
            set(problem "git did not get the commit ${commit} (${status}). ${output}")
            return(PROPAGATE problem)
        endif()
    endforeach()
    set(tree "${work}/unpacked/${below}")
    return(PROPAGATE tree)
endfunction()

# Sets `mirrors` to those that apt takes this system's own packages from. A system other than Debian has none.
function(uthunk_debian_mirrors)
    set(mirrors "")
    cmake_host_system_information(RESULT system QUERY DISTRIB_ID)
    cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
    if(system STREQUAL "debian")
        execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)" "Release: ${release}"
                                "Component: main" OUTPUT_VARIABLE lines ERROR_QUIET)
        string(REGEX MATCHALL "[^\n]+" mirrors "${lines}")
        list(REMOVE_DUPLICATES mirrors)
    endif()
    return(PROPAGATE mirrors)
endfunction()

# Makes `folder` the source that the caller's pin_* describe, or stops with what each server answered.
# Debian drops a tarball once no release has it, so upstream comes after its mirrors. `own_url` replaces them all.
function(uthunk_fetch folder own_url)
    list(POP_FRONT pin_UPSTREAM upstream upstream_pin)
    list(POP_FRONT pin_DEBIAN pool_file pool_sha256)
    set(mirrors "")
    if(own_url)
        set(upstream "${own_url}")
    elseif(pool_file)
        uthunk_debian_mirrors()
        list(TRANSFORM mirrors APPEND "pool/main/${pool_file}")
    endif()

    set(work "${folder}.partial")
    set(problems "")
    foreach(url IN LISTS mirrors upstream)
        message(STATUS "Fetching ${pin_TITLE} ${pin_VERSION} from ${url}")
        file(REMOVE_RECURSE "${work}")
        file(MAKE_DIRECTORY "${work}/unpacked")
        set(tree "")
        string(LENGTH ${upstream_pin} digits)
        if(url IN_LIST mirrors)
            uthunk_fetch_with_apt("${work}" "${url}" ${pool_sha256})
        elseif(digits EQUAL 64)
            uthunk_fetch_tarball("${work}" "${url}" ${upstream_pin})
        else()
            uthunk_fetch_commit("${work}" "${url}" ${upstream_pin} "${pin_BELOW}")
        endif()
        if(tree)
            file(RENAME "${tree}" "${folder}") # in one step, so a folder of this name is always whole
            break()
        endif()
        string(APPEND problems "\n ${url}: ${problem}")
    endforeach()
    file(REMOVE_RECURSE "${work}")
    if(NOT tree)
        message(FATAL_ERROR "Could not fetch ${pin_TITLE} ${pin_VERSION}.${problems}\n${advice}")
    endif()
endfunction()

# Sets UTHUNK_<NAME>_DIR to the source of the pinned library `name`, which is fetched unless the user named a copy.
# `ARGN` is advice for when that fails.
function(uthunk_provide_source name)
    cmake_parse_arguments(pin "" "TITLE;VERSION;HEADER;PATTERN;BELOW" "DEBIAN;UPSTREAM" ${uthunk_pin_${name}})
    string(TOUPPER UTHUNK_${name} prefix)
    set(title "${pin_TITLE} ${pin_VERSION}")
    set(${prefix}_DIR "" CACHE PATH "A source folder of ${title}, to use instead of fetching it")
    set(${prefix}_URL "" CACHE STRING "Where to fetch ${title} from, instead of Debian and upstream")
    string(JOIN " " advice "Unpack ${title} and pass -D${prefix}_DIR=FOLDER, or name a mirror with -D${prefix}_URL=URL."
                           ${ARGN})

    # What lies among the fetched sources is never the user's choice: it may be left from an earlier pin.
    set(folder "${${prefix}_DIR}")
    cmake_path(IS_PREFIX uthunk_sources "${folder}" NORMALIZE is_fetched)
    if(folder STREQUAL "" OR is_fetched)
        set(folder "${uthunk_sources}/${name}-${pin_VERSION}")
        file(LOCK "${uthunk_sources}" DIRECTORY GUARD FUNCTION) # two builds may be configured at once
        if(NOT EXISTS "${folder}")
            uthunk_fetch("${folder}" "${${prefix}_URL}")
        endif()
    endif()

    if(NOT EXISTS "${folder}/${pin_HEADER}")
        message(FATAL_ERROR "The source of ${title} is missing: there is no ${folder}/${pin_HEADER}. ${advice}")
    endif()
    file(STRINGS "${folder}/${pin_HEADER}" lines REGEX "${pin_PATTERN}")
    if(NOT lines)
        message(FATAL_ERROR "${folder} holds another version than ${title}, which uthunk cannot use. ${advice}")
    endif()
    set(${prefix}_DIR "${folder}" PARENT_SCOPE)
endfunction()
