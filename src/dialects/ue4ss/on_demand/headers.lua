-- GenerateSDK: C++ declarations of the game's types, a header for each package. They are for reading and searching.

local native = require("native")

local CONST, PARAMETER, OUTPUT, RESULT = 0x2, 0x80, 0x100, 0x400

-- By class of property. %s stands for the type that it refers to or holds.
local SPELLINGS = {
    Int8 = "int8", Int16 = "int16", Int = "int32", Int64 = "int64", Byte = "uint8", UInt16 = "uint16",
    UInt32 = "uint32", UInt64 = "uint64", Float = "float", Double = "double", Bool = "bool", Name = "FName",
    Str = "FString", Utf8Str = "FUtf8String", AnsiStr = "FAnsiString", Text = "FText", Struct = "%s", Enum = "%s",
    Object = "class %s*", ObjectPtr = "class %s*", Class = "UClass*", WeakObject = "TWeakObjectPtr<class %s>",
    LazyObject = "TLazyObjectPtr<class %s>", SoftObject = "TSoftObjectPtr<%s>", SoftClass = "TSoftClassPtr<UObject>",
    Interface = "TScriptInterface<class %s>", Array = "TArray<%s>", Set = "TSet<%s>", Map = "TMap<%s>",
    Optional = "TOptional<%s>", Delegate = "FScriptDelegate", MulticastDelegate = "FMulticastScriptDelegate",
    MulticastInlineDelegate = "FMulticastScriptDelegate", MulticastSparseDelegate = "FSparseDelegate",
    FieldPath = "FFieldPath",
}

---@param type any a class, a struct or an enum
---@return string with the letter that C++ has in front
local function name_of(type)
    local prefix = type:is_a("/Script/CoreUObject.ScriptStruct") and "F"
        or type:is_a("/Script/CoreUObject.Class") and "U"
    local ancestor = prefix == "U" and type or nil
    while ancestor do
        local path = ancestor:get_path_name()
        prefix = path == "/Script/Engine.Actor" and "A" or path == "/Script/CoreUObject.Interface" and "I" or prefix
        ancestor = ancestor:get_super()
    end
    return (prefix or "") .. type:get_name()
end

---@param type Type
---@return string
local function spell(type)
    if type.kind == "fixed" then
        return spell(type.element)
    end
    local target = type.struct or type.enum or type.object_class
    local inner = type.element and spell(type.element) .. (type.mapped and ", " .. spell(type.mapped) or "")
    local spelling = type.class == "ByteProperty" and target and "TEnumAsByte<%s>"
        or SPELLINGS[type.class:gsub("Property$", "")] or "F" .. type.class:gsub("%%", "")
    return spelling:format(inner or target and name_of(target) or "UObject")
end

---@param func any
---@return string
local function declare_function(func)
    local result, params = "void", {}
    for _, param in ipairs(native.own_fields(func)) do
        if param.flags & RESULT ~= 0 then
            result = spell(param)
        elseif param.flags & PARAMETER ~= 0 then
            params[#params + 1] = ("%s%s%s %s"):format(param.flags & CONST ~= 0 and "const " or "", spell(param),
                param.flags & OUTPUT ~= 0 and "&" or "", param.name)
        end
    end
    return ("    %s %s(%s);"):format(result, func:get_name(), table.concat(params, ", "))
end

---@param type any a class or a struct
---@return string
local function declare_type(type)
    local is_class, super = type:is_a("/Script/CoreUObject.Class"), type:get_super()
    local base = super and " : public " .. name_of(super) or ""
    local lines = { (is_class and "class " or "struct ") .. name_of(type) .. base, "{" }
    for _, field in ipairs(native.own_fields(type)) do
        local count = field.kind == "fixed" and ("[%d]"):format(field.size // field.element.size) or ""
        local declaration = ("    %s %s%s;"):format(spell(field), field.name, count)
        lines[#lines + 1] = ("%s%s // 0x%04X (size: 0x%X)"):format(declaration, (" "):rep(85 - #declaration),
            field.offset, field.size)
    end
    for index, func in ipairs(native.own_functions(type)) do
        lines[#lines + 1] = (index == 1 and #lines > 2 and "\n" or "") .. declare_function(func)
    end
    return table.concat(lines, "\n") .. ("\n}; // Size: 0x%X\n\n"):format(native.size_of(type))
end

---@param enum any
---@return string
local function declare_enum(enum)
    local names, values = native.enum_entries(enum)
    for index, name in ipairs(names) do
        names[index] = ("    %s = %d,\n"):format(name:match("[^:]*$"), values[index])
    end
    return ("enum class %s {\n%s};\n\n"):format(enum:get_name(), table.concat(names))
end

---@param folder string
local function write_headers(folder)
    ---@type table<string, { name: string, types: any[], enums: any[] }> by name, in lower case
    local headers = {}
    for _, kind in ipairs({ "ScriptStruct", "Class", "Enum" }) do
        for _, type in ipairs(ue.find_all("/Script/CoreUObject." .. kind)) do
            local name = type:get_path_name():match("([^/.]*)%."):gsub("[^%w_\x80-\xFF]", "_")
            local header = headers[name:lower()] or { name = name, types = {}, enums = {} }
            headers[name:lower()] = header
            table.insert(kind == "Enum" and header.enums or header.types, type)
        end
    end
    local function declare_all(types, declare)
        for index, type in ipairs(types) do
            types[index] = declare(type)
        end
        return table.concat(types)
    end
    for key, header in pairs(headers) do
        local name, has_enums = header.name, #header.enums > 0
        if has_enums then
            native.write(("%s/%s_enums.hpp"):format(folder, name), declare_all(header.enums, declare_enum))
        end
        native.write(("%s/%s.hpp"):format(folder, name),
            ("#ifndef UE4SS_SDK_%s_HPP\n#define UE4SS_SDK_%s_HPP\n\n%s%s#endif\n"):format(name, name,
                has_enums and ('#include "%s_enums.hpp"\n\n'):format(name) or "",
                declare_all(header.types, declare_type)))
        headers[key] = nil
    end
end

return write_headers
