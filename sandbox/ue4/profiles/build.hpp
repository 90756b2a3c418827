// What sets one game's engine apart. A profile defines `stock::build`, and numbers.hpp derives the rest.
#pragma once

namespace sandbox {

// Offsets within ObjObjects, where that has chunks.
struct TableOrder {
    int objects = 0;
    int preallocated = 8;
    int max_elements = 0x10;
    int num_elements = 0x14;
    int max_chunks = 0x18;
    int num_chunks = 0x1C;
};

// Members that a studio has added, in bytes. Each is a multiple of 8.
struct AddedBytes {
    int item = 0;
    int object = 0;      // at its end
    int struct_head = 0; // before SuperStruct
    int struct_tail = 0;
    int function = 0;   // after FunctionFlags; a multiple of 4
    int class_body = 0; // before the default object
    int property = 0;   // after PropertyFlags
};

// Virtuals that a studio has added, by what they come before.
struct AddedVirtuals {
    int process_event = 0;
    int object_end = 0;
    int tick = 0;
    int initialize_struct = 0;
    int identical = 0;
    int copy_values = 0;
    int clear_value = 0;
    int initialize_value = 0;
    int property_end = 0;
    int malloc = 0;
    int realloc = 0;
    int free = 0;
};

struct Build {
    const char* name;
    int major;
    int minor;
    const char16_t* version;
    const char16_t* branch;

    bool names_keep_case = false;
    bool has_stats = false;
    bool has_system_locks = false; // UClass's two locks are as large as this system's, and not 8 bytes
    bool lacks_base_chain = false;
    bool has_own_property_class = false;

    bool step_is_inlined = false;
    bool len_has_initializer = false;    // it first calls a guarded one, with much code behind it
    bool shifts_flags = false;           // ProcessEvent tests them so
    bool construction_is_deeper = false; // NewObject's message and the test for a native class lie in callees
    bool has_msvc_idioms = false;        // FMemory::Free is that of msvc/idioms_windows.cpp

    bool reorders_table = false;
    TableOrder table = {};
    AddedBytes bytes = {};
    AddedVirtuals virtuals = {};
};

} // namespace sandbox
