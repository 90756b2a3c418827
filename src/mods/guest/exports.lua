-- mod.export and ue.import. What a mod exports stays in its state. Others borrow the tables and functions in it, and
-- after a reload find them again by their keys. A function or a table with a metatable is lent in a call too.

local native = require("native")
local parcels = require("mods.guest.parcels")
local scheduler = require("mods.guest.scheduler")
local scope = require("mods.guest.scope")

local EXPORT = 0 -- in place of a loan's number
local MOST_PLAIN = 16
local IS_PLAIN = { string = true, number = true, boolean = true, ["nil"] = true }

---@class Loans what one mod has lent to one other
---@field numbers table<any, integer>
---@field values table<integer, any>
---@field counts table<integer, integer> how often each has been sent and not given back

---@class Exporter: Owner
---@field exported? table
---@field loans? table<string, Loans> by the borrower's name

---A value in another mod's state.
---@class Remote
---@field mod string
---@field number integer
---@field label string
---@field lease? Lease
---@field is_callback? boolean then calling it does nothing once its mod has gone
---@field parent? Remote the part of the export that it was read from
---@field key? any under which it was there
---@field unloads? integer its mod's, when it was borrowed

---@class Lease
---@field mod string
---@field borrower string
---@field number integer
---@field count integer
---@field stand_in any

local exports = {}

local function nothing() end

