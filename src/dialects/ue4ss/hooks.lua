-- RegisterHook and RegisterCustomEvent. Once a hook has run, a call allocates nothing of theirs.

local native = require("native")
local objects = require("dialects.ue4ss.objects")
local wrappers = require("dialects.ue4ss.wrappers")

local contexts, unpack = objects.params, table.unpack

local NATIVE = 0x400

local hooks = {}

---@class Params
---@field [integer] userdata the parameters' wrappers
---@field result? userdata

-- `ue` has one `args` for each hook and depth, and makes it expire between calls.
---@type table<userdata, Params>
local params_of = objects.cache(function(args)
    local signature, params = native.signature(args), {}
    for index, param in ipairs(signature) do
        params[index] = wrappers.param(args, param.name, param)
    end
    params.result = signature.result and wrappers.param(args, signature.result.name, signature.result)
    return params
end)

---@param params Params
---@param value any
local function replace_result(params, value)
    if value ~= nil and params.result then
        params.result:set(value)
    end
end

---@param action function
---@return function a post-hook for `ue`
local function after_script(action)
    return function(self, args)
        local params = params_of[args]
        replace_result(params, (action(contexts[self], unpack(params))))
    end
end

---@type table<integer, { pre_id: integer?, remove: function }> by post id, which is enough for a Blueprint's hook
local removers = {}

---@param func userdata
---@param before function
---@param after? function
---@param has_result boolean
---@return integer, integer
local function hook_native(func, before, after, has_result)
    local post_id, is_removed
    local results, depth, is_paired = {}, 0, after or has_result
    local pre_id = ue.hook(func, function(self, args)
        local own_depth = is_paired and depth + 1 or 0
        depth, results[own_depth] = own_depth, nil
        results[own_depth] = before(contexts[self], unpack(params_of[args]))
    end)
    post_id = is_paired and ue.hook_post(func, function(self, args)
        local params, result = params_of[args], results[depth]
        depth = depth - 1
        if is_removed and depth <= 0 then
            ue.unhook(post_id)
        end
        if after and not is_removed and params.result then
            local later = after(contexts[self], params.result, unpack(params))
            if later ~= nil then
                result = later
            end
        elseif after and not is_removed then
            after(contexts[self], unpack(params))
        end
        replace_result(params, result)
    end)
    -- A call that is under way still gets the result that its callback has returned.
    removers[post_id or -pre_id] = { pre_id = pre_id, remove = function()
        is_removed = true
        ue.unhook(pre_id)
        ue.unhook(depth == 0 and post_id or nil)
    end }
    return pre_id, post_id or -pre_id
end

---@param path any
---@return userdata
local function find_function(path)
    path = wrappers.check_text(path, 1):gsub("^%w*Function ", "")
    local func = objects.by_path(path)
    return func and func:is_a("/Script/CoreUObject.Function") and func
        or error(("no UFunction with the specified name was found, or it is not loaded yet: %s"):format(path), 3)
end

---@param path string
---@param action function
---@param after? function
---@return integer pre_id
---@return integer post_id
function hooks.RegisterHook(path, action, after)
    local func = find_function(path)
    local signature = native.signature(func)
    action, after = wrappers.check_function(action, 2), after ~= nil and wrappers.check_function(after, 3) or nil
    if signature.flags & NATIVE ~= 0 then
        return hook_native(func, action, after, signature.result ~= nil)
    end
    -- By name, so that it outlives an unload, in a game where uthunk learns of new objects.
    local is_deferred, id = pcall(ue.hook_post, func:get_path_name(), after_script(action), { deferred = true })
    id = is_deferred and id or ue.hook_post(func, after_script(action))
    removers[id] = { remove = function() ue.unhook(id) end }
    return id, id
end

---@param path string
---@param pre_id integer
---@param post_id integer
function hooks.UnregisterHook(path, pre_id, post_id)
    find_function(path)
    if not math.type(pre_id) or not math.type(post_id) then
        error("UnregisterHook takes a path and both of the ids that RegisterHook has returned", 2)
    end
    local hook = removers[post_id]
    if hook and (hook.pre_id or pre_id) == pre_id then
        removers[post_id] = nil
        hook.remove()
    end
end

---@type table<string, integer[]> by name, in lower case
local custom_events = {}

---The first callback for a name stays, so a mod may register it again on each map.
---@param name string
---@param action function
function hooks.RegisterCustomEvent(name, action)
    name, action = wrappers.check_text(name, 1), wrappers.check_function(action, 2)
    if custom_events[name:lower()] then
        return
    end
    local ids, run = {}, after_script(action)
    local is_script = objects.cache(function(args) return native.signature(args).flags & NATIVE == 0 end)
    custom_events[name:lower()], ids[#ids + 1] = ids, native.hook_later(name, function(self, args)
        if is_script[args] then
            run(self, args)
        end
    end)
    for _, func in ipairs(native.objects_named(name)) do
        if func:is_a("/Script/CoreUObject.Function") and native.signature(func).flags & NATIVE == 0 then
            local is_hookable, id = pcall(ue.hook_post, func, run) -- a delegate's signature is not
            ids[#ids + 1] = is_hookable and id or nil
        end
    end
end

---@param name string
function hooks.UnregisterCustomEvent(name)
    name = wrappers.check_text(name, 1):lower()
    for _, id in ipairs(custom_events[name] or {}) do
        ue.unhook(id)
    end
    custom_events[name] = nil
end

return hooks
