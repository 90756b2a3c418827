-- Decides when mods load, reload and unload, and answers their messages. It has a state of its own, and values pass
-- between states as copies.

local blueprint_mods = require("mods.manager.blueprint_mods")
local catalogue = require("mods.manager.catalogue")
local clients = require("mods.manager.clients")
local commands = require("mods.manager.commands")
local debugger = require("mods.manager.debugger")
local desktop = require("mods.manager.desktop")
local keyboard = require("mods.manager.keyboard")
local keys = require("mods.common.keys")
local loading = require("mods.manager.loading")
local mod_lists = require("mods.manager.mod_lists")
local native = require("native")
local places = require("mods.manager.patched_places")
local root_folders = require("mods.manager.roots")
local roster = require("mods.manager.roster")
local screen = require("mods.manager.screen")
local settings = require("mods.common.settings")
local world = require("mods.common.world")

local POLL_SECONDS = 1

---@class Source
---@field dir string
---@field name? string these two are for loose files
---@field scripts? Script[]

---@class Config
---@field root? string
---@field program_folder? string where to look for other loaders' roots
---@field sources? Source[] without them, the roots' mods folders are scanned
---@field waits_for_debugger? boolean
---@field tool? { name: "tester"|"repl"|"stubs"|"fit", script: string, [integer]: string }

---@type Config
local config
---@type Root[]
local roots = {}

-- Work for the next frame, when no mod's code is running.
local toggles, restarts, wants_reload = {}, {}, false
local until_poll, last_ticket, watches_map, map = POLL_SECONDS, 0, false, nil

---@type integer?
local reload_chord
---@type table<string, any> UE4SS's, which outlive reloads
local shared_variables = {}

-- The messages that C++ and the mods send.
local manager = {
    clipboard = desktop.clipboard, watch_key = keyboard.watch, write_to_console = commands.write,
    poll_debugger = debugger.poll, stop_for_debugger = debugger.stop, send_to_mod = roster.send,
    claim_place = places.claim, leave_place = places.leave, notify = screen.notify, set_label = screen.set_label,
    announce = loading.announce,
}

-- An h7 manifest runs in the mods' state, and so can send their messages.
local is_in_manifest = false

local function refuse_in_manifest()
    if is_in_manifest then
        error("a manifest cannot reload mods, turn them on or off, or change their settings", 0)
    end
end

