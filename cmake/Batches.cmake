# With UTHUNK_BATCH, several sources are compiled as one, so that their headers are read and instantiated once.
#
# A source keeps its meaning, because it joins a batch only if it mentions no name that an earlier member keeps to
# itself. So a clash of names costs one more batch, and needs no renaming. The sources are read as clang-format
# lays them out, and one that is not understood is compiled alone.

set(uthunk_identifier "[A-Za-z_][A-Za-z0-9_]*")

# Sets `code` to the file without literals and comments. What would upset a list is replaced: ; by $ and [] by ().
function(uthunk_read_code file)
    file(READ "${file}" code)
    string(REPLACE "\n} // namespace\n" "\n`\n" code "${code}") # the end of an unnamed one
    string(REGEX REPLACE "\"([^\"\\\n]|\\\\.)*\"|'([^'\\\n]|\\\\.)'|//[^\n]*" "" code "${code}")
    string(REPLACE ";" "$" code "${code}")
    string(REPLACE "[" "(" code "${code}")
    string(REPLACE "]" ")" code "${code}")
    return(PROPAGATE code)
endfunction()

# Sets `names` to what `code` declares at its outermost level, or more. It has "operator" if that cannot be told.
function(uthunk_declared_names code)
    string(REGEX REPLACE "\nenum (class|struct) " "\nclass " code "${code}")
    string(REGEX REPLACE "\nenum([^{$]*){([^}]*)}" "\n\\1,\\2," code "${code}")
    string(REGEX REPLACE "\\([*&](const )?(${uthunk_identifier})\\)" " \\2" code "${code}") # a function pointer
    set(before "")
    while(NOT code STREQUAL before)
        set(before "${code}")
        string(REGEX REPLACE "{[^{}]*}|\\([^(){}]*\\)" "@" code "${code}")
        string(REGEX REPLACE "<[^<>(){}$\n]*>" " " code "${code}")
    endwhile()
    string(REGEX REPLACE " = [^$,]*| final | public [A-Za-z0-9_:]+" "@" code "${code}")
    string(REGEX REPLACE "::${uthunk_identifier}" "::" code "${code}")
    string(REGEX MATCHALL "${uthunk_identifier}( *[@$,]| +:| =)" names "${code}")
    list(TRANSFORM names REPLACE "[ @$,:=]" "")
    list(FILTER names EXCLUDE REGEX "^(const|noexcept|static_assert|alignas|decltype|asm)$")
    if(code MATCHES "[(){}]|[ \n]operator[^a-z_]")
        list(APPEND names operator)
    endif()
    return(PROPAGATE names)
endfunction()

# Sets `own` to the names that a source keeps to itself, `imports` to its lines that bring in names of other
# namespaces, `mentions` to the names that it uses unqualified, and `alone` if it must not be in a batch.
function(uthunk_scan_source file)
    uthunk_read_code("${file}")
    set(import "\n(using [^=$]*|namespace [a-z0-9_]+ = [^$]*)[$]")
    string(REGEX MATCHALL "${import}" imports "${code}")
    string(REGEX MATCHALL "\nnamespace {[^`]*" private "${code}")
    string(REGEX REPLACE "\nnamespace {|${import}|;" "" private "${private}")
    uthunk_declared_names("${private}")
    set(own ${names})

    string(REGEX REPLACE "\nnamespace {[^`]*" "" public "${code}")
    set(alone OFF)
    if(code MATCHES "\n#(define|undef|pragma)" OR public MATCHES "\n(static |constexpr |const [^(\n]* =|using [A-Za-z0-9_]+ =)" OR "operator" IN_LIST own)
        set(alone ON)
    endif()

    string(REGEX REPLACE "(\\.|->|::)${uthunk_identifier}|\n#include[^\n]*" " " code "${code}")
    string(REGEX MATCHALL "${uthunk_identifier}" mentions "${code}")
    list(REMOVE_DUPLICATES mentions)
    return(PROPAGATE own imports mentions alone)
endfunction()

# Sets `overlap` to whether the lists that `first` and `second` name have an item in common.
function(uthunk_overlap first second)
    set(rest ${${first}})
    list(REMOVE_ITEM rest "" ${${second}})
    string(COMPARE NOTEQUAL "${rest}" "${${first}}" overlap)
    return(PROPAGATE overlap)
endfunction()

# Divides the sources of `target` into batches. Headers count if they lie beside a source.
function(uthunk_batch_sources target)
    if(NOT UTHUNK_BATCH)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/][^:]")
    list(TRANSFORM sources REPLACE "[^/]+$" "*.hpp" OUTPUT_VARIABLE patterns)
    list(REMOVE_DUPLICATES patterns)
    file(GLOB headers ${patterns})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})

    # A source that reuses one of these names must not see that header, or be seen by it.
    set(shared "")
    foreach(header IN LISTS headers)
        uthunk_read_code("${header}")
        string(REGEX REPLACE "\nnamespace ([a-z0-9_:]+) {" "\n\\1$" code "${code}")
        uthunk_declared_names("${code}")
        list(APPEND shared ${names})
    endforeach()

    set(batches "")
    foreach(source IN LISTS sources)
        uthunk_scan_source("${source}")
        uthunk_overlap(own shared)
        if(alone OR overlap)
            continue()
        endif()
        list(LENGTH batches chosen)
        foreach(batch IN LISTS batches)
            # An import that the source repeats brings it nothing new.
            set(foreign ${imports_${batch}})
            list(REMOVE_ITEM foreign "" ${imports})
            string(REGEX REPLACE " = [^$]*|\nusing [^$]*::|\nnamespace |[$]" "" leaked "${foreign}")
            list(APPEND leaked ${own_${batch}})
            uthunk_overlap(leaked mentions)
            if(NOT overlap AND NOT foreign MATCHES "using (namespace|enum) ")
                set(chosen ${batch})
                break()
            endif()
        endforeach()
        if(NOT chosen IN_LIST batches)
            list(APPEND batches ${chosen})
        endif()
        list(APPEND own_${chosen} ${own})
        list(APPEND imports_${chosen} ${imports})
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${target}_${chosen})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes a source that another includes for a header, in which a type without linkage is suspect.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
