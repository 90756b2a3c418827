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
    int objects = 0; // Rooted plain objects, on top of the rest.
};

// Where things really are. Slots count pointers from the start of the vtable, in this build's ABI.
struct Facts {
    void* object_array;     // GUObjectArray itself, not its ObjObjects member
    void* name_pool;        // the FNamePool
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
};

// Builds reflection and the world, then runs the loading frame. Once per process.
// Throws std::runtime_error for a bad dump, in which case nothing has started.
void start(const Options& options);

// One world frame of 1/60 s, through the engine's virtual Tick.
void tick();

// "ue4.27", "ue5.6"...
const char* profile();

// Null when there is no such object. Ignores case, and takes '.' or ':' between names.
void* find_object(std::string_view path);

// The object's virtual ProcessEvent.
void process_event(void* object, void* function, void* parms);

// Blocks that GMalloc has handed out and not got back.
std::int64_t live_allocations();

Facts facts();

} // namespace sandbox
