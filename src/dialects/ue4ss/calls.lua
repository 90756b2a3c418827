-- Calling a UFunction as UE4SS does: with exactly its parameters, and with tables for its outputs.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local wrappers = require("dialects.ue4ss.wrappers")

local live, inner, codec_of, select = native.live, debug.getuservalue, wrappers.codec, select

local FILLED_IN_PLACE = { struct = true, array = true, set = true }

---@class Signature
---@field [integer] Type|{ is_output: boolean }
---@field result? Type
---@field flags integer
---@field call function `ue`'s

---@param signature Signature
---@param index integer
---@param value any
---@param ... any
---@return any ...
local function convert(signature, index, value, ...)
    local param = signature[index]
    if not param then
        return
    elseif param.is_output and not FILLED_IN_PLACE[param.kind] and type(value) == "table" then
        value = value[param.name]
    end
    return param.codec.write(value), convert(signature, index + 1, ...)
end

---@param param Type
---@param target any what the mod has passed
---@param value any `ue`'s copy
local function fill_in_place(param, target, value)
    if type(target) == "table" then
        local copy = param.codec.copy(value)
        for key in next, param.struct and {} or target do
            target[key] = nil
        end
        for key, entry in next, copy do
            target[key] = entry
        end
        -- For what reflection does not describe.
        debug.setmetatable(target, debug.getmetatable(target) or debug.getmetatable(copy))
        return
    end
    local reference = wrappers.unwrap(target)
    if type(reference) == "userdata" then
        native.assign(reference, value)
    end
end

---@param signature Signature
---@param arguments any[]
---@param results any[] `ue`'s
---@return any ...
local function hand_back(signature, arguments, results)
    local position, first_of_run = signature.result and 1 or 0, nil
    for index, param in ipairs(signature) do
        local target = arguments[index]
        position = param.is_output and position + 1 or position
        if param.is_output and (FILLED_IN_PLACE[param.kind] or param.kind == "map" and type(target) ~= "table") then
            first_of_run = fill_in_place(param, target, results[position])
        elseif param.is_output and type(target) == "table" then
            -- Older mods look for each of several outputs in the first one's table.
            local value = param.codec.copy(results[position])
            first_of_run = first_of_run or target
            target[param.name], first_of_run[param.name] = value, value
        else
            first_of_run = nil
        end
    end
    if signature.result then
        return signature.result.codec.copy(results[1])
    end
end

---@type table<userdata, Signature|{ run: function }>
local signatures = objects.cache(function(func)
    local signature, has_outputs = native.signature(func), false
    for _, param in ipairs(signature) do
        codec_of(param)
        has_outputs = has_outputs or param.is_output
    end
    local call, codec = signature.call, signature.result and codec_of(signature.result)
    if has_outputs then
        function signature.run(object, ...)
            return hand_back(signature, { ... }, { call(object, convert(signature, 1, ...)) })
        end
    elseif codec and not codec.is_plain then
        function signature.run(object, ...) return codec.copy(call(object, convert(signature, 1, ...))) end
    else
        function signature.run(object, ...) return call(object, convert(signature, 1, ...)) end
    end
    return signature
end)

---The object comes first, unless the function was read from one and all the arguments are its parameters. A function
---that was read from an object runs on that, whatever comes first.
---@param wrapper userdata
---@param ... any
---@return any ...
local function call(wrapper, ...)
    local func = live(wrapper) or error("the function is no longer loaded", 2)
    local signature, count, owner = signatures[func], select("#", ...), inner(wrapper, 3)
    if count == #signature + 1 and type((...)) == "userdata" then
        return signature.run(live(owner or (...)) or objects.check(owner or (...)), select(2, ...))
    elseif count == #signature and owner and (count == 0 or not rawequal(..., owner)) then
        return signature.run(objects.check(owner), ...)
    elseif #signature == 0 and not signature.result and (owner or count > 0) then
        return signature.run(objects.check(owner or (...))) -- UE4SS counts no arguments for such a function
    end
    local has_object = count > 0 and (not owner or rawequal(..., owner))
    error(("UFunction expected %d parameters, received %d, in a call to %s%s"):format(#signature,
        has_object and count - 1 or count, func:get_path_name(), owner and "" or ", which takes its object first"), 2)
end

objects.metamethods.UFunction = { __call = call }

---@param func userdata|string
---@param ... any
---@return any ...
function objects.UObject:CallFunction(func, ...)
    func = type(func) == "string" and self:GetPropertyValue(func) or func
    return (live(func) and objects.wrap(live(func)) or func)(self, ...)
end

---@return integer as they are without hooks
function objects.UFunction:GetFunctionFlags()
    return native.function_flags(objects.check(self))
end

---@param flags integer
function objects.UFunction:SetFunctionFlags(flags)
    native.function_flags(objects.check(self), math.tointeger(flags) or error("bad argument #1: integer expected", 2))
end

return { signatures = signatures }
