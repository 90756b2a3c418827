// Where things really are, for the tests that judge what a tool has found.
#include "common/boot.hpp"
#include "ue4/engine/collector.hpp"
#include "ue4/engine/construction.hpp"
#include "ue4/engine/frame.hpp"
#include "ue4/engine/name_storage.hpp"
#include "ue4/engine/world.hpp"

#include <cstdio>

namespace sandbox {
namespace {

Offsets true_offsets() {
    return {.object_flags = offsetof(UObject, ObjectFlags),
            .object_index = offsetof(UObject, InternalIndex),
            .object_class = offsetof(UObject, ClassPrivate),
            .object_name = offsetof(UObject, NamePrivate),
            .object_outer = offsetof(UObject, OuterPrivate),
            .ufield_next = offsetof(UField, Next),
            .struct_base_chain = stock::structs_have_chain ? sizeof(UField) : 0,
            .struct_super = offsetof(UStruct, SuperStruct),
            .struct_children = offsetof(UStruct, Children),
            .struct_properties = stock::properties_are_objects ? offsetof(UStruct, Children)
                                                               : offsetof(UStruct, ChildProperties),
            .struct_size = offsetof(UStruct, PropertiesSize),
            .struct_alignment = offsetof(UStruct, MinAlignment),
            .struct_script = offsetof(UStruct, Script),
            .struct_property_link = offsetof(UStruct, PropertyLink),
            .struct_flags = offsetof(UScriptStruct, StructFlags),
            .struct_ops = offsetof(UScriptStruct, CppStructOps),
            .function_flags = offsetof(UFunction, FunctionFlags),
            .function_num_parms = offsetof(UFunction, NumParms),
            .function_parms_size = offsetof(UFunction, ParmsSize),
            .function_return_offset = offsetof(UFunction, ReturnValueOffset),
            .function_event_graph = offsetof(UFunction, EventGraphFunction),
            .function_func = offsetof(UFunction, Func),
            .class_flags = offsetof(UClass, ClassFlags),
            .class_cast_flags = offsetof(UClass, ClassCastFlags),
            .class_default_object = offsetof(UClass, ClassDefaultObject),
            .class_func_map = offsetof(UClass, FuncMap),
            .class_function_cache = offsetof(UClass, FunctionCache),
            .class_interfaces = offsetof(UClass, Interfaces),
            .class_native_functions = offsetof(UClass, NativeFunctionLookupTable),
            .enum_names = offsetof(UEnum, Names),
            .field_class = offsetof(FProperty, ClassPrivate),
            .field_next = offsetof(FProperty, Next),
            .field_name = offsetof(FProperty, NamePrivate),
            .field_class_cast_flags = stock::properties_are_objects ? offsetof(UClass, ClassCastFlags)
                                                                    : offsetof(FFieldClass, CastFlags),
            .property_array_dim = offsetof(FProperty, ArrayDim),
            .property_element_size = offsetof(FProperty, ElementSize),
            .property_flags = offsetof(FProperty, PropertyFlags),
            .property_offset = offsetof(FProperty, Offset_Internal),
            .property_link_next = offsetof(FProperty, PropertyLinkNext),
            .property_target = offsetof(FTargetProperty, Target),
            .bool_field_size = offsetof(FBoolProperty, FieldSize),
            .array_inner = offsetof(FArrayProperty, Inner),
            .item_object = offsetof(FUObjectItem, Object),
            .item_flags = offsetof(FUObjectItem, Flags),
            .item_serial = offsetof(FUObjectItem, SerialNumber),
            .create_listeners = offsetof(FUObjectArray, UObjectCreateListeners),
            .delete_listeners = offsetof(FUObjectArray, UObjectDeleteListeners),
            .serial_counter = offsetof(FUObjectArray, SerialNumberCounter),
            .name_pool_blocks = offsetof(FNamePool, Blocks),
            .frame_current_native = offsetof(FFrame, CurrentNativeFunction)};
}

Slots true_slots() {
    return {.identical = identical_slot,
            .copy_values = copy_values_slot,
            .value_hash = value_hash_slot,
            .clear_value = clear_value_slot,
            .destroy_value = destroy_value_slot,
            .initialize_value = initialize_value_slot,
            .min_alignment = min_alignment_slot,
            .add_delegate = stock::has_multicast_virtuals ? get_delegates_slot + 2 : -1,
            .initialize_struct = initialize_struct_slot,
            .bind = bind_slot};
}

const void* construction_function() {
    using FromStruct = UObject*(const FStaticConstructObjectParameters&);
    using FromArguments =
        UObject*(UClass*, UObject*, FName, std::uint32_t, std::int32_t, UObject*, bool, void*, bool);
    using Chosen = std::conditional_t<stock::construction_takes_struct, FromStruct, FromArguments>;
    return reinterpret_cast<const void*>(static_cast<Chosen*>(StaticConstructObject_Internal));
}

void print_numbers(const char* format, std::initializer_list<std::pair<const char*, int>> numbers) {
    for (const auto& [name, value] : numbers) {
        std::printf(format, name, value);
    }
}

void print_addresses() {
    const auto print = [](const char* name, const void* address) {
        std::printf("%s = %s\n", name, place_in_module(address).c_str());
    };
    print("object_array", &GUObjectArray.value);
    print("name_pool", stock::has_name_pool ? static_cast<const void*>(GNamePool.Blocks)
                                            : static_cast<const void*>(&GNames));
    print("allocator", static_cast<const void*>(&GMalloc));
    print("natives", static_cast<const void*>(GNatives));
    print("construct_object", construction_function());
    print("assemble_token_stream", reinterpret_cast<const void*>(AssembleReferenceTokenStream));
    if (stock::unreachable_flag_moves) {
        print("unreachable_flag", &GUnreachableObjectFlag);
    }
}

} // namespace

Facts facts() {
    return {.object_array = &GUObjectArray.value,
            .name_pool = stock::has_name_pool ? static_cast<void*>(&GNamePool) : static_cast<void*>(&GNames),
            .gmalloc = static_cast<void*>(&GMalloc),
            .gnatives = static_cast<void*>(GNatives),
            .process_internal = reinterpret_cast<void*>(ProcessInternal),
            .engine = GEngine,
            .process_event_slot = process_event_slot,
            .tick_slot = tick_slot,
            .malloc_slot = malloc_slot,
            .realloc_slot = realloc_slot,
            .free_slot = free_slot,
            .frame_property_chain_offset = offsetof(FFrame, PropertyChainForCompiledIn),
            .frame_out_parms_offset = offsetof(FFrame, OutParms),
            .major = stock::major,
            .minor = stock::minor,
            .name_size = sizeof(FName),
            .garbage_bit = stock::garbage_bit,
            .offsets = true_offsets(),
            .slots = true_slots()};
}

void print_facts() {
    const Offsets at = true_offsets();
    std::printf("[discovery]\nversion = %d.%d\n[addresses]\n", stock::major, stock::minor);
    print_addresses();
    std::puts("[offsets]");
    print_numbers("%s = 0x%x\n", {{"object_array.items", table_offset + table_order.objects},
                                  {"object_array.count", table_offset + table_order.num_elements},
                                  {"object_array.chunk_size", stock::table_has_chunks ? items_per_chunk : 0},
                                  {"object_array.first_collected", offsetof(FUObjectArray, ObjFirstGCIndex)},
                                  {"object_array.serial_counter", at.serial_counter},
                                  {"object_array.create_listeners", at.create_listeners},
                                  {"item.object", at.item_object},
                                  {"item.flags", at.item_flags},
                                  {"item.serial", at.item_serial},
                                  {"item.size", sizeof(FUObjectItem)},
                                  {"object.flags", at.object_flags},
                                  {"object.index", at.object_index},
                                  {"object.class", at.object_class},
                                  {"object.name", at.object_name},
                                  {"object.outer", at.object_outer},
                                  {"field.next", at.ufield_next},
                                  {"struct.base_chain", at.struct_base_chain},
                                  {"struct.depth", stock::structs_have_chain ? at.struct_base_chain + 8 : 0},
                                  {"struct.super", at.struct_super},
                                  {"struct.children", at.struct_children},
                                  {"struct.properties", at.struct_properties},
                                  {"struct.size", at.struct_size},
                                  {"struct.alignment", at.struct_alignment},
                                  {"struct.script", at.struct_script},
                                  {"struct.flags", at.struct_flags},
                                  {"struct.property_link", at.struct_property_link},
                                  {"class.base_chain", stock::classes_have_chain ? sizeof(UStruct) : 0},
                                  {"class.constructor", offsetof(UClass, ClassConstructor)},
                                  {"class.within", offsetof(UClass, ClassWithin)},
                                  {"class.config_name", offsetof(UClass, ClassConfigName)},
                                  {"class.function_map", at.class_func_map},
                                  {"class.function_cache", at.class_function_cache},
                                  {"class.token_stream", offsetof(UClass, ReferenceTokenStream)},
                                  {"class.flags", at.class_flags},
                                  {"class.cast_flags", at.class_cast_flags},
                                  {"class.default_object", at.class_default_object},
                                  {"class.interfaces", at.class_interfaces},
                                  {"function.flags", at.function_flags},
                                  {"function.param_count", at.function_num_parms},
                                  {"function.event_graph", at.function_event_graph},
                                  {"function.exec", at.function_func},
                                  {"enum.names", at.enum_names},
                                  {"property.class", at.field_class},
                                  {"property.next", at.field_next},
                                  {"property.name", at.field_name},
                                  {"property.array_dim", at.property_array_dim},
                                  {"property.element_size", at.property_element_size},
                                  {"property.flags", at.property_flags},
                                  {"property.offset", at.property_offset},
                                  {"property.link_next", at.property_link_next},
                                  {"property.end", at.property_target},
                                  {"property.array_inner", at.array_inner - at.property_target},
                                  {"frame.node", offsetof(FFrame, Node)},
                                  {"frame.object", offsetof(FFrame, Object)},
                                  {"frame.code", offsetof(FFrame, Code)},
                                  {"frame.locals", offsetof(FFrame, Locals)},
                                  {"frame.recent_address", offsetof(FFrame, MostRecentPropertyAddress)},
                                  {"frame.flow_stack", offsetof(FFrame, FlowStack)},
                                  {"frame.previous", offsetof(FFrame, PreviousFrame)},
                                  {"frame.out_params", offsetof(FFrame, OutParms)},
                                  {"frame.property_chain", offsetof(FFrame, PropertyChainForCompiledIn)},
                                  {"frame.current_native", at.frame_current_native}});
    if (!stock::properties_are_objects) {
        print_numbers("%s = 0x%x\n", {{"field_class.name", offsetof(FFieldClass, Name)},
                                      {"field_class.cast_flags", at.field_class_cast_flags},
                                      {"field_class.constructor", offsetof(FFieldClass, ConstructFn)}});
    }
    std::puts("[slots]");
    print_numbers("%s = %d\n", {{"process_event", process_event_slot},
                                {"tick", tick_slot},
                                {"initialize_struct", initialize_struct_slot},
                                {"malloc", malloc_slot},
                                {"realloc", realloc_slot},
                                {"free", free_slot},
                                {"identical", identical_slot},
                                {"copy_values", copy_values_slot},
                                {"hash_value", value_hash_slot},
                                {"destroy_value", destroy_value_slot},
                                {"initialize_value", initialize_value_slot},
                                {"add_delegate", std::max(true_slots().add_delegate, 0)}});
}

} // namespace sandbox
