-- Adds a mod of uthunk's own to a game that has Blueprint mods. It loads them, in the place of UE4SS's BPModLoaderMod.

local catalogue = require("mods.manager.catalogue")
local desktop = require("mods.manager.desktop")
local game_folders = require("mods.common.game_folders")
local native = require("native")
local ue4ss_folder = require("mods.manager.ue4ss_folder")

local NAME, LOADER_OF_UE4SS = "BlueprintMods", "BPModLoaderMod"

local blueprint_mods = {}

---@param folder string
---@return boolean
local function has_any(folder)
    for _, file in ipairs(native.list(folder, "files")) do
        if file:lower():find("%.pak$") then
            return true
        end
    end
    return #native.list(folder, "folders") > 0
end

---@param program_folder string
---@return boolean whether UE4SS itself is in the game, and loads them
local function is_left_to_ue4ss(program_folder)
    if not desktop.has_loaded("UE4SS") then
        return false
    end
    local root = native.child(program_folder, "ue4ss")
    return ue4ss_folder.starts(ue4ss_folder.read_settings(native.exists(root) and root or program_folder),
        LOADER_OF_UE4SS)
end

---@param folder string LogicMods
---@param roots Root[]
---@return string?
local function find_load_order(folder, roots)
    local places = { folder }
    for _, root in ipairs(roots) do
        places[#places + 1] = root.ue4ss and native.child(root.ue4ss.mods_dir, LOADER_OF_UE4SS)
    end
    for _, place in ipairs(places) do
        if native.exists(native.child(place, "load_order.txt")) then
            return native.child(place, "load_order.txt")
        end
    end
    return nil
end

---@param roots Root[] uthunk's own comes first
---@param config Config
---@return Mod? none if there is nothing for it to do
function blueprint_mods.loader(roots, config)
    local root, program_folder = roots[1], config.program_folder
    local folder = game_folders.logic_mods(game_folders.project(program_folder or assert(root.dir)))
    if not has_any(folder) or program_folder and is_left_to_ue4ss(program_folder) then
        return nil
    end
    local mod = catalogue.describe(folder, NAME, { description = "Loads the paks in Content/Paks/LogicMods" }, root)
    local text = ("require('uthunk.blueprint_mods')(%q, %q)"):format(folder, find_load_order(folder, roots))
    mod.dialect, mod.scripts = "ue4ss", { { path = NAME, text = text } }
    return mod
end

return blueprint_mods
