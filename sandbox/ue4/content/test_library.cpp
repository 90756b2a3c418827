// /Script/Sandbox.SandboxLibrary: what tests call, as ordinary static UFunctions.
#include "ue4/content/content.hpp"
#include "ue4/content/test_kinds.hpp"
#include "ue4/engine/arguments.hpp"
#include "ue4/engine/collector.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/text.hpp"

#include <charconv>
#include <pthread.h>

namespace sandbox {
namespace {

struct alignas(16) FQuat {
    stock::Real Parts[4];
};

// Such a function may be declared without an exec function, and be given one once it is loaded.
constexpr std::uint32_t static_native = static_callable | FUNC_Native;

std::int64_t body_calls = 0; // Of the functions that only pass values around.

std::int64_t count_body_calls() {
    return body_calls;
}

template <class T>
T echo(T value) { // NOLINT(performance-unnecessary-value-param): a reference would be an out parameter
    ++body_calls;
    return value;
}

template <class T>
void copy_value(const T& in, T& out) {
    ++body_calls;
    out = in;
}

template <class T>
void swap_values(T& a, T& b) {
    ++body_calls;
    std::swap(a, b);
}

void echo_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    ++body_calls;
    return_property(function)->copy(result, arguments[0].address, 1);
}

void copy_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* /*result*/) {
    const Arguments arguments(function, stack);
    ++body_calls;
    arguments[1].property->copy(arguments[1].address, arguments[0].address, 1);
}

void swap_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* /*result*/) {
    const Arguments arguments(function, stack);
    ++body_calls;
    for (int i = 0; i < arguments[0].property->ElementSize; ++i) {
        std::swap(arguments[0].address[i], arguments[1].address[i]);
    }
}

template <class Number>
void append_number(FString& text, Number number, std::u16string_view separator) {
    char digits[32];
    text.append_latin1({digits, std::to_chars(digits, digits + sizeof digits, number).ptr});
    text.append(separator);
}

void append_field(FString& text, std::u16string_view field) {
    text.append(field);
    text.append(u"|");
}

FString mix(std::int8_t small, double precise, bool flag, In<FString> first, FName name, UObject* actor,
            FVector vector, std::int64_t large, float single, In<FString> last) {
    ++body_calls;
    FString text;
    append_number(text, small, u"|");
    append_number(text, precise, u"|");
    append_field(text, flag ? u"true" : u"false");
    append_field(text, first->view());
    append_field(text, to_string(name).view());
    append_field(text, to_string(actor != nullptr ? actor->NamePrivate : FName{}).view());
    append_number(text, vector.X, u",");
    append_number(text, vector.Y, u",");
    append_number(text, vector.Z, u"|");
    append_number(text, large, u"|");
    append_number(text, single, u"|");
    text.append(last->view());
    return text;
}

// By reflection, because a dump decides how large a Transform is.
void place(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    ++body_calls;
    const FProperty* translation = find_property(struct_of(arguments[0].property), "Translation");
    const FVector vector =
        translation != nullptr ? *at<FVector>(arguments[0].address, translation->Offset_Internal) : FVector{};
    const UObject* owner = *at<UObject*>(arguments[1].address, 0);
    FString text;
    append_number(text, vector.X, u",");
    append_number(text, vector.Y, u",");
    append_number(text, vector.Z, u"|");
    append_field(text, to_string(owner != nullptr ? owner->NamePrivate : FName{}).view());
    append_number(text, *at<std::int32_t>(arguments[2].address, 0), u"");
    *static_cast<FString*>(result) = std::move(text);
}

double sum21(std::int8_t a, std::int16_t b, std::int32_t c, std::int64_t d, std::uint8_t e, std::uint16_t f,
             std::uint32_t g, std::uint64_t h, float i, double j, bool k, In<FString> l, FName m, FVector n,
             UObject* o, std::int32_t p, float q, double r, bool s, std::int64_t t, std::int32_t u) {
    ++body_calls;
    const auto sum = [](auto... terms) { return (... + static_cast<double>(terms)); };
    return sum(a, b, c, d, e, f, g, h, i, j, k, l->length(), to_string(m).length(), n.X, n.Y, n.Z,
               o != nullptr, p, q, r, s, t, u);
}

void probe(std::int32_t& a, bool& b, std::int32_t mode) {
    ++body_calls;
    a = static_cast<std::int32_t>(std::int64_t{mode} * 2);
    b = true;
}

void trim(TArray<std::int32_t>& list, std::int32_t max) {
    ++body_calls;
    if (list.Num > max) {
        list.Num = max > 0 ? max : 0;
    }
}

