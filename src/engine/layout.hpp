#pragma once

#include "engine/flags.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace uthunk::engine {

// A name's id is a block of the pool and a place in it, or before 4.23 an index into chunks of pointers.
inline constexpr unsigned name_block_shift = 16;
inline constexpr std::uint32_t names_per_chunk = 16384;

// Where one engine build keeps things: byte offsets, and vtable slots counted from zero.
// Members with a value here have the same one in every stock version of UE4 and UE5.
struct Layout {
    int major = 0;
    int minor = 0;

    struct {
        int flags = 0x08;
        int index = 0x0C;
        int type = 0x10;
        int name = 0x18;
        int outer = 0x20;
        int next = 0x28;     // UField
        int state_frame = 0; // UE3
        std::uint32_t template_flags = object_flag::class_default | object_flag::archetype;
        std::uint64_t dead_flags = object_flag::unusable;
        std::uint64_t loading_flags = object_flag::loading;
    } object;

    // For an engine without serial numbers, whose items are our own MarkedSlots.
    struct Marks {
        const void* objects = nullptr; // GObjects; null if the engine has serial numbers
        std::uint32_t known = 0;       // the object flag that says that a slot describes the object
        std::uint32_t seen = 0;        // the one that says that it has been reported as new
    } marks;

    struct Names {
        const std::byte* const* blocks = nullptr; // or chunks
        bool in_array = false;
        const void* table = nullptr; // UE3 has a TArray of entries instead
        int stride = 2;              // a pool's entries are aligned to this, and ids count in it
        int header = 0;              // in an entry: the word whose lowest bit says that the text is wide
        int length_shift = 6;        // in a pool's header, which the text follows with no terminator
        int array_text = 0;
        bool always_wide = false;
        // In an FName. One that preserves case starts with the id to compare by, as does its spelling's
        // entry.
        int size = 8;
        int id = 0;
        int number = 4;

        [[nodiscard]] bool preserves_case() const { return size == 12; }
        [[nodiscard]] std::size_t offset_in_block(std::uint32_t of) const {
            return (of & ((1U << name_block_shift) - 1)) * static_cast<std::size_t>(stride);
        }
        [[nodiscard]] const std::byte* pool_entry(std::uint32_t of) const {
            return blocks[of >> name_block_shift] + offset_in_block(of);
        }
    } names;

    struct Item {
        int object = 0;
        int flags = 0;
        int serial = 0x10;
        int size = 0x18;
    } item;
    std::uint32_t dead_item_flags = 0;
    // The engine's variable that holds one more such flag, where that moves from bit to bit. Else null.
    const std::uint32_t* unreachable_flag = nullptr;

    // In GUObjectArray.
    struct Table {
        int items = 0x10; // the pointer to the chunks, or to the items
        int count = 0x24;
        int chunk_size = 0x10000; // in items; 0 where they all lie in one block
        int first_collected = 0;
    } table;
    // The collector neither frees nor looks into the objects below this index, which are those of the game's
    // start-up, such as native default objects. Set on attaching; 0 in a game that has none.
    std::int32_t first_collected_index = 0;
    int serial_counter = 0;   // in GUObjectArray
    int create_listeners = 0; // the same; 0 if discovery could not be sure

    struct Struct {
        int properties = 0; // the head of the list that holds them
        int size = 0;
        int alignment = 0; // read as 16 bits: from 5.6 flags follow
        int script = 0;
        int end = 0;           // UScriptStruct's own members start here, with its flags
        int base_chain = 0x30; // 0 if only `super` leads to the ancestors
        int depth = 0x38;
        int super = 0x40;
        int children = 0x48;
    } structure;

    struct Class {
        int flags = 0;
        int cast_flags = 0;
        int default_object = 0;
        int interfaces = 0;
    } type;

    struct Function {
        int flags = 0;
        int event_graph = 0; // 0 if there is none
        int exec = 0;
        int native_index = 0; // UE3
    } function;

