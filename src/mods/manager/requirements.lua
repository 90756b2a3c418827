-- What a mod's `requires` says, and whether the other mods meet it.

local native = require("native")

---@class Requirement
---@field name string
---@field text string its conditions, as they were written
---@field conditions { operator: string, version: Version }[]

---@class Version
---@field numbers integer[]
---@field suffix? string such as "beta.2", which comes before the same numbers without one

local requirements = {}

-- For each operator, the results of a comparison that meet it.
local ORDERS = {
    [""] = "=>", [">="] = "=>", [">"] = ">", ["<="] = "<=", ["<"] = "<", ["="] = "=", ["=="] = "=", ["~="] = "<>",
    ["!="] = "<>", ["^"] = "=>",
}

---@param text string
---@return Version?
local function parse_version(text)
    local digits, rest = text:match("^[vV]?(%d[%d.]*)(.*)$")
    if not digits or rest:find("[%s*]") or digits:find("%.%.") or digits:find("%.$") then
        return nil
    end
    local numbers = {}
    for number in digits:gmatch("%d+") do
        numbers[#numbers + 1] = tonumber(number)
    end
    return { numbers = numbers, suffix = rest:match("^%-?([^+-][^+]*)") }
end

---@param suffix string
---@return string one that sorts "beta.10" after "beta.9"
local function sortable(suffix)
    return (suffix:lower():gsub("%d+", function(number) return ("0"):rep(20 - #number) .. number end))
end

---@param a Version
---@param b Version
---@return "<"|"="|">"
local function compare(a, b)
    for index = 1, math.max(#a.numbers, #b.numbers) do
        local own, other = a.numbers[index] or 0, b.numbers[index] or 0
        if own ~= other then
            return own < other and "<" or ">"
        end
    end
    local own, other = sortable(a.suffix or "\255"), sortable(b.suffix or "\255")
    return own == other and "=" or own < other and "<" or ">"
end

---@param name any
---@param text any
---@return Requirement
local function parse_one(name, text)
    if type(name) ~= "string" or not name:find("%S") then
        error("requires has an entry without a mod's name", 0)
    elseif type(text) ~= "string" then
        error(('requires needs the version of %s in quotes, as in ">= 1.10"'):format(name), 0)
    end
    local requirement = { name = name:match("^%s*(.-)%s*$"), text = text:match("^%s*(.-)%s*$"), conditions = {} }
    for part in (requirement.text == "*" and "" or text):gsub("([<>=~!^])%s+", "%1"):gmatch("[^%s,]+") do
        local operator, number = part:match("^([<>=~!^]*)(.*)$")
        local version = ORDERS[operator] and parse_version(number)
        if not version then
            error(("requires has '%s' for %s, where it takes versions such as \">= 1.2, < 2\""):format(text, name), 0)
        end
        table.insert(requirement.conditions, { operator = operator, version = version })
    end
    return requirement
end

---Takes "Name", "Name >= 1.2", `Name = "1.2"` and `{ name = "Name", version = "1.2" }`. Raises for anything else.
---@param declared any
---@return Requirement[] sorted by name
function requirements.parse(declared)
    local list = {}
    for key, value in pairs(type(declared) == "table" and declared or { declared }) do
        local name, text = key, value == true and "" or value
        if type(key) ~= "string" and type(value) == "table" then
            name, text = value.name or value[1], value.version or value[2] or ""
        elseif type(key) ~= "string" and type(value) == "string" then
            name, text = value:match("^([^<>=~!^]*)(.*)$")
        end
        list[#list + 1] = parse_one(name, text)
    end
    table.sort(list, function(a, b) return a.name .. a.text < b.name .. b.text end)
    return list
end

---@param requirement Requirement
---@param text string the other mod's version
---@return boolean
local function is_met(requirement, text)
    local version = parse_version(text:match("^%S*"))
    for _, condition in ipairs(requirement.conditions) do
        if not version or not ORDERS[condition.operator]:find(compare(version, condition.version), 1, true)
            or condition.operator == "^" and version.numbers[1] ~= condition.version.numbers[1] then
            return false
        end
    end
    return true
end

---@param mod Mod
---@param named fun(name: string): Mod?
---@return string? circle such as "A -> B -> A"
function requirements.circle_of(mod, named)
    local reached_from, queue = {}, { mod }
    for _, current in ipairs(queue) do
        for _, requirement in ipairs(current.requires) do
            local other = named(requirement.name)
            if other == mod then
                local circle = mod.name
                while current do
                    circle, current = current.name .. " -> " .. circle, reached_from[current]
                end
                return circle
            elseif other and not reached_from[other] then
                queue[#queue + 1], reached_from[other] = other, current
            end
        end
    end
end

---@param name string one that no mod has
---@param mods Mod[]
---@return string
local function advice_on(name, mods)
    local names = {}
    for index, mod in ipairs(mods) do
        if mod.dir:match("[^/]*$"):lower() == name:lower() then
            return (" under that name: the manifest in that folder says '%s'"):format(mod.name)
        end
        names[index] = mod.name
    end
    return name:find("%s[vV]?%d[%d.]*$") and ' (a version needs an operator, as in "Maps >= 1.2")'
        or name:find(",") and ' (several mods go into a list, as in { "Maps", "Menu Kit" })'
        or native.suggest(name, names)
end

---@param mod Mod
---@param roster Roster
---@return string? why it cannot load now
function requirements.obstacle(mod, roster)
    local named = roster.named
    local circle, problems = requirements.circle_of(mod, named), {}
    if circle then
        return "it is in a circle of requirements: " .. circle
    end
    for _, requirement in ipairs(mod.requires) do
        local other = named(requirement.name)
        local problem = not other and "is not installed" .. advice_on(requirement.name, roster.mods)
            or other and not is_met(requirement, other.version)
            and (other.version == "" and "states no version" or "is installed as version " .. other.version)
            or other and not other.enabled and "is disabled"
            or other and (not other.state or other.has_failed) and "did not load"
        problems[#problems + 1] = problem and ("%s%s%s, which %s"):format(
            requirement.name, requirement.text == "" and "" or " ", requirement.text, problem) or nil
    end
    return problems[1] and "it requires " .. table.concat(problems, "; and ")
end

return requirements
