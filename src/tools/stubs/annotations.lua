-- Writes the game's classes, structs, enums and functions as annotations for the Lua Language Server.

local native = require("native")

-- The server skips a file of 500 KB.
local MAX_FILE_SIZE = 400000
local HEADER = "---@meta\n-- Written by `uthunk stubs`, which replaces it.\n"

local SIMPLE_TYPES = {
    bool = "boolean", float = "number", double = "number", name = "string", string = "string", Text = "string",
    Utf8Str = "string", AnsiStr = "string", FieldPath = "string?", class = "ue.Object?", Delegate = "ue.Delegate",
    WeakObject = "ue.Object?", LazyObject = "ue.Object?", Interface = "ue.Object?", SoftObject = "(ue.Object|string)?",
    SoftClass = "(ue.Object|string)?", MulticastDelegate = "ue.Multicast", MulticastInlineDelegate = "ue.Multicast",
    MulticastSparseDelegate = "ue.Multicast",
}
for word in ("byte qword int int8 int16 int64 uint16 uint32 uint64"):gmatch("%S+") do
    SIMPLE_TYPES[word] = "integer"
end

local is_reserved = {}
for word in ([[and break do else elseif end false for function goto if in local nil not or repeat return then true
    until while self any boolean integer number string table thread userdata lightuserdata unknown fun ue h7 mod test
    private protected public package]]):gmatch("%S+") do
    is_reserved[word] = true
end

---@param name string
---@param taken table<string, true>
---@return string
local function identifier(name, taken)
    name = name:gsub("[^%w_]", "_"):gsub("^%f[%d]", "_")
    while is_reserved[name] or taken[name] do
        name = name .. "_"
    end
    taken[name] = true
    return name
end

---@param name string
---@return string
local function key_of(name)
    if name:find("^[%a_][%w_]*$") and not is_reserved[name] then
        return name
    end
    return ('["%s"]'):format(name:gsub('[%c"\\]', function(letter) return ("\\%03d"):format(letter:byte()) end))
end

---@class Named
---@field object userdata
---@field kind string
---@field name string

---@type Named[], table<userdata, string>, table<string, string>
local types, name_of, spelling_of
---@type table<userdata, userdata[]>
local functions_of

---@param kind string
---@return userdata[]
local function all(kind)
    return ue.find_all(ue.find_class("Object"):get_outer():get_name() .. "." .. kind)
end