    struct Property {
        bool is_object = false; // before 4.25
        int type = 0;
        int next = 0;
        int name = 0;
        int array_dim = 0;
        int element_size = 0;
        int flags = 0;
        int offset = 0;
        int end = 0; // each kind's own members start here
    } property;
    int field_class_name = 0;
    int field_class_cast_flags = 0;
    bool has_long_set_layouts = false; // before 4.22 each part of one starts with an offset that is zero
    int array_inner = 0;               // from property.end
    int meta_class = 8;                // the same

    struct {
        int names = 0x40;
        bool split = false;           // names and values in two arrays
        bool has_byte_values = false; // before 4.15
    } enumeration;

    // What only new functions and types need. A member that the game does not show is 0.
    struct Building {
        int chain_heads = 0;  // in UStruct
        int chain_links = 0;  // in a property
        int param_count = 0;  // in UFunction; ParmsSize and ReturnValueOffset follow
        int function_map = 0; // this and the next six are in UClass
        int function_cache = 0;
        int constructor = 0; // two more function pointers follow
        int within = 0;
        int config_name = 0;
        int token_stream = 0;      // with its lock, as far as the array that ends the class
        int class_chain = 0;       // a base chain and its depth, where only classes have them
        int field_constructor = 0; // in FFieldClass
        bool construction_takes_struct = false;
    } building;

    struct Frame {
        int flow_stack = 0;
        int previous = 0;
        int out_params = 0;
        int property_chain = 0;
        int current_native = 0;
        int node = 0x10;
        int object = 0x18;
        int code = 0x20;
        int locals = 0x28;
        int recent_address = 0x38;
        int state = 0; // in UE3's FStateFrame; 0 if no object showed it
    } frame;

    std::uint32_t least_alignment = 0; // to ask of GMalloc

    // A slot that the game's code does not bear out is 0.
    struct Slots {
        int process_event = 0;
        int tick = 0;
        int destroy_value = 0;
        int initialize_value = 0;
        int malloc = 0;
        int realloc = 0;
        int free = 0;
        int identical = 0;
        int copy_values = 0;
        int hash_value = 0;
        int add_delegate = 0;      // between Get and Set, and Remove and Clear
        int initialize_struct = 0; // DestroyStruct follows
    } slots;
};

// How many vtable slots a virtual destructor takes in the games of this platform.
#ifdef _WIN32
inline constexpr int destructor_slots = 1;
#else
inline constexpr int destructor_slots = 2;
#endif

// The bytes to reserve for a hand-built FFrame: its tail differs between builds.
inline constexpr int frame_size = 0x100;
// In FFrame::FlowStack. Its capacity starts out as that of its inline storage.
inline constexpr int flow_stack_heap_offset = 0x20;
inline constexpr int flow_stack_capacity_offset = 0x2C;
inline constexpr std::int32_t flow_stack_inline_capacity = 8;

// The FFrame whose PropertyChainForCompiledIn is at that offset. Its neighbours move with it.
constexpr Layout::Frame frame_with_chain_at(int chain) {
    return {.flow_stack = chain - 0x40,
            .previous = chain - 0x10,
            .out_params = chain - 8,
            .property_chain = chain,
            .current_native = chain + 8};
}

// The members that UE3's FFrame lacks lie past its end, so that code can fill in either kind alike.
constexpr Layout::Frame ue3_frame_with_node_at(int node) {
    Layout::Frame frame = frame_with_chain_at(frame_size - 0x20);
    frame.recent_address = frame_size - 0x10;
    frame.node = node;
    frame.object = node + 0x08;
    frame.code = node + 0x10;
    frame.locals = node + 0x18;
    frame.previous = node + 0x20;
    frame.out_params = node + 0x28;
    return frame;
}

// Stock Shipping builds for Windows, oldest first.
std::span<const Layout> stock_layouts();

// UE3 as Heroes VII has it, on Windows.
const Layout& ue3_layout();

// The same build under the Itanium C++ ABI, as on Linux.
Layout with_itanium_abi(Layout windows);

} // namespace uthunk::engine
