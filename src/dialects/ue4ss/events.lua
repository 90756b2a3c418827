-- UE4SS's engine events. It detours C++ functions that a stripped game does not name, so these follow the reflected
-- events that those functions raise.

local first_map = require("dialects.ue4ss.first_map")
local native = require("native")
local newcomers = require("mods.guest.newcomers")
local objects = require("dialects.ue4ss.objects")
local scheduler = require("mods.guest.scheduler")
local world = require("mods.common.world")
local wrappers = require("dialects.ue4ss.wrappers")

local contexts = objects.params

local LEVEL_TRANSITION = 1

local events = {}

---@param action function
---@return function that runs it the first time only
local function once(action)
    return function()
        local first = action
        action = nil
        return first and first()
    end
end

---@param name string of an event of Actor
---@param before fun(actor: userdata, args: userdata)
---@param after fun(actor: userdata, args: userdata)
local function around_event(name, before, after)
    -- An override that calls its parent raises the event twice.
    local depths = setmetatable({}, { __mode = "k" })
    ue.hook("/Script/Engine.Actor:" .. name, function(actor, args)
        depths[actor] = (depths[actor] or 0) + 1
        if depths[actor] == 1 then
            before(actor, args)
        end
    end, { overrides = true })
    ue.hook_post("/Script/Engine.Actor:" .. name, function(actor, args)
        depths[actor] = depths[actor] and depths[actor] > 1 and depths[actor] - 1 or nil
        if not depths[actor] then
            after(actor, args)
        end
    end, { overrides = true })
end

---@param event string
---@param ... any
local function fire(event, ...)
    scheduler.fire("\0" .. event, ...)
end

local watch_begin_play = once(function()
    around_event("ReceiveBeginPlay", function(actor)
        scheduler.fire(newcomers.EVENT)
        fire("BeginPlayPre", contexts[actor])
    end, function(actor) fire("BeginPlayPost", contexts[actor]) end)
end)

---@type userdata?, boolean
local map, is_leaving_map

---@param event string
---@param current userdata?
local function fire_load_map(event, current)
    local url = native.wrap(wrappers.class("FURL", {}))
    fire(event, wrappers.constant_param(objects.wrap(ue.first("Engine.GameEngine"))),
        wrappers.constant_param(objects.wrap(current)), url, wrappers.constant_param(objects.INVALID), "")
end

local watch_end_play = once(function()
    around_event("ReceiveEndPlay", function(actor, args)
        if args.EndPlayReason == LEVEL_TRANSITION and not is_leaving_map then
            is_leaving_map = true
            fire_load_map("LoadMapPre", map)
        end
        fire("EndPlayPre", contexts[actor], wrappers.constant_param(args.EndPlayReason))
    end, function(actor, args) fire("EndPlayPost", contexts[actor], wrappers.constant_param(args.EndPlayReason)) end)
end)

---@type table<userdata, true>
local reported_modes = setmetatable({}, { __mode = "k" })

---@param mode userdata?
local function report_game_mode(mode)
    if mode and mode:is_valid() and not reported_modes[mode] then
        reported_modes[mode] = true
        fire("InitGameStatePre", contexts[mode])
        fire("InitGameStatePost", contexts[mode])
    end
end

local follow_worlds = once(function()
    map = not first_map.is_starting() and world.current() or nil
    ue.on("tick", function()
        local current = not first_map.is_starting() and world.current()
        if not current or current == map then
            return
        end
        local previous, has_left = map, is_leaving_map
        map, is_leaving_map = current, false
        if not first_map.was_found(current) then
            if not has_left then
                fire_load_map("LoadMapPre", previous)
            end
            report_game_mode(current:is_valid() and current.AuthorityGameMode or nil)
            fire_load_map("LoadMapPost", current)
        end
    end)
end)

local watch_maps = once(function()
    watch_end_play()
    follow_worlds()
end)

local watch_game_modes = once(function()
    watch_begin_play() -- so that it comes before the map's actors begin play
    ue.on_new_object("/Script/Engine.GameModeBase", report_game_mode)
    follow_worlds()
end)

for name, watch in pairs({
    BeginPlay = watch_begin_play, EndPlay = watch_end_play, LoadMap = watch_maps, InitGameState = watch_game_modes,
}) do
    for _, phase in ipairs({ "Pre", "Post" }) do
        events["Register" .. name .. phase .. "Hook"] = function(action)
            scheduler.listen("\0" .. name .. phase, name .. phase .. "Hook", wrappers.check_function(action, 1))
            watch()
        end
    end
end

return events
