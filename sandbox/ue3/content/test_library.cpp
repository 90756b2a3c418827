// Sandbox.SandboxLibrary: what tests call, as ordinary static natives.
#include "ue3/content/content.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <pthread.h>

namespace sandbox::ue3 {
namespace {

struct alignas(16) FQuat {
    float Parts[4];
};

struct FSandboxOwning {
    FString Title;
    TArray<std::int32_t> Ids;
};

using FourInts = std::array<std::int32_t, 4>;

constexpr int plain_hidden_offset = 20;

std::int32_t body_calls = 0; // Of the functions that only pass values around.

void count_body() {
    body_calls = wrapped(std::int64_t{body_calls} + 1);
}

std::int32_t counted_body_calls() {
    return body_calls;
}

template <class T>
T echo(const T& value) {
    count_body();
    return value;
}

template <class T>
void copy_out(T& in, T& out) {
    count_body();
    out = in;
}

template <class T>
void swap_values(T& a, T& b) {
    count_body();
    std::swap(a, b);
}

template <class T>
TestKind compiled_kind(const char* name, const char* type) {
    return {name, type, exec_static<echo<T>>(), exec_static<copy_out<T>>(), exec_static<swap_values<T>>()};
}

void echo_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    count_body();
    copy_value(arguments[0].property, result, arguments[0].address);
}

void copy_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* /*result*/) {
    const Arguments arguments(function, stack);
    count_body();
    copy_value(arguments[0].property, arguments[1].address, arguments[0].address);
}

void swap_reflected(const UFunction* function, UObject* /*context*/, FFrame& stack, void* /*result*/) {
    const Arguments arguments(function, stack);
    count_body();
    std::swap_ranges(arguments[0].address, arguments[0].address + arguments[0].property->ElementSize,
                     arguments[1].address);
}

void make_plain(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    count_body();
    clear_result(function, result);
    *at<std::int32_t>(result, plain_hidden_offset) = *at<std::int32_t>(arguments[0].address, 0);
}

void hidden_of(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    count_body();
    *static_cast<std::int32_t*>(result) = *at<std::int32_t>(arguments[0].address, plain_hidden_offset);
}

// The engine's vector code faults on a misaligned Quat, whichever instructions this build happens to use.
void exec_echo_quat(UObject* context, FFrame& stack, void* result) {
    const void* argument = *stack.Code == EX_NativeParm ? stack.Locals : nullptr;
    if ((reinterpret_cast<std::size_t>(result) | reinterpret_cast<std::size_t>(argument)) % alignof(FQuat) !=
        0) {
        fatal("EchoQuat was given a Quat that is not aligned to 16 bytes");
    }
    reinterpret_cast<Native>(exec_static<echo<FQuat>>())(context, stack, result);
}

template <class Number>
std::u16string digits_of(Number number) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

FString mix(std::int32_t a, float b, UBOOL c, const FString& d, FName e, UObject* f, FVector g,
            std::int32_t h, float i, const FString& j) {
    count_body();
    FString text;
    for (const std::u16string& field :
         {digits_of(a), digits_of(b), std::u16string(c != 0 ? u"true" : u"false"), std::u16string(d.view()),
          to_text(e), to_text(f != nullptr ? FName{f->Name} : FName{}),
          digits_of(g.X) + u',' + digits_of(g.Y) + u',' + digits_of(g.Z), digits_of(h), digits_of(i)}) {
        text.append(field + u'|');
    }
    text.append(j.view());
    return text;
}

float sum21(std::int32_t a, std::int32_t b, std::int32_t c, std::int32_t d, std::uint8_t e, std::int32_t f,
            std::int32_t g, std::int32_t h, float i, float j, UBOOL k, const FString& l, FName m, FVector n,
            UObject* o, std::int32_t p, float q, float r, UBOOL s, std::int32_t t, std::int32_t u) {
    count_body();
    const auto sum = [](auto... terms) { return static_cast<float>((... + static_cast<double>(terms))); };
    return sum(a, b, c, d, e, f, g, h, i, j, k != 0, l.length(), to_text(m).size(), n.X, n.Y, n.Z,
               o != nullptr, p, q, r, s != 0, t, u);
}

void probe(std::int32_t& a, UBOOL& b, std::int32_t mode) {
    count_body();
    a = wrapped(std::int64_t{mode} * 2);
    b = 1;
}

void trim(TArray<std::int32_t>& list, std::int32_t max) {
    count_body();
    list.Num = std::clamp(max, 0, list.Num);
}

std::int32_t sum_fixed(FourInts values) {
    count_body();
    return wrapped(std::int64_t{values[0]} + values[1] + values[2] + values[3]);
}

void fill_fixed(FourInts& values, std::int32_t first) {
    count_body();
    for (std::int64_t next = first; std::int32_t& value : values) {
        value = wrapped(next++);
    }
}