FText format_text(In<FString> pattern, In<FString> argument) {
    ++body_calls;
    return FText::format(pattern.value, argument.value);
}

FString set_label(In<FText> label, std::int32_t depth) {
    ++body_calls;
    auto* type = require<UClass>("/Game/Sandbox/BP_Probe.BP_Probe_C");
    default_object(type)->ProcessEvent(find_function(type, make_name("EmptyEvent")), &depth);
    return label->string();
}

FSandboxPlain make_plain(std::int64_t hidden) {
    ++body_calls;
    FSandboxPlain plain{};
    plain.Hidden = hidden;
    return plain;
}

std::int64_t hidden_of(FSandboxPlain plain) {
    ++body_calls;
    return plain.Hidden;
}

// The engine's vector code faults on a misaligned Quat, whichever instructions this build happens to use.
void exec_echo_quat(UObject* context, FFrame& stack, void* result) {
    const void* argument = stack.Code == nullptr ? stack.Locals : nullptr;
    if ((reinterpret_cast<std::size_t>(result) | reinterpret_cast<std::size_t>(argument)) % alignof(FQuat) !=
        0) {
        fatal("EchoQuat was given a Quat that is not aligned to 16 bytes");
    }
    reinterpret_cast<NativeFunction>(exec_static<echo<FQuat>>())(context, stack, result);
}

void declare_value_functions(Declarer& declare) {
    for_each_test_kind([&]<class T>(const TestKind<T>& kind) {
        Code echo_exec = nullptr;
        Code copy_exec = nullptr;
        Code swap_exec = nullptr;
        if constexpr (!std::is_void_v<T>) {
            echo_exec = exec_static<echo<T>>();
            copy_exec = exec_static<copy_value<T>>();
            swap_exec = exec_static<swap_values<T>>();
        }
        declare.function("Echo" + kind.name, static_native, echo_signature(kind.type), echo_exec);
        declare.function("Copy" + kind.name, static_native, copy_signature(kind.type), copy_exec);
        declare.function("Swap" + kind.name, static_native, swap_signature(kind.type), swap_exec);
    });
    declare.function("EchoTree", static_native, echo_signature("SandboxTree"));
    if (stock::has_own_property_class) {
        declare.function("EchoCustom", static_native, echo_signature(custom_type));
    }
    declare.function("EchoBig", static_native, echo_signature("SandboxBig"));
    declare.function("Place", static_native, "Transform T, Actor* Owner, Int N -> Str");
    declare.function(
        "Sum21", static_callable,
        "Int8 A, Int16 B, Int C, Int64 D, Byte E, UInt16 F, UInt32 G, UInt64 H, Float I, Double J, "
        "Bool K, Str L, Name M, Vector N, Object* O, Int P, Float Q, Double R, Bool S, Int64 T, Int U "
        "-> Double",
        exec_static<sum21>());
    declare.function("Probe", static_callable, "out Int A, out Bool B, Int Mode", exec_static<probe>());
    declare.function("Trim", static_callable, "ref Array<Int> List, Int Max", exec_static<trim>());
    declare.function("FormatText", static_callable, "Str Pattern, Str Argument -> Text",
                     exec_static<format_text>());
    declare.function("SetLabel", static_callable, "Text Label, Int Depth -> Str", exec_static<set_label>());
    declare.function("EchoQuat", static_callable, echo_signature("Quat"), erased(exec_echo_quat));
    declare.function("Mix", static_callable,
                     "Int8 A, Double B, Bool C, Str D, Name E, Actor* F, Vector G, Int64 H, Float I, Str J "
                     "-> Str",
                     exec_static<mix>());
    declare.function("MakePlain", static_callable, "Int64 Hidden -> SandboxPlain", exec_static<make_plain>());
    declare.function("HiddenOf", static_callable, "SandboxPlain Plain -> Int64", exec_static<hidden_of>());
}

UObject* new_rooted_object(UClass* type) {
    if (!can_instantiate(type)) {
        return nullptr;
    }
    if ((type->ClassCastFlags & CASTCLASS_AActor) != 0) {
        return spawn_actor(type);
    }
    UObject* object = new_object(type, require_object("/Engine/Transient"), {}, RF_Transient);
    set_rooted(object, true);
    return object;
}

// The engine, the world and the types are not a test's to let go of.
void release(UObject* object) {
    if (object == nullptr || object == GEngine) {
        return;
    }
    if (has_cast_flag(object, CASTCLASS_AActor)) {
        destroy_actor(object);
    } else if (object->OuterPrivate == require_object("/Engine/Transient")) {
        set_rooted(object, false);
    }
}