---@type table<any, Remote> by their stand-ins
local remotes = setmetatable({}, { __mode = "k" })
---@type table<string, Lease>
local leases = setmetatable({}, { __mode = "v" })
---@type Lease[] that have ended. A finalizer may run anywhere, so it sends no message itself
local ended = {}
local LEASE = { __gc = function(lease) ended[#ended + 1] = lease end }
---@type integer? above those of any earlier load
local last_number
---@type table<string, integer> how often each mod has unloaded
local unloads = {}

---@type fun(remote: Remote, key: any): any
local get

---@param remote Remote
---@return integer number of the loan that stands for it now
local function renewed_number(remote)
    if remote.parent and remote.unloads ~= unloads[remote.mod] then
        local successor = remotes[get(remote.parent, remote.key)]
        if not successor or successor.mod ~= remote.mod then
            error(("the mod %s does not export %s"):format(remote.mod, remote.label), 0)
        end
        remote.number, remote.lease, remote.unloads = successor.number, successor.lease, unloads[remote.mod]
    end
    return remote.number
end

---@param owner Exporter
---@param borrower string
---@param value any
---@return integer number
local function lend(owner, borrower, value)
    owner.loans = owner.loans or {}
    local loans = owner.loans[borrower] or { numbers = {}, values = {}, counts = {} }
    last_number = (last_number or native.ask("ticket") << 32) + 1
    local number = loans.numbers[value] or last_number
    owner.loans[borrower], loans.numbers[value], loans.values[number] = loans, number, value
    loans.counts[number] = (loans.counts[number] or 0) + 1
    return number
end

---@param owner Exporter
---@param borrower string
---@return fun(value: any): string?
local function lender(owner, borrower)
    return function(value)
        local remote = remotes[value]
        local is_function = type(value) == "function"
        if remote and (remote.number == EXPORT or remote.mod == borrower) then
            return parcels.pack(nothing, remote.mod, renewed_number(remote), is_function)
        elseif not is_function and (type(value) ~= "table" or not getmetatable(value) or native.is_copy(value)) then
            return nil
        end
        return parcels.pack(nothing, owner.name, lend(owner, borrower, value), is_function)
    end
end

---@param owner Exporter
---@param borrower string
---@param number integer
---@return any
local function root_of(owner, borrower, number)
    local loans = owner.loans and owner.loans[borrower]
    return number == EXPORT and owner.exported or loans and loans.values[number]
end

---@type fun(remote: Remote, is_function: boolean): any
local stand_in_for

---A value has one stand-in, however often it is lent.
---@param owner Owner
---@param remote Remote
---@param is_function boolean
---@return any stand_in
local function borrow(owner, remote, is_function)
    local key = owner.name .. "\0" .. remote.number
    local lease = leases[key]
    if not lease then
        lease = setmetatable({ mod = remote.mod, borrower = owner.name, number = remote.number, count = 0 }, LEASE)
        remote.lease, remote.unloads, leases[key] = lease, unloads[remote.mod], lease
        lease.stand_in = stand_in_for(remote, is_function)
    end
    lease.count = lease.count + 1
    return lease.stand_in
end

---@param owner Exporter
---@param sender string
---@param is_argument boolean
---@return fun(loan: string): any
local function borrower_of(owner, sender, is_argument)
    return function(loan)
        local mod, number, is_function = parcels.unpack(nothing, loan)
        if mod == owner.name then
            return root_of(owner, sender, number)
        end
        local remote = { mod = mod, number = number, label = "a value of " .. mod }
        if number == EXPORT then
            return stand_in_for(remote, is_function)
        end
        remote.is_callback = is_argument
        return borrow(owner, remote, is_function)
    end
end

---@param owner Exporter
---@param receiver string
---@param ... any
---@return string|false parcel false if a message can carry the values themselves
---@return any ...
local function outgoing(owner, receiver, ...)
    for index = 1, select("#", ...) do
        if index > MOST_PLAIN or not IS_PLAIN[type((select(index, ...)))] then
            return parcels.pack(lender(owner, receiver), ...)
        end
    end
    return false, ...
end

---@param owner Exporter
---@param sender string
---@param is_argument boolean
---@param parcel string|false
---@param ... any
---@return any ...
local function incoming(owner, sender, is_argument, parcel, ...)
    if parcel then
        return parcels.unpack(borrower_of(owner, sender, is_argument), parcel)
    end
    return ...
end

---@param remote Remote
---@param operation string
---@param outcome "done"|"failed"|"gone"|nil
---@param ... any
---@return any ...
local function conclude(remote, operation, outcome, ...)
    if outcome == "done" then
        return incoming(scope.current --[[@as Exporter]], remote.mod, false, ...)
    elseif outcome == "failed" then
        error(incoming(scope.current --[[@as Exporter]], remote.mod, false, ...), 0)
    elseif not remote.is_callback or operation ~= "call" then
        error(remote.number ~= EXPORT and ("%s is gone, because that mod has been unloaded since"):format(remote.label)
            or outcome and ("the mod %s does not export %s"):format(remote.mod, remote.label)
            or ("the mod %s is not loaded"):format(remote.mod), 0)
    end
end

---@param remote Remote
---@param operation "call"|"get"|"set"|"keys"|"length"
---@param ... any
---@return any ...
local function request(remote, operation, ...)
    local owner, number = scope.current --[[@as Exporter]], renewed_number(remote)
    local borrower = remote.lease and remote.lease.borrower or owner.name
    return conclude(remote, operation, native.ask("send_to_mod", remote.mod, "serve", owner.name, borrower, operation,
        number, outgoing(owner, remote.mod, ...)))
end

function get(remote, key)
    local number, value = request(remote, "get", key)
    if not number then
        return value
    end
    local label = remote.label .. "." .. tostring(key)
    local stand_in = borrow(scope.current, {
        mod = remote.mod, number = number, is_callback = remote.is_callback, label = label,
    }, value == "function")
    local child = remotes[stand_in]
    if not child.parent and (remote.parent or remote.number == EXPORT) then
        child.parent, child.key, child.label = remote, key, label
    end
    return stand_in
end

local STAND_IN = {
    __name = "imported table",
    __index = function(self, key) return get(remotes[self], key) end,
    __newindex = function(self, key, value) request(remotes[self], "set", key, value) end,
    __len = function(self) return (request(remotes[self], "length")) end,
    __call = function(self, ...) return request(remotes[self], "call", ...) end,
    __tostring = function(self) return "imported: " .. remotes[self].label end,
    __pairs = function(self)
        local keys, index = request(remotes[self], "keys"), 0
        return function()
            index = index + 1
            if keys[index] ~= nil then
                return keys[index], self[keys[index]]
            end
        end
    end,
}

function stand_in_for(remote, is_function)
    local stand_in = is_function and function(...) return request(remote, "call", ...) end
        or setmetatable({}, STAND_IN)
    remotes[stand_in] = remote
    return stand_in
end

---@type table<string, function>
local OPERATIONS = {
    call = function(value, ...) return value(...) end,
    set = function(value, key, entry) value[key] = entry end,
    length = function(value) return #value end,
    keys = function(value)
        local keys = {}
        for key in pairs(value) do
            keys[#keys + 1] = key
        end
        return keys
    end,
}

---A plain table that is read is lent as well, so that writes to it reach its mod.
---@param owner Exporter
---@param sender string
---@param holder any
---@param key any
---@return integer|false number of the loan
---@return any kind or else the value
local function read(owner, sender, holder, key)
    local entry = holder[key]
    local remote = remotes[entry]
    if (type(entry) == "function" or type(entry) == "table" and not native.is_copy(entry))
        and not (remote and (remote.number == EXPORT or remote.mod == sender)) then
        return lend(owner, sender, entry), type(entry)
    end
    return false, entry
end

---@param owner Exporter
---@param sender string
---@param borrower string
---@param operation string
---@param number integer
---@param ... any what `outgoing` gave
---@return "done"|"gone"
---@return any ...
local function perform(owner, sender, borrower, operation, number, ...)
    local value = root_of(owner, borrower, number)
    if not value then
        return "gone"
    elseif operation == "get" then
        return "done", outgoing(owner, sender, read(owner, sender, value, incoming(owner, sender, true, ...)))
    end
    return "done", outgoing(owner, sender, OPERATIONS[operation](value, incoming(owner, sender, true, ...)))
end

---@param owner Exporter
---@param sender string
---@param passed boolean
---@param ... any
---@return any ...
local function outcome_of(owner, sender, passed, ...)
    if passed then
        return ...
    end
    local problem = ...
    if type(problem) == "table" and not getmetatable(problem) then
        local is_packed, parcel = pcall(outgoing, owner, sender, problem)
        return "failed", is_packed and parcel, tostring(problem)
    end
    return "failed", false, tostring(problem)
end

---The manager's message, for another mod's request.
---@param owner? Exporter
---@param sender string
---@param ... any
---@return any ...
function exports.serve(owner, sender, ...)
    if owner then
        local _ <close> = scope.enter(owner)
        return outcome_of(owner, sender, pcall(perform, owner, sender, ...))
    end
end

---@param name string
function exports.note_unload(name)
    unloads[name] = (unloads[name] or 0) + 1
end

---The manager's message, when a borrower has let go of a loan.
---@param owner? Exporter
---@param borrower string
---@param number integer
---@param count integer
function exports.take_back(owner, borrower, number, count)
    local loans = owner and owner.loans and owner.loans[borrower]
    if loans and loans.counts[number] then
        loans.counts[number] = loans.counts[number] - count
        if loans.counts[number] <= 0 then
            loans.numbers[loans.values[number]], loans.values[number], loans.counts[number] = nil, nil, nil
        end
    end
end

function exports.give_back_loans()
    while ended[1] do
        local lease = table.remove(ended)
        native.ask("send_to_mod", lease.mod, "take_back", lease.borrower, lease.number, lease.count)
    end
end

---@param name string
---@param on_load? fun(exported: any)
---@return any
function exports.import(name, on_load)
    if type(name) ~= "string" then
        error("ue.import: a mod's name expected, got " .. type(name), 2)
    end
    local function import()
        local spelling, has_export = native.ask("send_to_mod", name, "describe_export")
        return has_export and stand_in_for({ mod = spelling, number = EXPORT, label = spelling }, false),
            spelling
    end
    local imported, spelling = import()
    if on_load ~= nil then
        scheduler.listen("\0loaded " .. name:lower(), "import of " .. name, type(on_load) == "function" and function()
            local renewed = import()
            return renewed and on_load(renewed)
        end or on_load)
        local _ = imported and on_load(imported)
    elseif not imported then
        error(spelling and ("ue.import: the mod %s has not called mod.export"):format(spelling)
            or ("ue.import: no mod named '%s' is loaded; name it in the manifest's requires"):format(name), 2)
    end
    return imported or nil
end

ue.import = exports.import

return exports
