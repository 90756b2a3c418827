-- The mods' text on the screen. All of it is in one widget, which is made again whenever the game has taken it away.

local native = require("native")
local world = require("mods.common.world")

local MAX_NOTICES, NOTICE_SIZE, RETRY_SECONDS = 8, 16, 1
local ABOVE_THE_GAME = 1000
local MARGIN = 24

---@class LabelOptions
---@field text string
---@field x number
---@field y number
---@field anchor number[] from 0 to 1 along each axis
---@field size number
---@field color table
---@field visible boolean

---@class Line
---@field options table
---@field seconds? number that a notice has left
---@field block? any its TextBlock, while there is an overlay

local screen = {}

---@type table<integer, Line>, Line[]
local labels, notices = {}, {}
---@type { widget: any, canvas: any, list: any }?
local overlay
local until_retry, has_failed = 0, false

---@param class string
---@param outer any
---@return any
local function new_widget(class, outer)
    return ue.new_object("/Script/UMG." .. class, { outer = outer, flags = ue.flags.Transient })
end

---For each option, how a text block gets it.
---@type table<string, fun(block: any, options: LabelOptions)>
local SETTERS = {
    text = function(block, options) block:SetText(options.text) end,
    color = function(block, options) block:SetColorAndOpacity({ SpecifiedColor = options.color }) end,
    visible = function(block, options) block:SetVisibility(options.visible and "HitTestInvisible" or "Collapsed") end,
    size = function(block, options)
        block.Font.Size = options.size
        block:SetFont(block.Font)
    end,
    anchor = function(block, options)
        block.Slot:SetAnchors({ Minimum = options.anchor, Maximum = options.anchor })
        block.Slot:SetAlignment(options.anchor)
    end,
    x = function(block, options) block.Slot:SetPosition({ options.x, options.y }) end,
}
SETTERS.y = SETTERS.x

---@param line Line
---@param keys table whose keys are the options to apply
local function apply(line, keys)
    for key in pairs(keys) do
        SETTERS[key](line.block, line.options)
    end
end

---@param line Line
local function show(line)
    if not overlay then
        return
    end
    line.block = new_widget("TextBlock", overlay.widget.WidgetTree)
    line.block:SetShadowOffset({ 1, 1 })
    line.block:SetShadowColorAndOpacity({ A = 1 })
    if line.seconds then
        overlay.list:AddChild(line.block)
    else
        overlay.canvas:AddChild(line.block):SetAutoSize(true)
    end
    apply(line, line.options)
end

---@param line Line
local function hide(line)
    if line.block and line.block:is_valid() then
        line.block:RemoveFromParent()
    end
end

---@param instance any the GameInstance, through which a widget finds its world
local function build_overlay(instance)
    local widget = new_widget("UserWidget", instance)
    widget.WidgetTree = new_widget("WidgetTree", widget)
    local canvas, list = new_widget("CanvasPanel", widget.WidgetTree), new_widget("VerticalBox", widget.WidgetTree)
    widget.WidgetTree.RootWidget = canvas
    canvas:AddChild(list):SetAutoSize(true)
    list.Slot:SetAnchors({ Minimum = { 0, 0.25 }, Maximum = { 0, 0.25 } })
    list.Slot:SetPosition({ MARGIN, 0 })
    widget:SetVisibility("HitTestInvisible") -- clicks go through to the game
    overlay = { widget = widget, canvas = canvas, list = list }
    for _, lines in ipairs({ labels, notices }) do
        for _, line in pairs(lines) do
            show(line)
        end
    end
    widget:AddToViewport(ABOVE_THE_GAME)
end

---Runs the action, unless the game's widgets have failed once.
---@param action function
---@param ... any
local function attempt(action, ...)
    if not has_failed then
        local passed, problem = pcall(action, ...)
        has_failed = not passed
        if not passed then
            native.warn("mods cannot show text on this game's screen: " .. tostring(problem))
        end
    end
end

---@return boolean
local function is_shown()
    overlay = overlay and overlay.widget:is_valid() and overlay.widget:IsInViewport() and overlay or nil
    return overlay ~= nil
end

local function restore_overlay()
    local current = until_retry <= 0 and ue.first("Engine.GameViewportClient") and world.player(1) and world.current()
    if current and current.OwningGameInstance then
        build_overlay(current.OwningGameInstance)
        until_retry = is_shown() and 0 or RETRY_SECONDS
    end
end

---@param line Line
local function add(line)
    if is_shown() then
        show(line)
    else
        restore_overlay()
    end
end

---@param text string
---@param seconds number
function screen.notify(text, seconds)
    if world.is_ue3() then
        local player = world.player(1)
        return player and player.ClientMessage and player:ClientMessage(text, nil, seconds)
    end
    notices[#notices + 1] = { options = { text = text, size = NOTICE_SIZE }, seconds = seconds }
    if #notices > MAX_NOTICES then
        attempt(hide, table.remove(notices, 1))
    end
    attempt(add, notices[#notices])
end

---@param id integer
---@param changes? table all options for a new label, and nil to remove it
function screen.set_label(id, changes)
    local line = labels[id]
    if not changes then
        labels[id] = nil
        attempt(hide, line)
    elseif not line then
        labels[id] = { options = changes }
        attempt(add, labels[id])
    else
        for key, value in pairs(changes) do
            line.options[key] = value
        end
        attempt(function() return is_shown() and apply(line, changes) end)
    end
end

---A notice's time runs only while it can be seen.
---@param seconds number
local function advance(seconds)
    until_retry = until_retry - seconds
    if not is_shown() then
        return (notices[1] or next(labels)) and restore_overlay()
    end
    for index = #notices, 1, -1 do
        notices[index].seconds = notices[index].seconds - seconds
        if notices[index].seconds <= 0 then
            hide(table.remove(notices, index))
        end
    end
    if overlay and not notices[1] and not next(labels) then
        overlay.widget:RemoveFromParent()
    end
end

---@param seconds number
function screen.frame(seconds)
    if overlay or notices[1] or next(labels) then
        attempt(advance, seconds)
    end
end

return screen
