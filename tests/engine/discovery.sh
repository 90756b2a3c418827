#!/usr/bin/env bash
# Usage: discovery.sh BIN_FOLDER
# What uthunk.ini and a UE4SS folder say to discovery, and what logs/discovery.txt says back.
set -uo pipefail
bin=$1 uthunk=$1/uthunk profile=ue5.6 game=root
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"
report=root/logs/discovery.txt

# Usage: play INI [OPTION...]
play() {
    rm -rf root/logs
    put uthunk.ini "$(printf '%b' "$1")"
    expect 0 env UTHUNK_ROOT=root LD_PRELOAD="$bin/libuthunk.so" "${program:-$bin/uthunk-sandbox-$profile}" --ticks 2 --wait-fd 0 \
        "${@:2}" < <(until_text $report 'Found the engine\|runs untouched')
    [[ $(tail -n 1 $report) == '; Next: '* ]] || complain "the report does not end with what to try: $(tail -n 1 $report)"
    grep -qF "$work" $report && complain "the report has a path of the user's"
}

truth() {
    "$bin/uthunk-sandbox-$profile" --facts | sed -n "s/^$1 = //p"
}

# Usage: turns_off SECTION KEY FEATURE LUA
# A finding of 0 is one that is in doubt. The Lua must then fail, and a call with numbers must still work.
turns_off() {
    put mods/user/main.lua "local library = ue.find_class('SandboxLibrary'):get_default()
        local probe = library:NewObject(ue.find_class('BP_Probe_C'))
        print(pcall(function() $4 end)) print('sum', probe:Add(1, 2))"
    play "[$1]\n$2 = 0"
    has $report "; Attached." "; Off: $3" "for want of $2"
    has out "$3" "since $2 is not known; [$1] in uthunk.ini can give it" $'sum\t3'
    rm -r root/mods
}

features() {
    play ''
    has $report "; Next: nothing, since every feature is on."
    turns_off addresses natives hooks 'ue.watch("SandboxObject.Add", print)'
    turns_off addresses construct_object "new objects" 'ue.new_object("SandboxObject")'
    turns_off addresses assemble_token_stream "new references" 'ue.class("A", { parent = "Object", properties = { { "B", "object" } } })'
    turns_off slots destroy_value "strings, texts" 'library:EchoText("a")'
    turns_off slots initialize_struct "strings, texts" 'probe.OwningValue = { Title = "a" }'
    turns_off slots hash_value "sets, maps" 'probe.MapValue.A = 1'
    turns_off slots add_delegate "sparse delegates" 'probe.OnSparsePing:add(probe, "AddToTotal")'
    turns_off offsets class.function_map "new functions" 'ue.define("SandboxObject", "A", {}, print)'
    turns_off offsets class.config_name "new classes" 'ue.class("A", { parent = "Object" })'
    turns_off offsets object_array.create_listeners "notices of new" 'ue.watch("A.B", print, { deferred = true })'

    # Realloc serves where Malloc is in doubt.
    put mods/user/main.lua 'print(ue.find_class("SandboxLibrary"):get_default():EchoString(("a"):rep(3000)):len())'
    play '[slots]\nmalloc = 0'
    has out 3000
    rm -r root/mods
}

wrong_values() {
    local key
    for key in copy_values destroy_value initialize_value add_delegate malloc realloc free identical hash_value initialize_struct; do
        play "[slots]\n$key = $(($(truth $key) + 1))"
        has $report "runs untouched" "the code shows $(truth $key) for $key" "; Next: take $key out of uthunk.ini"
    done
    for key in object_array.count item.size item.flags object.flags object.index class.constructor class.function_cache \
        struct.base_chain frame.property_chain frame.out_params frame.recent_address frame.flow_stack frame.previous; do
        play "[offsets]\n$key = $(($(truth $key) + 8))"
        has $report "runs untouched" "known objects show $(truth $key)"
    done
    for key in object_array name_pool allocator natives construct_object assemble_token_stream; do
        play "[addresses]\n$key = $(($(truth $key) + 0x100))"
        has $report "runs untouched" "which is at $(truth $key)"
    done
    play '[offsets]\nframe.current_native = 0'
    has $report "runs untouched" "known objects show $(truth frame.current_native)"
    play '[addresses]\nallocator = 0'
    has $report "runs untouched" "which is at $(truth allocator)"
    play '[offsets]\nitem.serial = 0xC'
    has $report "runs untouched" "a new serial number shows at 0x10"
    play '[discovery]\nversion = 4.27'
    has $report "4.27 is given, but the program is shaped like 5.0 to 5.8"
    play '[discovery]\nversion = 3'
    has $report "3 is given, but the program has the names of UE4 or UE5"
    play '[discovery]\nversion = 5.4'
    has $report "version 5.4 is given, but the game calls itself '5.6.1"
    play '[slots]\nodd = 1'
    has $report "uthunk.ini:2: [slots] has no key 'odd'"
    play '[slots]\nProcessEvent = 70'
    has $report "[slots] has no key 'ProcessEvent'" "'process_event'"
}