UBOOL echo_loudly(UBOOL value) {
    count_body();
    return value != 0 ? true_without_low_bits : 0;
}

bool can_instantiate(const UClass* type) {
    return type != nullptr && (type->ClassFlags & CLASS_Abstract) == 0 && !type->is_child_of(known.field);
}

UObject* new_rooted_object(UClass* type) {
    if (!can_instantiate(type)) {
        return nullptr;
    }
    return type->is_child_of(known.actor)
               ? spawn_actor(type)
               : StaticConstructObject(type, GTransientPackage, {}, RF_Transient | RF_RootSet);
}

// The engine, the world and the types are not a test's to let go of.
void release(UObject* object) {
    if (object != nullptr && object->is_a(known.actor)) {
        destroy_actor(object);
    } else if (object != nullptr && object->Outer == GTransientPackage && object->flagged(RF_Transient)) {
        object->ObjectFlags &= ~RF_RootSet;
    }
}

TArray<UObject*> spawn_drones(std::int32_t count) {
    TArray<UObject*> drones;
    for (int i = 0; i < count; ++i) {
        drones.add(spawn_drone());
    }
    return drones;
}

Immortal<std::vector<FName>> crowd; // By name, because a test may release and collect one by itself.

void make_objects(UClass* type, std::int32_t count) {
    for (int i = 0; can_instantiate(type) && i < count; ++i) {
        const FName name =
            StaticConstructObject(type, GTransientPackage, {}, RF_Transient | RF_RootSet)->Name;
        crowd->push_back(name);
    }
}

void release_objects() {
    for (const FName name : std::exchange(crowd.value, {})) {
        if (UObject* object = find_child(GTransientPackage, name)) {
            object->ObjectFlags &= ~RF_RootSet;
        }
    }
}

void run_frames(std::int32_t count) {
    for (int i = 0; i < count; ++i) {
        run_world_frame();
    }
}

bool call_on_worker_thread(UObject* target, FName name) {
    struct Call {
        UObject* target;
        UFunction* function;
    } call{target, target != nullptr ? find_function(target, name) : nullptr};
    const auto run = [](void* argument) -> void* {
        raise_event(static_cast<Call*>(argument)->target, static_cast<Call*>(argument)->function);
        return nullptr;
    };
    pthread_t worker{};
    return call.function != nullptr && pthread_create(&worker, nullptr, run, &call) == 0 &&
           pthread_join(worker, nullptr) == 0;
}

void set_begun_play(UBOOL begun) {
    GHasBegunPlay = begun != 0;
}

void bind_again(UFunction* function) {
    if (function != nullptr) {
        bind(function);
    }
}

void raise_by_name(UObject* target, FName name) {
    if (target != nullptr) {
        raise_event(target, find_function(target, name));
    }
}

} // namespace

std::vector<TestKind> test_kinds() {
    std::vector<TestKind> all = {
        compiled_kind<std::int32_t>("Int", "Int"),
        compiled_kind<std::uint8_t>("Byte", "Byte"),
        compiled_kind<float>("Float", "Float"),
        compiled_kind<UBOOL>("Bool", "Bool"),
        compiled_kind<std::uint8_t>("ByteEnum", "Byte<ESandboxColor>"),
        compiled_kind<UObject*>("Object", "Object*"),
        compiled_kind<UObject*>("Actor", "Actor*"),
        compiled_kind<UObject*>("Class", "Class<Object>"),
        compiled_kind<UObject*>("Component", "ActorComponent*"),
        compiled_kind<UObject*>("DynLoad", "dynload Object*"),
        compiled_kind<std::int64_t>("QWord", stock::has_qword_property ? "UInt64" : "QWord"),
        compiled_kind<FName>("Name", "Name"),
        compiled_kind<FString>("String", "Str"),
        compiled_kind<FVector>("Vector", "Vector"),
        compiled_kind<FRotator>("Rotator", "Rotator"),
        compiled_kind<TArray<std::int32_t>>("Array", "Array<Int>"),
        compiled_kind<FSandboxOwning>("Owning", "SandboxOwning"),
        {"Plain", "SandboxPlain"},
        {"StringArray", "Array<Str>"},
        {"VectorArray", "Array<Vector>"},
        {"ActorArray", "Array<Actor*>"},
        {"BoolArray", "Array<Bool>"},
        {"ColorArray", "Array<Byte<ESandboxColor>>"},
        {"OwningArray", "Array<SandboxOwning>"},
        {"Interface", "Interface<SandboxInterface>"},
        {"Delegate", "Delegate<SandboxDelegate>"},
    };
    if (stock::has_own_classes) {
        all.push_back({"Custom", "Opaque<NightjarHandleProperty>"});
    }
    return all;
}

