-- Which mods there are, what their manifests say, and in what order they load.

local mod_lists = require("mods.manager.mod_lists")
local native = require("native")
local requirements = require("mods.manager.requirements")
local settings = require("mods.common.settings")
local ue4ss_folder = require("mods.manager.ue4ss_folder")
local without_place = require("mods.common.without_place")

---@class Script
---@field path string
---@field text? string else it is read at each load

---@class Mod
---@field root Root
---@field dialect? "ue"|"h7"|"ue4ss" only the last is known before it loads
---@field name string
---@field version string
---@field author string
---@field description string
---@field category string
---@field hidden boolean
---@field enabled boolean
---@field luajit boolean
---@field load_after string[]
---@field requires Requirement[]
---@field is_held_back? boolean for want of what it requires
---@field has_failed? boolean whether its last load raised an error, and nil until that has ended
---@field settings Setting[]
---@field dir string
---@field scripts? Script[] for loose files, which are not watched
---@field state? userdata while it is loaded
---@field unload_library? function
---@field fingerprint? string
---@field angelscript? AngelScript from its first load on

local MANIFEST_KEYS = {
    "name", "version", "author", "description", "category", "enabled", "hidden", "load_after", "requires", "luajit",
    "settings",
}
local ARCHIVES = { zip = true, ["7z"] = true, rar = true }

local catalogue = {}

---@param value any
---@return string
local function trimmed(value)
    return (tostring(value or ""):match("^%s*(.-)%s*$"))
end

---@param fields table
---@return table
local function with_lower_case_keys(fields)
    local folded = {}
    for key, value in pairs(fields) do
        folded[type(key) == "string" and key:lower() or key] = value
    end
    return folded
end

---@param value any
---@return any[]
local function as_list(value)
    return type(value) == "table" and value or { value }
end

---@param mod Mod
---@param declared any
---@param ini Ini
local function add_setting(mod, declared, ini)
    local is_valid, setting = pcall(function()
        local fields = with_lower_case_keys(declared)
        fields.step = not (ini.is_h7 and fields.step == 0) and fields.step or nil
        return settings.declare(fields)
    end)
    if not is_valid then
        return native.report(("in %s: a setting is left out: %s"):format(mod.name, setting:gsub("^.-:%d+: ", "")))
    end
    local stored, line = ini:stored_setting(mod.name, setting)
    if stored and line then
        local value = settings.coerce(setting, stored.text)
        if value == nil then
            native.warn(("%s:%d: '%s' is an invalid value for %s.%s (%s), so the default is used"):format(
                ini.path, line.number, stored.text, mod.name, setting.key, setting.type))
        else
            setting.value = value
        end
        if stored.doubt then
            native.warn(("%s: %s"):format(ini:describe(line), stored.doubt))
        end
    end
    table.insert(mod.settings, setting)
end

---@param dir string
---@param name string unless the manifest has one
---@param manifest table
---@param root Root
---@return Mod
function catalogue.describe(dir, name, manifest, root)
    local ini = root.ini
    local mod = { dir = dir, root = root, enabled = manifest.enabled ~= false, hidden = manifest.hidden == true }
    if manifest.luajit ~= nil and type(manifest.luajit) ~= "boolean" then
        error("luajit must be true or false, not a " .. type(manifest.luajit), 0)
    end
    mod.luajit = manifest.luajit == true
    for _, key in ipairs({ "name", "version", "author", "description", "category" }) do
        mod[key] = trimmed(manifest[key])
    end
    mod.name, mod.load_after, mod.settings = mod.name ~= "" and mod.name or name, {}, {}
    for index, other in ipairs(as_list(manifest.load_after)) do
        mod.load_after[index] = trimmed(other)
    end
    mod.requires = requirements.parse(manifest.requires)
    for _, declared in ipairs(as_list(manifest.settings)) do
        add_setting(mod, declared, ini)
    end
    return mod
end

---@param dir string
---@param root Root
---@param enabled boolean
---@return Mod
local function describe_ue4ss(dir, root, enabled)
    local mod = catalogue.describe(dir, dir:match("[^/]*$"), { enabled = enabled }, root)
    mod.dialect = "ue4ss"
    return mod
end

---@param path string
---@param root Root
---@return table? manifest a copy
---@return string? problem
local function run_manifest(path, root)
    if root.run_manifest then
        return root.run_manifest(path)
    end
    local state = native.spawn(path:match("([^/]*)/[^/]*$"), true, "manifest")
    local _ <close> = setmetatable({}, { __close = function() native.close(state) end })
    return native.send(state, "manifest", path)
end

