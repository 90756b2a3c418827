-- Runs first in the state of a UE4SS mod, and gives it UE4SS's globals.

local files = require("dialects.ue4ss.files")
local first_map = require("dialects.ue4ss.first_map")
local guest = require("mods.guest.guest")
local helpers = require("dialects.ue4ss.helpers")
local native = require("native")
local objects = require("dialects.ue4ss.objects")
local on_demand = require("mods.guest.on_demand")
local scope = require("mods.guest.scope")
local texts = require("dialects.ue4ss.texts")
local wrappers = require("dialects.ue4ss.wrappers")
for _, part in ipairs({ "methods", "calls", "containers", "data_tables", "enums", "multicasts", "reflection" }) do
    require("dialects.ue4ss." .. part)
end

local receiver = guest.receiver
on_demand.unwrap = wrappers.unwrap

local globals = {
    FName = texts.FName, FText = texts.FText, FString = texts.FString, FUtf8String = texts.FUtf8String,
    FAnsiString = texts.FAnsiString, NAME_None = texts.name("None"),
    EFindName = { FNAME_Find = 0, FNAME_Add = 1, FNAME_Replace_Not_Safe_For_Threading = 2 },
    IterateGameDirectories = files.IterateGameDirectories, CreateLogicModsDirectory = files.CreateLogicModsDirectory,
    GenerateLuaTypes = files.GenerateLuaTypes,
    UE4SS = { GetVersion = function() return 3, 0, 1 end },
    FPackageName = {
        IsShortPackageName = function(name) return not name:find("/") end,
        IsValidLongPackageName = function(name) return name:find("^/[^/]+/[^.:]*[^/.:]$") ~= nil end,
    },
    EObjectFlags = { RF_NoFlags = 0, RF_NonPIEDuplicateTransient = 0x01000000, RF_AllFlags = 0x0FFFFFFF },
    EInternalObjectFlags = { None = 0, GarbageCollectionKeepFlags = 0x0E000000, AllFlags = 0x7F800000 },
}

---@param flags table<string, integer>
---@param first integer
---@param names string of consecutive bits
local function add_bits(flags, first, names)
    for name in names:gmatch("%S+") do
        flags[name], first = first, first << 1
    end
end

add_bits(globals.EObjectFlags, 1, ([[Public Standalone MarkAsNative Transactional ClassDefaultObject ArchetypeObject
    Transient MarkAsRootSet TagGarbageTemp NeedInitialization NeedLoad KeepForCooker NeedPostLoad NeedPostLoadSubobjects
    NewerVersionExists BeginDestroyed FinishDestroyed BeingRegenerated DefaultSubObject WasLoaded TextExportTransient
    LoadCompleted InheritableComponentTemplate DuplicateTransient StrongRefOnFrame Dynamic WillBeLoaded
    HasExternalPackage]]):gsub("%a+", "RF_%0"))
add_bits(globals.EInternalObjectFlags, 0x00800000,
    "ReachableInCluster ClusterRoot Native Async AsyncLoading Unreachable PendingKill RootSet")

---@param ... any
function globals.print(...)
    local words = table.pack(...)
    for index = 1, words.n do
        words[index] = tostring(words[index])
    end
    native.print(0, "Lua", (table.concat(words, "\t\t"):gsub("\r?\n$", "")))
end

local major, minor = native.engine_version()
globals.UnrealVersion = { GetMajor = function() return major end, GetMinor = function() return minor end }
for name, signs in pairs({ IsEqual = "=", IsAtLeast = "=>", IsAtMost = "<=", IsBelow = "<", IsAbove = ">" }) do
    globals.UnrealVersion[name] = function(...)
        local other_major, other_minor = select(-2, ...)
        local difference = (major - other_major) * 1000 + minor - other_minor
        return signs:find(difference < 0 and "<" or difference > 0 and ">" or "=") ~= nil
    end
end

for name, is_wanted in pairs({ Restart = true, Uninstall = false }) do
    globals[name .. "Mod"] = function(other)
        local is_known, problem = pcall(native.ask, "restart", wrappers.check_text(other, 1), is_wanted)
        if not is_known then
            ue.warn(("%sMod: %s"):format(name, problem))
        end
    end
    globals[name .. "CurrentMod"] = function() native.ask("restart", native.name, is_wanted) end
end

-- An object passes between states as its index and serial number.
globals.ModRef = native.wrap(wrappers.class("ModRef", {
    SetSharedVariable = function(_, key, value)
        local kind = type(value) == "userdata" and not getmetatable(value) and "pointer" or type(value)
        if kind == "userdata" and native.live(value) then
            value = { select(3, native.object_facts(native.live(value))) }
        elseif kind == "userdata" and wrappers.unwrap(value) == nil then
            value = { -1 }
        elseif kind == "table" or kind == "function" or kind == "thread" or kind == "userdata" then
            error("a shared variable holds nil, a string, a number, a boolean or an object, not a " .. kind, 2)
        end
        native.ask("shared_variable", wrappers.check_text(key, 1), value)
    end,
    GetSharedVariable = function(_, key)
        local value = native.ask("shared_variable", wrappers.check_text(key, 1))
        return type(value) == "table" and objects.wrap((native.object_at(value[1], value[2]))) or value
    end,
}))

for _, part in ipairs({ "console", "custom_properties", "events", "hooks", "search", "timers" }) do
    for name, value in pairs((require("dialects.ue4ss." .. part))) do
        globals[name] = value
    end
end

-- What few mods need is compiled when it is first used. Lua's own `require` has forgotten the other modules by then.
local loaded, environment = {}, setmetatable({}, { __index = _ENV })
for name, module in pairs(package.loaded) do
    loaded[name] = module
end

---@param name string
---@return any
function environment.require(name)
    loaded[name] = loaded[name] or assert(load(native.on_demand_script(name), "=" .. name, "t", environment))()
    return loaded[name]
end

for _, name in ipairs({ "DumpAllActors", "DumpAllObjects", "DumpStaticMeshes", "DumpUSMAP", "GenerateSDK" }) do
    globals[name] = function() return environment.require("dialects.ue4ss.on_demand.dumpers")(name) end
end
globals.GenerateUHTCompatibleHeaders = wrappers.lacking("GenerateUHTCompatibleHeaders",
    "GenerateSDK writes headers to read, and ue.dump a file for the tools that make a project")

for name, value in pairs(globals) do
    _G[name] = value
end

---@param info ModInfo|{ program_folder: string? }
function receiver.start(info)
    guest.admit(info, scope.current, _G)
    files.set_up(info.dir, info.lib and info.lib:match("^(.*)/"), info.program_folder)
    table.insert(package.searchers, function(name)
        local is_helpers = name:lower():gsub("^uehelpers[./\\]", "") == "uehelpers"
        return is_helpers and function() return helpers end or nil
    end)
end

local run = receiver.run

---@param name string
---@param label string
---@param path string
---@param text? string
---@return boolean
function receiver.run(name, label, path, text)
    return first_map.run_as_start(run, name, label, files.as_shown(path), text)
end

-- The manager's mod for Blueprint mods has a script of one line, which calls this.
package.preload["uthunk.blueprint_mods"] = function()
    return environment.require("dialects.ue4ss.on_demand.blueprint_mods")
end

return receiver