addresses() {
    play "[addresses]
        constexpr int32 GObjects          = $(printf 0x%08X $(($(truth object_array) + 0x10)));
        constexpr int32 AppendString      = 0x00001000;
        constexpr int32 GNames            = $(printf 0x%08X $(($(truth name_pool) - 0x40)));
        constexpr int32 ProcessEventIdx   = $(printf 0x%08X "$(truth process_event)");"
    has $report "; Attached."
    (($(grep -cE '^(object_array|name_pool|process_event) = .* given$' $report) == 3)) || complain "Dumper-7's lines were not taken"
    # Its whole block, for a game where it has not found everything, and with the no-break space of a web page.
    play "[addresses]\r\nnamespace Offsets\r\n{\r
        constexpr int32\xC2\xA0GObjects = $(printf 0x%08X $(($(truth object_array) + 0x10)));\r
        constexpr int32 GetNameEntry      = 0x00001000;\r
        constexpr int32 GNames            = 0x00000000;\r
        constexpr int32 ProcessEventIdx   = 0x00000000;\r\n}"
    has $report "; Attached."
    (($(grep -c ' given$' $report) == 1)) || complain "not just GObjects was taken"

    local profile=modular
    play ''
    has $report "; The engine lies in 3 libraries." "allocator = libSandbox_modular-Core-Shipping.so+0x"
    play "$(<$report)"
    has $report "; Attached."
    play '[discovery]\ntimeout = 0\n[addresses]\nnatives = Other.dll + 0x10\nname_pool = Other.dll+8'
    has $report "the game has no library called 'Other.dll'"
}

# The lists have as many virtuals before ProcessEvent as the game, or one more.
ue4ss_folder() {
    local program=$work/game/Toy
    mkdir -p game root
    cp "$bin/uthunk-sandbox-$profile" "$program"
    virtuals() {
        printf '[UObjectBase]\r\n__vecDelDtor\r\nA\r\n\r\n[UObjectBaseUtility]\r\n__vecDelDtor\r\n[UObject]\r\n; a comment\r\n__vecDelDtor\r\n'
        seq -f 'Filler%g' "$1"
        echo ProcessEvent
    }
    virtuals 74 | put ../game/ue4ss/VTableLayout.ini
    put ../game/ue4ss/MemberVariableLayout.ini $'\xEF\xBB\xBF[UFunction]\r\nFunc = 0xD8\r\nNumParms = -1\r\n[UClass]\r\nClassFlags = 0xD4:0:31:4'
    put ../game/ue4ss/UE4SS-settings.ini $'[EngineVersionOverride]\nMajorVersion = 5\nMinorVersion = 6'
    play ''
    has $report "; Attached."
    grep 'refused\|left out' $report && complain "a right value was not taken"

    virtuals 75 | put ../game/ue4ss/VTableLayout.ini
    put ../game/ue4ss/MemberVariableLayout.ini $'[UFunction]\nFunc = 0xE0\nFunctionFlags = many'
    put ../game/ue4ss/UE4SS-settings.ini $'[EngineVersionOverride]\nMajorVersion = 4\nMinorVersion = 27'
    play ''
    has $report "; Attached." "VTableLayout.ini has process_event = 78, which is refused: this game has 77" \
        "MemberVariableLayout.ini has function.exec = 0xe0, which is refused: this game has 0xd8" \
        "MemberVariableLayout.ini:3 is left out: FunctionFlags must be a whole number" \
        "UE4SS-settings.ini has version = 4.27, which is refused: this game has 5.6"
    has err "function.exec = 0xe0, which is refused"
}

native_events() {
    echo 'local probe = ue.find_class("SandboxLibrary"):get_default():NewObject(ue.find_class("BP_Probe_C"))
        ue.watch("SandboxObject.NativeTouch", function() print("seen") end) probe:RaiseNativeTouch()' >event.lua
    profile=ue5.4 expect 0 run event.lua
    prints seen
    profile=development expect 0 run event.lua
    has err "a hook on /Script/Sandbox.SandboxObject:NativeTouch sees calls from Blueprints and mods only"
    [[ ! -s out ]] || complain "the sandbox of 5.5 raised the event through ProcessEvent"
}

ue3_server() {
    local profile
    put mods/user/main.lua 'ue.watch("Drone.Tick", function() print("hooked") end) ue.on("tick", function() print("ticked") end)'
    for profile in ue3 ue3-pack8; do
        play '' --server --actors 1
        has $report "; Attached."
        has out hooked ticked
    done
    has $report "malloc = 3 " "realloc = 4 " "free = 5 " # QuantizeSize comes before them in ue3-pack8
    rm -r root/mods
}

features
wrong_values
addresses
ue4ss_folder
native_events
ue3_server
((failures == 0))
