# uthunk_add_proxy(NAME FIRST LAST)
#
# Adds NAME.dll, which forwards the names in src/loader/proxy/NAME.txt and the ordinals FIRST to LAST.
# Versions of Windows number their exports differently, so an ordinal is forwarded as that ordinal, whatever it
# means there, and the names take ordinals above LAST.
function(uthunk_add_proxy name first last)
    set(folder "${PROJECT_SOURCE_DIR}/src/loader/proxy")
    file(STRINGS "${folder}/${name}.txt" names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}.txt")
    list(LENGTH names count)
    math(EXPR end "${last} + ${count}")

    set(definitions "EXPORTS\n")
    set(code ".data\n.globl uthunk_proxy_file\nuthunk_proxy_file: .string16 \"\\\\${name}.dll\"\n")
    foreach(ordinal RANGE ${first} ${end})
        if(ordinal GREATER last)
            list(POP_FRONT names export)
            string(APPEND definitions "${export}=stub_${ordinal} @${ordinal}\n")
            string(APPEND code ".section .rdata\nname_${ordinal}: .string \"${export}\"\n")
            set(key name_${ordinal})
        else()
            string(APPEND definitions "stub_${ordinal} @${ordinal} NONAME\n")
            set(key ${ordinal})
        endif()
        string(APPEND code ".data\n.balign 8\nrecord_${ordinal}: .quad uthunk_proxy_bind, ${key}\n"
                           ".text\n.globl stub_${ordinal}\n"
                           "stub_${ordinal}: leaq record_${ordinal}(%rip), %rax\njmp *(%rax)\n")
    endforeach()
    file(CONFIGURE OUTPUT ${name}.def CONTENT "${definitions}" @ONLY)
    file(CONFIGURE OUTPUT ${name}.s CONTENT "${code}" @ONLY)

    set(made "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    add_library(uthunk_proxy_${name} MODULE "${made}.s" "${made}.def" $<TARGET_OBJECTS:uthunk_proxy>)
    set_target_properties(uthunk_proxy_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" LINKER_LANGUAGE CXX)
    target_link_options(uthunk_proxy_${name} PRIVATE -s)
endfunction()
