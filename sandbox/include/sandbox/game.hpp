// The stand-in game, for programs that link one profile's library instead of starting its executable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sandbox {

struct Options {
    std::string dump; // A .jmap or .jmap.gz file; empty for the built-in world alone.
    int actors = 10;
    int objects = 0;        // Rooted plain objects, on top of the rest.
    int stage_ms = 0;       // UE3 sleeps this long between the stages of its start-up.
    bool is_server = false; // The game then has no viewport and no player.

    // The rest is for UE4 and UE5. A class is a path or a unique name, and empty for the usual one.
    std::string project{}; // The folder that holds Content/Paks; empty for the working folder.
    std::string controller{};
    std::string pawn{};
    std::string game_mode{};
    std::string viewport{};
};

// Of members, in bytes.
struct Offsets {
    int object_flags;
    int object_index;
    int object_class;
    int object_name;
    int object_outer;
    int ufield_next; // UField::Next
    int struct_base_chain;
    int struct_super;
    int struct_children;
    int struct_properties; // ChildProperties, or Children before 4.25
    int struct_size;
    int struct_alignment;
    int struct_script;
    int struct_property_link;
    int struct_flags;
    int struct_ops;
    int function_flags;
    int function_num_parms;
    int function_parms_size;
    int function_return_offset;
    int function_event_graph; // EventGraphFunction
    int function_func;
    int class_flags;
    int class_cast_flags;
    int class_default_object;
    int class_func_map;
    int class_function_cache;
    int class_interfaces;
    int class_native_functions;
    int enum_names;
    int field_class;
    int field_next; // a property's Next
    int field_name;
    int field_class_cast_flags; // in the FFieldClass, or before 4.25 the UClass
    int property_array_dim;
    int property_element_size;
    int property_flags;
    int property_offset;
    int property_link_next;
    int property_target; // the first extra member if it is a pointer; also the size of FProperty
    int bool_field_size;
    int array_inner;
    int item_object;
    int item_flags; // the 32 bits that hold the flags
    int item_serial;
    int create_listeners;
    int delete_listeners;
    int serial_counter;
    int name_pool_blocks;
    int frame_current_native;
};

// The virtuals of properties, and the last two of types.
struct Slots {
    int identical;
    int copy_values;
    int value_hash;
    int clear_value;
    int destroy_value;
    int initialize_value;
    int min_alignment;
    int add_delegate; // -1 before 4.23
    int initialize_struct;
    int bind;
};

// Offsets that only UE3 has. There, a member of Facts, Offsets or Slots that it lacks is 0.
struct Ue3Offsets {
    int object_archetype;
    int object_state_frame;
    int function_native_index;
    int meta_class;
    int name_entry_index;
    int name_entry_text;
    int frame_node; // Object, Code, Locals, PreviousFrame and OutParms follow it.
};

// Where things really are. Slots count pointers from the start of the vtable, in this build's ABI.
struct Facts {
    void* object_array;     // GUObjectArray itself, not its ObjObjects member
    void* name_pool;        // the FNamePool, or before 4.23 the global that points to the TNameEntryArray
    void* gmalloc;          // the global that points to the allocator
    void* gnatives;         // the opcode table
    void* process_internal; // the Func of every script function
    void* engine;           // the live GameEngine object
    int process_event_slot;
    int tick_slot;
    int malloc_slot;
    int realloc_slot;
    int free_slot;
    std::size_t frame_property_chain_offset; // FFrame::PropertyChainForCompiledIn
    std::size_t frame_out_parms_offset;      // FFrame::OutParms
    int major;                               // of the engine version
    int minor;
    int name_size;   // 12 where names keep their case
    int garbage_bit; // the item flag of a destroyed object
    Offsets offsets;
    Slots slots;
    Ue3Offsets ue3{}; // There, object_array is GObjects and name_pool is GNames.
};

// Builds reflection and the world, then runs the loading frame. Once per process.
// Throws std::runtime_error for a bad dump, in which case nothing has started.
void start(const Options& options);

// One world frame of 1/60 s, through the engine's virtual Tick. In UE3 it ends with PostRender instead.
void tick();

// "ue4.27", "ue5.6", "deviant"...
const char* profile();

// Null when there is no such object. Ignores case, and takes '.' or ':' between names.
void* find_object(std::string_view path);

// The object's virtual ProcessEvent.
void process_event(void* object, void* function, void* parms);

// Blocks that GMalloc has handed out and not got back.
std::int64_t live_allocations();

Facts facts();

} // namespace sandbox
