# Writes OUTPUT from NOTICES, a list of TITLE=FILE.
set(text "uthunk's programs include the libraries below. They also include parts of GCC's runtime libraries,
under the GCC Runtime Library Exception.\n")
foreach(notice IN LISTS NOTICES)
    string(REGEX MATCH "^([^=]+)=(.*)$" _ "${notice}")
    set(title "${CMAKE_MATCH_1}")
    set(file "${CMAKE_MATCH_2}")
    if(NOT EXISTS "${file}")
        message(FATAL_ERROR "The licence of ${title} is missing: there is no ${file}. See UTHUNK_NOTICES_DIR.")
    endif()
    file(READ "${file}" licence)
    if(title STREQUAL "Lua") # it ends the header
        string(REGEX MATCH "\\* Copyright \\(C\\) 1994.*SOFTWARE\\." licence "${licence}")
    elseif(title STREQUAL "AngelScript") # it begins the header
        string(REGEX MATCH "Copyright \\(c\\).*source[ \r\n]+distribution\\." licence "${licence}")
    endif()
    string(APPEND text "\n\n======== ${title} ========\n\n${licence}")
endforeach()
file(WRITE "${OUTPUT}" "${text}")
