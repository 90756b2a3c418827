-- Starts and stops one mod: its state, its native library, its AngelScript and its Lua.

local AngelScript = require("mods.manager.angelscript")
local catalogue = require("mods.manager.catalogue")
local debugger = require("mods.manager.debugger")
local native = require("native")
local requirements = require("mods.manager.requirements")
local roster = require("mods.manager.roster")
local ue4ss_folder = require("mods.manager.ue4ss_folder")

local loading = {}

---@param root Root
---@param scripts Script[]
---@return "ue"|"h7"
---@return boolean names_h7
function loading.dialect_of(root, scripts)
    local names_h7, names_ue = false, false
    for _, script in ipairs(scripts) do
        local text = not AngelScript.is_file(script.path) and (script.text or native.read_script(script.path)) or ""
        names_h7 = names_h7 or catalogue.uses_global(text, "h7")
        names_ue = names_ue or catalogue.uses_global(text, "ue")
    end
    return (root.is_h7 or names_h7 and not names_ue) and "h7" or "ue", names_h7
end

---@param mod Mod
---@return boolean? whether what it prints goes without its name
local function prints_bare(mod)
    return mod.scripts and #roster.mods <= 1
end

---@param mod Mod
---@param names_h7 boolean
---@param config Config
function loading.start_state(mod, names_h7, config)
    local values, root, is_bare = {}, mod.root, prints_bare(mod)
    for _, setting in ipairs(mod.settings) do
        values[setting.key] = setting.value
    end
    roster.open_state(mod, is_bare)
    native.send(mod.state, "start", {
        name = mod.name, version = mod.version, author = mod.author, dir = mod.dir, settings = values,
        is_bare = is_bare, names_h7 = names_h7, luajit = mod.luajit, program_folder = config.program_folder,
        lib = root.dir and native.child(root.dir, "lib"),
        save_file = root.dir and not root.spares_saves
            and native.child(native.child(root.dir, "data"), root.ini:name_of_save(mod.name)) or nil,
    })
    if mod.dialect == "h7" then
        native.name_folder(mod.dir, mod.name)
    end
    debugger.apply()
    if config.tool and config.tool.name == "fit" then
        native.send(mod.state, "note_questions", mod.name)
    end
end

---@param mod Mod
local function warn_of_missing_main(mod)
    for _, inner in ipairs(native.list(mod.dir, "folders")) do
        if native.exists(native.child(inner, "main.lua")) or native.exists(native.child(inner, "mod.lua"))
            or ue4ss_folder.is_ue4ss(inner) then
            return native.warn(("Mod %s has no main.lua; skipped. It lies one folder too deep: move %s up beside the "
                .. "other mods"):format(mod.name, inner))
        end
    end
    native.warn(("Mod %s has no main.lua; skipped"):format(mod.name))
end

---Tells those that import a mod of it, unless it is still loading. A mod may export later, too.
---@param name string
function loading.announce(name)
    if (roster.named(name) or {}).has_failed == false then
        roster.broadcast("event", "\0loaded " .. name:lower())
    end
end

---@param mod Mod
---@param config Config
function loading.load(mod, config)
    mod.has_failed = nil
    local is_ue4ss = mod.dialect == "ue4ss"
    local scripts = mod.scripts
        or { { path = is_ue4ss and ue4ss_folder.main_script(mod.dir) or native.child(mod.dir, "main.lua") } }
    -- Many UE4SS mods write Lua files of their own, and expect no reload from that.
    local is_watched = not mod.scripts and (not is_ue4ss or mod.root.ue4ss and mod.root.ue4ss.watches_files)
    mod.fingerprint = is_watched and native.fingerprint(mod.dir) or nil
    local obstacle = requirements.obstacle(mod, roster)
    mod.is_held_back = obstacle ~= nil
    if obstacle then
        return native.report(("Mod %s is not loaded: %s"):format(mod.name, obstacle))
    end
    if is_ue4ss and native.exists(native.child(mod.dir, "dlls")) then
        native.warn(("Mod %s has C++ code for UE4SS in its dlls folder, which uthunk cannot run"):format(mod.name))
    end
    local library = not mod.scripts and not is_ue4ss and native.find_library(mod.dir)
    local angelscript = AngelScript.new(mod, not prints_bare(mod), config.tool and config.tool.name)
    local has_script_folder = not mod.scripts and #angelscript:files() > 0
    mod.angelscript = angelscript
    if not mod.scripts and not native.exists(scripts[1].path) then
        if not library and not has_script_folder then
            return warn_of_missing_main(mod)
        end
        scripts = {}
    end
    local loaded, names_h7 = true, false
    if not is_ue4ss then
        mod.dialect, names_h7 = loading.dialect_of(mod.root, scripts)
    end
    if mod.luajit and mod.dialect == "h7" then
        return native.report(("Mod %s is not loaded: luajit = true needs a Lua state of its own, and h7 mods share one")
            :format(mod.name))
    end
    loading.start_state(mod, names_h7, config)
    if library then
        local outcome
        loaded, outcome = pcall(native.load_library, library, mod.name)
        mod.unload_library = loaded and outcome or nil
        if not loaded then
            native.report(("in %s: %s"):format(library, outcome))
        end
    end
    if has_script_folder then
        loaded = angelscript:load(true) and loaded
    end
    for _, script in ipairs(scripts) do
        if not AngelScript.is_file(script.path) then
            local label = mod.dialect == "h7" and not mod.scripts and mod.name .. "/main.lua" or script.path
            loaded = native.send(mod.state, "run", mod.name, label, script.path, script.text) and loaded
        elseif not angelscript.was_tried then
            loaded = angelscript:load(true) and loaded
        end
    end
    angelscript:start()
    mod.has_failed = not loaded
    if loaded then
        local credit = mod.author ~= "" and " by " .. mod.author or ""
        native.note(("Loaded mod %s %s%s"):format(mod.name, mod.version, credit))
        loading.announce(mod.name)
    end
end

---For the game's end: lets the mod finish, and leaves its state and its types to go with the process.
---@param mod Mod
function loading.stop(mod)
    if mod.state then
        native.send(mod.state, "stop", mod.name)
        if mod.unload_library then
            mod.unload_library()
        end
    end
end

---@param mod Mod
function loading.unload(mod)
    if mod.state then
        native.send(mod.state, "stop", mod.name)
        mod.angelscript:unload()
        if mod.unload_library then
            mod.unload_library()
        end
        roster.close_state(mod)
        roster.broadcast("forget_loans", mod.name)
    end
end

---Unloads a mod that has been turned off, after those that need it. They wait for it to come back.
---@param mod Mod
function loading.unload_with_dependents(mod)
    for index = #roster.mods, 1, -1 do
        local other = roster.mods[index]
        for _, requirement in ipairs(other.requires) do
            if other.state and roster.named(requirement.name) == mod then
                native.warn(("Mod %s is unloaded, because it requires %s"):format(other.name, mod.name))
                loading.unload_with_dependents(other)
                other.is_held_back = true
            end
        end
    end
    loading.unload(mod)
end

---@param config Config
function loading.load_those_held_back(config)
    for _, mod in ipairs(roster.mods) do
        if mod.is_held_back and mod.enabled and not requirements.obstacle(mod, roster) then
            loading.load(mod, config)
        end
    end
end

return loading
