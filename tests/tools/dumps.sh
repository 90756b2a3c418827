#!/usr/bin/env bash
# Usage: dumps.sh UTHUNK
# Tests what ue.dump writes, what the sandbox makes of it, and `uthunk diff`.
set -uo pipefail

uthunk=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/cli/common.sh
source "$root/tests/cli/common.sh"

# Usage: play PROFILE CODE [OPTION...]
play() {
    echo "$2" >script.lua
    expect 0 "$uthunk" run --engine "$1" --ticks 0 "${@:3}" script.lua
    [[ ! -s err ]] || complain "there are warnings from: $2"
}

default_values() {
    local values='{ IntValue = -7, ByteValue = 200, FloatValue = 0.25, bFlagB = true, NameValue = "Oak_3", ByteEnumValue = 2,
        StringValue = "é\"\n", ClassValue = ue.find_class("Actor"), VectorArrayValue = { { X = 1, Y = 2, Z = 3 } },
        OwningValue = { Title = "t", Ids = { 4, 5 } }, FixedValue = { 1, 2, 3, 4 } }'
    local later='{ UInt64Value = -1, DoubleValue = 0.1, Enum64Value = 1 << 40, TextValue = "shown", SetValue = { 9 },
        StringMapValue = { Key = { Title = "v", Ids = { 1 } } }, SoftValue = ue.find_class("Pawn") }'
    local profile
    for profile in ue3 ue4.22 ue5.7; do
        [[ $profile == ue3 ]] && extra='{}' || extra=$later
        play $profile "local it = ue.find_class('SandboxObject'):get_default()
            for _, values in ipairs({ $values, $extra }) do for key, value in pairs(values) do it[key] = value end end
            local character = ue.find_class('Character')
            if character then character:get_default().CharacterMovement.MaxWalkSpeed = 950 end
            ue.dump('first.jmap')"
        play $profile "assert(ue.find_class('SandboxLibrary'):get_default():NewObject(ue.find_class('SandboxObject')).IntValue == -7)
            local pawn = ue.find_class('Character') and ue.first('Character')
            assert(not pawn or pawn.CharacterMovement.MaxWalkSpeed == 950 and pawn.Mesh:get_outer() == pawn)
            ue.dump('second.jmap')" --dump first.jmap "$([[ $profile == ue3 ]] && echo --actors=1 || echo --pawn=Character)"
        for dump in first second; do
            jq '.objects | map_values(.property_values)' $dump.jmap >$dump.values
        done
        has first.values '"NameValue": "Oak_3"' '"Title": "t"' '"ByteEnumValue": "Blue"'
        diff first.values second.values >out || complain "the default values of $profile have changed"
    done
}

# A game's own class, whose constructor gives an inherited subobject another class and adds one.
subobjects() {
    play ue5.7 "ue.dump('game.jmap')"
    jq '.objects["/Script/Engine.CharacterMovementComponent"] as $movement | .objects["/Script/Engine.Character"] as $character
        | "/Script/Toy.Default__Hero" as $hero | .objects += {
            "/Script/Toy.Legs": ($movement + {outer: "/Script/Toy", super_struct: "/Script/Engine.CharacterMovementComponent", properties: []}),
            "/Script/Toy.Hero": ($character + {outer: "/Script/Toy", super_struct: "/Script/Engine.Character", properties: []}),
            ($hero): {type: "Object", class: "/Script/Toy.Hero", property_values: {RootComponent: "\($hero):Hat", Tags: 5, Gone: 1}},
            "\($hero):Hat": {type: "Object", class: "/Script/Engine.BoxComponent", property_values: {ComponentTags: ["Felt"]}},
            "\($hero):CharMoveComp": {type: "Object", class: "/Script/Toy.Legs", property_values: {JumpZVelocity: 7}}}
        | del(.metadata)' game.jmap >toy.jmap
    echo "local pawn = ue.first('Pawn')
        print(pawn.CharacterMovement:get_class():get_name(), pawn.CharacterMovement.JumpZVelocity,
            pawn.RootComponent.ComponentTags[1], pawn.RootComponent:get_outer() == pawn)" >hero.lua
    expect 0 "$uthunk" run --ticks 0 --dump toy.jmap --pawn Hero hero.lua
    has out "Legs	7.0	Felt	true"
}

script_function_with_an_index() {
    echo '{"metadata": {"engine_version": {"major": 3, "minor": 0}}, "objects": {
        "Toy.Lamp": {"type": "Class", "super_struct": "Core.Object", "properties_size": 96},
        "Toy.Lamp:Dim": {"type": "Function", "properties_size": 8, "ue3_flag_bits": "0x20002", "ue3_native_index": 5000,
            "properties": [{"name": "By", "type": "IntProperty", "offset": 0, "size": 4, "ue3_flag_bits": "0x80"},
                           {"name": "Spare", "type": "IntProperty", "offset": 4, "size": 4, "ue3_flag_bits": "0x100"}]}}}' >lamp.jmap
    local mode
    for mode in jit generic; do
        play ue3 "local total = 0
            ue.hook('Lamp.Dim', function(_, args) total = total + args.By end)
            for _ = 1, 3 do ue.find_class('Lamp'):get_default():Dim(2) end
            assert(total == 6 and not ue.signature('Lamp.Dim'):find('Spare'))
            ue.dump('after.jmap')" --dump lamp.jmap --mode $mode
        [[ $(jq '.objects["Toy.Lamp:Dim"].ue3_native_index' after.jmap) == 5000 ]] || complain "the index is lost"
    done
}

