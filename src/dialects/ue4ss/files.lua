-- The paths that UE4SS mods expect: for `require`, for their own files and for the game's folders.

local game_folders = require("mods.common.game_folders")
local modules = require("mods.guest.modules")
local native = require("native")
local write_stubs = require("tools.stubs.annotations")

local files = {}

---@param path string
---@return string as the system writes it, since mods cut their own folder out of it
function files.as_shown(path)
    return native.is_windows and (path:gsub("/", "\\")) or path
end

---@type string
local mods_dir

---Mods are written on Windows, and name their files from the folder of the game's program.
---@param path any
---@return any
local function located(path)
    if type(path) ~= "string" or native.exists(path) then
        return path
    end
    local forward = path:gsub("\\", "/")
    local relative = forward:gsub("^%./", "")
    local start = relative:lower():match("^ue4ss/mods/()") or relative:lower():match("^mods/()")
    if start and not native.exists(forward:match("^(.*)/")) then
        return modules.below(mods_dir, relative:sub(start))
    end
    return native.is_windows and path or modules.below(forward:find("^/") and "/" or ".", forward)
end

---@param own string[] templates, whose folders may hold ';' or '?'
---@param variable "path"|"cpath"
---@return function a searcher, which also follows what a mod adds to the variable
local function searcher(own, variable)
    local shown = {}
    for index, template in ipairs(own) do
        shown[index] = files.as_shown(template[1] .. "/" .. template[2])
    end
    local initial = table.concat(shown, ";")
    -- Lua's own templates lead to the folder of the game's program, from which some mods name their modules.
    package[variable] = variable == "path" and initial .. files.as_shown(";./?.lua;./?/init.lua") or initial
    return function(name)
        local relative, paths, value = name:gsub("%.", "/"), {}, package[variable]
        local from, to = value:find(initial, 1, true)
        local function add_templates(text)
            for template in text:gmatch("[^;]+") do
                paths[#paths + 1] = files.as_shown(located((template:gsub("%?", { ["?"] = relative }))))
            end
        end
        add_templates(from and value:sub(1, from - 1) or value)
        for _, template in ipairs(own) do
            paths[#paths + 1] = files.as_shown(modules.below(template[1], template[2]:gsub("%?", { ["?"] = relative })))
        end
        add_templates(to and value:sub(to + 1) or "")
        return modules.find(name, paths)
    end
end

---@param path string
---@return table whose entries are its subfolders, which are read when they are first wanted
local function directory(path)
    local children, listed
    local function read()
        if not children then
            children, listed = {}, {}
            for _, folder in ipairs(native.list(path, "folders")) do
                children[folder == files.project and "Game" or folder:match("[^/]*$")] = directory(folder)
            end
            for index, file in ipairs(native.list(path, "files")) do
                listed[index] = { __name = file:match("[^/]*$"), __absolute_path = files.as_shown(file) }
            end
        end
        return children
    end
    return setmetatable({}, {
        __pairs = function() return next, read() end,
        __index = function(_, key)
            return key == "__name" and path:match("[^/]*$") or key == "__absolute_path" and files.as_shown(path)
                or key == "__files" and read() and table.move(listed, 1, #listed, 1, {}) or read()[key]
        end,
    })
end

---@return table
function files.IterateGameDirectories()
    return directory(files.project:match("^(.+)/") or "/")
end

---@return boolean
function files.CreateLogicModsDirectory()
    return native.make_folder(game_folders.logic_mods(files.project))
end

---@param dir string the mod's
---@param root? string the folder above its Mods folder, if it lies in one
---@param program_folder? string
function files.set_up(dir, root, program_folder)
    mods_dir = dir:match("^(.*)/")
    files.root = root or mods_dir
    files.project = game_folders.project(program_folder or root or mods_dir:match("^(.+)/") or mods_dir)
    local scripts, shared = native.child(dir, "Scripts"), native.child(mods_dir, "shared")
    local suffix = modules.NATIVE_SUFFIX
    package.searchers = { package.searchers[1] }
    local templates = { { scripts, "?.lua" }, { shared, "?.lua" }, { shared, "?/?.lua" }, { scripts, "?/init.lua" } }
    -- A mod in one of the ModsFolderPaths has the main folder's modules too.
    local main_shared = modules.below(files.root, "Mods/shared")
    if main_shared ~= shared and native.exists(main_shared) then
        table.move({ { main_shared, "?.lua" }, { main_shared, "?/?.lua" } }, 1, 2, #templates + 1, templates)
    end
    package.searchers[2] = searcher(templates, "path")
    -- A library's folder may have a longer name than its module, as that of UE4SS's own profiler has.
    local find_in_templates = package.searchers[2]
    package.searchers[2] = function(name)
        local found, path = find_in_templates(name)
        for _, folder in ipairs(path and {} or native.list(shared, "folders")) do
            local file = native.child(folder, name .. ".lua")
            if folder:match("[^/]*$"):lower():find(name:lower(), 1, true) == 1 and native.exists(file) then
                return modules.find(name, { files.as_shown(file) })
            end
        end
        return found, path
    end
    package.searchers[3] = searcher({
        { scripts, "?" .. suffix }, { dir, "?/?" .. suffix }, { shared, "?" .. suffix },
    }, "cpath")
    for library, names in pairs({ [_G] = { "dofile", "loadfile" }, [io] = { "open", "lines" }, [os] = { "remove" } }) do
        for _, name in ipairs(names) do
            local original = library[name]
            library[name] = function(path, ...) return original(located(path), ...) end
        end
    end
    local rename = os.rename
    _G.os.rename = function(from, to) return rename(located(from), located(to)) end
end

function files.GenerateLuaTypes()
    write_stubs(modules.below(mods_dir, "shared/types"))
end

return files