void declare_value_functions(Declarer& declare, const std::string& prefix, std::uint32_t flags) {
    const auto add = [&](const char* verb, const TestKind& kind, const std::string& signature, Code exec) {
        return &declare.function(prefix + verb + kind.name, flags, signature,
                                 (flags & FUNC_Native) != 0 ? exec : nullptr);
    };
    for (const TestKind& kind : test_kinds()) {
        add("Echo", kind, kind.type + " Value -> " + kind.type, kind.echo);
        add("Copy", kind, "const out " + kind.type + " In, out " + kind.type + " Out", kind.copy);
        Entry* swap = add("Swap", kind, "out " + kind.type + " A, out " + kind.type + " B", kind.swap);
        if ((flags & FUNC_Native) == 0) {
            Declarer::add_variables(*swap, kind.type + " Kept");
        }
    }
}

void declare_test_library(Declarer& declare) {
    const auto add = [&](const char* name, const char* signature, Code exec = nullptr) {
        declare.function(name, static_native, signature, exec);
    };
    declare.add_class("SandboxLibrary", "Object");
    add("LiveAllocations", "-> Int", exec_static<live_blocks>());
    add("BodyCalls", "-> Int", exec_static<counted_body_calls>());
    declare_value_functions(declare, "", static_native);
    add("EchoQuat", "Quat Value -> Quat", erased(exec_echo_quat));
    add("EchoTree", "SandboxTree Value -> SandboxTree");
    add("EchoBig", "SandboxBig Value -> SandboxBig");
    add("EchoLoudBool", "Bool Value -> Bool", exec_static<echo_loudly>());
    add("Mix", "Int A, Float B, Bool C, Str D, Name E, Actor* F, Vector G, Int H, Float I, Str J -> Str",
        exec_static<mix>());
    add("Sum21",
        "Int A, Int B, Int C, Int D, Byte E, Int F, Int G, Int H, Float I, Float J, Bool K, Str L, Name M, "
        "Vector N, Object* O, Int P, Float Q, Float R, Bool S, Int T, Int U -> Float",
        exec_static<sum21>());
    add("Probe", "out Int A, out Bool B, Int Mode", exec_static<probe>());
    add("Trim", "out Array<Int> List, Int Max", exec_static<trim>());
    add("SumFixed", "Int Values[4] -> Int", exec_static<sum_fixed>());
    add("FillFixed", "out Int Values[4], Int First", exec_static<fill_fixed>());
    add("MakePlain", "Int Hidden -> SandboxPlain");
    add("HiddenOf", "SandboxPlain Plain -> Int");

    add("NewObject", "Class<Object> Class -> Object*", exec_static<new_rooted_object>());
    add("Release", "Object* Object", exec_static<release>());
    add("SpawnDrone", "-> Actor*", exec_static<spawn_drone>());
    add("SpawnDrones", "Int Count -> Array<Actor*>", exec_static<spawn_drones>());
    add("MakeObjects", "Class<Object> Class, Int Count", exec_static<make_objects>());
    add("ReleaseObjects", "", exec_static<release_objects>());
    add("CollectGarbageNow", "", exec_static<collect_garbage>());
    add("OpenLevel", "Name Name", exec_static<open_level>());
    add("RunFrames", "Int Count", exec_static<run_frames>());
    add("CallOnWorkerThread", "Object* Target, Name Function -> Bool", exec_static<call_on_worker_thread>());
    add("RaiseEvent", "Object* Target, Name Function", exec_static<raise_by_name>());
    add("SetBegunPlay", "Bool bBegun", exec_static<set_begun_play>());
    add("Rebind", "Function* Target", exec_static<bind_again>());
    add("LoadTempClass", "Int Variant -> Class<Object>", exec_static<load_temp_class>());
    add("UnloadTempClass", "", exec_static<unload_temp_class>());
    add("LoadDroneSubclass", "Int Number -> Class<Object>", exec_static<load_drone_subclass>());
    add("UnloadDroneSubclass", "Int Number", exec_static<unload_drone_subclass>());
    add("MakeCaller", "Function* Target, Int Opcode -> Name", exec_static<make_caller>());
}

void finish_test_library() {
    const std::string library = "Sandbox.SandboxLibrary.";
    for (const TestKind& kind : test_kinds()) {
        if (kind.echo == nullptr) {
            give_body(library + "Echo" + kind.name, echo_reflected);
            give_body(library + "Copy" + kind.name, copy_reflected);
            give_body(library + "Swap" + kind.name, swap_reflected);
        }
    }
    give_body(library + "EchoTree", echo_reflected);
    give_body(library + "EchoBig", echo_reflected);
    give_body(library + "MakePlain", make_plain);
    give_body(library + "HiddenOf", hidden_of);
}

} // namespace sandbox::ue3