---@param path string
---@param manifest table
local function warn_of_unknown_keys(path, manifest)
    local unknown, known = {}, " " .. table.concat(MANIFEST_KEYS, " ") .. " "
    for key in pairs(manifest) do
        unknown[#unknown + 1] = not known:find(" " .. tostring(key):lower() .. " ", 1, true) and tostring(key) or nil
    end
    table.sort(unknown)
    for _, key in ipairs(unknown) do
        local advice = native.suggest(key:lower():find("^depend") and "requires" or key, MANIFEST_KEYS)
        native.warn(("in %s: the key '%s' is unknown, and has no effect%s"):format(path, key, advice))
    end
end

---@param dir string
---@param root Root
---@return Mod? nil, after a report, if its manifest is broken
function catalogue.read(dir, root)
    if ue4ss_folder.is_ue4ss(dir) then
        return describe_ue4ss(dir, root, true)
    end
    local path = native.child(dir, "mod.lua")
    local is_valid, mod = pcall(function()
        local manifest, problem = {}, nil
        if native.exists(path) then
            manifest, problem = run_manifest(path, root)
        end
        assert(manifest, problem or "what it returns cannot be copied")
        warn_of_unknown_keys(path, not root.is_h7 and manifest or {})
        return catalogue.describe(dir, dir:match("[^/]*$"), with_lower_case_keys(manifest), root)
    end)
    if not is_valid then
        return native.report(("in %s: %s"):format(path, without_place(mod)))
    end
    return mod
end

---Adds what mods that were named on the command line require, from the folders beside them.
---@param mods Mod[]
---@param root Root
function catalogue.add_required(mods, root)
    local is_there, installed = {}, nil
    for _, mod in ipairs(mods) do
        is_there[mod.name:lower()] = true
    end
    for _, mod in ipairs(mods) do
        for _, requirement in ipairs(mod.requires) do
            local name = requirement.name:lower()
            local beside = not name:find("[/\\]") and native.child(mod.dir:match("^(.*)/"), requirement.name)
            local candidates = not is_there[name] and beside and native.exists(beside)
                and { catalogue.read(beside, root) } or {}
            if not is_there[name] and root.dir and (not candidates[1] or candidates[1].name:lower() ~= name) then
                installed = installed or catalogue.scan(root, {})
                candidates = installed
            end
            for _, other in ipairs(candidates) do
                if other.name:lower() == name and not is_there[name] then
                    mods[#mods + 1], other.enabled, is_there[name] = other, true, true
                end
            end
        end
    end
end

---Keeps the order given, except that a mod waits for those in its `requires` and its `load_after`.
---@param mods Mod[]
---@return Mod[]
function catalogue.in_load_order(mods)
    local waiting, by_name, ordered = {}, {}, {}
    for _, mod in ipairs(mods) do
        local twin = by_name[mod.name:lower()]
        if twin then
            native.report(("in %s: it is left out, because %s is named %s too"):format(mod.dir, twin.dir, mod.name))
        else
            waiting[#waiting + 1], by_name[mod.name:lower()] = mod, mod
        end
    end
    local function still_waiting(name)
        return by_name[name:lower()]
    end
    local never_loads = {}
    for _, mod in ipairs(waiting) do
        never_loads[mod] = requirements.circle_of(mod, still_waiting) ~= nil
    end
    local function first_ready(minds_load_after)
        for index, mod in ipairs(waiting) do
            local is_ready = true
            for _, requirement in ipairs(mod.requires) do
                is_ready = is_ready and not still_waiting(requirement.name)
            end
            for _, other in ipairs(minds_load_after and mod.load_after or {}) do
                is_ready = is_ready and not still_waiting(other)
            end
            if is_ready or never_loads[mod] then
                return index
            end
        end
    end
    local has_cycle = false
    while waiting[1] do
        local index = not has_cycle and first_ready(true)
        if not index and not has_cycle then
            has_cycle = true
            native.warn("load_after cycle among remaining mods, from " .. waiting[1].name .. " on")
        end
        ordered[#ordered + 1] = table.remove(waiting, index or first_ready(false))
        by_name[ordered[#ordered].name:lower()] = nil
    end
    return ordered
end

---@param text string
---@param name string
---@return boolean whether the script uses the global of that name
function catalogue.uses_global(text, name)
    -- The compiler tells. A text that compiles alone cannot end the function around it, so none of it runs.
    local wrapper = text:find(name, 1, true) and load(text, "=", "t")
        and load(("local %s return function(...) "):format(name) .. text .. "\nend", "=", "t", {})
    local chunk = wrapper and wrapper()
    return chunk and (debug.getupvalue(chunk, 1) == name or debug.getupvalue(chunk, 2) == name) or false
end

---@param root Root
---@param was_on table<string, boolean> by folder, before a reload
---@param built_in? Mod one that no folder holds, and that the root's ini can turn off too
---@return Mod[] sorted by name, and then UE4SS's in their own order
function catalogue.scan(root, was_on, built_in)
    local mods, ue4ss_dirs = {}, {}
    for _, path in ipairs(native.list(root.ue4ss.mods_dir, "files")) do
        if ARCHIVES[path:lower():match("%.(%w+)$")] then
            native.warn(("%s is not loaded, because it is an archive. Unpack it, so that the mod has a folder of its "
                .. "own in %s, and then delete it"):format(path, root.ue4ss.mods_dir))
        end
    end
    for _, dir in ipairs(native.list(root.ue4ss.mods_dir, "folders")) do
        if ue4ss_folder.is_ue4ss(dir) then
            ue4ss_dirs[#ue4ss_dirs + 1] = dir
        elseif not root.is_ue4ss then
            mods[#mods + 1] = catalogue.read(dir, root)
        end
    end
    table.sort(mods, function(a, b) return a.name:lower() .. "\0" .. a.dir < b.name:lower() .. "\0" .. b.dir end)
    mods = built_in and table.move(mods, 1, #mods, 2, { built_in }) or mods
    for _, entry in ipairs(ue4ss_folder.in_start_order(ue4ss_dirs, root.ue4ss)) do
        mods[#mods + 1] = describe_ue4ss(entry.dir, root, entry.enabled)
    end
    mod_lists.apply(root.ini, mods)
    for _, mod in ipairs(mods) do
        -- A file that cannot be read may disable any mod, so it starts none that was not on already.
        local is_in_doubt = root.ini.problem or mod.dialect == "ue4ss" and root.ue4ss.is_in_doubt
        if is_in_doubt and mod.enabled and not was_on[mod.dir] then
            mod.enabled = false
            native.warn(("%s is not started, because %s cannot be read"):format(
                mod.name, root.ini.problem and root.ini.path or "UE4SS-settings.ini"))
        end
    end
    return mods
end

return catalogue