TArray<UObject*> spawn_drones(std::int32_t count) {
    TArray<UObject*> drones;
    for (int i = 0; i < count; ++i) {
        drones.add(spawn_drone());
    }
    return drones;
}

void run_frames(std::int32_t count) {
    for (int i = 0; i < count; ++i) {
        run_world_frame(frame_seconds);
    }
}

struct WorkerCall {
    UObject* target;
    UFunction* function;
};

void* run_worker_call(void* argument) {
    const auto [target, function] = *static_cast<WorkerCall*>(argument);
    Bytes parms = SANDBOX_STACK_BLOCK(function->PropertiesSize, function->MinAlignment);
    initialize_struct(function, parms, 1);
    target->ProcessEvent(function, parms);
    destroy_struct(function, parms, 1);
    return nullptr;
}

bool call_on_worker_thread(UObject* target, FName name) {
    WorkerCall call{target, target != nullptr ? find_function(target->ClassPrivate, name) : nullptr};
    pthread_t worker{};
    return call.function != nullptr && pthread_create(&worker, nullptr, run_worker_call, &call) == 0 &&
           pthread_join(worker, nullptr) == 0;
}

// A wildcard such as games add. Like the engine's own, it learns what its argument is by stepping it.
void exec_size_of_any(UObject* /*context*/, FFrame& stack, void* result) {
    stack.MostRecentProperty = nullptr;
    stack.StepCompiledIn(nullptr);
    const FProperty* property = stack.MostRecentProperty;
    stack.finish_parameters();
    *static_cast<std::int32_t*>(result) = property != nullptr ? property->size() : 0;
}

void declare_world_functions(Declarer& declare) {
    declare.function("SizeOf", static_callable, "in Int Thing -> Int", erased(exec_size_of_any));
    declare.function("NewObject", static_callable, "Class<Object> Class -> Object*",
                     exec_static<new_rooted_object>());
    declare.function("Release", static_callable, "Object* Object", exec_static<release>());
    declare.function("SpawnDrone", static_callable, "-> Actor*", exec_static<spawn_drone>());
    declare.function("SpawnDrones", static_callable, "Int Count -> Array<Actor*>",
                     exec_static<spawn_drones>());
    declare.function("CollectGarbageNow", static_callable, "", exec_static<collect_garbage>());
    declare.function("FindGarbageNow", static_callable, "", exec_static<find_garbage>());
    declare.function("OpenLevel", static_callable, "Name Name", exec_static<open_level>());
    declare.function("RunFrames", static_callable, "Int Count", exec_static<run_frames>());
    declare.function("CallOnWorkerThread", static_callable, "Object* Target, Name Function -> Bool",
                     exec_static<call_on_worker_thread>());
    declare.function("LoadTempClass", static_callable, "Int Variant -> Class<Object>",
                     exec_static<load_temp_class>());
    declare.function("UnloadTempClass", static_callable, "", exec_static<unload_temp_class>());
    declare.function("LoadDroneSubclass", static_callable, "Int Number -> Class<Object>",
                     exec_static<load_drone_subclass>());
    declare.function("UnloadDroneSubclass", static_callable, "Int Number",
                     exec_static<unload_drone_subclass>());
    declare.function("MakeCaller", static_callable, "Function* Target, Int Opcode -> Name",
                     exec_static<make_caller>());
}

} // namespace

void declare_test_library(Declarer& declare) {
    declare.add_class("SandboxLibrary", "BlueprintFunctionLibrary");
    declare.function("LiveAllocations", static_callable, "-> Int64", exec_static<count_live_blocks>());
    declare.function("BodyCalls", static_callable, "-> Int64", exec_static<count_body_calls>());
    declare_value_functions(declare);
    declare_world_functions(declare);
    declare_lookup_function(declare);
    declare_input_functions(declare);
    declare_crowd_functions(declare);
    declare_odd_structs(declare);
}

void finish_test_library() {
    const auto bind = [](const std::string& name, ReflectedBody body) {
        auto* function = require<UFunction>("/Script/Sandbox.SandboxLibrary:" + name);
        rebind(function, make_exec(function, body));
    };
    for_each_test_kind([&]<class T>(const TestKind<T>& kind) {
        if (std::is_void_v<T>) {
            bind("Echo" + kind.name, echo_reflected);
            bind("Copy" + kind.name, copy_reflected);
            bind("Swap" + kind.name, swap_reflected);
        }
    });
    bind("EchoTree", echo_reflected);
    bind("EchoBig", echo_reflected);
    if (stock::has_own_property_class) {
        bind("EchoCustom", echo_reflected);
    }
    bind("Place", place);
}

} // namespace sandbox
