# shellcheck shell=bash
# The groups of ue4ss.sh for Blueprint mods and for the dumpers.

# Usage: put_pak FILE PACKAGE CLASS [PARENT]. A stand-in with one class, which has the loader's events.
put_pak() {
    local class=$2.$3 object='"type": "ObjectProperty", "property_class": "/Script/CoreUObject.Object"'
    put "Content/Paks/LogicMods/$1" <<PAK
{"objects": {
  "$class": {"type": "Class", "super_struct": "${4:-/Script/Engine.Actor}"},
  "$class:PreBeginPlay": {"type": "Function"}, "$class:PostBeginPlay": {"type": "Function"},
  "$class:PrintToModLoader": {"type": "Function", "properties": [{"name": "Text", "type": "StrProperty", "flags": "CPF_Parm"}]},
  "$class:ConstructPersistentObject": {"type": "Function", "properties": [
    {"name": "Class", $object, "flags": "CPF_Parm"}, {"name": "Made", $object, "flags": "CPF_Parm | CPF_OutParm"}]}}}
PAK
}

# Prints the events of each mod's actor, and then has the first one use the loader's services.
put_blueprint_watcher() {
    put Mods/watcher/enabled.txt ''
    put Mods/watcher/Scripts/main.lua <<'LUA'
for _, event in ipairs({ "PreBeginPlay", "PostBeginPlay" }) do
    RegisterCustomEvent(event, function(actor) print(event:match("^%u%l+") .. " " .. actor:get():GetClass():GetFullName():match("(%w+)/[^/]*$")) end)
end
local runs, library = (ModRef:GetSharedVariable("runs") or 0) + 1, StaticFindObject("/Script/Sandbox.Default__SandboxLibrary")
ModRef:SetSharedVariable("runs", runs)
ExecuteWithDelay(100, runs == 1 and ue.reload or function()
    local actor, out = FindFirstOf("BP_Radar_C"), {}
    actor:PrintToModLoader("100% é")
    actor:ConstructPersistentObject(StaticFindObject("/Script/Sandbox.SandboxObject"), out)
    FindFirstOf("PlayerController"):SwitchLevel("Arena")
    ExecuteWithDelay(100, function()
        library:CollectGarbageNow()
        print(out.Made:IsValid())
    end)
end)
LUA
}

blueprint_mods() {
    local name events=''
    for name in a B c; do
        put_pak "$name.pak" "/Game/Mods/$name/ModActor" ModActor_C
    done
    put_pak Radar/Radar.PAK /Game/Radar/BP_Radar BP_Radar_C
    put Content/Paks/LogicMods/Radar/Config.lua $'\xEF\xBB\xBFMods["Radar"] = { AssetPath = "/Game/Radar/BP_Radar", AssetName = "BP_Radar_C" }\r'
    put_blueprint_watcher
    put Mods/BPModLoaderMod/Scripts/main.lua 'print("the loader of UE4SS")'
    put Mods/mods.txt 'BPModLoaderMod : 0'
    printf '\xEF\xBB\xBF; first\r\n radar \r\nC.pak ; why\r\nRadar' | iconv -f UTF-8 -t UTF-16LE | put Mods/BPModLoaderMod/load_order.txt
    for name in Radar c a B; do
        events+="[Lua] Post $name"$'\n'"[Lua] Pre $name"$'\n'
    done
    expect 0 run --actors 0 "$game"
    prints "${events}[Radar] 100% é"$'\n'"${events}[Lua] true"

    put_pak Renamed.pak /Game/Mods/Original/ModActor ModActor_C
    put_pak Plain.pak /Game/Mods/Plain/ModActor ModActor_C /Script/CoreUObject.Object
    put Content/Paks/LogicMods/Broken/config.lua 'Mods.Broken = { AssetPath = 1 }'
    put Content/Paks/LogicMods/load_order.txt $'B\nGone'
    sed -i 's/runs == 1 and ue.reload or //' "$game/Mods/watcher/Scripts/main.lua"
    expect 1 run --actors 0 "$game"
    has err "/Game/Mods/Renamed/ModActor.ModActor_C is in no pak" "/Game/Mods/Plain/ModActor.ModActor_C is no class of actor" \
        "Broken/config.lua: the name, AssetPath and AssetName of Mods[Broken]" "load_order.txt:2: there is no Blueprint mod 'Gone'"
    [[ $(sed -n 's/.*Pre //p' out | xargs) == 'B a c Radar B a c Radar' && $(grep -c ERROR err) == 3 ]] ||
        complain "a broken Blueprint mod is reported again, or holds up the others"

    put Mods/watcher/Scripts/main.lua 'ExecuteWithDelay(100, function() print(FindAllOf("ModActor_C")) end)'
    put Mods/mods.txt 'BPModLoaderMod : 1'
    expect 0 run "$game"
    prints $'[Lua] the loader of UE4SS\n[Lua] nil'
    put Mods/mods.txt 'BPModLoaderMod : 0'
    put uthunk.ini $'[Mods]\nDisabled = BlueprintMods'
    expect 0 run "$game"
    prints '[Lua] nil'
}

