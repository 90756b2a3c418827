-- Which folders hold UE4SS mods, and which of those UE4SS would start, in what order.

local Ini = require("mods.manager.ini")
local native = require("native")
local settings = require("mods.common.settings")

local SWITCH = { type = "bool" }

local folder = {}

---@param dir string
---@param name string
---@return boolean
local function has(dir, name)
    return native.exists(native.child(dir, name))
end

---@param dir string
---@return string
function folder.main_script(dir)
    return native.child(native.child(dir, "Scripts"), "main.lua")
end

---@param dir string
---@return boolean
function folder.is_ue4ss(dir)
    return not has(dir, "main.lua") and not has(dir, "mod.lua")
        and (has(dir, "Scripts") or has(dir, "dlls") or dir:lower():find("/shared$") ~= nil)
end

---@class Ue4ssSettings
---@field mods_dir string
---@field is_removed boolean mods_dir is not to be searched for UE4SS's mods
---@field more_dirs string[] other folders of mods, of which a later one hides a mod of the same name
---@field lists string[] each mods.txt
---@field watches_files boolean
---@field reload_key? string
---@field is_in_doubt boolean the file may name another mods.txt, in a line that cannot be read

---@param ini Ini
---@return boolean
local function may_name_another_list(ini)
    for _, line in ipairs(ini.file:lines()) do
        local text = line.text:lower():gsub("%A", "")
        local names_path = text:find("^controllingmodstxt.") or line.text:lower():find("^%s*modsfolderpath%A.*%w")
        if names_path and (line.problem or line.section ~= "overrides") then
            native.warn(("%s is not a path under [Overrides]"):format(ini:describe(line)))
            return true
        end
    end
    return ini.problem ~= nil
end

