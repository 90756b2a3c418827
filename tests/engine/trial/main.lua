-- Uses each finding of discovery once. It ends the game, with 0 only if every step has passed.

local library = ue.find_class("SandboxLibrary"):get_default()
local system = ue.find_class("KismetSystemLibrary"):get_default()
local major, minor = system:GetEngineVersion():match("^(%d+)%.(%d+)")
local version = 100 * major + minor

local function same(actual, expected)
    if actual ~= expected then
        error(("%s is not %s"):format(actual, expected), 2)
    end
end

local function new_probe()
    return library:NewObject(ue.find_class("BP_Probe_C"))
end

local function values()
    same(library:EchoString("héllo"), "héllo")
    same(library:EchoText("text"), "text")
    same(library:EchoOwningArray({ { Title = "a", Ids = { 1, 2 } } })[1].Ids[2], 2)
    same(library:EchoStringMap({ key = { Title = "b", Ids = {} } }).key.Title, "b")
    same(library:HiddenOfKey(library:MakeKey("Space", 9)), 9)
end

local function calls()
    values()
    collectgarbage()
    local before = library:LiveAllocations()
    values()
    collectgarbage()
    same(library:LiveAllocations(), before)
    same(ue.enum("ESandboxColor").Blue, 2)

    local probe = new_probe()
    probe.MapValue = { First = 1, Second = 2 }
    probe.SetValue = { [5] = true }
    same(probe:FindInMap("Second"), 2)
    same(probe:SetContains(5), true)
    if version >= 423 then
        probe.OnSparsePing:add(probe, "AddToTotal")
        probe:FirePing(3)
        probe.OnSparsePing:clear()
        probe:FirePing(4)
        same(probe.PingTotal, 3)
    end
end

local function hooks()
    local probe = new_probe()
    local ids = {
        ue.hook("SandboxObject.Add", function(_, args) args.A = args.A * 10 end),
        ue.hook_post("BP_Probe_C.Greet", function(_, _, result) return result .. "?" end),
        ue.watch("BP_Probe_C.GraphShortcut", function() probe.Tag = 0 end),
    }
    same(probe:AddCounted(), 12)
    same(probe:Greet("you"), "Hello, you!?")
    probe:GraphShortcut()
    same(probe.Tag, 0)
    for _, id in ipairs(ids) do
        ue.unhook(id)
    end
end

local function new_class()
    local spec = {
        parent = "SandboxObject",
        properties = { { "Friend", "object" }, { "Scores", "map<name, int>" } },
        functions = {
            Shout = {
                params = { { "Text", "string" } },
                returns = "string",
                body = function(_, text) return text:upper() end,
            },
        },
    }
    -- Before 4.14 only the engine can give a class its place among the others.
    local is_made, class = pcall(ue.class, "Trial", spec)
    if not is_made and version < 414 and class:find("new classes are off", 1, true) then
        return same(ue.new_object("SandboxObject").Tag, 7)
    end
    assert(is_made, class)
    local object, friend = library:NewObject(class), new_probe()
    object.Friend, object.Scores = friend, { Best = 3 }
    library:Release(friend)
    library:CollectGarbageNow()
    same(friend:is_valid(), true)
    same(object[library:MakeCaller(ue.find(class:get_path_name() .. ":Shout"), 0x1B)](object, "a"), "A")
    same(object.Scores.Best, 3)
end

-- Three rounds take a flag that moves through each of its places.
local function collection()
    for _ = 1, 3 do
        local kept, dropped = new_probe(), new_probe()
        library:Release(dropped)
        library:FindGarbageNow()
        same(dropped:is_valid(), false)
        same(pcall(kept.Add, dropped, 1, 2), false)
        same(kept:Add(1, 2), 3)
    end
end

local passed, problem = xpcall(function()
    for _, step in ipairs({ calls, hooks, new_class, collection }) do
        step()
    end
end, debug.traceback)
print(passed and "The trial has passed." or problem)
os.exit(passed and 0 or 1)
