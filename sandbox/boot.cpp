// Start-up, and the embedding interface.
#include "boot.hpp"

#include "content/content.hpp"
#include "engine/frame.hpp"
#include "engine/loader.hpp"
#include "engine/world.hpp"
#include "oracle/oracle.hpp"
#include "schema/dump.hpp"

namespace sandbox {
namespace {

Schema built_in_schema() {
    Schema schema;
    schema.version = {stock::major, stock::minor};
    Declarer declare(schema);
    declare_core_types(declare);
    declare_engine_types(declare);
    declare_kismet_libraries(declare);
    declare_test_types(declare);
    declare_test_library(declare);
    declare_oracle(declare);
    declare_blueprints(declare);
    declare.finish();
    return schema;
}

// Touches no engine state, so a rejected dump leaves the process as it was.
Schema checked_schema(const std::string& dump) {
    Schema schema = built_in_schema();
    try {
        if (!dump.empty()) {
            merge(schema, read_dump(dump));
        }
        resolve(schema);
        lay_out(schema, {stock::major, stock::minor});
    } catch (const SchemaError& error) {
        throw SchemaError(dump + ": " + error.what());
    }
    return schema;
}

// A default object starts as a copy of its super's, so values are set from the base classes down.
void create_default_objects(const Schema& schema) {
    finish_odd_structs();
    set_actor_defaults();
    finish_test_types();
    finish_test_library();
    finish_blueprints();
    for (const Entry& entry : schema.entries) {
        if (entry.type == EntryType::Class) {
            default_object(static_cast<UClass*>(entry.object));
        }
    }
}

} // namespace

void boot(const Options& options) {
    if (GEngine != nullptr) {
        throw std::logic_error("the sandbox has already started in this process");
    }
    Schema schema = checked_schema(options.dump);
    register_opcodes();
    load_schema(schema);
    create_default_objects(schema);
    close_permanent_range();
    create_world();
    for (int i = 0; i < options.actors; ++i) {
        spawn_drone();
    }
    create_engine();
    auto* plain = require<UClass>("/Script/CoreUObject.Object");
    UObject* transient = require_object("/Engine/Transient");
    for (int i = 0; i < options.objects; ++i) {
        set_rooted(new_object(plain, transient, {}, RF_Transient), true);
    }
}

void keep_loading(bool on) {
    GIsLoadingMap = on;
}

void start(const Options& options) {
    boot(options);
    tick();
}

void tick() {
    GEngine->vptr[tick_slot].tick(GEngine, frame_seconds, false);
}

const char* profile() {
    return stock::name;
}

void* find_object(std::string_view path) {
    return find_by_path(path);
}

void process_event(void* object, void* function, void* parms) {
    static_cast<UObject*>(object)->ProcessEvent(static_cast<UFunction*>(function), parms);
}

std::int64_t live_allocations() {
    return count_live_blocks();
}

Facts facts() {
    return {.object_array = &GUObjectArray.value,
            .name_pool = &GNamePool,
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
            .frame_out_parms_offset = offsetof(FFrame, OutParms)};
}

} // namespace sandbox
