-- Steps that call and reload AngelScript. They rewrite meter.as, which lasts from round to round.

local soak = mod.require("soak")
local steps, expect, library = soak.steps, soak.expect, soak.library

local path = mod.dir .. "/Script/meter.as"
local source = io.lines(path, "a")()
local version, shape = tonumber(source:match("Version = (%d+)")), tonumber(source:match("Shape(%d+)"))
local is_reloading = false

local meter = library:NewObject(ue.find_class("Meter"))
meter.Label = "kept"
table.insert(soak.targets, "Meter.Sum")
table.insert(soak.targets, "Meter.Join")

local function reload(most)
    is_reloading = true
    do
        local file <close> = assert(io.open(path, "w"))
        file:write((source:gsub("Version = %d+", "Version = " .. version):gsub("Shape%d+", "Shape" .. shape)))
    end
    local result, message = ue.reload_scripts(most)
    expect(result, "FullyHandled", message)
    meter, is_reloading = ue.first("Meter"), false
    expect(meter.Label, "kept", "a member after a reload")
end

function steps.call_a_script()
    local a, b, text = math.random(999), math.random(999), ("é"):rep(math.random(0, 100))
    expect(meter:Sum(soak.probe, a, b), a + b, "Sum")
    expect(meter:Join(text), text .. "kept", "Join")
    expect(is_reloading or meter:GetVersion() == version, true, "GetVersion")
end

function steps.fail_in_a_script()
    if math.random(100) == 1 then
        expect(meter:Fail(), "", "Fail")
    end
end

function steps.reload_softly()
    if soak.depth == 1 and math.random(100) == 1 then
        version = version + 1
        reload("soft")
    end
end

-- Replaced types stay in memory, so this stops long before the half of the run in which nothing may grow.
function steps.reload_fully()
    if soak.depth == 1 and math.random(150) == 1 and soak.round < math.min(soak.rounds // 3, 100) then
        shape = shape + 1
        reload("full")
        expect(meter["Shape" .. shape], 0, "a new member")
    end
end

table.insert(soak.repairs, function()
    if is_reloading then
        reload("full")
    end
end)