local function survey()
    local taken = {}
    types, name_of, spelling_of, functions_of = {}, {}, {}, {}
    for _, func in ipairs(all("Function")) do
        local owner = func:get_outer()
        functions_of[owner] = functions_of[owner] or {}
        table.insert(functions_of[owner], func)
    end
    for _, kind in ipairs({ "Class", "ScriptStruct", "Enum" }) do
        local objects, paths = all(kind), {}
        for _, object in ipairs(objects) do
            paths[object] = object:get_path_name()
        end
        table.sort(objects, function(a, b) return paths[a] < paths[b] end)
        for _, object in ipairs(objects) do
            local name, own = identifier(object:get_name(), taken), object:get_name()
            types[#types + 1], name_of[object] = { object = object, kind = kind, name = name }, name
            spelling_of[own] = spelling_of[own] or kind == "Enum" and name .. ".Entry"
                or kind == "Class" and name .. "?" or name
        end
    end
end

---@param type_name string as ue.properties gives it
---@return string
local function spell(type_name)
    local container, inside = type_name:match("^(%l+)<(.*)>$")
    local element = type_name:match("^(.*)%[%d+%]$")
    if element then
        return ("(%s)[]"):format(spell(element))
    elseif container == "map" then
        local key, value = inside:match("^(.-), (.*)$")
        return ("table<%s, %s>"):format(spell(key), spell(value))
    elseif container then
        local pattern = container == "array" and "ue.Array<%s>" or container == "set" and "table<%s, true>" or "(%s)?"
        return pattern:format(spell(inside))
    end
    return SIMPLE_TYPES[type_name] or spelling_of[type_name] or "any"
end

---@param func userdata
---@param owner string
---@return string the classes that a hook on "Class.Function" finds by that name
local function hook_classes(func, owner)
    local name = func:get_outer():get_name() .. "." .. func:get_name()
    if name:find("[^%w_.]") or name:find("__DelegateSignature$") then
        return ""
    end
    local lines = { ("\n---@class self.%s: %s\n\n---@class args.%s"):format(name, owner, name) }
    for _, property in ipairs(ue.properties(func)) do
        lines[#lines + 1] = ("%s %s"):format(key_of(property.name), spell(property.type_name))
    end
    return table.concat(lines, "\n---@field ") .. "\n"
end

---@param named Named
---@param fields string[] gets its entries
---@return string the alias for what a value of the enum accepts
local function enum_entries(named, fields)
    local entries, names = ue.enum(named.object:get_path_name()), {}
    for name, value in pairs(entries) do
        names[name], names[entries[value]] = true, true
    end
    local accepted = {}
    for name in pairs(names) do
        fields[#fields + 1] = ("%s integer"):format(key_of(name))
        accepted[#accepted + 1] = not name:find('[%c"\\]') and ('|"%s"'):format(name) or nil
    end
    fields[#fields + 1] = "[integer] string"
    table.sort(accepted)
    return ("\n---@alias %s.Entry integer%s\n"):format(named.name, table.concat(accepted))
end

---@param func userdata
---@param owner string
---@return string
local function function_type(func, owner)
    local params, results, taken = { "self: " .. owner }, {}, {}
    for _, property in ipairs(ue.properties(func)) do
        local direction, spelt = property.direction, spell(property.type_name)
        local given = spelt:find("^[%w_]+%.Entry$") and "integer" or spelt
        if direction == "result" then
            table.insert(results, 1, given)
        elseif direction then
            params[#params + 1] = ("%s?: %s"):format(identifier(property.name, taken), spelt)
            results[#results + 1] = (direction == "out" or direction == "in-out") and given or nil
        end
    end
    return ("fun(%s)%s%s"):format(table.concat(params, ", "), results[1] and ": " or "", table.concat(results, ", "))
end

-- The classes of types/geometry.lua, by the shape of the structs that have their maths.
local GEOMETRY_CLASSES = {
    vector2 = "Vector2D", vector3 = "Vector", vector4 = "Vector4", rotator = "Rotator", quat = "Quat",
    transform = "Transform", linear_color = "LinearColor", color = "Color",
}

---@param struct any
---@return string? class the one whose maths the struct has
---@return string? result the type that its operators give
local function geometry_of(struct)
    while struct:get_super() do
        struct = struct:get_super()
    end
    -- Making a struct runs its constructor, which is harmless only for the engine's own.
    local path = struct:get_path_name()
    for _, word in ipairs({ "Vector", "Point", "Rotator", "Quat", "Transform", "Color" }) do
        if path:find("^/Script/CoreUObject%.%w-" .. word .. "%d?%a?$")
            or path:find("^Core%.Object%.%a*" .. word .. "%d?D?$") then
            local is_made, copy = pcall(function() return ue.to_table(ue.struct(struct)) end)
            local geometry = is_made and getmetatable(copy).__geometry
            return geometry and GEOMETRY_CLASSES[geometry.shape] or nil, name_of[struct]
        end
    end
end

---The server lets a class inherit methods, but no operators.
---@param class string
---@param result string
---@return string
local function operators(class, result)
    local lines = class == "Transform" and { "mul(OTHER): RESULT" } or {
        "add(OTHER): RESULT", "sub(OTHER): RESULT", "mul(OTHER|number): RESULT",
        class == "Quat" and "div(number): RESULT" or "div(OTHER|number): RESULT",
    }
    lines[#lines + 1] = class == "Quat" and "mul(Vector): Vector" or nil
    lines[#lines + 1] = class ~= "Transform" and class ~= "Color" and "unm: RESULT" or nil
    local text = "\n---@operator " .. table.concat(lines, "\n---@operator ")
    return (text:gsub("OTHER", class):gsub("RESULT", result))
end

---@param named Named
---@return string
local function declaration(named)
    local object, fields, companions = named.object, {}, {}
    local super = named.kind ~= "Enum" and object:get_super()
    if named.kind == "Enum" then
        companions[1] = enum_entries(named, fields)
    else
        local properties = ue.properties(object)
        for index = 1, #properties - (super and #ue.properties(super) or 0) do
            -- A table that stands for a struct may leave any field out.
            local property = properties[index]
            local rest = (named.kind == "Class" and " " or "? ") .. spell(property.type_name)
            fields[#fields + 1] = key_of(property.name) .. rest
            fields[#fields + 1] = property.authored_name ~= property.name and key_of(property.authored_name) .. rest
                or nil
        end
    end
    for _, func in ipairs(functions_of[object] or {}) do
        fields[#fields + 1] = ("%s %s"):format(key_of(func:get_name()), function_type(func, named.name))
        companions[#companions + 1] = hook_classes(func, named.name)
    end
    table.sort(fields)
    local parent = name_of[super] or named.kind == "Class" and "ue.Object"
    local class, result, own_operators = nil, nil, ""
    if named.kind == "ScriptStruct" then
        class, result = geometry_of(object)
    end
    if class and result and class ~= named.name then
        parent, own_operators = parent or class, operators(class, result)
    end
    table.insert(fields, 1, ("\n---@class %s%s%s"):format(named.name, parent and ": " .. parent or "", own_operators))
    return table.concat(fields, "\n---@field ") .. "\n" .. table.concat(companions)
end

---@param path string
---@return boolean
local function is_ours(path)
    return (native.read(path) or ""):sub(1, #HEADER) == HEADER
end

---@param folder string
---@return integer how many types it has written
return function(folder)
    local count, parts, size = 0, {}, 0
    local function next_path()
        count = count + 1
        return native.child(folder, ("game_%d.lua"):format(count))
    end
    survey()
    for index, named in ipairs(types) do
        parts[#parts + 1] = declaration(named)
        size = size + #parts[#parts]
        if size > MAX_FILE_SIZE or index == #types then
            local path = next_path()
            if native.exists(path) and not is_ours(path) then
                error(path .. " was not written by `uthunk stubs`, so it stays as it is", 0)
            end
            native.write(path, HEADER .. table.concat(parts))
            parts, size = {}, 0
        end
    end
    -- A larger dump has left more files.
    for path in next_path do
        if not is_ours(path) or not os.remove(path) then
            return #types
        end
    end
end
