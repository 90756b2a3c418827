// Start-up, and the embedding interface.
#include "common/boot.hpp"

#include "common/schema/dump.hpp"
#include "common/schema/paks.hpp"
#include "ue4/content/content.hpp"
#include "ue4/engine/assets.hpp"
#include "ue4/engine/data_tables.hpp"
#include "ue4/engine/frame.hpp"
#include "ue4/engine/keys.hpp"
#include "ue4/engine/loader.hpp"
#include "ue4/engine/players.hpp"
#include "ue4/engine/stated_values.hpp"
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
    declare_chest(declare);
    declare_assets(declare);
    declare_game_framework(declare);
    declare_meshes(declare);
    declare_traces(declare);
    declare_widgets(declare);
    declare_sparse_delegates(declare);
    declare.finish();
    return schema;
}

// Touches no engine state, so a rejected dump leaves the process as it was.
Schema checked_schema(const std::string& dump, const std::string& project) {
    Schema schema = built_in_schema();
    try {
        if (!dump.empty()) {
            merge(schema, read_dump(dump));
        }
        for (Entry& entry : schema.entries) {
            entry.left_out = entry.dormant;
        }
        sign_sparse_delegates(schema);
        mount_paks(schema, project, stock::engine);
        resolve(schema);
        lay_out(schema, stock::engine);
    } catch (const SchemaError& error) {
        throw SchemaError(dump + ": " + error.what());
    }
    print_warnings(schema);
    return schema;
}

// The path of the class below `base` that the option names by its path or its name, with or without _C.
std::string chosen_class(const Schema& schema, const char* option, const std::string& name,
                         const std::string& base) {
    const std::string wanted = lower_case(name);
    std::vector<const Entry*> matches;
    for (const Entry& entry : schema.entries) {
        if (name.empty() || entry.type != EntryType::Class || entry.left_out) {
            continue;
        }
        const std::string own = lower_case(name.starts_with('/') ? entry.path : entry.name());
        if (own == wanted || own == wanted + "_c") {
            matches.push_back(&entry);
        }
    }
    const std::string problem = name.empty()      ? ""
                                : matches.empty() ? "there is no such class"
                                : matches.size() != 1
                                    ? "it may be " + matches[0]->path + " or " + matches[1]->path
                                : !matches[0]->derives_from("/Script/Engine." + base) ? "it is no " + base
                                : (matches[0]->flags & CLASS_Abstract) != 0           ? "it is abstract"
                                                                                      : "";
    if (!problem.empty()) {
        throw std::runtime_error(std::string(option) + ' ' + name + ": " + problem);
    }
    return name.empty() ? "" : matches[0]->path;
}

// A default object starts as a copy of its super's, so values are set from the base classes down.
void create_default_objects(Schema& schema) {
    find_row_map();
    finish_odd_structs();
    set_actor_defaults();
    finish_meshes();
    finish_test_types();
    finish_test_library();
    finish_blueprints();
    finish_chest();
    finish_assets();
    finish_game_framework();
    finish_widgets();
    std::vector<Entry*> entries;
    for (Entry& entry : schema.entries) {
        if (!entry.left_out && !entry.in_pak) {
            entries.push_back(&entry);
        }
    }
    load_objects(entries);
}

} // namespace

void boot(const Options& options) {
    if (GEngine != nullptr) {
        throw std::logic_error("the sandbox has already started in this process");
    }
    const std::string project = project_directory(options.project);
    Schema schema = checked_schema(options.dump, project);
    const std::string chosen[] = {
        chosen_class(schema, "--controller", options.controller, "PlayerController"),
        chosen_class(schema, "--pawn", options.pawn, "Pawn"),
        chosen_class(schema, "--game-mode", options.game_mode, "GameModeBase"),
        chosen_class(schema, "--viewport", options.viewport, "GameViewportClient")};
    set_project_directory(project);
    register_opcodes();
    load_schema(schema);
    if (options.dump.empty()) { // A dump does not say where its classes have their interfaces.
        finish_probe_types();
    }
    create_default_objects(schema);
    register_key_names();
    close_permanent_range();
    keep_paks(std::move(schema));
    create_world();
    for (int i = 0; i < options.actors; ++i) {
        spawn_drone();
    }
    create_engine();
    const auto load = [&](int index) { return static_cast<UClass*>(load_object(chosen[index])); };
    choose_game_classes({load(0), load(1), load(2), load(3)});
    create_game_instance(options.is_server);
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
