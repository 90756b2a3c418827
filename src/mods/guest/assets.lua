-- ue.load, and keeping assets loaded for a mod.

local native = require("native")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")
local world = require("mods.common.world")

local assets = {}

---A map's objects are no assets. If one were kept, the engine could not free the map, which it takes for fatal.
---@param object any
---@return boolean
local function is_asset(object)
    while object:get_outer() do
        if object:is_a("Engine.World") then
            return false
        end
        object = object:get_outer()
    end
    for _, map in ipairs(ue.find_all("Engine.World")) do
        if map:get_outer() == object then
            return false -- such as the class of its level's Blueprint
        end
    end
    return object:get_name():match("[^/]*$") ~= "Transient"
end

---Keeps the collector from freeing an asset. Any other object is left as it is.
---@param object any
---@return function? release
function assets.keep(object)
    if not object:is_valid() or not is_asset(object) then
        return nil
    end
    local handle = native.handle_of(object)
    native.keep_object(handle, true)
    return function() native.keep_object(handle, false) end
end

---@type table<Owner, table<any, function|false>> how to release each object that a mod has asked for
local kept_by = setmetatable({}, { __mode = "k" })

---@param object any
function assets.keep_for_mod(object)
    local kept = kept_by[scope.current]
    if not kept then
        kept = {}
        kept_by[scope.current] = kept
        scheduler.on_drop(function()
            for _, release in pairs(kept) do
                local _ = release and release()
            end
        end)
    end
    if kept[object] == nil then
        kept[object] = assets.keep(object) or false
    end
end

---Takes a path as the editor copies it, as a full name has it, or as tools that open paks show it.
---@param given string
---@return string[] the paths that it may mean, the likeliest first
local function spellings(given)
    local path = given:match("^%s*(.-)%s*$")
    path = (path:match("^[%w_/.]+'(.*)'$") or path:match("^[%w_]+ (/.*)$") or path):gsub("\\", "/")
    path = path:gsub('^"(.*)"$', "%1"):gsub("%.uasset$", ""):gsub("%.%d+$", "")
    local folder, below = ("/" .. path):match("^(.-)/Content/(.*)$")
    if folder and not path:find("^/") then
        local mount = folder:find("/Plugins/") and folder:match("[^/]*$") or folder:match("/(Engine)$") or "Game"
        path = "/" .. mount .. "/" .. below
    end
    if not path:find("^/") then
        return { path }
    end
    path = path:find("%.[^/]*$") and path or path .. "." .. path:match("[^/]*$")
    -- A shipped game has a Blueprint's class, but not the Blueprint.
    return { path, path .. "_C" }
end

---@param path string
---@return any
local function load_from_disk(path)
    if world.is_ue3() then
        local any_class = ue.find_class("Core.Object") --[[@as any]]
        local defaults = any_class:get_default()
        return defaults.DynamicLoadObject and defaults:DynamicLoadObject(path, any_class, true)
    elseif not path:find("^/[^/]+/[^/]") or path:find("//") or #path > 1000 then
        return nil -- the engine takes some malformed names of packages for fatal
    end
    local system = world.library("KismetSystemLibrary")
    if system.LoadAsset_Blocking then
        return system:LoadAsset_Blocking(path)
    end
    local helpers = ue.find_class("/Script/AssetRegistry.AssetRegistryHelpers") --[[@as any]]
    return helpers and helpers:get_default():GetAsset({ ObjectPath = path })
end

---@param path string
---@return any object which nothing keeps loaded
function assets.find_or_load(path)
    local paths = spellings(path)
    for _, look_for in ipairs({ load_from_disk, ue.find }) do -- the second reads every object
        for _, spelling in ipairs(paths) do
            local object = look_for(spelling)
            if object then
                return object
            end
        end
    end
    return nil
end

---@param path string
---@return any object
---@return string? problem
function assets.load(path)
    local object = assets.find_or_load(path)
    if object then
        assets.keep_for_mod(object)
        return object
    end
    local is_complete = path:find("/") or world.is_ue3()
    return nil, ("the game has no asset '%s'%s"):format(path,
        is_complete and "" or " (a path looks like /Game/Items/DT_Items.DT_Items)")
end

---@param path string
---@return any
local function load_or_raise(path)
    if type(path) ~= "string" then
        error("ue.load: path expected, got " .. type(path), 2)
    end
    local object, problem = assets.load(path)
    return object or error("ue.load: " .. problem, 2)
end

local rows_of = ue.rows

---@param data_table any or its path
---@return table<string, any>
local function load_rows(data_table)
    local problem
    if type(data_table) == "string" then
        data_table, problem = assets.load(data_table)
    end
    local is_table, rows = pcall(rows_of, data_table)
    if not is_table then
        error(problem and "ue.rows: " .. problem or rows, 2)
    end
    assets.keep_for_mod(data_table) -- edits would go with it
    return rows
end

ue.load, ue.rows = load_or_raise, load_rows

return assets