usmap_and_unknown_kinds() {
    local profile
    for profile in ue4.22 deviant; do
        play $profile "ue.dump('game.jmap') ue.dump('game.USMAP')"
        expect 0 "$uthunk" lua "$root/tests/tools/read_usmap.lua" game.USMAP
        has out "SandboxBig #1281 Last Int" "ESandboxEnum64 -1 Negative" "Map<Str,Struct<SandboxOwning>>"
        diff <(sort out) <(jq -rf "$root/tests/tools/usmap_lines.jq" game.jmap | sort) >err || complain "the .usmap of $profile differs"
    done
    has game.jmap '"type":"ByteProperty","enum":null,"opaque_type":"NightjarHandleProperty"'
    sed -i 's|/Script/Sandbox\b|/Script/Toy|g' game.jmap
    play deviant "ue.dump('again.jmap')" --dump game.jmap
    [[ $(jq -r '.objects["/Script/Toy.SandboxObject"].properties[-1].opaque_type' again.jmap) == NightjarHandleProperty ]] ||
        complain "the unknown kind is lost"
    echo "ue.dump('old.usmap')" >old.lua
    expect 1 "$uthunk" run --engine ue3 old.lua
    has err "a .usmap is for UE4 and UE5"
}

differences() {
    play ue5.6 "ue.dump('old.jmap.gz')"
    zcat old.jmap.gz >old.jmap
    iconv -f UTF-8 -t UTF-16 old.jmap >wide.jmap
    sed 's/"CustomTimeDilation"/"customtimedilation"/' old.jmap >recased.jmap
    for same in wide.jmap recased.jmap; do
        expect 0 "$uthunk" diff old.jmap.gz $same
        prints "no changes"
    done
    jq '"/Game/Sandbox/BP_Drone.BP_Drone_C" as $drone | "/Script/Engine.Actor" as $actor | .objects |= (
        del(.["/Script/Engine.PlayerStart"], .["\($actor):ActorHasTag"])
        | .["/Script/Toy.Console"] = .["/Script/Engine.Console"] | del(.["/Script/Engine.Console"])
        | .["/Script/Toy.EMood"] = {type: "Enum"} | .["\($drone):Fly\n"] = {type: "Function", outer: $drone}
        | .["\($drone):TakeHit"].properties[0] += {type: "DoubleProperty", flags: "CPF_Parm | CPF_OutParm"}
        | .[$actor].properties += [.[$drone].properties[1] | .offset = 8] | .[$drone].properties |= [.[0] | .array_dim = 2]
        | .["/Script/Engine.Character"].super_struct = "/Script/Engine.DefaultPawn"
        | .["/Script/Sandbox.ESandboxColor"].names = [["Red", 0], ["Blue", 1], ["Pink", 2], ["ESandboxColor_MAX", 9]])' old.jmap >new.jmap
    expect 1 "$uthunk" diff old.jmap.gz new.jmap
    prints "removed class /Script/Engine.PlayerStart
removed entry /Script/Sandbox.ESandboxColor:Green: Green = 1
removed function /Script/Engine.Actor:ActorHasTag: native Bool ActorHasTag(Name Tag)
changed class /Script/Engine.Character: its parent was Pawn, and is DefaultPawn
changed entry /Script/Sandbox.ESandboxColor:Blue: Blue = 2 -> Blue = 1
changed function /Game/Sandbox/BP_Drone.BP_Drone_C:TakeHit: Float TakeHit(Float Amount) -> Float TakeHit(out Double Amount)
changed member /Game/Sandbox/BP_Drone.BP_Drone_C:Health: Float Health -> Float Health[2]
moved class /Script/Engine.Console: it is now /Script/Toy.Console
moved member /Game/Sandbox/BP_Drone.BP_Drone_C:Ticks: it is now inherited from /Script/Engine.Actor
added entry /Script/Sandbox.ESandboxColor:Pink: Pink = 2
added enum /Script/Toy.EMood
added function /Game/Sandbox/BP_Drone.BP_Drone_C:Fly?: void Fly?()
added member /Script/Engine.Actor:Ticks: Int Ticks
3 removed, 4 changed, 2 moved, 4 added"
    expect 1 "$uthunk" diff --offsets old.jmap new.jmap
    has out "moved member /Game/Sandbox/BP_Drone.BP_Drone_C:Ticks: 0x2ac -> 0x8"
    head -c 999 old.jmap.gz >cut.jmap.gz
    echo '{}' >other.json
    refused "cut.jmap.gz: the gzip data is truncated" "$uthunk" diff old.jmap cut.jmap.gz
    refused "other.json: it has no \"objects\"" "$uthunk" diff other.json old.jmap
    refused "gone.jmap: No such file" "$uthunk" diff old.jmap gone.jmap
}

default_values
subobjects
script_function_with_an_index
usmap_and_unknown_kinds
differences
((failures == 0))
