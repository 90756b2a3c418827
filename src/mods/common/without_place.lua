-- An error's text without the line of uthunk's own script that raised it, which tells a mod's author nothing.

---@param problem any
---@return string
return function(problem)
    return (tostring(problem):gsub("^mods%.[%w_.]+:%d+: ", ""))
end
