// /Script/Sandbox.SandboxLibrary: what tests call, as ordinary static UFunctions.
#include "content/content.hpp"
#include "content/test_kinds.hpp"
#include "engine/collector.hpp"
#include "engine/exec.hpp"
#include "engine/reflection.hpp"
#include "engine/text.hpp"

#include <charconv>

namespace sandbox {
namespace {

struct alignas(16) FQuat {
    stock::Real Parts[4];
};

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
        declare.function("Echo" + kind.name, static_callable, echo_signature(kind.type),
                         exec_static<echo<T>>());
        declare.function("Copy" + kind.name, static_callable, copy_signature(kind.type),
                         exec_static<copy_value<T>>());
        declare.function("Swap" + kind.name, static_callable, swap_signature(kind.type),
                         exec_static<swap_values<T>>());
    });
    declare.function("EchoQuat", static_callable, echo_signature("Quat"), erased(exec_echo_quat));
    declare.function("EchoArray", static_callable, echo_signature("Array<Int>"),
                     exec_static<echo<TArray<std::int32_t>>>());
    declare.function("EchoText", static_callable, echo_signature("Text"), exec_static<echo<FText>>());
    declare.function("EchoOwning", static_callable, echo_signature("SandboxOwning"),
                     exec_static<echo<FSandboxOwning>>());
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

void declare_world_functions(Declarer& declare) {
    declare.function("NewObject", static_callable, "Class<Object> Class -> Object*",
                     exec_static<new_rooted_object>());
    declare.function("Release", static_callable, "Object* Object", exec_static<release>());
    declare.function("SpawnDrone", static_callable, "-> Actor*", exec_static<spawn_drone>());
    declare.function("CollectGarbageNow", static_callable, "", exec_static<collect_garbage>());
    declare.function("RunFrames", static_callable, "Int Count", exec_static<run_frames>());
    declare.function("CallOnWorkerThread", static_callable, "Object* Target, Name Function -> Bool",
                     exec_static<call_on_worker_thread>());
    declare.function("LoadTempClass", static_callable, "Int Variant -> Class<Object>",
                     exec_static<load_temp_class>());
    declare.function("UnloadTempClass", static_callable, "", exec_static<unload_temp_class>());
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
}

} // namespace sandbox
