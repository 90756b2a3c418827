-- Where a game keeps its files.

local native = require("native")

local game_folders = {}

---@param folder string the program's, or a root
---@return string project the folder that has Binaries and Content. Where there is none, the given one stands in for it
function game_folders.project(folder)
    local above_binaries = (folder .. "/"):match("^(.+)/[Bb]inaries/")
    local system = not above_binaries and ue.find_class("/Script/Engine.KismetSystemLibrary") --[[@as any]]
    local stated = system and system:get_default().GetProjectDirectory and system:get_default():GetProjectDirectory()
    local has_content = stated and stated ~= "" and native.exists(native.child(stated, "Content"))
    return above_binaries or has_content and stated:match("^(.-)/*$") or folder
end

---@param project string
---@return string the folder of Blueprint mods
function game_folders.logic_mods(project)
    return native.child(native.child(native.child(project, "Content"), "Paks"), "LogicMods")
end

return game_folders
