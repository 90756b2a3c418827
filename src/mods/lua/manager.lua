-- Loads, reloads and unloads the mods. It has a state of its own, and values pass between states as copies.

local Ini = require("mods.ini")
local catalogue = require("mods.catalogue")
local native = require("native")
local settings = require("mods.settings")

local POLL_SECONDS = 1

---@class Source
---@field dir string
---@field name? string these two are for loose files
---@field scripts? Script[]

---@type { root?: string, sources?: Source[] } without sources, the root's mods folder is scanned
local config
---@type Ini
local ini
---@type Mod[]
local mods = {}
---@type Mod? owns what the exec folder's scripts register
local console

-- Work for the next frame, when no mod's code is running.
local toggles, restarts, wants_reload = {}, {}, false
local until_poll, last_ticket, watches_map, map = POLL_SECONDS, 0, false, nil

-- The messages that C++ and the mods send.
local manager = {}

---@param message string
---@param ... any
local function broadcast(message, ...)
    for index = 1, #mods + 1 do
        local mod = mods[index] or console
        if mod and mod.state then
            native.send(mod.state, message, ...)
        end
    end
end

---@param mod Mod
local function start_state(mod)
    local values = {}
    for _, setting in ipairs(mod.settings) do
        values[setting.key] = setting.value
    end
    mod.state = native.spawn(mod.name, not mod.scripts or #mods > 1)
    native.send(mod.state, "start", {
        name = mod.name, version = mod.version, author = mod.author, dir = mod.dir, settings = values,
        lib = config.root and native.child(config.root, "lib"),
        save_file = config.root and native.child(native.child(config.root, "data"), Ini.escape(mod.name) .. ".lua"),
    })
end

---@param mod Mod
local function load_mod(mod)
    local scripts = mod.scripts or { { path = native.child(mod.dir, "main.lua") } }
    mod.fingerprint = not mod.scripts and native.fingerprint(mod.dir) or nil
    if not mod.scripts and not native.exists(scripts[1].path) then
        return native.warn(("Mod %s has no main.lua; skipped"):format(mod.name))
    end
    start_state(mod)
    local loaded = true
    for _, script in ipairs(scripts) do
        loaded = native.send(mod.state, "run", script.path, script.text) and loaded
    end
    if loaded then
        local credit = mod.author ~= "" and " by " .. mod.author or ""
        native.note(("Loaded mod %s %s%s"):format(mod.name, mod.version, credit))
    end
end

---@param mod Mod
local function unload_mod(mod)
    if mod.state then
        native.send(mod.state, "stop")
        local state = mod.state
        mod.state = nil
        native.close(state)
    end
end

local function load_all()
    ini = Ini.open(config.root and native.child(config.root, "uthunk.ini"))
    local found = config.sources and {} or catalogue.scan(native.child(config.root, "mods"), ini)
    for _, source in ipairs(config.sources or {}) do
        local mod = source.scripts and catalogue.describe(source.dir, source.name, {}, ini)
            or catalogue.read(source.dir, ini)
        if mod then
            -- Whoever names a mod wants it to run.
            found[#found + 1], mod.scripts, mod.enabled = mod, source.scripts, true
        end
    end
    mods = catalogue.in_load_order(found)
    local count = 0
    for _, mod in ipairs(mods) do
        if mod.enabled then
            load_mod(mod)
            count = count + 1
        end
    end
    broadcast("event", "mods_loaded", count)
end

local function run_exec_folder()
    for _, path in ipairs(native.list(native.child(config.root, "exec"), "scripts")) do
        if not console then
            console = catalogue.describe(config.root, "lua", {}, ini)
            start_state(console)
        end
        -- Renamed first, so that nothing can make it run twice.
        local text, problem = native.read_script(path)
        if native.rename(path, path .. ".done") then
            native.note("exec: running " .. path)
            native.send(console.state, "execute", path, text, problem)
        end
    end
end

local function poll()
    for _, mod in ipairs(mods) do
        if mod.enabled and mod.fingerprint and mod.fingerprint ~= native.fingerprint(mod.dir) then
            restarts[mod] = true
        end
    end
    if not config.sources then
        run_exec_folder()
    end
end

---@return string?
local function current_map()
    local engine = ue.first("GameEngine")
    local world = engine and engine.GameViewport and engine.GameViewport.World
    -- A dedicated server has no viewport.
    for _, candidate in ipairs(world and {} or ue.find_all("World")) do
        world = candidate.OwningGameInstance and candidate or world
    end
    return world and world:get_name()
end

local function apply_changes()
    local toggled, restarted = toggles, restarts
    toggles, restarts = {}, {}
    for _, mod in ipairs(mods) do
        if toggled[mod] ~= nil and toggled[mod] ~= mod.enabled then
            mod.enabled = toggled[mod];
            (mod.enabled and load_mod or unload_mod)(mod)
            broadcast("event", "mod_toggled", mod.name, mod.enabled)
        elseif restarted[mod] and mod.enabled then
            unload_mod(mod)
            load_mod(mod)
        end
    end
    if wants_reload then
        wants_reload = false
        for index = #mods, 1, -1 do
            unload_mod(mods[index])
        end
        load_all()
    end
end

---@param given { root?: string, sources?: Source[] }
function manager.start(given)
    config = given
    load_all()
end

---@param seconds number
function manager.frame(seconds)
    seconds = seconds > 0 and seconds <= 1 and seconds or 1 / 60
    until_poll = until_poll - seconds
    if until_poll <= 0 then
        until_poll = POLL_SECONDS
        poll()
    end
    if wants_reload or next(toggles) or next(restarts) then
        apply_changes()
    end
    local now = watches_map and current_map()
    if now and now ~= map then
        map = now
        broadcast("event", "map_loaded", map)
    end
    broadcast("advance", seconds)
    broadcast("event", "tick", seconds)
end

---@param name any
---@return Mod
local function mod_named(name)
    for _, mod in ipairs(mods) do
        if mod.name:lower() == tostring(name):lower() then
            return mod
        end
    end
    error(("unknown mod '%s'"):format(name), 0)
end

---@return table[]
function manager.mods()
    local list = {}
    for index, mod in ipairs(mods) do
        list[index] = {
            name = mod.name, version = mod.version, author = mod.author, description = mod.description,
            category = mod.category, enabled = mod.enabled, loaded = mod.state ~= nil, hidden = mod.hidden,
            settings = #mod.settings,
        }
    end
    return list
end

---@param name string
---@return Setting[]
function manager.mod_settings(name)
    return mod_named(name).settings
end

---@param name string
---@param key string
---@param value any
---@return SettingValue what was stored
function manager.set_mod_setting(name, key, value)
    local mod = mod_named(name)
    for _, setting in ipairs(mod.settings) do
        if setting.key == key then
            local coerced = settings.coerce(setting, value)
            if coerced == nil then
                error(("invalid value for %s.%s (%s)"):format(mod.name, key, setting.type), 0)
            elseif coerced ~= setting.value then
                ini:set("Mod." .. Ini.escape(mod.name), Ini.escape(key), settings.to_text(coerced))
                setting.value, restarts[mod] = coerced, restarts[mod] or setting.reload
                broadcast("setting", mod.name, key, coerced)
                broadcast("event", "setting_changed", mod.name, key, coerced)
            end
            return coerced
        end
    end
    error(("mod %s has no setting '%s'"):format(mod.name, key), 0)
end

---@param name string
---@param enabled any
function manager.set_mod_enabled(name, enabled)
    local mod = mod_named(name)
    ini:read()
    for list, belongs in pairs({ Enabled = enabled, Disabled = not enabled }) do
        local names, stored = {}, ini:list("Mods", list)
        for _, entry in ipairs(stored) do
            names[#names + 1] = not Ini.names(entry, mod.name) and entry or nil
        end
        names[#names + 1] = belongs and Ini.escape(mod.name) or nil
        if table.concat(names, ",") ~= table.concat(stored, ",") then
            ini:set("Mods", list, table.concat(names, ", "))
        end
    end
    toggles[mod] = enabled and true or false
end

function manager.reload()
    wants_reload = true
end

---@param section string
---@param key string
---@return string?
function manager.config(section, key)
    return ini:get(section, key)
end

-- Finding the world makes the engine report new objects, so it waits until a mod asks.
function manager.watch_map()
    watches_map = true
end

---@return integer a number that no mod has had before
function manager.ticket()
    last_ticket = last_ticket + 1
    return last_ticket
end

return manager
