-- The names of LuaJIT's library that Lua 5.4 lacks, as far as Lua code can supply them.

local ffi = require("ffi")

local loaded, table = package.loaded, table
local collectgarbage, error, getmetatable, next, rawget, rawlen, rawset, select, setmetatable, type =
    collectgarbage, error, getmetatable, next, rawget, rawlen, rawset, select, setmetatable, type
local floor, getfenv, setfenv = math.floor, rawget(_G, "getfenv"), rawget(_G, "setfenv")

---@param library table
---@param additions table<string, any>
local function extend(library, additions)
    for name, addition in next, additions do
        library[name] = addition
    end
end

---Finds or makes the table that a dotted name stands for among the globals.
---@param name string
---@return table? nil if another value is in the way
local function global_table(name)
    local found = getfenv(0)
    for part in name:gmatch("[^.]+") do
        if rawget(found, part) == nil then
            found[part] = {}
        end
        found = found[part]
        if type(found) ~= "table" then
            return nil
        end
    end
    return found
end

---Makes the module of that name the caller's environment.
---@param name string
---@param ... fun(module: table)
local function enter_module(name, ...)
    if type(name) ~= "string" then
        error(("bad argument #1 to 'module' (string expected, got %s)"):format(type(name)), 2)
    end
    local entered = type(loaded[name]) == "table" and loaded[name] or global_table(name)
    if not entered then
        error(("name conflict for module '%s'"):format(name), 2)
    end
    loaded[name] = entered
    if entered._NAME == nil then
        entered._M, entered._NAME, entered._PACKAGE = entered, name, name:match("^.*%.") or ""
    end
    setfenv(2, entered)
    for index = 1, select("#", ...) do
        select(index, ...)(entered)
    end
end

---@param module table
local function see_globals(module)
    local metatable = getmetatable(module) or {}
    metatable.__index = getfenv(0)
    setmetatable(module, metatable)
end

---@param values table
---@return number
local function highest_index(values)
    local highest = 0
    for key in next, values do
        highest = type(key) == "number" and key > highest and key or highest
    end
    return highest
end

---@param values table
---@param visit fun(key: any, value: any): any
---@return any first what the first visit returned that was not nil
local function visit_pairs(values, visit)
    for key, value in next, values do
        local result = visit(key, value)
        if result ~= nil then
            return result
        end
    end
end

---@param values table
---@param visit fun(index: integer, value: any): any
---@return any first what the first visit returned that was not nil
local function visit_elements(values, visit)
    for index = 1, rawlen(values) do
        local result = visit(index, rawget(values, index))
        if result ~= nil then
            return result
        end
    end
end

local function nothing() end

local jit = {
    version = "LuaJIT 2.1.0 (uthunk)", version_num = 20100, os = ffi.os, arch = ffi.arch,
    on = nothing, off = nothing, flush = nothing, attach = nothing, opt = { start = nothing },
    status = function() return false end,
}
loaded.jit, loaded["jit.opt"] = jit, jit.opt

extend(_G, {
    bit = require("bit"), jit = jit, module = enter_module, unpack = table.unpack,
    gcinfo = function() return floor(collectgarbage("count")) end,
})
extend(package, { loaders = package.searchers, seeall = see_globals })
extend(table, { foreach = visit_pairs, foreachi = visit_elements, getn = rawlen, maxn = highest_index })

---@type table<string, function> what joins `table` when it is required
local table_modules = {
    new = function() return {} end,
    clear = function(values)
        for key in next, values do
            rawset(values, key, nil)
        end
    end,
}
for name, addition in next, table_modules do
    package.preload["table." .. name] = function()
        rawset(table, name, addition)
        return addition
    end
end
