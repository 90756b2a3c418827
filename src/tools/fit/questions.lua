-- The functions of `ue`, h7 and UE4SS that take the game's names: what each asks for, and what it gives.

local findings = require("tools.fit.findings")
local game = require("tools.fit.game")

---@class Call
---@field [integer] Shape? its arguments
---@field place? Place
---@field pass fun(callback?: Shape, parameters: table<integer, Shape|false|nil>) says what a callback will get

local shape = game.shape

---@param value? Shape
---@return string?
local function text_of(value)
    return value and value.kind == "text" and value.of ~= "" and value.of or nil -- an empty one holds a place
end

---@param what "class"|"function"|"enum"|"struct"
---@param value? Shape
---@param place? Place
---@return any
local function resolve(what, value, place)
    local name = text_of(value)
    return name and game.named(what, name, place) or value and value.kind == what and value.of or nil
end

---@param options? Shape
---@param key string
---@return Shape?
local function option(options, key)
    return options and options.fields and options.fields[key] and options.fields[key].shape
end

---@param call Call
---@return Shape?
local function instance(call)
    return shape("instance", resolve("class", call[1], call.place))
end

---@param call Call
---@return Shape?
local function instances(call)
    return shape("list", instance(call))
end

---@param call Call
local function announce_instances(call)
    call.pass(call[2], { instance(call) })
end

---@param call Call
---@return Shape?
local function object(call)
    local path = text_of(call[1]) or text_of(call[3])
    return path and game.object(path, call.place)
end

---@param call Call
---@return any func
---@return Shape? self
local function hooked(call)
    local func = resolve("function", call[1], call.place)
    local owner = resolve("class", option(call[3], "class"), call.place) or func and func:get_outer()
    return func, owner and owner:is_a("Class") and shape("instance", owner) or nil
end

---@param call Call
local function hook(call)
    local func, self = hooked(call)
    call.pass(call[2], { self, shape("struct", func), func and game.parameters(func, "result")[1] })
end

---@param call Call
local function any_function(call)
    resolve("function", call[1], call.place)
end

---@param value? Shape
local function declare(value)
    findings.declared[(text_of(value) or ""):lower():match("[^.:/]*$")] = true
end

---@param call Call
local function member_by_name(call)
    return call[1] and call[1].kind == "instance" and text_of(call[2]) and game.member(call[1], call[2].of, call.place)
end

local questions = {}

---By their names in a script. h7's are `ue`'s.
---@type table<string, fun(call: Call): Shape|false|nil>
questions.functions = {
    ["ue.find"] = object, ["ue.first"] = instance, ["ue.find_all"] = instances, ["ue.new_object"] = instance,
    ["ue.on_new_object"] = announce_instances, ["ue.hook"] = hook, ["ue.hook_post"] = hook,
    ["ue.signature"] = any_function, ["ue.disassemble"] = any_function, ["ue.watch_property"] = member_by_name,
    ["ue.find_class"] = function(call) return shape("class", resolve("class", call[1], call.place)) end,
    ["ue.enum"] = function(call) return shape("enum", resolve("enum", call[1], call.place)) end,
    ["ue.player"] = function() return shape("instance", game.named("class", "Engine.PlayerController")) end,
    ["ue.to_table"] = function(call) return call[1] end,
    ["ue.clone"] = function(call) return call[1] end,
    ["ue.define"] = function(call) declare(call[2]) return resolve("class", call[1], call.place) and nil end,
    ["mod.patch"] = function(call) game.write(call[1], call[2], call.place) end,
    -- An asset is in no dump, unless it is a class that was loaded.
    ["ue.load"] = function(call) return (text_of(call[1]) or ""):find("_C$") and object(call) end,
    ["ue.spawn"] = function(call)
        local name = text_of(call[1]) or ""
        return (not name:find("[/\\]") or name:find("^/Script/[^']*$") or name:find("_C$")) and instance(call)
    end,
    ["ue.watch"] = function(call)
        local func, self = hooked(call)
        call.pass(call[2], { self, table.unpack(func and game.parameters(func, "in", "const&", "in-out") or {}) })
    end,
    ["ue.struct"] = function(call)
        local struct = shape("struct", resolve("struct", call[1], call.place))
        game.write(struct, call[2], call.place)
        return struct
    end,
    ["ue.class"] = function(call)
        declare(call[1])
        local parent = shape("instance", resolve("class", option(call[2], "parent"), call.place))
        for name, place in pairs(parent and (option(call[2], "events") or {}).places or {}) do
            game.member(parent --[[@as Shape]], name, call.place and place)
        end
    end,

    StaticFindObject = object, FindFirstOf = instance, FindAllOf = instances, NotifyOnNewObject = announce_instances,
    StaticConstructObject = instance, UnregisterHook = any_function,
    RegisterCustomProperty = function(call) declare(option(call[1], "Name")) end,
    RegisterHook = function(call)
        local func, self = hooked({ call[1], place = call.place, pass = call.pass })
        local parameters = { self or false, table.unpack(func and game.parameters(func, "in", "const&", "out", "in-out")
            or {}) }
        for index, parameter in ipairs(parameters) do
            parameters[index] = shape("wrapped", parameter) or false
        end
        call.pass(call[2], parameters)
        call.pass(call[3], parameters)
    end,
}
for helper, class in pairs({
    GetPlayerController = "PlayerController", GetPlayer = "Pawn", GetWorld = "World", GetEngine = "Engine",
    GetGameInstance = "GameInstance", GetGameplayStatics = "GameplayStatics", GetGameModeBase = "GameModeBase",
    GetKismetSystemLibrary = "KismetSystemLibrary", GetKismetMathLibrary = "KismetMathLibrary",
}) do
    questions.functions["UEHelpers." .. helper] = function()
        return shape("instance", game.named("class", "Engine." .. class))
    end
end

---Those of objects, whose first argument is the object.
---@type table<string, fun(call: Call): Shape|false|nil>
questions.methods = {
    call = function(call) return member_by_name(call) and nil end,
    is_a = function(call) resolve("class", call[2], call.place) end,
    IsA = function(call) resolve("class", call[2], call.place) end,
    get_class = function(call) return call[1] and call[1].kind == "instance" and shape("class", call[1].of) end,
    get_default = instance, GetCDO = instance,
    get = function(call) return call[1] and call[1].kind == "wrapped" and call[1].of end,
}
questions.methods.Get = questions.methods.get

return questions
