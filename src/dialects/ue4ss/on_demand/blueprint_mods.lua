-- Runs the Blueprint mods in Content/Paks/LogicMods, by the conventions of UE4SS's BPModLoaderMod. The game has mounted
-- their paks already. The manager gives this a state of its own, so a config.lua has UE4SS's globals.

local events = require("dialects.ue4ss.events")
local hooks = require("dialects.ue4ss.hooks")
local modules = require("mods.guest.modules")
local native = require("native")
local objects = require("dialects.ue4ss.objects")
local search = require("dialects.ue4ss.search")
local wrappers = require("dialects.ue4ss.wrappers")

local live = native.live

local KEEP_FLAGS = 0x0E000000

---@class BlueprintMod
---@field name string
---@field path string its actor's class
---@field hooked_class? any
---@field problem? string the last that was reported

---@param folder string
---@return table<string, BlueprintMod> by name, in lower case
local function find_mods(folder)
    local mods, folders = {}, { folder, table.unpack(native.list(folder, "folders")) }
    local function add(name, package, class)
        package = package or ("/Game/Mods/%s/ModActor"):format(name)
        mods[name:lower()] = { name = name, path = package .. "." .. class }
    end
    for _, dir in ipairs(folders) do
        for _, file in ipairs(native.list(dir, "files")) do
            local name = file:match("([^/]+)%.[Pp][Aa][Kk]$")
            if name and not mods[name:lower()] then
                add(name, nil, "ModActor_C")
            end
        end
        local config = native.child(dir, "config.lua")
        local has_run, problem = pcall(function()
            local environment = setmetatable({ Mods = {} }, { __index = _G })
            if dir ~= folder and native.exists(config) then
                modules.compile(config, nil, environment)()
            end
            for name, fields in pairs(environment.Mods) do
                local package, class = fields.AssetPath or "", fields.AssetName or "ModActor_C"
                if type(name) ~= "string" or type(package) ~= "string" or type(class) ~= "string" then
                    error(("the name, AssetPath and AssetName of Mods[%s] must be strings"):format(name), 0)
                end
                add(name, fields.AssetPath, class)
            end
        end)
        if not has_run then
            native.report(("in %s: %s"):format(config, problem))
        end
    end
    return mods
end

---@param mods table<string, BlueprintMod>
---@param list string? the path of load_order.txt
---@return BlueprintMod[] those that it names, and then the others by name
local function in_load_order(mods, list)
    local text, problem, ordered, ranks, number = "", nil, {}, {}, 0
    if list then
        text, problem = native.read(list)
    end
    if not text then
        native.report(problem)
    end
    for line in ((text or ""):gsub("\r\n?", "\n") .. "\n"):gmatch("([^\n]*)\n") do
        local name = line:gsub("\u{FEFF}", ""):match("^%s*(.-)%s*$"):lower()
        local mod = mods[name] or mods[name:gsub("%s*;.*", ""):gsub("%.pak$", "")]
        number = number + 1
        if mod then
            ranks[mod] = ranks[mod] or number
        elseif name:find("^[^;]") then
            native.warn(("%s:%d: there is no Blueprint mod '%s'"):format(list, number, line:match("^%s*(.-)%s*$")))
        end
    end
    for _, mod in pairs(mods) do
        ordered[#ordered + 1] = mod
    end
    table.sort(ordered, function(a, b)
        local first, second = ranks[a] or math.huge, ranks[b] or math.huge
        return first < second or first == second and a.name:lower() < b.name:lower()
    end)
    return ordered
end

---@param actor any one of `ue`'s
---@param name string
local function raise_if_present(actor, name)
    local event = actor:is_valid() and native.member(actor:get_class(), name)
    if type(event) == "userdata" then
        actor:call(event)
    end
end

---@param mod BlueprintMod
---@param world any a wrapper
local function spawn(mod, world)
    local class = live((search.LoadAsset(mod.path)))
    if not class then
        error(("%s is in no pak that the game has mounted. A pak must keep the name of its mod's folder")
            :format(mod.path), 0)
    elseif not objects.lineages[class:get_class()]["/script/coreuobject.class"]
        or not objects.lineages[class]["/script/engine.actor"] then
        error(("%s is no class of actor"):format(mod.path), 0)
    end
    if mod.hooked_class ~= class then -- a change of map may have unloaded the last, and its hook with it
        mod.hooked_class = class
        ue.hook_post(native.member(class, "ReceiveBeginPlay"), function(actor)
            if actor:get_class() == class then
                raise_if_present(actor, "PostBeginPlay")
            end
        end, { class = class })
    end
    for _, actor in ipairs(ue.find_all(class)) do
        if actor:get_class() == class and objects.wrap(actor):GetWorld() == world then
            return -- it is from before a reload
        end
    end
    local actor = live(world:SpawnActor(objects.wrap(class), {}, {}))
    native.note(("Blueprint mod %s: %s"):format(mod.name, actor and actor:get_full_name() or "its actor is gone"))
    if actor then
        raise_if_present(actor, "PreBeginPlay")
    end
end

-- What a Blueprint mod gets by calling an empty function or event of that name, which it declares itself.
local SERVICES = {
    PrintToModLoader = function(context, message)
        local text, path = wrappers.unwrap(message), live(context:get()):get_class():get_path_name()
        if type(text) ~= "string" then
            error(("the first parameter of PrintToModLoader in %s must be a string"):format(path), 0)
        end
        native.print(0, path:match("([^/]*)/[^/]*$"), text)
    end,
    ConstructPersistentObject = function(context, class, output)
        local wanted = output and live(class:get())
        if not wanted or not wanted:is_a("/Script/CoreUObject.Class") then
            error(("ConstructPersistentObject of %s takes a class, and has an object as its output")
                :format(context:get():GetFullName()), 0)
        end
        output:set(search.StaticConstructObject(class:get(), search.FindFirstOf("GameInstance"), 0, 0, KEEP_FLAGS))
    end,
}

---@param folder string LogicMods
---@param list string? the path of load_order.txt
return function(folder, list)
    ---@type BlueprintMod[]?, boolean
    local mods, is_left_to_ue4ss
    local function share_work()
        local is_running = {}
        for _, other in ipairs(ue.mods()) do
            is_running[other.name:lower()] = other.enabled
        end
        is_left_to_ue4ss = is_running.bpmodloadermod
        for name, service in pairs(SERVICES) do
            if is_left_to_ue4ss or is_running.bpml_genericfunctions then
                hooks.UnregisterCustomEvent(name)
            else
                hooks.RegisterCustomEvent(name, service)
            end
        end
    end
    share_work()
    ue.on("mod_toggled", share_work)
    events.RegisterLoadMapPostHook(function(_, world)
        if is_left_to_ue4ss then
            return
        end
        mods = mods or in_load_order(find_mods(folder), list)
        for _, mod in ipairs(mods) do
            -- Large assets load slowly, and the time limit would stop this hook for all later maps.
            local has_spawned, problem = native.untimed(function() spawn(mod, world:get()) end)
            if not has_spawned and problem ~= mod.problem then
                mod.problem = problem
                native.report(("in the Blueprint mod %s: %s"):format(mod.name, problem))
            end
        end
    end)
end
