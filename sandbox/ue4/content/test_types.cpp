// The enums, structs and object classes of /Script/Sandbox.
#include "ue4/content/content.hpp"
#include "ue4/content/test_kinds.hpp"
#include "ue4/engine/delegates.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {
namespace {

constexpr int wide_member_count = 300;

struct ISandboxInterface;

union InterfaceSlot {
    void (*unused)() = unimplemented_virtual;
    std::int32_t (*get_tag)(const ISandboxInterface*);
};
constexpr int get_tag_slot = abi_slot(1);

struct ISandboxInterface {
    const InterfaceSlot* vptr;
};

// The members that compiled code uses. The rest follow them.
struct USandboxObject : UObject {
    ISandboxInterface Interface;
    std::int32_t Tag;
    std::int32_t Touches;
    std::int32_t PingTotal;
    std::int32_t RemoteCalls;
    bool bIsClient;
    std::uint8_t Flags;
};

std::int32_t sandbox_callspace(UObject* self, UFunction* function, FFrame* /*stack*/) {
    const bool for_server = (function->FunctionFlags & FUNC_NetServer) != 0;
    return for_server && static_cast<USandboxObject*>(self)->bIsClient ? Callspace::Remote : Callspace::Local;
}

bool sandbox_call_remote(UObject* self, UFunction* /*function*/, void* /*parms*/, FOutParmRec* /*outs*/,
                         FFrame* /*stack*/) {
    ++static_cast<USandboxObject*>(self)->RemoteCalls;
    return true;
}

constexpr auto sandbox_object_vtable = [] {
    auto table = object_virtuals();
    table[callspace_slot] = {.callspace = sandbox_callspace};
    table[call_remote_slot] = {.call_remote = sandbox_call_remote};
    return table;
}();

std::int32_t tag_of_sandbox_object(const ISandboxInterface* self) {
    return at<USandboxObject>(self, -std::ptrdiff_t{offsetof(USandboxObject, Interface)})->Tag;
}

constexpr auto interface_vtable = [] {
    VTable<InterfaceSlot, get_tag_slot + 1> table;
    table.offset_to_top = -std::ptrdiff_t{offsetof(USandboxObject, Interface)};
    table[get_tag_slot] = {.get_tag = tag_of_sandbox_object};
    return table;
}();

void construct_sandbox_object(const FObjectInitializer& initializer) {
    auto* object = static_cast<USandboxObject*>(initializer.Obj);
    object->vptr = sandbox_object_vtable.slots;
    object->Interface.vptr = interface_vtable.slots;
}

std::int32_t get_tag(ISandboxInterface* self) {
    if (self == nullptr) {
        fatal("GetTag was called on an object that does not implement SandboxInterface");
    }
    return self->vptr[get_tag_slot].get_tag(self);
}

std::int32_t add(UObject* /*self*/, std::int32_t a, std::int32_t b) {
    return static_cast<std::int32_t>(std::int64_t{a} + b);
}

void touch(USandboxObject* self) {
    self->Touches = add(self, self->Touches, 1);
}

// As C++ calls a BlueprintNativeEvent. From 5.5 it goes straight to the body unless a Blueprint overrides it.
void raise_native_touch(USandboxObject* self) {
    UFunction* event = find_function(self->ClassPrivate, make_name("NativeTouch"));
    if (stock::calls_native_events_directly &&
        (static_cast<UClass*>(event->OuterPrivate)->ClassFlags & CLASS_Native) != 0) {
        touch(self);
    } else {
        self->ProcessEvent(event, nullptr);
    }
}

void add_to_total(USandboxObject* self, std::int32_t value) {
    self->PingTotal = add(self, self->PingTotal, value);
}

const FProperty* member_named(std::string_view name) {
    static const auto* const type = require<UClass>("/Script/Sandbox.SandboxObject");
    return find_property(type, name);
}

void fire_ping(UObject* self, std::int32_t value) {
    for (const FProperty* event : {member_named("OnPing"), member_named("OnSparsePing")}) {
        std::int32_t parms = value;
        if (event != nullptr) {
            broadcast(event, event->in(self), &parms);
        }
    }
}

void fire_delegate(UObject* self, std::int32_t value) {
    execute_delegate(*at<FScriptDelegate>(self, member_named("DelegateValue")->Offset_Internal), &value);
}

std::int32_t find_in_map(UObject* self, FName key) {
    const auto* map = static_cast<const FMapProperty*>(member_named("MapValue"));
    const void* pair = find_element(map, map->in(self), &key);
    return pair != nullptr ? *at<std::int32_t>(pair, map->ValueOffset) : -1;
}

bool set_contains(UObject* self, std::int32_t value) {
    const FProperty* set = member_named("SetValue");
    return find_element(set, set->in(self), &value) != nullptr;
}

// The elements always move, so that a pointer kept to the old ones meets poison.
void grow_array(UObject* self, std::int32_t count) {
    auto& array = *at<TArray<FVector>>(self, member_named("VectorArrayValue")->Offset_Internal);
    TArray<FVector> grown = array;
    for (int i = 0; i < count; ++i) {
        const auto index = static_cast<stock::Real>(grown.Num);
        grown.add({index, index, index});
    }
    array = std::move(grown);
}

void declare_enums(Declarer& declare) {
    constexpr std::int64_t huge = std::int64_t{1} << 40;
    declare.add_enum("ESandboxColor", EnumForm::Regular,
                     {{"Red", 0}, {"Green", 1}, {"Blue", 2}, {"ESandboxColor_MAX", 3}});
    declare.add_enum("ESandboxEnum8", EnumForm::EnumClass,
                     {{"Zero", 0}, {"One", 1}, {"Large", 200}, {"ESandboxEnum8_MAX", 201}});
    declare.add_enum(
        "ESandboxEnum32", EnumForm::EnumClass,
        {{"Negative", -1}, {"Zero", 0}, {"One", 1}, {"Large", 100'000}, {"ESandboxEnum32_MAX", 100'001}});
    declare.add_enum(
        "ESandboxEnum64", EnumForm::EnumClass,
        {{"Negative", -1}, {"Zero", 0}, {"One", 1}, {"Large", huge}, {"ESandboxEnum64_MAX", huge + 1}});
}

void declare_structs(Declarer& declare) {
    declare.add_struct("SandboxPlain", sizeof(FSandboxPlain), alignof(FSandboxPlain), plain_struct);
    declare.member("Int Count", offsetof(FSandboxPlain, Count), visible);
    declare.bit_field("bFirst", offsetof(FSandboxPlain, Bits), 1, visible);
    declare.bit_field("bSecond", offsetof(FSandboxPlain, Bits), 2, visible);
    declare.member("Bool bWhole", offsetof(FSandboxPlain, bWhole), visible);
    declare.member("Float Weight", offsetof(FSandboxPlain, Weight), visible);
    declare.member("Name Label", offsetof(FSandboxPlain, Label), visible);
    declare.member("Vector Position", offsetof(FSandboxPlain, Position), visible);
    declare.member("Object* Target", offsetof(FSandboxPlain, Target), visible);
    declare.member("Byte<ESandboxColor> Color", offsetof(FSandboxPlain, Color), visible);

    declare.add_struct("SandboxOwning", sizeof(FSandboxOwning), alignof(FSandboxOwning),
                       STRUCT_Native | STRUCT_ZeroConstructor);
    declare.member("Str Title", offsetof(FSandboxOwning, Title), visible);
    declare.member("Array<Int> Ids", offsetof(FSandboxOwning, Ids), visible);
}

void declare_sandbox_object(Declarer& declare) {
    Entry& type = declare.add_class("SandboxObject", "Object");
    type.code = erased(construct_sandbox_object);
    type.native_size = offsetof(USandboxObject, Tag);
    declare.member("Int Tag", offsetof(USandboxObject, Tag), visible);
    declare.member("Int Touches", offsetof(USandboxObject, Touches), visible);
    declare.member("Int PingTotal", offsetof(USandboxObject, PingTotal), visible);
    declare.member("Int RemoteCalls", offsetof(USandboxObject, RemoteCalls), visible);
    declare.member("Bool bIsClient", offsetof(USandboxObject, bIsClient), visible);
    declare.bit_field("bFlagA", offsetof(USandboxObject, Flags), 1, visible);
    declare.bit_field("bFlagB", offsetof(USandboxObject, Flags), 2, visible);
    declare.bit_field("bFlagC", offsetof(USandboxObject, Flags), 4, visible);
    for_each_test_kind(
        [&](const auto& kind) { declare.member(kind.type + ' ' + kind.name + "Value", automatic, visible); });
    declare.member("Int FixedValue", automatic, CPF_Edit).array_dim = 4;
    declare.member("Vector FixedVectors", automatic, CPF_Edit).array_dim = 2;
    declare.member("Class<Actor> ActorClassValue", automatic, visible | CPF_UObjectWrapper);
    if (stock::has_kind(Kind::MulticastSparseDelegate)) {
        declare.member("MulticastInlineDelegate<SandboxPing__DelegateSignature> OnPing", automatic,
                       CPF_BlueprintAssignable);
        declare.member("MulticastSparseDelegate<SandboxPing__DelegateSignature> OnSparsePing", automatic,
                       CPF_BlueprintAssignable);
    } else {
        declare.member("MulticastDelegate<SandboxPing__DelegateSignature> OnPing", automatic,
                       CPF_BlueprintAssignable);
    }
    if (stock::has_own_property_class) {
        declare.member(std::string(custom_type) + " CustomValue", automatic, visible);
    }

    declare.function("Add", final_callable, "Int A, Int B -> Int", exec_method<add>());
    declare.function("Touch", final_callable, "", exec_method<touch>());
    declare.function("NativeTouch", callable | FUNC_Event | FUNC_BlueprintEvent, "", exec_method<touch>());
    declare.function("RaiseNativeTouch", final_callable, "", exec_method<raise_native_touch>());
    declare.function("ServerPing", callable | FUNC_Event | server_rpc, "Int Value",
                     exec_method<add_to_total>());
    declare.function("AddToTotal", final_callable, "Int Value", exec_method<add_to_total>());
    declare.function("FirePing", final_callable, "Int Value", exec_method<fire_ping>());
    declare.function("FireDelegate", final_callable, "Int Value", exec_method<fire_delegate>());
    declare.function("FindInMap", final_callable, "Name Key -> Int", exec_method<find_in_map>());
    declare.function("SetContains", final_callable, "Int Value -> Bool", exec_method<set_contains>());
    declare.function("GrowArray", final_callable, "Int Count", exec_method<grow_array>());
}

} // namespace

void declare_test_types(Declarer& declare) {
    declare.package("/Script/Sandbox");
    declare_enums(declare);
    declare_structs(declare);
    declare.delegate_signature("SandboxDelegate__DelegateSignature", 0, "Int Value");
    declare.delegate_signature("SandboxPing__DelegateSignature", FUNC_MulticastDelegate, "Int Value");
    declare.add_class("SandboxInterface", "Interface").flags |= CLASS_Interface | CLASS_Abstract;
    declare.function("GetTag", callable, "-> Int", exec_method<get_tag>());
    declare_sandbox_object(declare);
    declare.add_class("SandboxWide", "Object");
    for (int i = 0; i < wide_member_count; ++i) {
        declare.member("Int Member" + std::to_string(i), automatic, visible);
    }
}

void finish_test_types() {
    auto* type = require<UClass>("/Script/Sandbox.SandboxObject");
    type->Interfaces.add(
        {require<UClass>("/Script/Sandbox.SandboxInterface"), offsetof(USandboxObject, Interface), false});
    static_cast<USandboxObject*>(default_object(type))->Tag = 7;
}

} // namespace sandbox
