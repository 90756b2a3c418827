// Start-up, and the embedding interface.
#include "common/boot.hpp"

#include "common/schema/dump.hpp"
#include "ue4/content/content.hpp"
#include "ue4/engine/frame.hpp"
#include "ue4/engine/loader.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/world.hpp"
#include "ue4/oracle/oracle.hpp"

namespace sandbox {
namespace {

Schema built_in_schema() {
    Schema schema;
    schema.version = stock::engine;
    schema.name_size = sizeof(FName);
    Declarer declare(schema);
    declare_core_types(declare);
    declare_filler(declare);
    declare_engine_types(declare);
    declare_kismet_libraries(declare);
    declare_probe_types(declare);
    declare_abilities(declare);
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
        lay_out(schema, stock::engine);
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
    if (options.dump.empty()) { // A dump does not say where its classes have their interfaces.
        finish_probe_types();
    }
    create_default_objects(schema);
    close_permanent_range();
    create_world();
    for (int i = 0; i < options.actors; ++i) {
        spawn_drone();
    }
    create_engine();
    create_game_instance();
    enter_map();
    auto* plain = require<UClass>("/Script/CoreUObject.Object");
    UObject* transient = require_object("/Engine/Transient");
    for (int i = 0; i < options.objects; ++i) {
        set_rooted(new_object(plain, transient, {}, RF_Transient), true);
    }
}

void keep_loading(bool on) {
    GIsLoadingMap = on;
}

void shut_down() {
    shut_down_game_instance();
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

} // namespace sandbox
