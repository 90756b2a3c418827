-- Multicast delegates.

local calls = require("dialects.ue4ss.calls")
local containers = require("dialects.ue4ss.containers")
local native = require("native")
local objects = require("dialects.ue4ss.objects")
local structs = require("dialects.ue4ss.structs")
local wrappers = require("dialects.ue4ss.wrappers")

local inner, unwrap = debug.getuservalue, wrappers.unwrap

local DELEGATE = { kind = "delegate" } --[[@as any]]

---@param bindings table[] `ue`'s
---@return table[]
local function copy_bindings(bindings)
    local list = {}
    for index, binding in ipairs(bindings) do
        list[index] = wrappers.codec(DELEGATE).read(binding)
    end
    return list
end

---@param wrapper userdata
---@return table[] `ue`'s
local function bindings_of(wrapper)
    return ue.to_table((inner(wrapper, 1))) or {}
end

---@param name string
---@param is_sparse boolean then it has no list while nothing is bound
---@return table metatable
local function multicast_class(name, is_sparse)
    return wrappers.class(name, {
        IsValid = function(self) return structs.address(self) ~= nil end,
        IsValidField = objects.UObject.IsValidField,
        Add = function(self, object, func) inner(self, 1):add(objects.check(object), unwrap(func)) end,
        Remove = function(self, object, func) inner(self, 1):remove(objects.check(object), unwrap(func)) end,
        Clear = function(self) inner(self, 1):clear() end,
        GetBindings = function(self)
            local bindings = bindings_of(self)
            return (#bindings > 0 or not is_sparse) and copy_bindings(bindings) or nil
        end,
        -- A target may leave out the signature's last parameters, so each is called by its own.
        Broadcast = function(self, ...)
            for _, binding in ipairs(bindings_of(self)) do
                local target = binding.object and binding.object:is_valid()
                    and native.member(binding.object:get_class(), binding.func)
                if type(target) == "userdata" then
                    calls.signatures[target].run(binding.object, ...)
                end
            end
        end,
    }, { __len = function(self) return #inner(self, 1) end })
end

local Inline = multicast_class("MulticastDelegateProperty", false)
local Sparse = multicast_class("MulticastSparseDelegateProperty", true)

---@param type Type
---@return table
function wrappers.kinds.multicast(type)
    local class = type.class == "MulticastSparseDelegateProperty" and Sparse or Inline
    return {
        read = function(reference) return reference and native.wrap(class, reference) end,
        copy = function(bindings) return bindings and copy_bindings(bindings) end,
        write = containers.sequence_writer({ element = DELEGATE } --[[@as any]]),
    }
end
