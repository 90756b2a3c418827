-- The names that a mod has asked for, and where it has asked for one that is missing.

local native = require("native")

---@class Place
---@field file string
---@field line integer

local findings = {
    ---@type table<string, true> in lower case: the classes and members that the mod makes itself, if only later
    declared = {},
    misses = 0,
}

---@type table<string, boolean> whether each was missing anywhere
local asked = {}
---@type table<string, { file: string, line: integer, name: string, text: string }>
local found = {}

---@param place Place? nil while the answer is only a means to others
---@param name string
---@param problem string? nil if the game has it
function findings.note(place, name, problem)
    if place then
        asked[name:lower()], findings.misses = false, findings.misses + (problem and 1 or 0)
        local key = ("%s %09d "):format(place.file, place.line) .. name:lower()
        found[key] = found[key] or problem and { file = place.file, line = place.line, name = name, text = problem }
    end
end

---@param dir string the mod's folder
---@param shown string that folder, or its first file, as the user gave it
---@return integer how many names are missing
function findings.print(dir, shown)
    local keys, all, missing = {}, 0, 0
    for key, finding in pairs(found) do
        if not findings.declared[finding.name:lower():match("[^.:/]*$")] then
            keys[#keys + 1], asked[finding.name:lower()] = key, true
        end
    end
    table.sort(keys)
    for _, key in ipairs(keys) do
        local file = found[key].file
        if file:sub(1, #dir + 1) == dir .. "/" and not shown:lower():find("%.lua$") then
            file = shown:gsub("[/\\]+$", "") .. file:sub(#dir + 1)
        end
        io.stdout:write(native.as_plain_text(("%s:%d: %s"):format(file, found[key].line, found[key].text)), "\n")
    end
    for _, is_missing in pairs(asked) do
        all, missing = all + 1, missing + (is_missing and 1 or 0)
    end
    io.stdout:write(("%d of %d names that the mod's Lua asks for are in the game\n"):format(all - missing, all))
    return missing
end

return findings
