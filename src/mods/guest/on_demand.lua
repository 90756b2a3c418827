-- Loads the scripts of mods/live and tools/fit when a state first needs one, so that they cost the others nothing.

local native = require("native")

---@class OnDemand
---@field unwrap? fun(value: any): any what a dialect's own wrapper stands for
local on_demand = {}

-- Lua's own `require` has forgotten these by then.
---@type table<string, any>
local loaded = { native = native, ["mods.guest.on_demand"] = on_demand }
for _, name in ipairs({
    "mods.common.without_place", "mods.guest.coroutines", "mods.guest.modules", "mods.guest.scheduler",
    "mods.guest.scope",
}) do
    loaded[name] = require(name)
end

local environment = setmetatable({}, { __index = _ENV })

---@param name string
---@return any
function on_demand.load(name)
    loaded[name] = loaded[name] or assert(load(native.live_script(name), "=" .. name, "t", environment))()
    return loaded[name]
end
environment.require = on_demand.load

return on_demand
