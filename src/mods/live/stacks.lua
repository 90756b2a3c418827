-- ue.callstack and ue.disassemble.

local native = require("native")
local values = require("mods.live.values")

local MOST_LUA_FRAMES = 100

local stacks = {}

---@param info debuginfo
---@return boolean whether it is a script's function, and neither C nor uthunk's own Lua
function stacks.is_users(info)
    return info.what ~= "C" and not info.source:find("^=mods%.") and not info.source:find("^=dialects%.")
end

---@param info debuginfo
---@return string
function stacks.name_of(info)
    return info.name or info.what == "main" and "main chunk" or ("function at line %d"):format(info.linedefined)
end

---@return string
function stacks.callstack()
    local lines, level = { "Lua frames:" }, 1
    for info in function() return debug.getinfo(level, "Sln") end do
        if #lines > MOST_LUA_FRAMES then
            lines[#lines + 1] = "..."
            break
        elseif stacks.is_users(info) then
            lines[#lines + 1] = ("%s:%d: in %s"):format(info.short_src, info.currentline, stacks.name_of(info))
        end
        level = level + 1
    end
    local frames, title = native.script_frames()
    table.insert(frames, 1, title .. ":")
    return table.concat(lines, "\n\t") .. (#frames > 1 and "\n" .. table.concat(frames, "\n\t") or "")
end

---@param func any
---@return string
function stacks.disassemble(func)
    local passed, text = pcall(native.disassemble, (select(2, values.kind(func))))
    if not passed then
        error("ue.disassemble: " .. text, 0)
    end
    return text
end

return stacks