---@param root string
---@return Ue4ssSettings
function folder.read_settings(root)
    local ini = Ini.open(native.child(root, "UE4SS-settings.ini"))
    local function resolved(text)
        local given = text:gsub("\\", "/")
        return (given:find("^/") or given:find("^%a:")) and given or root .. "/" .. given
    end
    -- A path may have a ';' or a '#', so that starts a comment only if there is no such file.
    local function path(key, default)
        local whole, word = ini:text("Overrides", key) or "", ini:word("Overrides", key)
        return whole ~= "" and native.exists(resolved(whole)) and resolved(whole) or word and resolved(word) or default
    end
    local function is_on(key)
        return settings.coerce(SWITCH, ini:word("General", key))
    end
    local mods_dir = path("ModsFolderPath", native.child(root, "mods"))
    local more_dirs, lists, is_removed = {}, {}, {}
    local function each_path(key, visit)
        for _, line in ipairs(ini.file:find("Overrides", key)) do
            local whole, word = line.value:match("^%s*(.-)%s*$"), native.ini_word(line.value).text
            if word ~= "" then
                visit((resolved(native.exists(resolved(whole)) and whole or word):gsub("/+$", "")))
            end
        end
    end
    each_path("-ModsFolderPaths", function(dir) is_removed[dir:gsub("/%./", "/"):lower()] = true end)
    each_path("+ModsFolderPaths", function(dir)
        if not is_removed[dir:gsub("/%./", "/"):lower()] and dir:lower() ~= mods_dir:lower() then
            more_dirs[#more_dirs + 1] = dir
            table.insert(lists, 1, native.child(dir, "mods.txt"))
        end
    end)
    lists[#lists + 1] = not is_removed[mods_dir:lower()] and native.child(mods_dir, "mods.txt") or nil
    local controlling_list = path("ControllingModsTxt")
    local reload_key = "Ctrl+" .. (ini:word("General", "HotReloadKey") or "R")
    return {
        mods_dir = mods_dir, is_removed = is_removed[mods_dir:lower()] or false, more_dirs = more_dirs,
        lists = controlling_list and { controlling_list } or lists,
        watches_files = is_on("EnableAutoReloadingLuaMods"),
        reload_key = is_on("EnableHotReloadSystem") and reload_key or nil,
        is_in_doubt = may_name_another_list(ini),
    }
end

---A list that cannot be read starts nothing.
---@param path string
---@return string with a '\n' after each line
local function read_list(path)
    if not native.exists(path) then
        return ""
    end
    local text, problem = native.read(path)
    if not text then
        native.report(problem)
    end
    return (text or ""):gsub("\r\n?", "\n") .. "\n"
end

---@param text string
---@return string
local function fold(text)
    return (text:gsub("\u{FEFF}", ""):gsub("\u{A0}", ""):gsub("%s", ""):lower())
end

---@param own_dirs string[] those in the main folder for which is_ue4ss holds
---@param chosen Ue4ssSettings
---@return string[] with those of the other folders
local function all_dirs(own_dirs, chosen)
    local dirs, positions = {}, {}
    local function add(dir)
        local name = fold(dir:match("[^/]*$"))
        positions[name] = positions[name] or #dirs + 1
        dirs[positions[name]] = dir
    end
    table.move(own_dirs, 1, chosen.is_removed and 0 or #own_dirs, 1, dirs)
    for position, dir in ipairs(dirs) do
        positions[fold(dir:match("[^/]*$"))] = position
    end
    for _, parent in ipairs(chosen.more_dirs) do
        if not native.exists(parent) then
            native.warn(("UE4SS-settings.ini names the folder of mods %s, which does not exist"):format(parent))
        end
        for _, dir in ipairs(native.list(parent, "folders")) do
            if folder.is_ue4ss(dir) then
                add(dir)
            end
        end
    end
    return dirs
end

---@param chosen Ue4ssSettings
---@param name string a mod's
---@return boolean whether UE4SS itself starts it
function folder.starts(chosen, name)
    local dir = native.child(chosen.mods_dir, name)
    local is_enabled = has(dir, "enabled.txt")
    for _, list in ipairs(chosen.lists) do
        for line in read_list(list):gmatch("[^\n]+") do
            is_enabled = is_enabled or not line:find(";") and fold(line):find(name:lower() .. ":1", 1, true) == 1
        end
    end
    return is_enabled and native.exists(folder.main_script(dir))
end

---@param own_dirs string[] those in the main folder for which is_ue4ss holds
---@param chosen Ue4ssSettings
---@return { dir: string, enabled: boolean }[]
function folder.in_start_order(own_dirs, chosen)
    local dirs, by_name, ordered, is_placed, is_listed = all_dirs(own_dirs, chosen), {}, {}, {}, {}
    local function place(dir, enabled)
        if not is_placed[dir] and (native.exists(folder.main_script(dir)) or enabled) then
            ordered[#ordered + 1], is_placed[dir] = { dir = dir, enabled = enabled }, true
        end
    end
    for _, dir in ipairs(dirs) do
        by_name[fold(dir:match("[^/]*$"))] = dir
    end
    local function take_line(list, number, line)
        local text, comment = fold(line):match("^([^;]*)(;?)")
        local name, switch = text:gsub("#.*", ""):match("^(.+)[:=]([^:=]*)$")
        local is_on, problem = name and settings.coerce(SWITCH, switch), nil
        if is_on == nil then
            problem = text ~= "" and not text:find("^#") and "it is not 'Name : 1' or 'Name : 0'"
        elseif is_on and comment ~= "" then
            problem = "UE4SS ignores a line with a ';' anywhere"
        elseif is_on and not by_name[name] then
            problem = "there is no such mod"
        elseif is_on then
            place(by_name[name], true)
        end
        is_listed[name and by_name[name] or ""] = true
        if problem then
            local shown = line:gsub("\0", "\\0"):match("%S.*%S") or line
            native.warn(("%s:%d: '%s' is left out, because %s"):format(list, number, shown, problem))
        end
    end
    for _, list in ipairs(#dirs > 0 and chosen.lists or {}) do
        local number = 0
        for line in read_list(list):gmatch("([^\n]*)\n") do
            number = number + 1
            take_line(list, number, line)
        end
    end
    for _, dir in ipairs(dirs) do
        local is_marked = has(dir, "enabled.txt")
        if not is_marked and not is_listed[dir] and native.exists(folder.main_script(dir)) then
            native.warn(("%s is not started: it has no enabled.txt, and no line in mods.txt"):format(dir))
        end
        place(dir, is_marked)
    end
    return ordered
end

return folder
