-- ue.notify, ue.label and ue.enable_console: what a mod shows the player.

local keys = require("mods.common.keys")
local native = require("native")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")
local without_place = require("mods.common.without_place")
local world = require("mods.common.world")

local NOTICE_SECONDS, MAX_TEXT_BYTES, MAX_SIZE, MAX_OFFSET = 4, 65536, 1000, 100000
local RETRY_SECONDS = 0.5

local display = {}

---@param value any
---@return string
local function as_text(value)
    local text = tostring(value)
    return #text <= MAX_TEXT_BYTES and text or error(("a text may have %d bytes"):format(MAX_TEXT_BYTES), 0)
end

---@param text any
---@param seconds? number
function display.notify(text, seconds)
    text, seconds = as_text(text), scheduler.check_seconds(seconds or NOTICE_SECONDS)
    native.note(("[%s] %s"):format(scope.current.name, text))
    native.ask("notify", text, seconds)
end

local ANCHORS = {
    top_left = { 0, 0 }, top = { 0.5, 0 }, top_right = { 1, 0 }, left = { 0, 0.5 }, center = { 0.5, 0.5 },
    right = { 1, 0.5 }, bottom_left = { 0, 1 }, bottom = { 0.5, 1 }, bottom_right = { 1, 1 },
}

---@param value any
---@param least number
---@param most number
---@return number
local function in_range(value, least, most)
    return math.type(value) and value >= least and value <= most and value
        or error(("a number from %s to %s expected, got %s"):format(least, most, value), 0)
end

---For each option, its value as the screen takes it.
---@type table<string, fun(value: any): any>
local CONVERSIONS = {
    text = as_text,
    x = function(value) return in_range(value, -MAX_OFFSET, MAX_OFFSET) end,
    size = function(value) return math.floor(in_range(value, 1, MAX_SIZE)) end,
    visible = function(value) return value and true or false end,
    anchor = function(value)
        return ANCHORS[value] or error(("'%s' is none of top_left, top, top_right, left, center, right, bottom_left, "
            .. "bottom and bottom_right"):format(value), 0)
    end,
    color = function(value)
        local color = ue.struct("/Script/CoreUObject.LinearColor", value) --[[@as any]]
        local has_alpha = value.A or value.a or type(value) == "table" and value[4]
        return { R = color.R, G = color.G, B = color.B, A = has_alpha and color.A or 1 }
    end,
}
CONVERSIONS.y = CONVERSIONS.x

---@param key any
---@param value any
---@return any
local function convert(key, value)
    if not CONVERSIONS[key] then
        error(("a label has no option '%s' (use text, x, y, anchor, size, color or visible)"):format(key), 0)
    end
    local fits, result = pcall(CONVERSIONS[key], value)
    if not fits then
        error(("bad option '%s': %s"):format(key, without_place(result)), 0)
    end
    return result
end

---@param given? table|string
---@return table label
function display.label(given)
    if world.is_ue3() then
        error("UE3 has no UMG to show a label with; ue.notify works", 0)
    end
    local options = { text = "", x = 0, y = 0, anchor = "top_left", size = 16, color = { 1, 1, 1 }, visible = true }
    for key, value in pairs(type(given) == "table" and given or { text = given }) do
        options[key] = value
    end
    local converted = {}
    for key, value in pairs(options) do
        converted[key] = convert(key, value)
    end
    local id, is_removed = native.ask("ticket"), false
    local task = scheduler.on_drop(function()
        is_removed = true
        native.ask("set_label", id)
    end)
    native.ask("set_label", id, converted)
    return setmetatable({ remove = function() scheduler.cancel(task) end }, {
        __name = "label",
        __index = options,
        __newindex = function(_, key, value)
            local fits, result = pcall(convert, key, value)
            if not fits or is_removed then
                error(is_removed and "the label has been removed" or result, 2)
            elseif options[key] ~= value or type(value) == "table" then
                options[key] = value
                native.ask("set_label", id, { [key] = result })
            end
        end,
    })
end

---A shipped game has the console's class, but makes no console.
---@param key string
---@return boolean is_done false until there is a viewport, which a server never has
local function make_console(key)
    local viewport = ue.first("Engine.GameViewportClient") --[[@as any]]
    if not viewport then
        return false
    end
    local engine = ue.first("Engine.Engine") --[[@as any]]
    local class = engine and engine.ConsoleClass or "Engine.Console"
    local console = viewport.ViewportConsole or ue.new_object(class, { outer = viewport, flags = 0 }) --[[@as any]]
    viewport.ViewportConsole = console
    if world.is_ue3() then
        console.ConsoleKey = key
    end
    return true
end

---@param key? string
function display.enable_console(key)
    local is_known, code = pcall(keys.parse, key or "F10")
    key = is_known and keys.engine_names[code]
        or error(is_known and ("'%s' is not one key that the engine has a name for"):format(key) or code, 0)
    if not make_console(key) then
        local timer
        timer = ue.every(RETRY_SECONDS, function() return make_console(key) and scheduler.cancel(timer) end)
    end
    if world.is_ue3() then
        return
    end
    local console_keys = function() return world.library("InputSettings").ConsoleKeys end
    console_keys():add({ KeyName = key })
    scheduler.on_drop(function()
        for index = #console_keys(), 1, -1 do
            if console_keys()[index].KeyName:lower() == key:lower() then
                return console_keys():remove(index)
            end
        end
    end)
end

return display
