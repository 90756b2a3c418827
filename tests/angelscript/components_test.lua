use [[
    class UGauge : USceneComponent { UPROPERTY() int Level = 4; }
    class UFineGauge : UGauge { default Level = 40; }
    class UMemory : UActorComponent {}

    class ABoiler : AActor
    {
        UPROPERTY(DefaultComponent) UGauge Gauge;
        UPROPERTY(DefaultComponent, RootComponent) USceneComponent Body;
        UPROPERTY(DefaultComponent, Attach = Gauge, AttachSocket = Rim) UStaticMeshComponent Needle;
        UPROPERTY(DefaultComponent) UMemory Memory;
        default Gauge.Level += 1;

        UPROPERTY() int LevelAtStart;
        UFUNCTION(BlueprintOverride) void BeginPlay() { LevelAtStart = Gauge.Level; }
    }

    class AFineBoiler : ABoiler
    {
        UPROPERTY(OverrideComponent = Gauge) UFineGauge FineGauge;
    }

    class APipe : AActor
    {
        UPROPERTY(DefaultComponent) USceneComponent First;
        UPROPERTY(DefaultComponent) USceneComponent Second;
    }

    class UFitter
    {
        UFUNCTION() UGauge Find(AActor Actor) { return UGauge::Get(Actor); }
        UFUNCTION() UGauge Ensure(AActor Actor) { return UGauge::GetOrCreate(Actor); }
        UFUNCTION() UGauge Fit(AActor Actor, FName Name) { return UGauge::Create(Actor, Name); }
    }]]

local function count_of(actor, class)
    return #actor:K2_GetComponentsByClass(ue.find_class(class))
end

test("each instance has default components of its own, before it begins play", function()
    local boiler, other = spawn("Boiler"), spawn("Boiler")
    same({ boiler.Gauge:GetOwner(), other.Gauge:GetOwner(), boiler.Memory:GetOwner() }, { boiler, other, boiler })
    same({ boiler.Gauge:get_name(), boiler.Gauge.Level, boiler.LevelAtStart }, { "Gauge", 5, 5 })
    same(count_of(boiler, "ActorComponent"), 4)
    same(ue.find_class("Gauge"):get_default().Level, 4)
end)

test("components attach where they say, or else to the root", function()
    local boiler, pipe = spawn("Boiler"), spawn("Pipe")
    same({ boiler.RootComponent, boiler.Gauge.AttachParent, boiler.Body.AttachParent }, { boiler.Body, boiler.Body })
    same({ boiler.Needle.AttachParent, boiler.Needle.AttachSocketName }, { boiler.Gauge, "Rim" })
    same({ pipe.RootComponent, pipe.Second.AttachParent }, { pipe.First, pipe.First })
end)

test("the class lists its default components", function()
    local listed = ue.script_info("Boiler").default_components
    same({ #listed, listed[1].bIsRoot, listed[2].bIsRoot }, { 4, false, true })
    same(listed[3], {
        ComponentClass = ue.find_class("StaticMeshComponent"), ComponentName = "Needle", bIsRoot = false,
        VariableOffset = property_of("Boiler", "Needle").offset, bEditorOnly = false, Attach = "Gauge",
        AttachSocket = "Rim",
    })
end)

test("an override replaces the class of the parent's component", function()
    local boiler = spawn("FineBoiler")
    same({ boiler.FineGauge, boiler.Needle.AttachParent }, { boiler.Gauge, boiler.Gauge })
    same({ boiler.Gauge:get_class():get_name(), boiler.Gauge.Level, count_of(boiler, "Gauge") }, { "FineGauge", 41, 1 })
    same(spawn("Boiler").Gauge:get_class():get_name(), "Gauge")
    same(ue.script_info("FineBoiler").override_components, { {
        ComponentClass = ue.find_class("FineGauge"), OverrideComponentName = "Gauge", VariableName = "FineGauge",
        VariableOffset = property_of("FineBoiler", "FineGauge").offset,
    } })
end)

test("scripts get and create components", function()
    local fitter, pipe = spawn("Fitter"), spawn("Pipe")
    same(fitter:Find(pipe), nil)
    local gauge = fitter:Ensure(pipe)
    same({ gauge.Level, gauge.AttachParent, fitter:Find(pipe), fitter:Ensure(pipe) }, { 4, pipe.First, gauge, gauge })
    same({ fitter:Fit(pipe, "Spare"):get_name(), count_of(pipe, "Gauge") }, { "Spare", 2 })
end)

test("components last as long as their actor", function()
    local boiler = spawn("Boiler")
    local gauge = boiler.Gauge
    library:CollectGarbageNow()
    same(gauge.Level, 5)
    destroy(boiler)
    same(gauge:is_valid(), false)
    test.leaks_nothing(function()
        destroy(spawn("FineBoiler"))
        library:CollectGarbageNow()
    end)
end)
