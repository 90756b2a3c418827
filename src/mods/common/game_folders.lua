-- Where a game keeps its files.

local native = require("native")

local game_folders = {}

---@param folder string the program's, or a root
---@return string project the folder that has Binaries and Content. Outside a game, the given one stands in for it
function game_folders.project(folder)
    return (folder .. "/"):match("^(.+)/[Bb]inaries/") or folder
end

---@param project string
---@return string the folder of Blueprint mods
function game_folders.logic_mods(project)
    return native.child(native.child(native.child(project, "Content"), "Paks"), "LogicMods")
end

return game_folders
