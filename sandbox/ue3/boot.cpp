// UE3's start-up, and the embedding interface.
#include "common/boot.hpp"

#include "common/schema/dump.hpp"
#include "common/schema/ue3_dump.hpp"
#include "ue3/content/content.hpp"
#include "ue3/engine/loader.hpp"
#include "ue3/engine/stated_values.hpp"

namespace sandbox::ue3 {
namespace {

// Touches no engine state, so a rejected dump leaves the process as it was.
Schema checked_schema(const std::string& dump) {
    Schema schema;
    schema.version = stock::engine;
    schema.packing = stock::packing;
    schema.ue3_delegate_size = stock::size::delegate;
    Declarer declare(schema);
    declare_core(declare);
    declare_engine(declare);
    declare_test_types(declare);
    declare_test_library(declare);
    declare_oracle(declare);
    declare_script_classes(declare);
    declare.finish();
    try {
        if (!dump.empty()) {
            merge_dump(schema, read_dump(dump));
        }
        resolve(schema);
        lay_out(schema, stock::engine);
    } catch (const SchemaError& error) {
        throw SchemaError(dump + ": " + error.what());
    }
    print_warnings(schema);
    return schema;
}

void finish_content() {
    finish_engine();
    finish_test_types();
    finish_test_library();
    finish_script_classes();
    for (int i = 0; i < GObjects->Num; ++i) {
        UObject* object = GObjects.value[i];
        if (object->is_a(known.type) && !object->flagged(RF_ClassDefaultObject)) {
            default_object(static_cast<UClass*>(object));
        }
    }
}

void bind_all_but_one(const Schema& schema) {
    bind_functions(schema);
    require<UFunction>("Sandbox.SandboxUnlinked.Unbound")->Func = nullptr;
}

void boot(const Options& options) {
    if (GEngine != nullptr) {
        throw std::logic_error("the sandbox has already started in this process");
    }
    if (!(options.controller + options.pawn + options.game_mode + options.viewport).empty()) {
        throw std::runtime_error("only the UE4 and UE5 profiles can choose the game's classes");
    }
    Schema schema = checked_schema(options.dump);
    register_opcodes();
    register_fixed_names();
    register_native_classes(schema);
    sleep_for(options.stage_ms);
    load_packages(schema);
    finish_content();
    load_default_values(schema);
    sleep_for(options.stage_ms);
    bind_all_but_one(schema);
    create_world();
    for (int i = 0; i < options.actors; ++i) {
        spawn_drone();
    }
    for (int i = 0; i < options.objects; ++i) {
        StaticConstructObject(known.object, GTransientPackage, {}, RF_Transient | RF_RootSet);
    }
    sleep_for(options.stage_ms);
    bind_all_but_one(schema); // Linking goes on until the viewport exists, over whatever is in Func.
    if (options.is_server) {
        create_server_engine();
    } else {
        create_engine(stock::has_own_classes ? "Sandbox.SandboxViewportClient" : "Engine.GameViewportClient");
    }
    collect_garbage();
}

Offsets true_offsets() {
    Offsets offsets{};
    offsets.object_flags = offsetof(UObject, ObjectFlags);
    offsets.object_index = offsetof(UObject, Index);
    offsets.object_class = offsetof(UObject, Class);
    offsets.object_name = offsetof(UObject, Name);
    offsets.object_outer = offsetof(UObject, Outer);
    offsets.ufield_next = offsetof(UField, Next);
    offsets.struct_super = offsetof(UStruct, SuperField);
    offsets.struct_children = offsetof(UStruct, Children);
    offsets.struct_properties = offsetof(UStruct, Children);
    offsets.struct_size = offsetof(UStruct, PropertySize);
    offsets.struct_alignment = offsetof(UStruct, MinAlignment);
    offsets.struct_script = offsetof(UStruct, Script);
    offsets.struct_property_link = offsetof(UStruct, PropertyLink);
    offsets.function_flags = offsetof(UFunction, FunctionFlags);
    offsets.function_num_parms = offsetof(UFunction, NumParms);
    offsets.function_parms_size = offsetof(UFunction, ParmsSize);
    offsets.function_return_offset = offsetof(UFunction, ReturnValueOffset);
    offsets.function_func = offsetof(UFunction, Func);
    offsets.class_flags = offsetof(UClass, ClassFlags);
    offsets.class_default_object = offsetof(UClass, ClassDefaultObject);
    offsets.class_interfaces = offsetof(UClass, Interfaces);
    offsets.enum_names = offsetof(UEnum, Names);
    offsets.field_class = offsetof(UProperty, Class);
    offsets.field_next = offsetof(UProperty, Next);
    offsets.field_name = offsetof(UProperty, Name);
    offsets.property_array_dim = offsetof(UProperty, ArrayDim);
    offsets.property_element_size = offsetof(UProperty, ElementSize);
    offsets.property_flags = offsetof(UProperty, PropertyFlags);
    offsets.property_offset = offsetof(UProperty, Offset);
    offsets.property_link_next = offsetof(UProperty, PropertyLinkNext);
    offsets.property_target = offsetof(UTargetProperty, Target);
    offsets.array_inner = offsetof(UTargetProperty, Target);
    return offsets;
}

Facts true_facts() {
    Facts facts{};
    facts.object_array = &GObjects.value;
    facts.name_pool = &GNames.value;
    facts.gmalloc = static_cast<void*>(&GMalloc);
    facts.gnatives = static_cast<void*>(GNatives);
    facts.process_internal = reinterpret_cast<void*>(ProcessInternal);
    facts.engine = GEngine;
    facts.process_event_slot = process_event_slot;
    facts.malloc_slot = malloc_slot;
    facts.realloc_slot = realloc_slot;
    facts.free_slot = free_slot;
    facts.frame_out_parms_offset = offsetof(FFrame, OutParms);
    facts.major = stock::major;
    facts.name_size = sizeof(FName);
    facts.offsets = true_offsets();
    facts.ue3 = {.object_archetype = offsetof(UObject, ObjectArchetype),
                 .object_state_frame = offsetof(UObject, StateFrame),
                 .function_native_index = offsetof(UFunction, iNative),
                 .meta_class = offsetof(UClassProperty, MetaClass),
                 .name_entry_index = offsetof(FNameEntry, IndexAndWidth),
                 .name_entry_text = sizeof(FNameEntry),
                 .frame_node = offsetof(FFrame, Node)};
    return facts;
}

} // namespace
} // namespace sandbox::ue3

namespace sandbox {

void boot(const Options& options) {
    ue3::boot(options);
}

void keep_loading(bool on) {
    ue3::GIsLoadingMap = on;
}

void shut_down() {
    ue3::pre_exit();
}

void start(const Options& options) {
    boot(options);
    tick();
}

void tick() {
    ue3::run_frame();
}

const char* profile() {
    return stock::name;
}

void* find_object(std::string_view path) {
    return ue3::find_by_path(path);
}

void process_event(void* object, void* function, void* parms) {
    static_cast<ue3::UObject*>(object)->ProcessEvent(static_cast<ue3::UFunction*>(function), parms);
}

std::int64_t live_allocations() {
    return count_live_blocks();
}

void print_facts() {
    throw std::runtime_error("--facts is for UE4 and UE5");
}

Facts facts() {
    return ue3::true_facts();
}

} // namespace sandbox
