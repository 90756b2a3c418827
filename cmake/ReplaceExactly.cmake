include_guard(GLOBAL)

# Replaces `old` in the text that `variable` holds, which is that of the file `path` and must have it exactly `count`
# times. `<old>` in `new` stands for it.
function(uthunk_replace_exactly variable path count old new)
    string(REPLACE "${old}" "" without "${${variable}}")
    string(LENGTH "${${variable}}" before)
    string(LENGTH "${without}" after)
    string(LENGTH "${old}" size)
    math(EXPR found "(${before} - ${after}) / ${size}")
    if(NOT found EQUAL count)
        message(FATAL_ERROR "${path} cannot be patched: it has this text ${found} times, not ${count}:\n${old}")
    endif()
    string(REPLACE "<old>" "${old}" new "${new}")
    string(REPLACE "${old}" "${new}" ${variable} "${${variable}}")
    return(PROPAGATE ${variable})
endfunction()