local function open_roots()
    roots, reload_chord = { root_folders.open(config.root, config.tool and config.tool.name ~= "repl") }, nil
    local others = config.program_folder and root_folders.of_other_loaders(roots[1], config.program_folder) or {}
    table.move(others, 1, #others, 2, roots)
    for _, root in ipairs(roots) do
        root.run_manifest = root.is_h7 and function(path)
            is_in_manifest = true
            local _ <close> = setmetatable({}, { __close = function() is_in_manifest = false end })
            return native.send(roster.shared_state(root), "manifest", path)
        end
        if root.ue4ss and root.ue4ss.reload_key then
            local is_known, chord = pcall(keys.parse, root.ue4ss.reload_key)
            reload_chord = is_known and chord or native.warn("UE4SS-settings.ini: " .. chord)
            keyboard.watch(reload_chord or 0)
        end
    end
end

local function find_mods()
    local found, was_on = {}, {}
    for _, mod in ipairs(roster.mods) do
        was_on[mod.dir] = mod.enabled
    end
    open_roots()
    for _, root in ipairs(config.sources and {} or roots) do
        local listed = catalogue.scan(root, was_on, root == roots[1] and blueprint_mods.loader(roots, config) or nil)
        table.move(listed, 1, #listed, #found + 1, found)
    end
    for _, source in ipairs(config.sources or {}) do
        local mod = source.scripts and catalogue.describe(source.dir, source.name, {}, roots[1])
            or catalogue.read(source.dir, roots[1])
        if mod then
            -- Whoever names a mod wants it to run.
            found[#found + 1], mod.scripts, mod.enabled = mod, source.scripts, true
        end
    end
    if config.sources then
        catalogue.add_required(found, roots[1])
    end
    roster.mods = catalogue.in_load_order(found)
end

local function load_all()
    find_mods()
    local count = 0
    for _, mod in ipairs(roster.mods) do
        if mod.enabled then
            loading.load(mod, config)
            count = count + (mod.is_held_back and 0 or 1)
        end
    end
    roster.broadcast("event", "mods_loaded", count)
end

---@param root Root
local function start_console(root)
    local console = catalogue.describe(root.dir or ".", "lua", {}, root)
    console.dialect, console.scripts = "ue", config.tool and {}
    roster.console = console
    loading.start_state(console, true, config)
end

---@param root Root
local function run_exec_folder(root)
    for _, path in ipairs(native.list(native.child(root.dir, "exec"), "scripts")) do
        local text, problem = native.read_script(path)
        local is_h7 = loading.dialect_of(root, { { path = path, text = text or "" } }) == "h7"
        if not is_h7 and not roster.console then
            start_console(root)
        end
        -- Renamed first, so that nothing can make it run twice.
        if native.rename(path, path .. ".done") then
            native.note("exec: running " .. (is_h7 and path:match("[^/]*$") or path))
            native.send(is_h7 and roster.shared_state(root) or roster.console.state, "execute", path, text, problem)
        end
    end
end

local function poll()
    for _, mod in ipairs(roster.mods) do
        if mod.enabled and mod.fingerprint and mod.fingerprint ~= native.fingerprint(mod.dir) then
            restarts[mod] = true
        elseif mod.enabled and mod.angelscript and mod.angelscript:has_changed() then
            if mod.state then
                mod.angelscript:reload(false)
            else
                restarts[mod] = true
            end
        end
    end
    for _, root in ipairs(config.sources and {} or roots) do
        if root.is_h7 then
            root.ini:read() -- its mods expect to see the player's edits
        end
        if not root.is_ue4ss then
            run_exec_folder(root)
        end
    end
    commands.try_to_connect()
end

---@param seconds number
local function run_scripts(seconds)
    for _, mod in ipairs(roster.mods) do
        if mod.state then
            if mod.angelscript.is_queued then
                mod.angelscript:reload(true)
            end
            mod.angelscript:start() -- those that did not compile at first
            mod.angelscript:tick(seconds)
        end
    end
end

local function apply_changes()
    local toggled, restarted = toggles, restarts
    toggles, restarts = {}, {}
    for _, mod in ipairs(roster.mods) do
        if toggled[mod] ~= nil and toggled[mod] ~= mod.enabled then
            mod.enabled = toggled[mod]
            if mod.enabled then
                loading.load(mod, config)
            else
                loading.unload_with_dependents(mod)
            end
            roster.broadcast("event", "mod_toggled", mod.name, mod.enabled)
        elseif restarted[mod] and mod.enabled then
            loading.unload(mod)
            loading.load(mod, config)
        end
    end
    loading.load_those_held_back(config)
    if wants_reload then
        wants_reload = false
        for index = #roster.mods, 1, -1 do
            loading.unload(roster.mods[index])
        end
        load_all()
    end
end

---@param name any
---@return Mod
local function mod_named(name)
    return roster.named(tostring(name)) or error(("unknown mod '%s'"):format(name), 0)
end

---@param name? string
---@return Mod
local function prompt_of(name)
    if not name and not roster.console then
        start_console(roots[1])
    end
    local mod = name and mod_named(name) or roster.console
    return mod and mod.state and mod or error(("the mod %s is not loaded"):format(name), 0)
end

---@param given Config
function manager.start(given)
    config = given
    clients.start({ manager = manager, prompt_of = prompt_of })
    if config.waits_for_debugger then
        find_mods()
        debugger.on_configured = manager.reload
        return
    end
    load_all()
    if config.tool then
        local last
        for _, mod in ipairs(roster.mods) do
            last = mod.state and mod or last
        end
        local is_missing = not last or roster.mods[#roster.mods].is_held_back
        if is_missing and (config.tool.name == "fit" or config.tool.name == "tester") then
            native.end_game(false)
            os.exit(1) -- the log says why there is nothing to run it on
        elseif not last then
            start_console(roots[1])
            last = roster.console
        end
        native.send(last.state, "tool", last.name, config.tool)
    end
end

---@param seconds number
function manager.frame(seconds)
    seconds = seconds > 0 and seconds <= 1 and seconds or 1 / 60
    run_scripts(seconds)
    until_poll = until_poll - seconds
    if until_poll <= 0 then
        until_poll = POLL_SECONDS
        poll()
    end
    if wants_reload or next(toggles) or next(restarts) then
        apply_changes()
    end
    local current = watches_map and world.current()
    local now = current and current:get_name()
    if now and now ~= map then
        map = now
        roster.broadcast("event", "map_loaded", map)
    end
    screen.frame(seconds)
    keyboard.poll(manager.press)
    roster.broadcast("advance", seconds)
    roster.broadcast("event", "tick", seconds)
    clients.serve(seconds) -- last, so that a line which waits for a frame does not count this one
end

manager.end_game = native.end_game

---@type Mod[]? those that have yet to be stopped, once the game is ending
local left_to_stop

---A script's os.exit may enter this again and never return, so each step is taken off before it runs.
function manager.exit()
    if not left_to_stop then
        left_to_stop = table.move(roster.mods, 1, #roster.mods, 1, {})
        roster.broadcast("event", "exit")
    end
    while #left_to_stop > 0 do
        loading.stop(table.remove(left_to_stop))
    end
end

---Unloads the mods of a state that has used up its memory. An edit or a reload starts them again.
---@param state userdata
function manager.unload_state(state)
    for index = #roster.mods, 1, -1 do
        if roster.mods[index].state == state then
            loading.unload(roster.mods[index])
        end
    end
    if roster.console and roster.console.state == state then
        native.send(state, "stop", roster.console.name)
        roster.close_state(roster.console)
        roster.console = nil
    end
    roster.close_if_shared(state)
    clients.close_if_inspector(state)
end

---@return table[]
function manager.mods()
    local list = {}
    for index, mod in ipairs(roster.mods) do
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
    refuse_in_manifest()
    local mod = mod_named(name)
    for _, setting in ipairs(mod.settings) do
        if setting.key == key then
            local coerced = settings.coerce(setting, value)
            if coerced == nil then
                error(("invalid value for %s.%s (%s)"):format(mod.name, key, setting.type), 0)
            elseif coerced ~= setting.value then
                mod.root.ini:store_setting(mod.name, setting, coerced)
                setting.value, restarts[mod] = coerced, restarts[mod] or setting.reload
                roster.broadcast("setting", mod.name, key, coerced)
                roster.broadcast("event", "setting_changed", mod.name, key, coerced)
            end
            return coerced
        end
    end
    error(("mod %s has no setting '%s'"):format(mod.name, key), 0)
end

---@param name string
---@param enabled any
function manager.set_mod_enabled(name, enabled)
    refuse_in_manifest()
    local mod = mod_named(name)
    mod_lists.store_choice(mod, enabled and true or false)
    toggles[mod] = enabled and true or false
end

function manager.reload()
    refuse_in_manifest()
    wants_reload = true
end

---@param name string
---@param is_full boolean
---@return CompileResult
---@return string message
function manager.reload_scripts(name, is_full)
    refuse_in_manifest()
    for _, mod in ipairs(roster.mods) do
        if mod.name == name and mod.state then
            local result, message = mod.angelscript:compile(is_full)
            return result, message
        end
    end
    return "Error", "this code belongs to no mod, so it has no .as files"
end

---@param name string
---@param is_wanted boolean false unloads it, and saves no choice
function manager.restart(name, is_wanted)
    local mod = mod_named(name)
    toggles[mod], restarts[mod] = is_wanted, is_wanted
end

---@param chord integer
function manager.press(chord)
    wants_reload = wants_reload or chord == reload_chord
    roster.broadcast("event", chord)
end

---@param chord integer
---@return boolean
function manager.is_bound(chord)
    return roster.ask("has_handlers", chord) or false
end

---@param line string
---@return boolean? handled
function manager.command(line)
    roster.broadcast("event", "\0command_offered", line)
    return roster.ask("command", line)
end

---@param line string
---@return boolean? handled
function manager.command_done(line)
    roster.broadcast("event", "\0command_answered", line)
    return roster.ask("command_done", line)
end

---@param line string
---@return boolean handled
local function offer_command(line)
    local before, after = manager.command(line), manager.command_done(line)
    return after or after == nil and before or false
end

function manager.watch_commands()
    commands.listen(offer_command)
end

---@param line string
---@return boolean handled
---@return string output
function manager.enter(line)
    return commands.collect(offer_command, line)
end

---@param key string
---@param ... any the new value, if there is one
---@return any
function manager.shared_variable(key, ...)
    if select("#", ...) > 0 then
        shared_variables[key] = ...
    end
    return shared_variables[key]
end

---@param root Root
---@param section string
---@param key string
---@return string? a text, unless a mod has declared it to be something else
local function value_in(root, section, key)
    local fold = native.fold_ini_name
    for _, mod in ipairs(fold(section):find("^mod%.") and roster.mods or {}) do
        for _, setting in ipairs(mod.root == root and mod.settings or {}) do
            local own_section, own_key = root.ini:place_of_setting(mod.name, setting.key)
            if fold(own_section) == fold(section) and fold(own_key) == fold(key) then
                local stored = root.ini:stored_setting(mod.name, setting)
                return stored and stored.text
            end
        end
    end
    return root.ini:text(section, key)
end

---@param asker string a mod's name
---@param section string
---@param key string
---@return string?
function manager.config(asker, section, key)
    for _, mod in ipairs(roster.mods) do
        if mod.name == asker then
            return value_in(mod.root, section, key)
        end
    end
    local value
    for _, root in ipairs(roots) do
        value = value or value_in(root, section, key)
    end
    return value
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
