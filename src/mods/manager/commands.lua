-- Brings the game's console commands to the mods, and their answers back. It belongs to the manager's state.

local native = require("native")
local world = require("mods.common.world")

local TRIES_FOR_EACH_RECEIVER = 5

local commands = {}

---@type fun(line: string): boolean?
local offer
local is_connected = false
---@type userdata?, integer
local tried_receiver, tries = nil, 0
---@type string[]? takes the output of the command that is running, unless the engine's device does
local collected

---@param action fun(line: string): boolean?
---@param line string
---@return boolean? handled
---@return string output
function commands.collect(action, line)
    local outer, own = collected, {}
    collected = own
    local handled = action(line)
    collected = outer
    return handled, table.concat(own, "\n")
end

---@param text string
function commands.write(text)
    if collected then
        collected[#collected + 1] = text
    else
        native.write_to_console(text)
    end
end

-- The way can be confirmed only by a command that comes along it. That takes a player, or on a server a game mode.
function commands.try_to_connect()
    if is_connected or not offer then
        return
    end
    local defaults = ue.find_class("Engine.PlayerController"):get_default()
    if defaults.ConsoleCommand then
        is_connected = true
        return ue.hook(defaults.ConsoleCommand, function(_, args) return commands.collect(offer, args.Command) end,
            { overrides = true })
    end
    local viewport, current = ue.first("Engine.GameViewportClient"), world.current()
    local receiver = viewport and world.player(1) or not viewport and current and current.AuthorityGameMode or nil
    tried_receiver, tries = receiver, receiver == tried_receiver and tries + 1 or 1
    if receiver and tries <= TRIES_FOR_EACH_RECEIVER then
        is_connected = native.connect_console(viewport or receiver, world.run_command)
        if not is_connected and tries == TRIES_FOR_EACH_RECEIVER then
            native.warn("mods get no console commands, because a test command did not reach the "
                .. (viewport and "viewport" or "game mode"))
        end
    end
end

---@param action fun(line: string): boolean?
function commands.listen(action)
    if not offer then
        offer = action
        commands.try_to_connect()
    end
end

return commands
