-- The global functions that find, load and make objects.

local assets = require("mods.guest.assets")
local first_map = require("dialects.ue4ss.first_map")
local native = require("native")
local newcomers = require("mods.guest.newcomers")
local objects = require("dialects.ue4ss.objects")
local scheduler = require("mods.guest.scheduler")
local wrappers = require("dialects.ue4ss.wrappers")

local live, wrap, check_text = native.live, objects.wrap, wrappers.check_text

local OBJECTS_IN_A_CHUNK = 65536
-- Of an object's flags: those that `ue` takes, those that only describe it, and MarkAsNative.
local BUILT_WITH, DESCRIPTIVE, MARK_AS_NATIVE = 0x1 | 0x2 | 0x20 | 0x40 | 0x80, 0x8 | 0x100000 | 0x800000, 0x4
-- Of its internal flags.
local NATIVE, KEEP_FLAGS, ROOT_SET = 0x02000000, 0x0E000000, 0x40000000

local search = {}

---@param class userdata?
---@param ... userdata
---@return userdata?
local function first_of(class, ...)
    return class and (ue.first(class) or first_of(...))
end

---@param name string
---@return userdata
function search.FindFirstOf(name)
    return wrap(first_map.note_world(first_of(native.classes_named(check_text(name, 1)))))
end

---@param classes userdata[]
---@param with_templates boolean
---@return userdata[]
local function instances_of(classes, with_templates)
    local all = {}
    for _, class in ipairs(classes) do
        local found = ue.find_all(class, with_templates)
        all = #all == 0 and found or table.move(found, 1, #found, #all + 1, all)
    end
    return all
end

---@param name string
---@return userdata[]?
function search.FindAllOf(name)
    local all = instances_of({ native.classes_named(check_text(name, 1)) }, false)
    first_map.note(all[#all])
    return #all > 0 and objects.wrap_all(all) or nil
end

---@param object userdata
---@param classes userdata[]?
---@param is_exact any
---@return boolean
local function fits(object, classes, is_exact)
    for _, class in ipairs(classes or {}) do
        if object:get_class() == class or not is_exact and object:is_a(class) then
            return true
        end
    end
    return not classes
end

---@param class userdata?
---@param outer any without one, a short name is looked for in every package
---@param name string
---@param is_exact any
---@return userdata
local function find_within(class, outer, name, is_exact)
    local path = live(outer) and live(outer):get_path_name() .. "." .. name or name
    for _, object in ipairs(path:find("[/.]") and { objects.by_path(path) } or native.objects_named(path)) do
        if fits(object, live(class) and { live(class) }, is_exact) then
            return wrap(object)
        end
    end
    return objects.INVALID
end

---@param path string|userdata? or a class, with the other three
---@param outer? userdata
---@param name? string
---@param is_exact? boolean
---@return userdata
function search.StaticFindObject(path, outer, name, is_exact)
    if name ~= nil and type(path) ~= "string" then
        return find_within(path, outer, check_text(name, 3), is_exact)
    end
    return wrap(objects.by_path(check_text(path, 1)))
end

---@param count? integer
---@param class? string|userdata
---@param name? string|userdata
---@param required? integer
---@param banned? integer
---@param is_exact? boolean|integer true unless it is false or 0
---@return userdata[]
function search.FindObjects(count, class, name, required, banned, is_exact)
    is_exact = is_exact ~= false and is_exact ~= 0
    class, name, required = wrappers.unwrap(class), wrappers.unwrap(name), required or 0
    class, name = class ~= "" and class ~= "None" and class or nil, name ~= "" and name ~= "None" and name or nil
    if not class and not name then
        error("a class or an object's name is needed, and both are nil", 2)
    end
    local classes, found = type(class) == "string" and { native.classes_named(class) } or class and { class }, {}
    for _, object in ipairs(name and native.objects_named(name) or instances_of(classes, true)) do
        local flags = native.object_facts(object)
        if fits(object, classes, is_exact) and flags & (banned or 0) == 0 and flags & required == required then
            found[#found + 1] = wrap(first_map.note(object))
            if #found == count then
                break
            end
        end
    end
    return found
end

---@param class? string|userdata
---@param name? string|userdata|integer or an outer, or -1 for any package
---@param required? integer|string or a path
---@param banned? integer|boolean or whether the class is exact
---@return userdata
function search.FindObject(class, name, required, banned)
    if type(required) == "string" then
        return find_within(class, name, required, banned == true)
    end
    return search.FindObjects(1, class, name, required, banned, false)[1] or objects.INVALID
end

---@param visit fun(object: userdata, chunk: integer, index: integer)
function search.ForEachUObject(visit)
    for index = 0, select(2, native.object_at(0)) - 1 do
        local object = native.object_at(index)
        if object then
            visit(wrap(object), index // OBJECTS_IN_A_CHUNK, index % OBJECTS_IN_A_CHUNK)
        end
    end
end

---@return userdata
function search.CreateInvalidObject()
    return objects.INVALID
end

---@param path string an object's, or that of a package whose asset has the package's name
---@return userdata
---@return boolean was_found
---@return boolean did_load
function search.LoadAsset(path)
    local asset = wrap(assets.find_or_load(check_text(path, 1)))
    return asset, asset:IsValid(), asset:IsValid()
end

---UE4SS takes each optional argument only if it has the right type, and else tries it for the next. So one can be left
---out, and nothing after a nil counts.
---@param class userdata
---@param outer userdata
---@param ... any a name, flags, internal flags, two booleans and a template
---@return userdata
function search.StaticConstructObject(class, outer, ...)
    local rest, at = { ... }, 1
    local function take(kind)
        local value = rest[at]
        if (math.type(value) or type(value)) == kind then
            at = at + 1
            return value
        end
    end
    local name = take("userdata") or take("integer") or 0
    name = math.type(name) and (name ~= 0 and native.find_name(name) or "None") or check_text(name, 3)
    local flags, internal_flags = take("integer") or 0, take("integer") or 0
    local _, _, template = take("boolean"), take("boolean"), take("userdata")
    internal_flags = (internal_flags | (flags & MARK_AS_NATIVE ~= 0 and NATIVE or 0)) & (KEEP_FLAGS | ROOT_SET)
    -- Two of the keep flags say that the loading thread owns the object, so it is rooted instead.
    local object = ue.new_object(objects.check(class), {
        outer = live(outer), name = name ~= "None" and name or nil, template = live(template), replace = name ~= "None",
        flags = flags & BUILT_WITH | (internal_flags ~= 0 and ue.flags.RootSet or 0),
    })
    native.add_object_flags(object, flags & DESCRIPTIVE)
    objects.keep_flags[object] = internal_flags ~= 0 and internal_flags or nil
    scheduler.fire(newcomers.EVENT)
    return wrap(object)
end

---@param name string
---@return integer address or 0
function search.LoadExport(name)
    return native.export_address(check_text(name, 1))
end

---@param path string
---@param action fun(object: userdata): boolean?
function search.NotifyOnNewObject(path, action)
    path, action = check_text(path, 1), wrappers.check_function(action, 2)
    if not path:find(".", 1, true) or path:find("^%w+ ") then
        error(("'%s' is not a class's path, such as /Script/Engine.Actor, with no type in front"):format(path), 2)
    end
    local id
    id = ue.on_new_object(path, function(object)
        if action(wrap(object)) == true then
            ue.off(id)
        end
    end, { deferred = true })
end

return search
