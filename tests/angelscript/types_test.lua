-- With types.as.

local function statics()
    return ue.find_class("typesStatics"):get_default()
end

test("classes, structs and enums are found like the engine's", function()
    same(ue.find("/Script/Angelscript.HillStation"):get_super(), ue.find_class("Station"))
    same(ue.find_class("Sample"):get_super(), ue.find_class("CoreUObject.Object"))
    same(ue.find("/Script/Angelscript.Forecast"):get_class():get_name(), "ScriptStruct")
    same(ue.find("/Script/Angelscript.EWeather"):get_class():get_name(), "Enum")
    same(library:FindByPath("/Script/Angelscript.Station"), ue.find_class("Station"))
    local weather = ue.enum("EWeather")
    same({ weather.Clear, weather.Rain, weather.Storm }, { 0, 5, 6 })
    same(ue.find_class("InComment"), nil)
    local station = spawn("HillStation")
    same({ ue.first("Station"), station:is_a("Actor") }, { station, true })
end)

test("initializers set the default object and each instance", function()
    for _, sample in ipairs({ ue.find_class("Sample"):get_default(), spawn("Sample") }) do
        for name, value in pairs({
            Tiny = -8, Byte = 200, Short = -300, Whole = 7, Long = 5000000000, bFlag = true, Narrow = 0.5, Wide = 0.1,
            String = "UPROPERTY() é", Label = "Crate_3", Text = "shown", Place = { X = 1.0, Y = 2.0, Z = 3.0 },
            Weather = 6, Forecast = { Weather = 5, Place = "coast", Hours = {} }, Kind = ue.find_class("Station"),
        }) do
            same(test.copy(sample[name]), value, name)
        end
    end
end)

test("default statements run in order, parents first, and once", function()
    local station = spawn("HillStation")
    same({ spawn("Station").Order, station.Order }, { "ab", "abc" })
    same({ station.InitialLifeSpan, station.bCanBeDamaged, test.copy(station.Tags) }, { 9.0, false, { "Station" } })
    same(ue.find_class("Actor"):get_default().bCanBeDamaged, true)
end)

test("Lua and the script see the same members", function()
    local sample = spawn("Sample")
    sample.Whole, sample.Forecast.Hours, sample.Counts.b, sample.Weak = 100, { 10, 20 }, 1, library
    sample:Grow()
    same({ sample:Sum(), sample.Counts.a, sample.Seen[4], sample.Place.X }, { 133, 2, true, 2.0 })
    same({ sample.Forecasts[1].Place, sample:Watched() }, { "coast", library })
end)

test("specifiers become flags", function()
    ue.dump("types.jmap")
    local file <close> = assert(io.open("types.jmap"))
    local objects, flags = ue.json.decode(file:read("a")).objects, {}
    for _, property in ipairs(objects["/Script/Angelscript.Sample"].properties) do
        flags[property.name] = property.flags .. " "
    end
    for _, name in ipairs({ "Grow", "Pure", "Inner", "Event" }) do
        flags[name] = objects["/Script/Angelscript.Sample:" .. name].function_flags
    end
    has(flags.Whole, "CPF_Edit ", "CPF_BlueprintVisible")
    has(flags.Guarded, "CPF_EditConst", "CPF_BlueprintReadOnly", "CPF_Transient", "CPF_SaveGame")
    has(flags.Grow, "FUNC_BlueprintCallable")
    has(flags.Pure, "FUNC_BlueprintPure", "FUNC_Const")
    has(flags.Event, "FUNC_BlueprintEvent")
    same(flags.Private:find("CPF_Edit ") or flags.Private:find("CPF_BlueprintVisible"), nil, "Private's flag")
    same(flags.Whole:find("CPF_BlueprintReadOnly") or flags.Inner:find("FUNC_BlueprintCallable"), nil, "a flag")
end)

test("StaticClass is the reflected class", function()
    same(spawn("HillStation"):OwnClass(), ue.find_class("Station"))
    same(statics():ActorClass(), ue.find_class("Actor"))
    local built = statics():Build(ue.find_class("HillStation"))
    same({ built:get_class():get_name(), built:K2_GetActorLocation().Y }, { "HillStation", 5.0 })
end)

test("every method is virtual", function()
    same({ spawn("Station"):Measure(), spawn("HillStation"):Measure() }, { 1, 11 })
end)

test("a class may derive from a Blueprint", function()
    local drone = spawn("ArmedDrone")
    same({ drone:Fire(), drone.Shots }, { 99.0, 2 })
    library:RunFrames(2)
    same(drone.Ticks, 2)
end)

test("globals are initialized, and keep their values", function()
    same({ statics():CountCalls(), statics():CountCalls() }, { 43, 44 })
end)

test("a literal asset is one object, which a collection spares", function()
    local heavy = statics():HeavySample()
    library:CollectGarbageNow()
    same({ statics():HeavySample(), spawn("Holder").Sample, heavy.Whole, heavy.Tiny }, { heavy, heavy, 99, -8 })
end)

test("classes, structs and functions tell where they come from", function()
    local info = ue.script_info("Station")
    same({ info.mod, info.file:match("[^/\\]*$"), info.name }, { "types", "types.as", "AStation" })
    same(info.specifiers, { NotPlaceable = true, Meta = { ToolTip = "A mast" } })
    same(ue.script_info(ue.find_class("Station")), info)
    same({ ue.script_info("Forecast").name, ue.script_info("Forecast").line }, { "FForecast", 4 })
    same(ue.script_info("Sample.Pure").specifiers, { BlueprintPure = true })
    same({ ue.script_info("Actor"), ue.script_info(ue.find("/Script/Angelscript.EWeather")) }, {})
    raises("Statoin", ue.script_info, "Statoin")
end)

test("members keep objects alive, from the moment that the script stores them", function()
    local holder = spawn("Holder")
    local made = holder:Fill()
    local function alive()
        library:CollectGarbageNow()
        return { made[1]:is_valid(), made[2]:is_valid(), made[3]:is_valid(), made[4]:is_valid() }
    end
    same(alive(), { true, true, true, true })
    holder:Drop()
    same(alive(), { false, false, false, false })
end)

test("a member that held a destroyed actor is null after a collection", function()
    local holder, drone = spawn("Holder"), library:SpawnDrone()
    holder:Hold(drone)
    destroy(drone)
    library:CollectGarbageNow()
    same(holder:Nulls(), 2)
end)

test("objects free what their members own", function()
    test.leaks_nothing(function()
        local sample = spawn("Sample")
        sample:Grow()
        library:Release(sample)
        destroy(spawn("HillStation"))
        library:CollectGarbageNow()
    end)
end)
