-- Notices the presses of the keys that mods have bound. It belongs to the manager's state.

local desktop = require("mods.manager.desktop")
local keys = require("mods.common.keys")
local native = require("native")
local world = require("mods.common.world")

local ENGINE_MODIFIERS = {
    [0x10] = { "LeftShift", "RightShift" },
    [0x11] = { "LeftControl", "RightControl" },
    [0x12] = { "LeftAlt", "RightAlt" },
}

local keyboard = {}

---@type integer[]
local watched = {}
---@type table<integer, boolean>
local was_down = {}
---@type table<string, table> a Key struct for each name
local structs = {}
---@type table<integer, integer[]> for a key, the gamepad's buttons that chords hold down with it
local held_with = {}
---@type any false until a frame first needs it, and nil if there is none
local player = false

---@param question "IsInputKeyDown"|"WasInputKeyJustPressed"
---@param name string?
---@return boolean
local function ask_player(question, name)
    if player == false then
        player = world.player(1)
    end
    if not name or not player or not player:is_valid() or not player[question] then
        return false
    end
    structs[name] = structs[name] or { KeyName = name }
    return player[question](player, structs[name])
end

---Linux has no way to ask the desktop that does not need a window, so there the player's controller is asked.
---@param code integer
---@return boolean
local function is_down(code)
    if native.is_windows and not keys.is_gamepad(code) then
        return desktop.is_key_down(code)
    end
    local pair = ENGINE_MODIFIERS[code]
    return pair and (ask_player("IsInputKeyDown", pair[1]) or ask_player("IsInputKeyDown", pair[2]))
        or ask_player("IsInputKeyDown", keys.engine_names[code])
end

---@param chord integer
function keyboard.watch(chord)
    local code, held = chord & 0xFF, chord >> keys.HELD_SHIFT
    if (keys.is_wheel(code) or keys.is_gamepad(code) or held ~= 0) and world.is_ue3() then
        error("UE3 does not tell mods of the wheel or of a gamepad", 0)
    end
    if was_down[code] == nil then
        player = false
        watched[#watched + 1], was_down[code], held_with[code] = code, not keys.is_wheel(code) and is_down(code), {}
    end
    for _, known in ipairs(held_with[code]) do
        held = held ~= known and held or 0
    end
    table.insert(held_with[code], held ~= 0 and held or nil)
end

---The wheel's keys go down and up within one frame.
---@param code integer
---@return boolean
local function has_gone_down(code)
    if keys.is_wheel(code) then
        return ask_player("WasInputKeyJustPressed", keys.engine_names[code])
    end
    local is_new = not was_down[code]
    was_down[code] = is_down(code)
    return is_new and was_down[code]
end

---@param code integer
---@return integer
local function chord_of(code)
    local chord = code
    for modifier, bit in pairs(keys.modifier_bits) do
        chord = modifier ~= code and is_down(modifier) and chord | bit or chord
    end
    for _, held in ipairs(held_with[code]) do
        if is_down(held) then
            return chord | held << keys.HELD_SHIFT
        end
    end
    return chord
end

---@param press fun(chord: integer)
function keyboard.poll(press)
    player = false
    for _, code in ipairs(watched) do
        if has_gone_down(code) then
            press(chord_of(code))
        end
    end
end

return keyboard
