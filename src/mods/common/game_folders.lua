-- Where a game keeps its files.

local native = require("native")
local world = require("mods.common.world")

local game_folders = {}

---@return string? none if the engine lacks that function, or if discovery has left its strings off
local function stated_project()
    local has_answered, folder = pcall(function() return world.library("KismetSystemLibrary"):GetProjectDirectory() end)
    return has_answered and folder or nil
end

---@param folder string the program's, or a root
---@return string project the folder that has Binaries and Content. Where there is none, the given one stands in for it
function game_folders.project(folder)
    local above_binaries = (folder .. "/"):match("^(.+)/[Bb]inaries/")
    local stated = not above_binaries and stated_project() or ""
    local has_content = stated ~= "" and native.exists(native.child(stated, "Content"))
    return above_binaries or has_content and stated:match("^(.-)/*$") or folder
end

---@param project string
---@return string the folder of Blueprint mods
function game_folders.logic_mods(project)
    return native.child(native.child(native.child(project, "Content"), "Paks"), "LogicMods")
end

return game_folders