blueprint_mods_in_a_game() {
    local game=Game folder=Game/Binaries/Linux
    is_windows && folder=Game/Binaries/Win64
    put_pak Alone.pak /Game/Mods/Alone/ModActor ModActor_C
    play dwmapi "$folder/uthunk/logs/engine.log" "Blueprint mod Alone: ModActor_C /Game/Sandbox/Map.Map"
}

dumpers() {
    put Mods/dump/Scripts/main.lua <<'LUA'
local actor, mesh = ue.spawn("StaticMeshActor"), ue.new_object("StaticMesh", { name = "Rock", outer = ue.package("/Game/Rock") })
local root = actor.RootComponent
mesh.StaticMaterials = { { MaterialInterface = ue.new_object("Material", { outer = ue.package("/Game/Moss") }) } }
root.StaticMesh, root.RelativeLocation, root.RelativeRotation = mesh, { X = 1.5 }, { Yaw = 90 }
RegisterHook("/Script/Sandbox.SandboxObject:Add", print)
DumpAllObjects() DumpAllActors() DumpStaticMeshes() DumpUSMAP() GenerateSDK()
local class = StaticFindObject("/Script/Sandbox.SandboxObject")
local property = class:Reflection():GetProperty("PlainValue")
print(("[%016X] %s [o: %X] [n: %X]"):format(property:GetAddress(), property:GetFullName(), property:GetOffset_Internal(),
    property:GetFName():GetComparisonIndex()))
print(("[owr: %016X] [ss: %016X]"):format(class:GetAddress(), property:GetStruct():GetAddress()))
print(("%s [n: %X] [c: %016X] [or: %016X]"):format(mesh:get_full_name(), FName("Rock"):GetComparisonIndex(),
    mesh:get_class():get_address(), mesh:get_outer():get_address()))
print(("// 0x%04X (size: 0x4)"):format(class:Reflection():GetProperty("Tag"):GetOffset_Internal()))
assert(select(2, pcall(GenerateUHTCompatibleHeaders)):find("uthunk does not have"))
LUA
    expect 0 run "$game/Mods/dump"
    local lines objects=$game/UE4SS_ObjectDump.txt header=$game/CXXHeaderDump/Sandbox.hpp
    mapfile -t lines < <(sed 's/^\[Lua\] //' out)
    has "$objects" "${lines[@]:0:3}" "[0000000000000000] ESandboxEnum8::Large [n: " "SandboxObject:ArrayValue.ArrayValue [o: 0]"
    [[ $(grep -c 'Function /Script/Sandbox.SandboxObject:Add .*\[f: ' "$objects") == 1 ]] || complain "a function is not listed once"
    has "$game"/*-ue4ss_static_mesh_data.csv "---,Actor,Location,Rotation,Scale,Meshes" \
        $'/Script/Engine.StaticMeshActor""\'","(X=1.500000,Y=0.000000,Z=0.000000)","(Pitch=0.000000,Yaw=90.000000,Roll=0.000000)","(X=1.000000,' \
        $'StaticMesh\'""/Game/Rock.Rock""\',Materials=(Material\'""/Game/Moss""\')))"'
    [[ $(cat "$game"/*_mesh_data.csv | wc -l) == 2 ]] || complain "other actors count as static meshes"
    has "$game"/*-ue4ss_actor_data.csv Engine.StaticMeshActor Engine.DefaultPawn
    has "$header" "class USandboxObject : public UObject" "${lines[3]}" "TMap<FName, int32> MapValue;" "int32 FixedValue[4];" \
        "void CopyVector(const FVector& In, FVector& Out);" "class AActor* SpawnDrone();"
    has "${header%.hpp}_enums.hpp" "enum class ESandboxEnum8 {" "Large = 200,"
    [[ $(od -An -N2 -tx1 "$game"/Sandbox-*-uthunk.usmap) == ' c4 30' ]] || complain "there is no .usmap"
}
