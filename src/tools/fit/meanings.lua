-- What indexing and calling do to shapes, and so which of the game's names a mod asks for with them.

local game = require("tools.fit.game")
local questions = require("tools.fit.questions")

---A variable, a field or a parameter, with all that is ever stored in it.
---@class Cell
---@field shape? Shape

---A Lua function. All its calls share it.
---@class Body
---@field parameters table<integer, Cell>
---@field result Cell

local MIXED = { kind = "mixed" }
local LIBRARIES = { ue = "ue", h7 = "ue", mod = "mod" }

local meanings = {
    MIXED = MIXED,
    has_changed = false,
    is_ue4ss = false,
    ---@type fun(class: any, name: string): boolean whether the mod's dialect gives objects that method
    is_method = function() return false end,
}

---What is not known is taken to be like what is.
---@param a? Shape
---@param b? Shape
---@return Shape?
function meanings.join(a, b)
    if not a or not b or a == b then
        return a or b
    elseif a.kind == "instance" and b.kind == "instance" then
        return game.derives(a.of, b.of) and b or game.derives(b.of, a.of) and a or MIXED
    end
    return MIXED
end

---@param cell Cell
---@param shape? Shape|false
function meanings.store(cell, shape)
    local joined = meanings.join(cell.shape, shape or nil)
    cell.shape, meanings.has_changed = joined, meanings.has_changed or joined ~= cell.shape
end

---@return Shape
function meanings.new_table()
    return { kind = "table", fields = {}, places = {}, elements = {} }
end

---@param holder? Shape
---@param key? string nil for any other key
---@param place? Place
---@param is_called? boolean
---@return Shape?
function meanings.index(holder, key, place, is_called)
    local kind = holder and holder.kind
    if not holder then
        return nil
    elseif kind == "table" then
        local cell = key and holder.fields[key] or not key and holder.elements or nil
        return cell and cell.shape or holder.of == "globals" and key and game.shape("api", LIBRARIES[key] or key) or nil
    elseif kind == "list" then
        return not is_called and holder.of or nil
    elseif not key then
        return nil
    elseif kind == "api" then
        return game.shape("api", holder.of .. "." .. key)
    elseif is_called and questions.methods[key] then
        return game.shape("api", ":" .. key)
    elseif kind == "instance" and not meanings.is_method(holder.of, key) or kind == "enum"
        or kind == "struct" and not is_called then
        return (game.member(holder, key, place))
    end
end

---@param holder? Shape
---@param key? string
---@param value? Shape
---@param place Place
---@param is_noted boolean
function meanings.assign(holder, key, value, place, is_noted)
    if holder and holder.kind == "table" then
        local cell = not key and holder.elements or holder.fields[key] or {}
        if key then
            holder.fields[key], holder.places[key] = cell, holder.places[key] or place
        end
        meanings.store(cell, value)
    elseif holder and is_noted then
        game.write(meanings.index(holder, key, place), value, place)
    end
end

---@param callee? Shape
---@param arguments table<integer, Shape|false|nil>
function meanings.pass(callee, arguments)
    for index, cell in ipairs(callee and callee.kind == "closure" and callee.of.parameters or {}) do
        meanings.store(cell, arguments[index])
    end
end

---@param call Call
---@return Shape|false|nil
local function protected_call(call)
    return meanings.call(call[1], { call[2], call[3], call[4], call[5], place = call.place, pass = call.pass })
end

---Lua's own functions that hand a shape on. An iterator's shape is that of what it goes through.
---@type table<string, fun(call: Call): Shape?, Shape|false|nil>
meanings.library = {
    assert = function(call) return call[1] end,
    ipairs = function(call) return call[1] end,
    pairs = function(call) return call[1] end,
    setmetatable = function(call) return call[1] end,
    pcall = function(call) return nil, (protected_call(call)) end,
    ["table.insert"] = function(call)
        local _ = call[1] and call[1].kind == "table" and meanings.store(call[1].elements, call[3] or call[2])
    end,
}

---@param callee? Shape
---@param call Call
---@return Shape|false|nil
---@return Shape|false|nil second
function meanings.call(callee, call)
    if callee and callee.kind == "closure" then
        meanings.pass(callee, call)
        return callee.of.result.shape
    elseif callee and callee.kind == "function" then
        for index, parameter in ipairs(game.parameters(callee.of, "in", "const&", "out", "in-out")) do
            -- UE4SS fills the table that is passed for an output, under names of its own.
            local is_input = not meanings.is_ue4ss or not game.parameters(callee.of, "out")[1]
            game.write(is_input and parameter, call[index + 1], call.place)
        end
        return game.parameters(callee.of, "result")[1]
    elseif callee and callee.kind == "api" then
        local answer = questions.functions[callee.of] or meanings.library[callee.of]
            or callee.of:sub(1, 1) == ":" and questions.methods[callee.of:sub(2)]
        if answer then
            return answer(call)
        end
    end
end

return meanings
